package journal

import "context"

// Cursor returns the last event that a reader outside the worktree, such as a collector, has taken.
func (r Reader) Cursor(ctx context.Context, reader string) (seq int64, err error) {
	err = r.scan(ctx, "SELECT seq FROM cursors WHERE reader = ?", []any{reader}, &seq)
	return seq, err
}

// MoveCursor notes that the reader has taken every event through seq. Later ones are not pruned until it has.
func (j *Journal) MoveCursor(ctx context.Context, reader string, seq int64) error {
	return j.Update(ctx, Crash, func(tx *Tx) error {
		if err := tx.writer.exec(ctx, "INSERT OR REPLACE INTO cursors VALUES (?, ?)", reader, seq); err != nil {
			return writeError(err)
		}
		return nil
	})
}

// SlowestReader returns the cursor that is furthest behind. The name is "" if there is none.
func (r Reader) SlowestReader(ctx context.Context) (reader string, seq int64, err error) {
	err = r.scan(ctx, "SELECT reader, seq FROM cursors ORDER BY seq LIMIT 1", nil, &reader, &seq)
	return reader, seq, err
}
