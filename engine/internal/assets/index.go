package assets

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	_ "modernc.org/sqlite" // the driver

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/internal/paths"
)

const indexTables = `
CREATE TABLE IF NOT EXISTS assets (row INTEGER PRIMARY KEY, place TEXT UNIQUE, stamp TEXT, id TEXT, asset TEXT, problem TEXT);
CREATE INDEX IF NOT EXISTS assets_by_id ON assets (id);
CREATE INDEX IF NOT EXISTS assets_skipped ON assets (place) WHERE problem IS NOT NULL;
CREATE TABLE IF NOT EXISTS supersedes (row INTEGER, target TEXT);
CREATE INDEX IF NOT EXISTS supersedes_by_target ON supersedes (target);
CREATE VIRTUAL TABLE IF NOT EXISTS text USING fts5(name, description, body, content='', contentless_delete=1, tokenize='porter unicode61 remove_diacritics 2');
CREATE TABLE IF NOT EXISTS vectors (row INTEGER, model TEXT, vector BLOB, PRIMARY KEY (row, model));
CREATE TABLE IF NOT EXISTS derived (name TEXT PRIMARY KEY, value BLOB);`

// Library is the assets of a repository and of the libraries that its profile names.
type Library struct {
	// Skipped names what could not be read. Everything else still works.
	Skipped []Problem

	root, state string
	config      cue.Assets
	today       time.Time
	// copies holds those of the sources that may be used, by their name as a library, and unavailable says why the others may not.
	copies      map[string]*sourceCopy
	unavailable []Problem
	db          *sql.DB
	// size is how many assets the index holds.
	size int
}

// Open brings the index in the folder state up to date with the files. If the
// index is damaged it is made again, and if it cannot be written it is kept in memory.
func Open(ctx context.Context, root, state string, config cue.Assets, sources Sources) (*Library, error) {
	l := newLibraryAt(root, state, config)
	l.takeCopies(sources)
	if err := l.open(ctx, l.withLibraries(l.ownInventory())); err != nil {
		return nil, err
	}
	return l, nil
}

func newLibraryAt(root, state string, config cue.Assets) *Library {
	return &Library{root: root, state: state, config: config, today: time.Now().UTC()}
}

func (l *Library) open(ctx context.Context, found inventory) error {
	err := l.connect(ctx, l.indexAddress(), found)
	if err != nil && ctx.Err() == nil && os.Remove(filepath.Join(l.state, paths.AssetIndex)) == nil {
		err = l.connect(ctx, l.indexAddress(), found)
	}
	if err != nil {
		err = l.connect(ctx, "file::memory:", found)
	}
	if err != nil {
		return fmt.Errorf("index the assets: %w", err)
	}
	return nil
}

// Close releases the index.
func (l *Library) Close() error { return l.db.Close() }

func (l *Library) indexAddress() string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(filepath.Join(l.state, paths.AssetIndex)), "/")}).String()
}

func (l *Library) attach(address string) (err error) {
	if l.db, err = sql.Open("sqlite", address+"?_pragma=busy_timeout(60000)&_pragma=synchronous(NORMAL)&_pragma=mmap_size(268435456)&_txlock=immediate"); err == nil {
		l.db.SetMaxOpenConns(1) // an index in memory lives in its connection
	}
	return err
}

func (l *Library) connect(ctx context.Context, address string, found inventory) (err error) {
	if err := l.attach(address); err != nil {
		return err
	}
	l.size, l.Skipped = len(found.files), found.problems
	fingerprint := found.fingerprint()
	if known, _ := l.derived(ctx, "fingerprint"); string(known) != fingerprint {
		err = l.update(ctx, found.files, fingerprint)
	}
	if err == nil {
		err = l.noteUnreadable(ctx)
	}
	if err != nil {
		return errors.Join(err, l.db.Close())
	}
	return nil
}

func (l *Library) noteUnreadable(ctx context.Context) error {
	return each(ctx, l.db, "SELECT place, problem FROM assets WHERE problem IS NOT NULL", nil, func(rows *sql.Rows) error {
		l.Skipped = append(l.Skipped, Problem{Rule: "unreadable"})
		l.size--
		last := &l.Skipped[len(l.Skipped)-1]
		return rows.Scan(&last.Path, &last.Message)
	})
}

func (f file) stamp(into []byte) []byte {
	return strconv.AppendInt(append(strconv.AppendInt(into, f.size, 16), ' '), f.modified, 16)
}

// fingerprint lets a search see that nothing changed without reading a row.
func (in inventory) fingerprint() string {
	sum := sha256.New()
	var line []byte
	for _, f := range in.files {
		line = f.stamp(append(append(append(line[:0], f.library...), f.path...), 0))
		sum.Write(line)
	}
	return string(sum.Sum(nil))
}

func (l *Library) derived(ctx context.Context, name string) (value []byte, err error) {
	err = l.db.QueryRowContext(ctx, "SELECT value FROM derived WHERE name = ?", name).Scan(&value)
	return value, err
}

// update reads only the files that are new or changed.
func (l *Library) update(ctx context.Context, files []file, fingerprint string) error {
	tx, err := l.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback()
	w := &batch{ctx: ctx, tx: tx, statements: map[string]*sql.Stmt{}}
	if _, err := tx.ExecContext(ctx, indexTables); err != nil {
		return err
	}
	stamps := map[string]string{}
	for _, f := range files {
		stamps[placeIn(f.library, f.path)] = string(f.stamp(nil))
	}
	var outdated []int64
	if err := each(ctx, tx, "SELECT row, place, stamp FROM assets", nil, func(rows *sql.Rows) error {
		var row int64
		var place, stamp string
		err := rows.Scan(&row, &place, &stamp)
		if stamps[place] == stamp {
			delete(stamps, place)
		} else {
			outdated = append(outdated, row)
		}
		return err
	}); err != nil {
		return err
	}
	for _, row := range outdated {
		w.exec("DELETE FROM text WHERE rowid = ?", row)
		for _, table := range []string{"assets", "supersedes", "vectors"} {
			w.exec("DELETE FROM "+table+" WHERE row = ?", row)
		}
	}
	for _, f := range files {
		if stamp, changed := stamps[placeIn(f.library, f.path)]; changed {
			w.index(f, stamp)
		}
	}
	w.exec("DELETE FROM derived")
	w.exec("INSERT INTO derived VALUES ('fingerprint', ?)", []byte(fingerprint))
	return w.commit()
}

func (w *batch) index(f file, stamp string) {
	a, body, err := read(f)
	if err != nil {
		w.exec("INSERT INTO assets (place, stamp, problem) VALUES (?, ?, ?)", placeIn(f.library, f.path), stamp, err.Error())
		return
	}
	encoded, _ := json.Marshal(a) // only strings
	row := w.exec("INSERT INTO assets (place, stamp, id, asset) VALUES (?, ?, ?, ?)", a.place(), stamp, a.ID, string(encoded))
	name := nameTerms(a.ID)
	w.exec("INSERT INTO text (rowid, name, description, body) VALUES (?, ?, ?, ?)",
		row, strings.Join(name, " "), strings.Join(a.summary()[len(name):], " "), strings.Join(terms(body), " "))
	for _, target := range a.Supersedes {
		w.exec("INSERT INTO supersedes VALUES (?, ?)", row, target)
	}
}

// batch is a transaction that prepares each statement once and remembers its first error.
type batch struct {
	ctx        context.Context
	tx         *sql.Tx
	statements map[string]*sql.Stmt
	err        error
}

// exec returns the row that an insert made.
func (w *batch) exec(query string, args ...any) (row int64) {
	if w.err == nil && w.statements[query] == nil {
		w.statements[query], w.err = w.tx.PrepareContext(w.ctx, query)
	}
	var result sql.Result
	if w.err == nil {
		result, w.err = w.statements[query].Exec(args...)
	}
	if w.err == nil {
		row, w.err = result.LastInsertId()
	}
	return row
}

func (w *batch) commit() error {
	if w.err != nil {
		return w.err
	}
	return w.tx.Commit()
}

func each(ctx context.Context, db interface {
	QueryContext(context.Context, string, ...any) (*sql.Rows, error)
}, query string, args []any, scan func(*sql.Rows) error,
) error {
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}
