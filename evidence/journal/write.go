package journal

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/universal-agent-harness/uah/internal/notice"
)

// Durability is what a write survives once it is acknowledged.
type Durability uint8

const (
	// PowerLoss waits for the disk. It is for transitions and approvals.
	PowerLoss Durability = iota
	// Crash survives any process's death, but not the machine's. It is for tool calls.
	Crash
)

var synchronous = map[Durability]string{PowerLoss: "PRAGMA synchronous = FULL", Crash: "PRAGMA synchronous = NORMAL"}

// Tx is exclusive access to the journal: what it reads cannot change before it writes.
type Tx struct {
	Reader
	writer *writer
	// notable are the new events that a person may want to hear of.
	notable []int64
}

// Update runs change in one transaction, which is kept only if change returns nil.
func (j *Journal) Update(ctx context.Context, durability Durability, change func(*Tx) error) error {
	var tx Tx
	err := j.update(ctx, durability, &tx, change)
	if err == nil && tx.notable != nil {
		notice.Post(filepath.Dir(j.dir), tx.notable)
	}
	return err
}

func (j *Journal) update(ctx context.Context, durability Durability, tx *Tx, change func(*Tx) error) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	if err := j.begin(ctx, durability); err != nil {
		return errors.Join(writeError(err), j.dropWriter())
	}
	committed := false
	defer func() {
		if committed {
			return
		}
		if j.writer.kept = ""; j.writer.exec(ctx, "ROLLBACK") != nil {
			_ = j.dropWriter() // the first error says more
		}
	}()
	tx.Reader, tx.writer = Reader{j.writer, j.dir}, j.writer
	if err := change(tx); err != nil {
		return err
	}
	// Whoever has stopped waiting for a call's answer may be getting it from another writer.
	if err := ctx.Err(); err != nil && durability == Crash {
		return err
	}
	if err := j.writer.exec(ctx, "COMMIT"); err != nil {
		return writeError(err)
	}
	committed = true
	return nil
}

func (j *Journal) begin(ctx context.Context, durability Durability) error {
	fresh := j.writer == nil
	if fresh {
		conn, err := j.db.Conn(ctx)
		if err != nil {
			return err
		}
		j.writer = &writer{conn: conn, statements: map[string]*sql.Stmt{}}
	}
	if fresh || j.durability != durability {
		// A pragma acts when it is prepared, so it cannot be kept.
		if _, err := j.writer.conn.ExecContext(ctx, synchronous[durability]); err != nil {
			return err
		}
		j.durability = durability
	}
	return j.writer.exec(ctx, "BEGIN IMMEDIATE")
}

func (j *Journal) dropWriter() error {
	if j.writer == nil {
		return nil
	}
	w := j.writer
	j.writer = nil
	var errs []error
	for _, statement := range w.statements {
		errs = append(errs, statement.Close())
	}
	return errors.Join(append(errs, w.conn.Close())...)
}

// Append adds an event. The key, which may be empty, is for finding it again with [Filter].
func (tx *Tx) Append(ctx context.Context, kind, key string, payload any) (Event, error) {
	head, err := tx.Head(ctx)
	if err != nil {
		return Event{}, err
	}
	e := Event{Seq: head.Seq + 1, Kind: kind, Previous: head.Hash}
	if e.Payload, err = json.Marshal(payload); err != nil {
		return Event{}, fmt.Errorf("encode a %s event: %w", kind, err)
	}
	e.Payload = withoutSecrets(e.Payload)
	e.Digest = digest(e.Payload)
	e.Hash = e.link()
	if err := tx.writer.exec(ctx, "INSERT INTO events VALUES (?, ?, nullif(?, ''), ?, ?, ?, ?)",
		e.Seq, e.Kind, storedKey(key), e.Previous, e.Digest, e.Hash, string(e.Payload)); err != nil {
		return Event{}, writeError(err)
	}
	if isNotable(kind, payload) {
		tx.notable = append(tx.notable, e.Seq)
	}
	return e, nil
}

// KeepRules stores policies, a goal or a profile under its SHA-256, unless it is there already.
func (tx *Tx) KeepRules(ctx context.Context, digest string, content []byte) error {
	if tx.writer.kept == digest {
		return nil
	}
	var stored bool
	err := tx.scan(ctx, "SELECT true FROM rules WHERE digest = ?", []any{digest}, &stored)
	if err == nil && !stored {
		if content, err = tx.withhold(digest, content); err == nil {
			err = tx.writer.exec(ctx, "INSERT INTO rules VALUES (?, ?)", digest, content)
		}
	}
	if err != nil {
		return writeError(err)
	}
	tx.writer.kept = digest
	return nil
}

// writer is the one connection that writes. It keeps its statements prepared,
// because parsing them costs more than running them.
type writer struct {
	conn       *sql.Conn
	statements map[string]*sql.Stmt
	// kept is the digest of the rules that were stored last. Call after call names the same.
	kept string
}

func (w *writer) prepare(ctx context.Context, query string) (statement *sql.Stmt, err error) {
	if statement = w.statements[query]; statement == nil {
		if statement, err = w.conn.PrepareContext(ctx, query); err == nil {
			w.statements[query] = statement
		}
	}
	return statement, err
}

// exec cannot be cancelled: a transaction must end one way or the other.
func (w *writer) exec(ctx context.Context, query string, args ...any) error {
	ctx = context.WithoutCancel(ctx)
	statement, err := w.prepare(ctx, query)
	if err == nil {
		_, err = statement.ExecContext(ctx, args...)
	}
	return err
}

func (w *writer) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	ctx = context.WithoutCancel(ctx)
	statement, err := w.prepare(ctx, query)
	if err != nil {
		return nil, err
	}
	return statement.QueryContext(ctx, args...)
}
