package gates

import (
	"context"
	"maps"
	"slices"

	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/gates/internal/checkout"
	"github.com/universal-agent-harness/uah/gates/internal/saved"
)

// absentFiles counts, for each cause, what git holds of the gate's files and its command cannot see.
func (a *attempt) absentFiles(ctx context.Context) ([]saved.Absent, error) {
	gaps := slices.DeleteFunc(slices.Clone(a.checkout.Gaps), func(gap checkout.Gap) bool { return !a.covers(gap.File) })
	if len(gaps) == 0 {
		return nil, nil
	}
	changed, err := a.changedPaths(ctx)
	if err != nil {
		return nil, err
	}
	// A pointer is on the disk in its file's place, so a gate of such files still has something to run on.
	whole := !slices.ContainsFunc(a.snapshot.Files, func(file tree.File) bool {
		cause := a.checkout.Gap(file.Path).Cause
		return (cause == "" || cause == checkout.LFS) && a.covers(file)
	})
	byCause := map[string]saved.Absent{}
	for _, gap := range gaps {
		absent, seen := byCause[gap.Cause]
		if !seen {
			absent = saved.Absent{Cause: gap.Cause, Path: gap.Path, Whole: whole}
		}
		absent.Files++
		absent.Named = absent.Named || a.names(gap)
		if _, isTest := slices.BinarySearch(a.gate.tests, gap.Path); isTest {
			absent.Tests++
		}
		if changed[gap.Path] {
			absent.Changed++
			absent.Path = gap.Path
		}
		byCause[gap.Cause] = absent
	}
	var all []saved.Absent
	for _, cause := range slices.Sorted(maps.Keys(byCause)) {
		absent := byCause[cause]
		// A file that the change deletes is in no gap.
		for name := range changed {
			if whole && absent.Changed == 0 && a.covers(tree.File{Path: name}) {
				absent.Changed++
			}
		}
		absent.Path = a.redact(absent.Path)
		all = append(all, absent)
	}
	return all, nil
}

// covers reports whether a file is in the gate's folder and among its paths, or is a submodule that holds some.
func (a *attempt) covers(file tree.File) bool {
	if file.Submodule() && under(a.gate.Dir, file.Path) {
		return true
	}
	matches := len(a.gate.Paths) == 0 || a.gate.Paths.Match(file.Path) || file.Submodule() && checkout.Reaches(a.gate.Paths, file.Path)
	return matches && under(file.Path, a.gate.Dir)
}

// names reports whether the profile itself points the gate at what is absent.
func (a *attempt) names(gap checkout.Gap) bool {
	if gap.Cause == checkout.Submodule {
		return under(a.gate.Dir, gap.Path) || checkout.Enters(a.gate.Paths, gap.Path)
	}
	return !a.gate.detected && (a.gate.Dir != "" || len(a.gate.Paths) > 0)
}

// changeStart is the base or, without one, where the branch began.
func (c *check) changeStart(ctx context.Context) (string, error) {
	if c.base != "" {
		return c.base, nil
	}
	if upstream, _ := c.repo.Upstream(ctx); upstream != "" {
		if fork, err := c.repo.MergeBase(ctx, upstream); err == nil {
			return fork, nil
		}
	}
	return c.repo.Head(ctx)
}

func (c *check) changedPaths(ctx context.Context) (map[string]bool, error) {
	changes := c.changes
	if c.base == "" {
		since, err := c.changeStart(ctx)
		if err != nil {
			return nil, err
		}
		if changes, err = c.snapshot.Changes(ctx, since); err != nil {
			return nil, err
		}
	}
	changed := map[string]bool{}
	for _, change := range changes {
		changed[change.Path] = true
	}
	return changed, nil
}
