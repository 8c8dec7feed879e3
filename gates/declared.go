package gates

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/gates/internal/inputs"
	"github.com/universal-agent-harness/uah/gates/internal/saved"
)

// declared finds the files that the profile names: those that a run produces, or the others.
func (a *attempt) declared(ctx context.Context, produced bool) ([]inputs.Input, error) {
	var files []inputs.Input
	for _, role := range slices.Sorted(maps.Keys(a.gate.Reads)) {
		if produces(a.gate.Gate, role) != produced || a.isAccepted(role) {
			continue
		}
		seen := map[string]bool{}
		for _, glob := range a.gate.Reads[role] {
			found, err := a.match(ctx, role, glob)
			if err != nil {
				return nil, err
			}
			// What a run should have produced is for the policy to miss, after the plugin has said why.
			if len(found) == 0 && produced {
				a.facts.Missing = append(a.facts.Missing, saved.Missing{Role: role, Path: glob})
			} else if len(found) == 0 && (role != inputs.FilesRole || inputs.Literal(glob)) {
				return nil, gateErrorf("missing-file", "the gate's %s names %s, and there is no such file", role, glob)
			}
			for _, file := range found {
				if !seen[file.Path] {
					seen[file.Path], files = true, append(files, file)
				}
			}
		}
		if len(seen) == 0 && !produced {
			return nil, gateErrorf("missing-file", "no file matches the gate's %s: %s", role, strings.Join(a.gate.Reads[role], ", "))
		}
	}
	files, err := a.fill(ctx, files)
	if err != nil {
		return nil, err
	}
	return a.secure(files)
}

// match looks for a glob's files on the disk, in what git holds beside that, and at last in what another job saved.
func (a *attempt) match(ctx context.Context, role, glob string) ([]inputs.Input, error) {
	found, err := a.source.Match(role, glob)
	if err != nil || produces(a.gate.Gate, role) && len(a.gate.Command) > 0 {
		return found, err
	}
	held, err := a.source.Held(ctx, role, inputs.FromRoot(a.gate.Dir, glob))
	if err != nil {
		return nil, gateErrorf("not-checked-out", "%v", err)
	}
	if found = append(found, held...); len(found) > 0 {
		return found, nil
	}
	return a.source.MatchCarried(a.carried, role, glob), nil
}

func (a *attempt) fill(ctx context.Context, files []inputs.Input) ([]inputs.Input, error) {
	files, err := a.source.Fill(ctx, files)
	if err != nil {
		return nil, gateErrorf("not-checked-out", "%v", err)
	}
	return files, nil
}
