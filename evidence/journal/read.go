package journal

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"iter"
	"strconv"
	"strings"
)

// Reader reads a journal, inside a transaction or outside one.
type Reader struct {
	source interface {
		QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	}
	// dir holds the journal's file.
	dir string
}

// Filter picks events. The zero value picks all, oldest first. Kinds and Key are indexed.
type Filter struct {
	Kinds []string
	Key   string
	// After skips events up to and including this one.
	After int64
	// Newest reverses the order.
	Newest bool
	// Limit, if set, is the most events to pick.
	Limit int
	// Pruned picks events whose payloads were archived as well.
	Pruned bool
}

func (f Filter) query() (string, []any) {
	// As a blob, the payload is copied once less.
	query, args := "SELECT seq, kind, previous, digest, hash, CAST(payload AS BLOB) FROM events WHERE seq > ?", []any{f.After}
	kind := "kind"
	if f.Key != "" {
		// The plus keeps SQLite on the key's index, which is far more selective.
		query, args, kind = query+" AND key = ?", append(args, storedKey(f.Key)), "+kind"
	}
	if len(f.Kinds) > 0 {
		query += " AND " + kind + " IN (?" + strings.Repeat(", ?", len(f.Kinds)-1) + ")"
		for _, k := range f.Kinds {
			args = append(args, k)
		}
	}
	if !f.Pruned {
		query += " AND (payload IS NOT NULL OR NOT " + isPrunable + ")"
	}
	if query += " ORDER BY seq"; f.Newest {
		query += " DESC"
	}
	if f.Limit > 0 {
		query += " LIMIT " + strconv.Itoa(f.Limit)
	}
	return query, args
}

// Events yields the events that the filter picks. An error is the last thing yielded.
func (r Reader) Events(ctx context.Context, filter Filter) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		query, args := filter.query()
		rows, err := r.source.QueryContext(ctx, query, args...)
		if err == nil {
			defer rows.Close()
			for err == nil && rows.Next() {
				var e Event
				err = rows.Scan(&e.Seq, &e.Kind, &e.Previous, &e.Digest, &e.Hash, (*[]byte)(&e.Payload))
				if err == nil && !yield(e, nil) {
					return
				}
			}
			err = errors.Join(err, rows.Err())
		}
		if err != nil {
			yield(Event{}, fmt.Errorf("read the journal: %w", err))
		}
	}
}

// Last returns the newest event that the filter picks, if there is one.
func (r Reader) Last(ctx context.Context, filter Filter) (Event, bool, error) {
	r, done := r.forOneRow()
	defer done()
	filter.Newest, filter.Limit = true, 1
	for e, err := range r.Events(ctx, filter) {
		return e, err == nil, err
	}
	return Event{}, false, nil
}

// Head returns the end of the chain, without checking it.
func (r Reader) Head(ctx context.Context) (head Head, err error) {
	err = r.scan(ctx, "SELECT seq, hash FROM events ORDER BY seq DESC LIMIT 1", nil, &head.Seq, &head.Hash)
	return head, err
}

var errRulesChanged = errors.New("the journal is damaged: stored rules are missing or were changed")

// Rules returns what [Tx.KeepRules] stored, having checked it against its digest.
func (r Reader) Rules(ctx context.Context, want string) ([]byte, error) {
	var content []byte
	if err := r.scan(ctx, "SELECT content FROM rules WHERE digest = ?", []any{want}, &content); err != nil {
		return nil, err
	}
	if digest(content) == want {
		return content, nil
	}
	if exact := r.withheld(want); content != nil && digest(exact) == want {
		return exact, nil
	}
	return nil, fmt.Errorf("%w: %.12s", errRulesChanged, want)
}

// scan reads at most one row. With none, into keeps its values.
func (r Reader) scan(ctx context.Context, query string, args []any, into ...any) error {
	r, done := r.forOneRow()
	defer done()
	rows, err := r.source.QueryContext(ctx, query, args...)
	if err == nil {
		defer rows.Close()
		if rows.Next() {
			err = rows.Scan(into...)
		}
		err = errors.Join(err, rows.Err())
	}
	if err != nil {
		return fmt.Errorf("read the journal: %w", err)
	}
	return nil
}
