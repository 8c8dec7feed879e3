package memory

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// Search returns the entries that pass the filter: those that best match the query first or, with no query, the newest.
func (s *Store) Search(ctx context.Context, query string, filter Filter) ([]Entry, error) {
	all, err := entries(ctx, s.journal.Reader, "")
	if err != nil {
		return nil, err
	}
	all = slices.DeleteFunc(append([]Entry{}, all...), func(e Entry) bool { return !filter.admits(e) })
	slices.Reverse(all)
	words := strings.FieldsFunc(query, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if len(words) == 0 {
		return all, nil
	}
	ranked, err := rank(ctx, all, `"`+strings.Join(words, `" OR "`)+`"`)
	if err != nil {
		return nil, fmt.Errorf("search the memory: %w", err)
	}
	return ranked, nil
}

// rank indexes the entries afresh. There are seldom more than hundreds, and an index that is kept could disagree with the journal.
func rank(ctx context.Context, all []Entry, match string) ([]Entry, error) {
	db, err := sql.Open("sqlite", ":memory:")
	if err != nil {
		return nil, err
	}
	defer db.Close()
	db.SetMaxOpenConns(1)
	texts := make([]string, len(all))
	for i, e := range all {
		texts[i] = strings.Join(slices.Concat([]string{e.ID, e.Title, e.Text}, e.Entities, e.Tags), " ")
	}
	encoded, _ := json.Marshal(texts) // only strings
	_, create := db.ExecContext(ctx, "CREATE VIRTUAL TABLE entries USING fts5(text, tokenize='porter unicode61')")
	_, fill := db.ExecContext(ctx, "INSERT INTO entries (rowid, text) SELECT key, value FROM json_each(?)", string(encoded))
	rows, err := db.QueryContext(ctx, "SELECT rowid FROM entries WHERE entries MATCH ? ORDER BY rank, rowid", match)
	if err != nil {
		return nil, errors.Join(create, fill, err)
	}
	defer rows.Close()
	ranked := []Entry{}
	for rows.Next() {
		var i int
		if err := rows.Scan(&i); err != nil {
			return nil, err
		}
		ranked = append(ranked, all[i])
	}
	return ranked, errors.Join(fill, rows.Err())
}
