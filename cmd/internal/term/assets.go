package term

import (
	"strings"
	"time"

	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/internal/resources"
)

// AssetList is the result of "uah assets list".
type AssetList struct {
	Versioned
	Assets  []engine.Asset        `json:"assets"`
	Skipped []engine.AssetProblem `json:"skipped"`
}

// Print gives a line for each asset.
func (v AssetList) Print(out *Stream) {
	for _, asset := range v.Assets {
		out.Printf("%-8s %-32s %s\n", Faint.Of(asset.Kind), Strong.Of(asset.ID), describeAsset(asset))
	}
}

// AssetSearch is the result of a search for assets, best first.
type AssetSearch struct {
	Versioned
	Results      []engine.AssetResult  `json:"results"`
	FallbackUsed bool                  `json:"fallback_used"`
	Skipped      []engine.AssetProblem `json:"skipped"`
}

// Print gives each asset with its score, and why it was found.
func (v AssetSearch) Print(out *Stream) {
	for _, result := range v.Results {
		out.Printf("%5.2f  %s  %s\n", result.Score, Strong.Of(result.ID), Faint.Of(result.Path))
		out.Printf("       %s\n", describeAsset(result.Asset))
		out.Printf("       %s\n", Faint.Of(strings.Join(result.Reasons, "; ")))
	}
}

func describeAsset(asset engine.Asset) string {
	const width = 80
	description := asset.Description
	if runes := []rune(description); len(runes) > width {
		description = string(runes[:width-1]) + "…"
	}
	if !asset.Fetched.IsZero() {
		description = "(outside) " + description
	}
	if asset.Status != "current" {
		return "(" + asset.Status + ") " + description
	}
	return description
}

// SourcesFetched is the result of "uah assets fetch".
type SourcesFetched struct {
	Versioned
	Sources []resources.Fetched `json:"sources"`
}

// Print gives a line for each source, and one for each resource that was left out.
func (v SourcesFetched) Print(out *Stream) {
	for _, source := range v.Sources {
		if source.Error != "" {
			cause, next, _ := strings.Cut(source.Error, "\nnext: ")
			out.Printf("%s: %s: %s\n", Strong.Of(source.Name), Bad.Of("not fetched"), cause)
			if next != "" {
				out.Printf("  next: %s\n", next)
			}
			continue
		}
		out.Printf("%s: assets fetched: %d, good until %s\n", Strong.Of(source.Name), source.Assets, source.Until.Local().Format(time.DateTime))
		for _, skipped := range source.Skipped {
			out.Printf("  %s %s: %s\n", Notice.Of("skipped"), skipped.URI, skipped.Why)
		}
	}
}

// AssetProblems is the result of "uah assets doctor".
type AssetProblems struct {
	Versioned
	Problems []engine.AssetProblem `json:"problems"`
}

// Print gives a line for each problem.
func (v AssetProblems) Print(out *Stream) {
	if len(v.Problems) == 0 {
		out.Printf("No problems.\n")
	}
	for _, problem := range v.Problems {
		out.Printf("%s: %s: %s\n", problem.Path, Bad.Of(problem.Rule), problem.Message)
	}
}

// AssetsMerged is the result of "uah assets consolidate".
type AssetsMerged struct {
	Versioned
	File string `json:"file"`
}

// Print names the new asset.
func (v AssetsMerged) Print(out *Stream) {
	out.Printf("Wrote %s. Its sources are unchanged, and now count as superseded.\n", v.File)
	out.Printf("next: edit it, then: uah assets prune\n")
}
