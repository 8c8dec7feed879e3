// Package report is the result of a check, and its forms for other programs.
package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/internal/own"
	"github.com/universal-agent-harness/uah/plugins/sdk"
	"github.com/universal-agent-harness/uah/policies"
)

// Version is the format of a [Result].
const Version = 1

// Verdict is what a gate comes to. The zero value is [Error].
type Verdict uint8

// Verdicts, worst first.
const (
	Error Verdict = iota
	Fail
	Pass
	Skipped
)

var verdictNames = []string{"error", "fail", "pass", "skipped"}

func (v Verdict) String() string { return verdictNames[v] }

// MarshalText writes "error", "fail", "pass" or "skipped".
func (v Verdict) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalText reads what MarshalText writes.
func (v *Verdict) UnmarshalText(text []byte) error {
	i := slices.Index(verdictNames, string(text))
	if i < 0 {
		return fmt.Errorf("%q is not a verdict", text)
	}
	*v = Verdict(i)
	return nil
}

// Result is one check of one tree.
type Result struct {
	Version int `json:"version"`
	// Verdict is the worst of the gates'. It is never [Skipped].
	Verdict Verdict `json:"verdict"`
	// Tree is the git tree id of the files as checked.
	Tree string `json:"tree"`
	// TreeAfter is set when the commands left untracked files behind, and includes them.
	TreeAfter string `json:"tree_after,omitempty"`
	// Work is set when a submodule holds uncommitted work that the trees leave out. It lists ids that include it.
	Work []string `json:"work,omitempty"`
	// Base is the commit that changes were measured against.
	Base string `json:"base,omitempty"`
	// Staged is true when only the staged files were scanned for secrets.
	Staged bool `json:"staged,omitempty"`
	// Omitted names the profile's gates that were not asked for.
	Omitted []string `json:"omitted,omitempty"`
	Notes   []string `json:"notes,omitempty"`
	Gates   []Gate   `json:"gates"`
	// Source is the code as checked. It is set only for a result that will be signed.
	Source tree.Source `json:"-"`
	// Policies are those that decided. They describe the rules that a report names.
	Policies *policies.Set `json:"-"`
	// Decision is how Rego reached the verdict, for the journal.
	Decision *policies.Record `json:"-"`
}

// Covers reports whether the result speaks for the files that have this tree id.
func (r *Result) Covers(tree string) bool {
	return !r.Staged && tree != "" && (tree == r.Tree || tree == r.TreeAfter)
}

// CoversWork is [Result.Covers] for a [tree.Snapshot.WorkID].
func (r *Result) CoversWork(id string, _ own.Key) bool {
	if r.Work == nil {
		return r.Covers(id)
	}
	return !r.Staged && slices.Contains(r.Work, id)
}

// Of returns the verdict of a profile's gate, which in a monorepo may have run
// as several. It reports false for a gate that the result does not hold.
func (r *Result) Of(name string) (Verdict, bool) {
	var verdicts []Verdict
	for _, gate := range r.Gates {
		if gate.Name == name || gate.Of == name {
			verdicts = append(verdicts, gate.Verdict)
		}
	}
	if verdicts == nil {
		return Error, false
	}
	return slices.Min(verdicts), true
}

// Gate is one gate's part of a [Result].
type Gate struct {
	Name string `json:"name"`
	// Of is the profile's gate, when this is one of its workspaces.
	Of      string  `json:"of,omitempty"`
	Verdict Verdict `json:"verdict"`
	Summary string  `json:"summary,omitempty"`
	// Reasons and Warnings each read "rule: message". Next holds what to do about them.
	Reasons  []string           `json:"reasons"`
	Warnings []string           `json:"warnings,omitempty"`
	Next     []string           `json:"next,omitempty"`
	Metrics  map[string]float64 `json:"metrics"`
	Details  map[string]any     `json:"details"`
	Findings []Finding          `json:"findings"`
	// Waivers lists those that were used.
	Waivers []cue.Waiver `json:"waivers,omitempty"`

	Plugin string `json:"plugin"`
	// SHA256 is the digest of the WASM module that measured.
	SHA256 string `json:"sha256,omitempty"`
	// Evidence is "measured", or "reported" when the gate read results that this check did not produce.
	Evidence string   `json:"evidence,omitempty"`
	Command  *Command `json:"command,omitempty"`
	// Decision is what Rego was asked and what it answered, for the journal. A gate that never started has none.
	Decision *policies.Record `json:"-"`
	// Began and Took stay out of JSON, so that equal checks give equal bytes.
	Began time.Time     `json:"-"`
	Took  time.Duration `json:"-"`
}

// Command is what a gate ran.
type Command struct {
	Args []string `json:"args"`
	Dir  string   `json:"dir,omitempty"`
	// Exit is absent when the command did not run to its end.
	Exit *int `json:"exit,omitempty"`
	// Tier is how the kernel held the command: "full", "basic" or "none". Plan is the digest of its plan.
	// Both are absent if the profile does not confine commands.
	Tier string `json:"tier,omitempty"`
	Plan string `json:"plan,omitempty"`
	// Output is the last lines of a command whose gate did not pass.
	Output string `json:"output,omitempty"`
}

// Finding is a plugin's finding, with what the policy made of it.
type Finding struct {
	sdk.Finding
	// Status is "failing", "waived" or "noted".
	Status string `json:"status,omitempty"`
	// Waiver is the reason and the expiry of the waiver that excuses it.
	Waiver string `json:"waiver,omitempty"`
}

// The statuses of a finding.
const (
	Failing = "failing"
	Waived  = "waived"
	Noted   = "noted"
)

// Place is "path:line", as far as they are known, with the commit of a finding in history.
func (f Finding) Place() string {
	place := f.Path
	if f.Line > 0 && place != "" {
		place += fmt.Sprintf(":%d", f.Line)
	}
	if f.Commit != "" {
		place += fmt.Sprintf(" (commit %.8s)", f.Commit)
	}
	return place
}

// Fact returns one of the finding's facts that is text, such as "detail" or "fix".
func (f Finding) Fact(name string) string {
	text, _ := f.Facts[name].(string)
	return text
}

// OtherReasons returns the reasons that do not just restate failing findings.
func (g Gate) OtherReasons() []string {
	return slices.DeleteFunc(slices.Clone(g.Reasons), func(reason string) bool {
		return slices.ContainsFunc(g.Findings, func(f Finding) bool {
			return f.Status == Failing && strings.HasPrefix(reason, f.Rule+": ") && strings.Contains(reason, f.Message)
		})
	})
}
