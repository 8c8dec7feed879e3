package journal

import (
	"context"
	"database/sql"
	"sync"
)

// readers are the connections that read outside a transaction. Like the writer, they keep their statements prepared.
// There are few different queries, and closing the database releases them all.
type readers struct {
	db         *sql.DB
	statements sync.Map
	journal    *Journal
}

// forOneRow lends the writer's connection while that is idle. Each write empties the
// page cache of every other connection, so those must read their pages again.
func (r Reader) forOneRow() (_ Reader, done func()) {
	pool, outsideTransaction := r.source.(*readers)
	if !outsideTransaction || !pool.journal.mu.TryLock() {
		return r, func() {}
	}
	if idle := pool.journal.writer; idle != nil {
		r.source = idle
	}
	return r, pool.journal.mu.Unlock
}

func (r *readers) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	kept, ok := r.statements.Load(query)
	if !ok {
		statement, err := r.db.PrepareContext(ctx, query)
		if err != nil {
			return nil, err
		}
		if kept, ok = r.statements.LoadOrStore(query, statement); ok {
			_ = statement.Close() // another reader came first
		}
	}
	return kept.(*sql.Stmt).QueryContext(ctx, args...)
}
