package effects

import (
	"cmp"
	"maps"
	"path"
	"slices"

	"github.com/universal-agent-harness/uah/engine/internal/effects/places"
)

// A Share is the part of a call's effects that falls in one worktree. Its paths start at that one's root.
type Share struct {
	Root string
	Effects
}

// Divide returns the shares of a call that works in other worktrees than its own, or else nil. The call's own comes first.
// The paths of the whole then start at the root of whichever worktree holds each, so that one rule covers them all.
func (e *Effects) Divide(m *places.Map) []Share {
	roots := e.roots(m)
	if len(roots) == 1 {
		return nil
	}
	shares := make([]Share, len(roots))
	for i, root := range roots {
		shares[i] = e.shareOf(m, root)
	}
	fromRoots := func(names []string) []string {
		for i, name := range names {
			if root, inner := m.Split(name); slices.Contains(roots, root) && !isAdded(root, inner) {
				names[i] = inner
			}
		}
		return sorted(names)
	}
	for _, list := range []*[]string{&e.Reads, &e.Writes, &e.Deletes, &e.Creates, &e.Changes, &e.Reaches} {
		*list = fromRoots(*list)
	}
	for kind, subjects := range e.Facts {
		e.Facts[kind] = fromRoots(subjects)
	}
	return shares
}

// roots lists the call's own worktree, and those in which it writes or runs something that may.
func (e *Effects) roots(m *places.Map) []string {
	names := slices.DeleteFunc(slices.Concat(e.Writes, e.Changes, e.Reaches), func(name string) bool { return isAdded(m.Split(name)) })
	for _, run := range e.Runs {
		if run.Remote == "" && slices.ContainsFunc(run.Does, func(kind string) bool { return kind != "read" && kind != "query" }) {
			names = append(names, run.worksIn)
		}
	}
	roots := []string{m.Root}
	for _, name := range names {
		if root, _ := m.Split(name); root != "" && !slices.Contains(roots, root) {
			roots = append(roots, root)
		}
	}
	return roots
}

// isAdded is true of the folder of a worktree that the call adds. Adding one is not yet work in it.
func isAdded(root, inner string) bool {
	return (inner == "." || inner == "…") && !places.Exists(root)
}

func (e *Effects) shareOf(m *places.Map, root string) Share {
	inside := func(names []string) (kept []string) {
		for _, name := range names {
			if holder, inner := m.Split(name); holder == root {
				kept = append(kept, inner)
			}
		}
		return kept
	}
	// What lies in no worktree is left to the call's own.
	holds := func(dir string) bool { return cmp.Or(m.RootOf(m.Path(dir)), m.Root) == root }
	share := Share{Root: root, Effects: Effects{
		Writes: inside(e.Writes), Creates: inside(e.Creates), Reaches: inside(e.Reaches), Facts: maps.Clone(e.Facts),
		Runs: slices.DeleteFunc(slices.Clone(e.Runs), func(run Run) bool { return root != m.Root && !holds(run.worksIn) }),
		Losses: Losses{
			Discards:   slices.DeleteFunc(slices.Clone(e.Losses.Discards), func(d Discard) bool { return !holds(d.Dir) }),
			Overwrites: inside(e.Losses.Overwrites),
			Created:    inside(e.Losses.Created),
		},
	}}
	delete(share.Facts, "lose-file")
	if lost := inside(e.Facts["lose-file"]); lost != nil {
		share.Facts["lose-file"] = lost
	}
	if made := e.Losses.Made; made != nil {
		share.Losses.Made = func(name string) bool { return made(m.Name(root + "/" + name)) }
	}
	return share
}

// root returns the root of the worktree that the shell is in by now, or else of the call's own.
func (a *Analysis) root() string { return cmp.Or(a.places.RootOf(a.dir), a.places.Root) }

// branch returns the branch that is checked out by now, where the shell is.
func (a *Analysis) branch() string {
	root := a.root()
	if name, known := a.branches[root]; known {
		return name
	}
	if root == a.places.Root || a.env.BranchAt == nil {
		return a.env.Branch
	}
	return a.env.BranchAt(root)
}

// noteWorktree lets the rest of the line work in a worktree that it adds.
func (a *Analysis) noteWorktree(c *command, root string) {
	if !known(root) || places.Exists(root) {
		return
	}
	a.places.AddWorktree(root)
	// Git names a new branch after the folder, unless it is given one.
	name := path.Base(root)
	if operands := c.Operands(); len(operands) > 1 {
		name = operands[1]
	}
	if i := slices.IndexFunc(c.args, func(arg string) bool { return arg == "-b" || arg == "-B" }); i >= 0 && i+1 < len(c.args) {
		name = c.args[i+1]
	}
	a.branches[root] = name
}
