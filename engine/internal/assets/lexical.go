package assets

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"math"
	"slices"
)

const (
	// maxTerms keeps a pasted page from becoming a slow query.
	maxTerms = 64
	// rowBudget is how many matches are scored in full, rarest term first. Scoring
	// is what costs, so the commoner terms then only add to the best rows so far.
	rowBudget = 2000
	// A word in a name counts double, and one in the body a quarter.
	bm25 = "-bm25(text, 2, 1, 0.25)"
)

// term is one word of a query.
type term struct {
	word string
	// times it was said, and how many assets hold it.
	times, assets int
	// scores holds the BM25 score of each row that has it.
	scores map[int64]float64
}

func (t term) match() string { return `"` + t.word + `"` } // a word is letters and digits only

// idf is Lucene's, which stays positive. FTS5's own is zero for a word in half of
// the assets, so it cannot rank a library of two.
func (l *Library) idf(assets int) float64 {
	return math.Log(1 + (float64(l.size-assets)+0.5)/(float64(assets)+0.5))
}

func (l *Library) ftsIDF(assets int) float64 {
	if idf := math.Log((float64(l.size-assets) + 0.5) / (float64(assets) + 0.5)); idf > 0 {
		return idf
	}
	return 1e-6
}

// rankByWords returns the query's terms and each matching row's score, where a rare word alone is worth about 1.
func (l *Library) rankByWords(ctx context.Context, query string) ([]term, map[int64]float64, error) {
	var all []term
	for _, word := range terms(query) {
		if i := slices.IndexFunc(all, func(t term) bool { return t.word == word }); i >= 0 {
			all[i].times++
		} else if len(all) < maxTerms {
			t := term{word: word, times: 1, scores: map[int64]float64{}}
			if err := l.db.QueryRowContext(ctx, "SELECT count(*) FROM text WHERE text MATCH ?", t.match()).Scan(&t.assets); err != nil {
				return nil, nil, err
			}
			all = append(all, t)
		}
	}
	total, scored := map[int64]float64{}, 0
	for _, t := range slices.SortedStableFunc(slices.Values(all), func(a, b term) int { return a.assets - b.assets }) {
		statement, args := "SELECT rowid, "+bm25+" FROM text WHERE text MATCH ?", []any{t.match()}
		if scored += t.assets; scored > rowBudget && len(total) >= shortlist {
			statement, args = statement+" AND +rowid IN (SELECT value FROM json_each(?))", append(args, jsonRows(best(total)[:shortlist]))
		}
		weight := float64(t.times) * l.idf(t.assets) / l.ftsIDF(t.assets) / l.idf(1)
		if err := each(ctx, l.db, statement, args, func(rows *sql.Rows) error {
			var row int64
			var score float64
			err := rows.Scan(&row, &score)
			t.scores[row] = weight * score
			total[row] += weight * score
			return err
		}); err != nil {
			return nil, nil, err
		}
	}
	return all, total, nil
}

// best orders rows by falling score.
func best(scores map[int64]float64) []int64 {
	type entry struct {
		row   int64
		score float64
	}
	entries := make([]entry, 0, len(scores))
	for row, score := range scores {
		entries = append(entries, entry{row, score})
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.row, b.row)) })
	rows := make([]int64, len(entries))
	for i, e := range entries {
		rows[i] = e.row
	}
	return rows
}

func jsonRows(rows []int64) string {
	encoded, _ := json.Marshal(rows) // only numbers
	return string(encoded)
}
