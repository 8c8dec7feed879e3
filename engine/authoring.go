package engine

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"slices"

	"github.com/universal-agent-harness/uah/policies"
)

// TestPolicies runs the tests of the policies below dir. Their cases are decided
// at the worktree's root with no goal, so that a task in progress cannot change a result.
func (w *Worktree) TestPolicies(ctx context.Context, fsys fs.FS, dir string) (policies.TestReport, error) {
	rules, err := w.withCandidate(fsys, dir)
	if err != nil {
		return policies.TestReport{}, err
	}
	return policies.Test(ctx, fsys, dir, func(command string) (policies.Record, error) {
		return w.explain(ctx, Call{Runtime: "universal", Tool: "shell", Kind: KindShell, Dir: w.Repo.Root, Command: command}, rules)
	})
}

// Candidate returns the worktree's policies with those below dir in place of the repository's own.
func (w *Worktree) Candidate(fsys fs.FS, dir string) (*policies.Set, error) {
	rules, err := w.withCandidate(fsys, dir)
	if err != nil {
		return nil, err
	}
	return rules.Policies, nil
}

func (w *Worktree) withCandidate(fsys fs.FS, dir string) (*Rules, error) {
	if _, err := fs.Stat(fsys, dir); err != nil && dir != PoliciesDir {
		return nil, fmt.Errorf("read the policies: %w", err)
	}
	layer, err := policies.ReadLayer(repositoryLayer, fsys, dir)
	if err != nil {
		return nil, err
	}
	rules, err := w.govern(&watchedFiles{root: w.Repo.Root}, "")
	if err != nil {
		return nil, err
	}
	others := slices.DeleteFunc(slices.Clone(rules.Policies.Layers()[1:]), func(l policies.Layer) bool { return l.Name == repositoryLayer })
	rules.Policies = policies.New(append(others, layer)...)
	return &rules.Rules, nil
}

// Asks decides a recorded call again under today's policies and permissions, as if
// they were enforced, and returns what would need a person.
func (r *Rules) Asks(ctx context.Context, recorded policies.Record) ([]policies.Reason, error) {
	var input map[string]any
	if err := json.Unmarshal(recorded.Input, &input); err != nil {
		return nil, fmt.Errorf("read a recorded call: %w", err)
	}
	permissions := r.Profile.Permissions
	permissions.Mode = "enforce"
	input["permissions"] = permissions
	record, err := r.Policies.Decide(ctx, recorded.Subject, input)
	return record.Decision.Ask, err
}
