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
