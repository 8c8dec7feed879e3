package engine

import (
	"context"
	"io/fs"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/engine/internal/call"
	"github.com/universal-agent-harness/uah/engine/internal/fleet"
	"github.com/universal-agent-harness/uah/engine/internal/rules"
	"github.com/universal-agent-harness/uah/internal/own"
	"github.com/universal-agent-harness/uah/policies"
)

type (
	// Rules are all that governs a piece of work. They must not be changed once read.
	Rules = rules.Rules
	// Pulled is how the pull of one policy source went.
	Pulled = fleet.Pulled
)

// PoliciesDir holds a repository's own rules, from its root.
const PoliciesDir = rules.PoliciesDir

// Rules returns the rules as the worktree's files give them now.
func (w *Worktree) Rules() (*Rules, error) { return w.rooms().rules.Current() }

// RulesInForce returns the rules that a live cycle froze, or else those of [Worktree.Rules].
func (w *Worktree) RulesInForce(ctx context.Context) (*Rules, error) {
	return w.rooms().cycle.RulesInForce(ctx)
}

// Profile returns the worktree's profile, whether or not its goal is valid.
func (w *Worktree) Profile() (cue.Profile, error) { return w.rooms().rules.Profile() }

// PullPolicies fetches, verifies and caches each policy source of the profile and its floors.
func (w *Worktree) PullPolicies(ctx context.Context, floor string) ([]Pulled, error) {
	return w.rooms().rules.Pull(ctx, floor)
}

// KeepPoliciesFresh pulls sources as they fall due, until ctx ends, so that no decision waits on the network.
func (w *Worktree) KeepPoliciesFresh(ctx context.Context) { w.rooms().rules.KeepFresh(ctx) }

// Candidate returns the worktree's policies with those below dir in place of the repository's own.
func (w *Worktree) Candidate(fsys fs.FS, dir string) (*policies.Set, error) {
	candidate, err := w.rooms().rules.WithPolicies(fsys, dir)
	if err != nil {
		return nil, err
	}
	return candidate.Policies, nil
}

// LintPolicies is [policies.Lint], and also checks the tables of programs below dir.
func LintPolicies(fsys fs.FS, dir string, _ own.Key) ([]policies.Finding, error) {
	return rules.Lint(fsys, dir)
}

// TypedCall returns the call that a person writes to try the rules: a command line, or mcp:SERVER/TOOL and its arguments as JSON.
func TypedCall(text, dir string, _ own.Key) (Call, error) { return call.Typed(text, dir) }

// TestPolicies runs the tests of the policies below dir. Their cases are decided
// at the worktree's root with no goal, so that a task in progress cannot change a result.
func (w *Worktree) TestPolicies(ctx context.Context, fsys fs.FS, dir string) (policies.TestReport, error) {
	return w.rooms().calls.TestPolicies(ctx, fsys, dir)
}

// DraftPlugin writes a small working plugin, in "go" or "c", and returns its folder's path from the root.
func (w *Worktree) DraftPlugin(name, language string) (string, error) {
	return w.rooms().rules.DraftPlugin(name, language)
}

// DraftPrograms drafts a table entry for each program of the recorded calls that the rules do not know, most frequent first.
func DraftPrograms(r *Rules, recorded []policies.Record, _ own.Key) ([]own.ProgramDraft, error) {
	return rules.DraftPrograms(r, recorded)
}
