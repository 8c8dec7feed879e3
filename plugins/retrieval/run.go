package retrieval

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/plugins/sdk"
)

// run is what a system returned for each query.
type run struct {
	file    string
	answers map[id]*answer
	// jsonl is true of the format that gives every query a line, even one with no results.
	jsonl bool
}

type answer struct {
	line int
	// results is best first.
	results   []result
	latencyMS *float64
}

type result struct {
	document id
	score    float64
}

func (g *golden) readRun(files fs.FS, key string, given []sdk.File) (*run, error) {
	name, text, err := readOne(files, key, given)
	if err != nil {
		return nil, err
	}
	if isUTF8, isOther := textKind(text); isUTF8 && g.isOther || isOther && g.isUTF8 {
		return nil, fmt.Errorf("%s and %s are in different encodings, so ids with accents would not match: save both as UTF-8", name, g.file)
	}
	r := &run{file: name, answers: map[id]*answer{}, jsonl: isJSONL(text)}
	if r.jsonl {
		err = eachLine(name, text, func(number int, line string) error { return r.addAnswer(number, line, g) })
	} else {
		err = r.readTREC(text)
	}
	if err != nil {
		return nil, err
	}
	if len(r.answers) == 0 {
		return nil, fmt.Errorf("%s has no results", name)
	}
	if !slices.ContainsFunc(g.tasks, func(t *task) bool { return r.answers[t.id] != nil }) {
		return nil, fmt.Errorf("%s and %s are not comparable: they have no query in common", name, g.file)
	}
	return r, r.checkRepeats(g)
}

// readTREC ranks as trec_eval does: by score, then by document id descending, whatever the rank column says.
func (r *run) readTREC(text string) error {
	var query id
	var current *answer
	rows := newTable(text, runForm)
	err := rows.eachRow(r.file, text, func(number int, fields []string) error {
		if err := checkRunRow(rows, fields); err != nil {
			return err
		}
		score, err := rows.number(fields)
		if err != nil {
			return fmt.Errorf("score %w", err)
		}
		if math.IsNaN(score) {
			return fmt.Errorf("score %.40q is not a number", fields[rows.value])
		}
		if id(fields[rows.query]) != query {
			query = id(fields[rows.query])
			if current = r.answers[query]; current == nil {
				current = &answer{line: number}
				r.answers[query] = current
			}
		}
		current.results = append(current.results, result{id(fields[rows.document]), score})
		return nil
	})
	for _, a := range r.answers {
		slices.SortFunc(a.results, func(x, y result) int {
			if x.score != y.score {
				return cmp.Compare(y.score, x.score)
			}
			return strings.Compare(string(y.document), string(x.document))
		})
	}
	return err
}

// checkRunRow refuses a row whose cells may have slipped, as they do when an id has a space in it.
func checkRunRow(rows *table, fields []string) error {
	const rank, tag = 3, 5
	isNumber := func(column int) bool {
		_, err := parseNumber(fields[column])
		return err == nil
	}
	// As for trec_eval, words after the sixth column are free.
	trec := rows.width == 6 && rows.document == 2 && rows.value == 4
	switch {
	case len(fields) < rows.width && trec:
		return errors.New(`expected "QUERY Q0 DOCUMENT RANK SCORE TAG"`)
	case len(fields) != rows.width && !trec:
		return fmt.Errorf("the line has %d columns, and the header has %d", len(fields), rows.width)
	case fields[rows.query] == "" || fields[rows.document] == "":
		return errors.New("the query or the document has no id")
	case !trec, rows.named && len(fields) == rows.width:
		return nil
	case len(fields) > rows.width && (isNumber(tag) || !isNumber(rank)), strings.IndexAny(fields[rank], "0123456789") != 0 && isNumber(tag):
		return errors.New("the columns are out of place, as when an id has a space in it: separate them with tabs")
	}
	return nil
}

func (r *run) addAnswer(number int, line string, g *golden) error {
	var row struct {
		versioned
		Golden    string
		ID        id
		Ranked    []id
		LatencyMS *float64 `json:"latency_ms"`
	}
	switch err := decodeLine(line, &row); {
	case err != nil:
		return err
	case row.Golden != "" && row.Golden != g.digest:
		return fmt.Errorf("not comparable: the run was made for golden set %.19s, and %s is %.19s: make the run again", row.Golden, g.file, g.digest)
	case row.ID == "" && row.Ranked == nil && (row.Golden != "" || row.Version > 0):
		return nil
	case row.ID == "" || row.Ranked == nil:
		return errors.New(`a line needs "id" and "ranked", the list of ids returned`)
	case r.answers[row.ID] != nil:
		return fmt.Errorf("query %s is also on line %d", row.ID, r.answers[row.ID].line)
	case row.LatencyMS != nil && *row.LatencyMS < 0:
		return errors.New(`"latency_ms" is negative`)
	}
	a := &answer{line: number, latencyMS: row.LatencyMS, results: make([]result, len(row.Ranked))}
	for i, document := range row.Ranked {
		a.results[i].document = document
	}
	r.answers[row.ID] = a
	return nil
}

// checkRepeats refuses a document that is returned twice, which would be credited twice.
func (r *run) checkRepeats(g *golden) error {
	seen := map[id]bool{}
	for _, t := range g.tasks {
		clear(seen)
		for _, found := range r.results(t) {
			if seen[found.document] {
				return fmt.Errorf("%s:%d: query %s returns document %s twice", r.file, r.answers[t.id].line, t.id, found.document)
			}
			seen[found.document] = true
		}
	}
	return nil
}

func (r *run) results(t *task) []result {
	if a := r.answers[t.id]; a != nil {
		return a.results
	}
	return nil
}

// comparable refuses a baseline that was made for other queries. Its missing
// ones would score zero, and any candidate would look like progress.
func (g *golden) comparable(baseline, candidate *run) error {
	for _, t := range g.tasks {
		if baseline.answers[t.id] == nil && candidate.answers[t.id] != nil && !t.abstain {
			return fmt.Errorf("%s and %s are not comparable: the baseline lacks query %s (%s:%d), so make it again on this golden set",
				candidate.file, baseline.file, t.id, g.file, t.line)
		}
	}
	return nil
}
