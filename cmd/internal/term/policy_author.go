package term

import (
	"fmt"
	"strings"

	"github.com/universal-agent-harness/uah/cmd/internal/authoring"
	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/internal/own"
	"github.com/universal-agent-harness/uah/policies"
)

// Lint is the result of "uah policy lint".
type Lint struct {
	Versioned
	Dir      string             `json:"-"`
	Findings []policies.Finding `json:"findings"`
}

// Print gives each finding with its place.
func (v Lint) Print(out *Stream) {
	if len(v.Findings) == 0 {
		out.Printf("No findings in %s.\n", v.Dir)
	}
	for _, finding := range v.Findings {
		severity := Bad.Of("error")
		if finding.Warning {
			severity = Notice.Of("warning")
		}
		out.Printf("%s:%d:%d: %s: %s\n", finding.File, finding.Line, finding.Column, severity, finding.Message)
	}
}

// Suggestions is the result of "uah policy suggest".
type Suggestions struct {
	Versioned
	Suggestions []authoring.Suggestion `json:"suggestions"`
	Entries     []own.ProgramDraft     `json:"entries"`
	// OnlyEntries prints a table of programs instead of a profile.
	OnlyEntries bool `json:"-"`
}

// Print gives lines that can be pasted into a profile.
func (v Suggestions) Print(out *Stream) {
	if v.OnlyEntries {
		v.printEntries(out, "")
		return
	}
	for _, s := range v.Suggestions {
		comment := fmt.Sprintf("// %d × %s, such as: %s", s.Count, s.Rule, s.Example)
		out.Printf("%s\n%s\n\n", Faint.Of(comment), s.Line)
	}
	if len(v.Entries) > 0 {
		out.Printf("// To judge each subcommand by itself, put entries in .uah/policies/programs.txt: uah policy suggest --programs\n")
		v.printEntries(out, "// ")
	}
}

func (v Suggestions) printEntries(out *Stream, margin string) {
	for _, draft := range v.Entries {
		out.Printf("%s# Runs that the table did not know: %d\n", margin, draft.Count)
		for line := range strings.Lines(draft.Entry) {
			out.Printf("%s%s\n", margin, strings.TrimSuffix(line, "\n"))
		}
	}
}

// BundleBuilt is the result of "uah policy build".
type BundleBuilt struct {
	Versioned
	Bundle   string `json:"bundle"`
	Revision string `json:"revision"`
	Signed   bool   `json:"signed"`
}

// Print names the bundle.
func (v BundleBuilt) Print(out *Stream) {
	out.Printf("Wrote %s, revision %s.\n", v.Bundle, v.Revision)
}

// BundlesPulled is the result of "uah policy pull".
type BundlesPulled struct {
	Versioned
	Sources []engine.Pulled `json:"sources"`
}

// Print gives a line for each source.
func (v BundlesPulled) Print(out *Stream) {
	if len(v.Sources) == 0 {
		out.Printf("The profile names no policy source.\n")
	}
	for _, source := range v.Sources {
		out.Printf("%s\n", source.String())
	}
}
