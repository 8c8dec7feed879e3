package evidence

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/evidence/internal/bundle"
	"github.com/universal-agent-harness/uah/evidence/internal/replay"
	"github.com/universal-agent-harness/uah/evidence/internal/report"
	"github.com/universal-agent-harness/uah/evidence/sign"
	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/policies"
)

const (
	subject      = "evidence"
	auditorLayer = "auditor"
)

// facts is the input of the evidence policies. docs/evidence.md describes it.
type facts struct {
	Statement   *bundle.Predicate   `json:"statement"`
	Signer      sign.Signatory      `json:"signer"`
	CI          *report.CI          `json:"ci,omitempty"`
	Gates       []bundle.Gate       `json:"gates"`
	Notes       []string            `json:"notes,omitempty"`
	Hooks       *report.Hooks       `json:"hooks"`
	Confinement *bundle.Confinement `json:"confinement"`
	Goal        *cue.Goal           `json:"goal,omitempty"`
	Profile     json.RawMessage     `json:"profile,omitempty"`
	Review      *bundle.Review      `json:"review,omitempty"`
	Approvals   []report.Approval   `json:"approvals"`
	Commit      *tree.Match         `json:"commit,omitempty"`
	Replay      *replay.Result      `json:"replay,omitempty"`

	AllowPartial bool `json:"allow_partial"`
	// Tier is the one that the verifier demands.
	Tier string `json:"tier,omitempty"`
	// KnowsApprovers is true when the verifier has a list of them.
	KnowsApprovers bool `json:"knows_approvers"`
}

// judge asks this program's policies, never the bundle's.
func (v *Verifier) judge(ctx context.Context, r *Report) error {
	c := r.Contents
	record, err := v.policies.Decide(ctx, subject, facts{
		Statement: r.Statement, Signer: r.Signer, Gates: c.Result.Gates, Goal: c.Goal, Profile: c.Files[bundle.ProfileFile],
		Notes: c.Result.Notes, Hooks: r.Hooks, Review: c.Review, Approvals: r.Approvals, Commit: r.Commit, Replay: r.Replay,
		CI: r.CI, Confinement: r.Confinement, Tier: v.options.Tier,
		AllowPartial: v.options.AllowPartial, KnowsApprovers: len(v.options.Approvers) > 0,
	})
	if err != nil {
		return err
	}
	// There is nobody to ask, so an "ask" stands in the way as a "deny" does.
	r.Reasons = append(r.Reasons, slices.Concat(record.Decision.Deny, record.Decision.Ask)...)
	r.Warnings = append(r.Warnings, record.Decision.Warn...)
	r.Passed = r.Authentic && record.Decision.Outcome == policies.Allow
	return nil
}

// readPolicies makes a layer of each file or folder.
func readPolicies(names []string) (*policies.Set, error) {
	var layers []policies.Layer
	for _, name := range names {
		info, err := os.Stat(name)
		if err != nil {
			return nil, fmt.Errorf("read the policy: %w", err)
		}
		dir, start := name, "."
		if !info.IsDir() {
			dir, start = filepath.Dir(name), filepath.Base(name)
		}
		layer, err := policies.ReadLayer(auditorLayer, os.DirFS(dir), start)
		if err != nil {
			return nil, err
		}
		if !makesDemands(layer) {
			return nil, fmt.Errorf(`%s would demand nothing: it needs a .rego file with "package uah.evidence" and a rule "deny contains {…} if {…}"`, name)
		}
		layer.Dir = filepath.ToSlash(dir)
		layers = append(layers, layer)
	}
	return policies.New(layers...), nil
}

func makesDemands(layer policies.Layer) bool {
	demand := regexp.MustCompile(`(?ms)^\s*package\s+uah\.evidence\s.*^\s*(deny|ask|warn)\b`)
	for _, text := range layer.Files {
		if demand.MatchString(text) {
			return true
		}
	}
	return false
}
