package lockfile

import (
	"maps"
	"slices"
)

// graph collects packages that refer to one another by keys, which differ with the format.
type graph struct {
	Lock
	positions map[string]int
	needs     [][]string
	// direct holds the keys of what the project itself asks for.
	direct []string
}

func newGraph(ecosystem string) *graph {
	return &graph{Lock: Lock{Ecosystem: ecosystem}, positions: map[string]int{}}
}

// add lists a package under some keys, and returns its position.
func (g *graph) add(p Package, keys ...string) int {
	p.Ecosystem = g.Ecosystem
	for _, key := range keys {
		g.positions[key] = len(g.Packages)
	}
	g.Packages, g.needs = append(g.Packages, p), append(g.needs, nil)
	return len(g.Packages) - 1
}

func (g *graph) need(position int, keys ...string) {
	g.needs[position] = append(g.needs[position], keys...)
}

// member notes what the manifest in a folder asked for.
func (g *graph) member(folder string, names []string) {
	if g.Members == nil {
		g.Members = map[string][]string{}
	}
	if folder == "" {
		folder = "."
	}
	g.Members[folder] = append(g.Members[folder], names...)
}

// finish turns keys into positions. A key that names nothing is an optional dependency that was left out.
func (g *graph) finish() *Lock {
	for i, keys := range g.needs {
		if g.Packages[i].Origin == Own {
			g.direct = append(g.direct, keys...)
		}
		for _, key := range keys {
			if position, ok := g.positions[key]; ok {
				g.Packages[i].Needs = append(g.Packages[i].Needs, position)
			}
		}
	}
	for _, key := range g.direct {
		if position, ok := g.positions[key]; ok {
			g.Packages[position].Direct = true
		}
	}
	return &g.Lock
}

func sortedKeys[V any](tables ...map[string]V) (keys []string) {
	for _, table := range tables {
		keys = append(keys, slices.Sorted(maps.Keys(table))...)
	}
	return keys
}
