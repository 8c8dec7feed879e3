// Package journal is a worktree's memory: an append-only, hash-chained list of
// events in SQLite, and the rules that they were decided under, stored once by digest.
package journal

import (
	"context"
	"database/sql"
	_ "embed"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

const (
	formatVersion = 1
	// busyTimeout is how long a writer waits for the others before it gives up.
	busyTimeout = 10 * time.Second
	// checkpointPages is four times SQLite's default. A checkpoint waits for the
	// disk, and this way it meets about one call in a thousand.
	checkpointPages = 4000
)

const tables = `
CREATE TABLE IF NOT EXISTS events (
	seq      INTEGER PRIMARY KEY,
	kind     TEXT NOT NULL,
	key      TEXT,
	previous TEXT NOT NULL,
	digest   TEXT NOT NULL,
	hash     TEXT NOT NULL,
	payload  TEXT
);
CREATE INDEX IF NOT EXISTS events_by_kind ON events (kind);
CREATE INDEX IF NOT EXISTS events_by_key ON events (key) WHERE key IS NOT NULL;
CREATE TABLE IF NOT EXISTS rules (digest TEXT PRIMARY KEY, content BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS cursors (reader TEXT PRIMARY KEY, seq INTEGER NOT NULL);`

// views are for people who read the journal with SQL. uah itself uses none.
//
//go:embed views.sql
var views string

// ErrUnavailable matches the errors of a journal that cannot be opened or written.
var ErrUnavailable = errors.New("the journal is unavailable")

type unavailable struct{ error }

func (u unavailable) Unwrap() []error { return []error{u.error, ErrUnavailable} }

func writeError(err error) error { return unavailable{fmt.Errorf("write the journal: %w", err)} }

// Journal is an open journal. It is safe for concurrent use, also across processes.
type Journal struct {
	Reader
	db   *sql.DB
	file string

	seenMu sync.Mutex
	seen   files

	mu         sync.Mutex
	writer     *writer
	durability Durability
}

// Open opens the journal in file, and creates it if there is none.
func Open(ctx context.Context, file string) (*Journal, error) {
	j, err := open(ctx, file)
	if err != nil {
		return nil, unavailable{fmt.Errorf("open the journal %s: %w", file, err)}
	}
	return j, nil
}

func open(ctx context.Context, file string) (*Journal, error) {
	file, err := filepath.Abs(file)
	if err != nil {
		return nil, err
	}
	// SQLite would create it readable by everyone. An existing file is never opened here:
	// closing any descriptor of it would drop this process's locks.
	if created, err := os.OpenFile(file, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		created.Close()
	}
	address := url.URL{
		Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(file), "/"),
		RawQuery: fmt.Sprintf("_pragma=busy_timeout(%d)&_pragma=synchronous(FULL)&_pragma=wal_autocheckpoint(%d)",
			busyTimeout.Milliseconds(), checkpointPages),
	}
	db, err := sql.Open("sqlite", address.String())
	if err != nil {
		return nil, err
	}
	// Switching to WAL takes a lock that SQLite does not wait for.
	for start := time.Now(); ; time.Sleep(5 * time.Millisecond) {
		if err = migrate(ctx, db); !isBusy(err) || time.Since(start) > busyTimeout {
			break
		}
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	j := &Journal{db: db, file: file, seen: statFiles(file)}
	j.Reader = Reader{&readers{db: db, journal: j}, filepath.Dir(file)}
	return j, nil
}

func migrate(ctx context.Context, db *sql.DB) error {
	var version int
	if err := db.QueryRowContext(ctx, "PRAGMA user_version").Scan(&version); err != nil {
		return err
	}
	switch {
	case version == formatVersion:
		// A journal of release 1 lacks this table. One that cannot be written can still be read without it.
		if _, err := db.ExecContext(ctx, foldsTable); isBusy(err) {
			return err
		}
		return nil
	case version > formatVersion:
		return fmt.Errorf("it has format version %d, and this uah knows version %d: upgrade uah", version, formatVersion)
	}
	_, err := db.ExecContext(ctx, fmt.Sprintf("PRAGMA journal_mode = WAL; %s %s %s PRAGMA user_version = %d", tables, foldsTable, views, formatVersion))
	return err
}

func isBusy(err error) bool {
	e, ok := errors.AsType[*sqlite.Error](err)
	return ok && e.Code()&0xff == sqlite3.SQLITE_BUSY
}

// Close releases the journal.
func (j *Journal) Close() error {
	j.mu.Lock()
	defer j.mu.Unlock()
	return errors.Join(j.dropWriter(), j.db.Close())
}
