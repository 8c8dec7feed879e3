package journal

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/universal-agent-harness/uah/internal/own"
)

// A fold is what many events add up to, such as a session's counts. It is kept beside the chain and changed in the
// transaction that appends an event, so reading it costs the same however long the journal is. It is never evidence.
// Release 1 ignores this table, so it needs no new format version.
const foldsTable = `CREATE TABLE IF NOT EXISTS folds (name TEXT PRIMARY KEY, value BLOB NOT NULL);`

// Fold returns what [Tx.KeepFold] stored under a name, or nil.
func (r Reader) Fold(ctx context.Context, name string, _ own.Key) (value []byte, err error) {
	err = r.scan(ctx, "SELECT value FROM folds WHERE name = ?", []any{name}, &value)
	return value, err
}

// Folds returns the folds whose names start with prefix, by the rest of their names.
func (r Reader) Folds(ctx context.Context, prefix string, _ own.Key) (map[string][]byte, error) {
	rows, err := r.source.QueryContext(ctx, "SELECT name, value FROM folds WHERE name >= ? AND name < ?", prefix, pastPrefix(prefix))
	if err != nil {
		return nil, fmt.Errorf("read the journal: %w", err)
	}
	defer rows.Close()
	folds := map[string][]byte{}
	for err == nil && rows.Next() {
		var name string
		var value []byte
		if err = rows.Scan(&name, &value); err == nil {
			folds[name[len(prefix):]] = value
		}
	}
	if err = errors.Join(err, rows.Err()); err != nil {
		return nil, fmt.Errorf("read the journal: %w", err)
	}
	return folds, nil
}

// KeepFold stores a value, which must not be empty, under a name. JSON loses its secrets, as an event does. A name does not.
func (tx *Tx) KeepFold(ctx context.Context, name string, value []byte, _ own.Key) error {
	if json.Valid(value) {
		value = withoutSecrets(value)
	}
	if err := tx.writer.exec(ctx, "INSERT INTO folds VALUES (?, ?) ON CONFLICT DO UPDATE SET value = excluded.value", name, value); err != nil {
		return writeError(err)
	}
	return nil
}

// DropFolds removes the folds whose names start with prefix.
func (tx *Tx) DropFolds(ctx context.Context, prefix string, _ own.Key) error {
	if err := tx.writer.exec(ctx, "DELETE FROM folds WHERE name >= ? AND name < ?", prefix, pastPrefix(prefix)); err != nil {
		return writeError(err)
	}
	return nil
}

// pastPrefix sorts after every name with the prefix, since no UTF-8 holds this byte.
func pastPrefix(prefix string) string { return prefix + "\xff" }
