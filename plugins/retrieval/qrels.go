package retrieval

import (
	"errors"
	"fmt"
	"math"
)

// readQrels reads TREC's "query iteration document relevance", or a table such as BEIR's.
func (g *golden) readQrels(text string) error {
	rows := newTable(text, qrelsForm)
	first := true
	return rows.eachRow(g.file, text, func(number int, cells []string) error {
		switch {
		case len(cells) != rows.width && first && !rows.named:
			return errors.New(`expected "QUERY 0 DOCUMENT RELEVANCE", or BEIR's header "query-id corpus-id score"`)
		case len(cells) != rows.width:
			return fmt.Errorf("the line has %d columns, and the first has %d", len(cells), rows.width)
		}
		first = false
		return g.addJudgement(number, id(cells[rows.query]), id(cells[rows.document]), cells[rows.value])
	})
}

func (g *golden) addJudgement(number int, query, document id, relevance string) error {
	gain, err := parseGain(relevance)
	if err != nil {
		return err
	}
	if query == "" || document == "" {
		return errors.New("the query or the document has no id")
	}
	t := g.known[query]
	if t == nil {
		t = &task{id: query, line: number, gains: map[id]int{}}
		g.known[query] = t
	}
	if before, judged := t.gains[document]; judged && before != gain {
		return fmt.Errorf("query %s judges document %s twice, as %d and as %d", query, document, before, gain)
	}
	t.gains[document] = gain
	return nil
}

func parseGain(text string) (int, error) {
	gain, err := parseNumber(text)
	if err != nil || gain != math.Trunc(gain) || math.Abs(gain) > math.MaxInt32 {
		return 0, fmt.Errorf("relevance %.40q is not a whole number", text)
	}
	return int(gain), nil
}
