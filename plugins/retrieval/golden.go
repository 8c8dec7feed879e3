package retrieval

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
)

// golden is one suite of queries with their right answers.
type golden struct {
	file, suite string
	// tasks is sorted by id.
	tasks []*task
	// known holds every id in the file, whatever its suite.
	known map[id]*task
	// digest is how a run names the golden set that it was made for.
	digest string
	// isUTF8 and isOther say how its text is encoded. Neither is set for ASCII.
	isUTF8, isOther bool
}

type task struct {
	id   id
	line int
	// gains holds each judged document's relevance. Above zero is relevant.
	gains        map[id]int
	forbidden    []id
	group, suite string
	// abstain marks a query that should get no results.
	abstain bool
}

func readGolden(name, text, suite string) (*golden, error) {
	g := &golden{file: name, known: map[id]*task{}, digest: fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(text)))}
	g.isUTF8, g.isOther = textKind(text)
	var err error
	if isJSONL(text) {
		err = eachLine(name, text, g.addTask)
	} else {
		err = g.readQrels(text)
	}
	if err != nil {
		return nil, err
	}
	if len(g.known) == 0 {
		return nil, fmt.Errorf("%s has no queries", name)
	}
	return g, g.choose(suite)
}

// choose keeps one suite. An average over a tuning suite and a held-out one would hide the gap between them.
func (g *golden) choose(suite string) error {
	suites := map[string][]*task{}
	for _, query := range slices.Sorted(maps.Keys(g.known)) {
		t := g.known[query]
		suites[t.suite] = append(suites[t.suite], t)
	}
	names := slices.Sorted(maps.Keys(suites))
	if suite == "" && len(names) > 1 {
		return fmt.Errorf("%s holds the suites %q, which are never merged: give each its own gate, with config.suite", g.file, names)
	}
	g.suite = cmp.Or(suite, names[0])
	if g.tasks = suites[g.suite]; g.tasks == nil {
		return fmt.Errorf("%s has no suite %q: it holds %q", g.file, suite, names)
	}
	return nil
}
