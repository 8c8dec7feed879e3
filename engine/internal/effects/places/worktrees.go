package places

import (
	"path"
	"slices"
)

// Worktrees are the repository's other checkouts that a session's rules reach into. Their files
// count as the repository's. One that lies outside the map's root is named by its absolute path.
type Worktrees struct {
	// Find, if set, returns the root of the one that holds a path, or "".
	Find func(path string) string
	// Origin is the root of the one where the session began.
	Origin string
	// added and removed hold the roots that the call itself has made and taken away.
	added, removed []string
}

// AddWorktree notes a worktree that the call makes.
func (m *Map) AddWorktree(root string) {
	if m.Worktrees.Find != nil {
		m.Worktrees.added = append(m.Worktrees.added, root)
	}
}

// RemoveWorktree notes that a path goes away, and reports whether it was another worktree's root.
// From then on it is a folder like any other.
func (m *Map) RemoveWorktree(root string) bool {
	if root == m.Root || m.RootOf(root) != root {
		return false
	}
	m.Worktrees.removed = append(m.Worktrees.removed, root)
	return true
}

// RootOf returns the root of the innermost worktree that holds a resolved path, or "".
func (m *Map) RootOf(resolved string) (root string) {
	if Within(m.Root, resolved) {
		root = m.Root
	}
	w := m.Worktrees
	if w.Find == nil {
		return root
	}
	for _, other := range append([]string{w.Find(resolved)}, w.added...) {
		if len(other) > len(root) && Within(other, resolved) && !slices.Contains(w.removed, other) {
			root = other
		}
	}
	return root
}

// Name gives a resolved path as a [Place] has it.
func (m *Map) Name(resolved string) string {
	if Within(m.Root, resolved) {
		return below(m.Root, resolved)
	}
	return resolved
}

// Path is the reverse of [Map.Name].
func (m *Map) Path(name string) string {
	switch {
	case IsAbs(name):
		return name
	case name == ".":
		return m.Root
	}
	return m.Root + "/" + name
}

// Split returns the worktree that holds a name, and the name from that one's root. Outside them all, the root is "".
func (m *Map) Split(name string) (root, inner string) {
	resolved := m.Path(name)
	if root = m.RootOf(resolved); root == "" || root == m.Root {
		return root, name
	}
	return root, below(root, resolved)
}

func below(root, resolved string) string { return path.Clean("./" + resolved[len(root):]) }

// inEachWorktree puts a query to each worktree that holds some of the names, and joins the answers.
func (m *Map) inEachWorktree(names []string, query func(*Map, []string) ([]string, error)) (found []string, err error) {
	byRoot := map[string][]string{}
	for _, name := range names {
		if root, inner := m.Split(name); root != "" {
			byRoot[root] = append(byRoot[root], inner)
		}
	}
	for root, inner := range byRoot {
		asked := &Map{Root: root}
		if !Exists(root + "/.git") {
			asked.Root = m.Root // The call has yet to make it, and it will be much like this one.
		}
		answer, err := query(asked, inner)
		if err != nil {
			return nil, err
		}
		for _, name := range answer {
			if root != m.Root {
				name = m.Name(path.Join(root, name))
			}
			found = append(found, name)
		}
	}
	slices.Sort(found)
	return found, nil
}
