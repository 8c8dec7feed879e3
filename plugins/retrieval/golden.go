package retrieval

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// golden is one suite of queries with their right answers.
type golden struct {
	file, suite string
	// tasks is sorted by id.
	tasks []*task
	// known holds every id in the file, whatever its suite.
	known map[id]*task
	// width is the number of columns in a qrels file.
	width int
	// digest is how a run names the golden set that it was made for.
	digest string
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
	read := g.addJudgement
	if isJSONL(text) {
		read = g.addTask
	}
	if err := eachLine(name, text, read); err != nil {
		return nil, err
	}
	if len(g.known) == 0 {
		return nil, fmt.Errorf("%s has no queries", name)
	}
	return g, g.choose(suite)
}

// addJudgement reads TREC's "query iteration document relevance", or BEIR's three columns under their header.
func (g *golden) addJudgement(number int, line string) error {
	fields := columns(line, make([]string, 0, 5))
	if tabbed := strings.Split(line, "\t"); len(tabbed) == 3 && !strings.HasPrefix(tabbed[1], "0 ") && !strings.HasSuffix(tabbed[0], " 0") {
		fields = tabbed
	}
	if len(g.known) == 0 && isHeader(fields) {
		return nil
	}
	if len(fields) != 3 && len(fields) != 4 {
		return errors.New(`expected "QUERY 0 DOCUMENT RELEVANCE", or "QUERY DOCUMENT RELEVANCE" as in BEIR`)
	}
	if g.width = cmp.Or(g.width, len(fields)); g.width != len(fields) {
		return fmt.Errorf("the line has %d columns, and those before it have %d", len(fields), g.width)
	}
	query, document := id(strings.TrimSpace(fields[0])), id(strings.TrimSpace(fields[len(fields)-2]))
	gain, err := strconv.ParseFloat(strings.TrimSpace(fields[len(fields)-1]), 64)
	if err != nil || gain != math.Trunc(gain) || math.Abs(gain) > math.MaxInt32 {
		return fmt.Errorf("relevance %.40q is not a whole number", fields[len(fields)-1])
	}
	t := g.known[query]
	if t == nil {
		t = &task{id: query, line: number, gains: map[id]int{}}
		g.known[query] = t
	}
	if before, judged := t.gains[document]; judged && before != int(gain) {
		return fmt.Errorf("query %s judges document %s twice, as %d and as %d", query, document, before, int(gain))
	}
	t.gains[document] = int(gain)
	return nil
}

// isHeader recognises a row of column names, such as BEIR's "query-id corpus-id score".
func isHeader(fields []string) bool {
	return len(fields) > 2 && !strings.ContainsAny(fields[0]+fields[len(fields)-1], "0123456789") && strings.HasPrefix(strings.ToLower(fields[0]), "q")
}

func (g *golden) addTask(number int, line string) error {
	var row struct {
		versioned
		ID, Group id
		Suite     string
		Expected  json.RawMessage
		Forbidden []id
		Abstain   bool
	}
	if err := decodeLine(line, &row); err != nil {
		return err
	}
	gains, err := readExpected(row.Expected)
	switch {
	case err != nil:
		return err
	case row.ID == "":
		return errors.New(`the task has no "id"`)
	case g.known[row.ID] != nil:
		return fmt.Errorf("task %s is also on line %d", row.ID, g.known[row.ID].line)
	case row.Abstain && len(gains) > 0:
		return fmt.Errorf(`task %s has both "abstain" and "expected"`, row.ID)
	case !row.Abstain && gains == nil:
		return fmt.Errorf(`task %s has no "expected": list its right answers, or set "abstain": true`, row.ID)
	}
	for _, document := range row.Forbidden {
		if gains[document] > 0 {
			return fmt.Errorf("task %s both expects and forbids %s", row.ID, document)
		}
	}
	g.known[row.ID] = &task{
		id: row.ID, line: number, gains: gains, forbidden: row.Forbidden, group: string(row.Group), suite: row.Suite,
		abstain: len(gains) == 0,
	}
	return nil
}

// readExpected takes a list of ids, or an object that grades them.
func readExpected(raw json.RawMessage) (map[id]int, error) {
	var gains map[id]int
	if raw == nil || json.Unmarshal(raw, &gains) == nil {
		return gains, nil
	}
	var list []id
	if json.Unmarshal(raw, &list) != nil {
		return nil, errors.New(`"expected" must be a list of ids, or an object that gives each id a whole-number grade`)
	}
	gains = map[id]int{}
	for _, document := range list {
		gains[document] = 1
	}
	return gains, nil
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
