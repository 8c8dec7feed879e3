package retrieval

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// judgements reads TREC's "query iteration document relevance", or a table such as BEIR's.
type judgements struct {
	*golden
	// The first line settles the rest. The separator is 0 for any white space.
	separator             byte
	width                 int
	query, document, gain int
}

func (j *judgements) add(number int, line string) error {
	if j.width == 0 {
		if header, err := j.layOut(line); header || err != nil {
			return err
		}
	}
	fields := cells(line, j.separator)
	if len(fields) != j.width {
		return fmt.Errorf("the line has %d columns, and the first has %d", len(fields), j.width)
	}
	query, document := id(fields[j.query]), id(fields[j.document])
	gain, err := parseGain(fields[j.gain])
	if err != nil {
		return err
	}
	if query == "" || document == "" {
		return errors.New("the query or the document has no id")
	}
	t := j.known[query]
	if t == nil {
		t = &task{id: query, line: number, gains: map[id]int{}}
		j.known[query] = t
	}
	if before, judged := t.gains[document]; judged && before != gain {
		return fmt.Errorf("query %s judges document %s twice, as %d and as %d", query, document, before, gain)
	}
	t.gains[document] = gain
	return nil
}

// layOut finds the columns by their names if the line is a header, and otherwise by their number.
func (j *judgements) layOut(line string) (header bool, err error) {
	for _, j.separator = range []byte{'\t', ',', ';', 0} {
		names := cells(strings.ToLower(line), j.separator)
		named := func(prefixes ...string) int {
			return slices.IndexFunc(names, func(name string) bool {
				return !strings.ContainsAny(name, "0123456789") && slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(name, p) })
			})
		}
		j.width = len(names)
		j.query, j.document, j.gain = named("query", "qid", "topic"), named("corpus", "doc", "pid"), named("score", "rel", "label")
		if min(j.query, j.document, j.gain) >= 0 {
			return true, nil
		}
	}
	if j.width != 3 && j.width != 4 {
		return false, errors.New(`expected "QUERY 0 DOCUMENT RELEVANCE", or BEIR's header "query-id corpus-id score"`)
	}
	j.query, j.document, j.gain = 0, j.width-2, j.width-1
	return false, nil
}

// cells splits a row, in which a spreadsheet may have quoted any cell.
func cells(line string, separator byte) []string {
	if separator == 0 {
		return strings.Fields(line)
	}
	var out []string
	start, quoted := 0, false
	for i := 0; i <= len(line); i++ {
		if i < len(line) && line[i] == '"' && (quoted || line[start] == '"') {
			quoted = !quoted
		}
		if i < len(line) && (quoted || line[i] != separator) {
			continue
		}
		cell := strings.TrimSpace(line[start:i])
		if n := len(cell); n > 1 && cell[0] == '"' && cell[n-1] == '"' {
			cell = strings.ReplaceAll(cell[1:n-1], `""`, `"`)
		}
		out, start = append(out, cell), i+1
	}
	return out
}

func parseGain(text string) (int, error) {
	gain, err := strconv.ParseFloat(text, 64)
	if err != nil || gain != math.Trunc(gain) || math.Abs(gain) > math.MaxInt32 {
		return 0, fmt.Errorf("relevance %.40q is not a whole number", text)
	}
	return int(gain), nil
}
