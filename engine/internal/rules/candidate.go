package rules

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"slices"

	"github.com/universal-agent-harness/uah/policies"
)

// WithPolicies returns the worktree's rules, without its goal, and with the policies below dir in place of the repository's own.
func (l *Loader) WithPolicies(fsys fs.FS, dir string) (*Rules, error) {
	if _, err := fs.Stat(fsys, dir); err != nil && dir != PoliciesDir {
		return nil, fmt.Errorf("read the policies: %w", err)
	}
	layer, err := policies.ReadLayer(repositoryLayer, fsys, dir)
	if err != nil {
		return nil, err
	}
	rules, err := l.load(l.Files(), "")
	if err != nil {
		return nil, err
	}
	others := slices.DeleteFunc(slices.Clone(rules.Policies.Layers()[1:]), func(other policies.Layer) bool { return other.Name == repositoryLayer })
	rules.Policies = policies.New(append(others, layer)...)
	_, err = Programs(rules.Policies)
	return &rules.Rules, err
}

// Asks decides a recorded call again under today's policies and permissions, as if
// they were enforced, and returns what would need a person.
func (r *Rules) Asks(ctx context.Context, recorded policies.Record) ([]policies.Reason, error) {
	var input map[string]any
	if err := json.Unmarshal(recorded.Input, &input); err != nil {
		return nil, fmt.Errorf("read a recorded call: %w", err)
	}
	if err := r.forgetDescribed(input); err != nil {
		return nil, err
	}
	permissions := r.Profile.Permissions
	permissions.Mode = "enforce"
	input["permissions"] = permissions
	record, err := r.Policies.Decide(ctx, recorded.Subject, input)
	return record.Decision.Ask, err
}
