package assets

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Filter says which assets may be offered. The zero value takes every current asset whose preconditions hold.
type Filter struct {
	Kind, Capability, Runtime string
	// Historical lets in superseded, expired and archived assets.
	Historical bool
}

// List returns the assets that pass the filter, by place.
func (l *Library) List(ctx context.Context, filter Filter) ([]Asset, error) {
	all, err := l.load(ctx, "1")
	list := []Asset{}
	for _, c := range all {
		if l.admits(filter, c.Asset) {
			list = append(list, c.Asset)
		}
	}
	return list, err
}

// load reads the assets that an SQL condition picks, with their status as of today.
func (l *Library) load(ctx context.Context, condition string, args ...any) ([]candidate, error) {
	var loaded []candidate
	err := each(ctx, l.db, `SELECT row, asset, coalesce((
			SELECT min(newer.id) FROM supersedes JOIN assets newer USING (row)
			WHERE target IN (assets.id, assets.place) AND newer.id != assets.id), '')
		FROM assets WHERE asset IS NOT NULL AND `+condition+" ORDER BY +place", args, func(rows *sql.Rows) error {
		var c candidate
		var encoded []byte
		var supersededBy string
		if err := rows.Scan(&c.row, &encoded, &supersededBy); err != nil {
			return err
		}
		err := json.Unmarshal(encoded, &c.Asset)
		c.age(l.today, supersededBy)
		if l.dateCopied(&c.Asset) {
			loaded = append(loaded, c)
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("read the asset index: %w", err)
	}
	return loaded, nil
}

// named finds an asset by id or by place.
func (l *Library) named(ctx context.Context, name string) ([]candidate, error) {
	return l.load(ctx, "(id = ?1 OR place = ?1)", name)
}

func (l *Library) admits(filter Filter, a Asset) bool {
	has := func(list []string, want string) bool {
		return want == "" || slices.ContainsFunc(list, func(item string) bool { return strings.EqualFold(item, want) })
	}
	return (filter.Historical || a.Status == current) &&
		has([]string{a.Kind}, filter.Kind) && has(a.Capabilities, filter.Capability) &&
		(len(a.Runtimes) == 0 || has(a.Runtimes, filter.Runtime)) &&
		!slices.ContainsFunc(a.NeedsFiles, l.lacksFile) && !slices.ContainsFunc(a.NeedsPrograms, lacksProgram)
}

func (l *Library) lacksFile(pattern string) bool {
	found := errors.New("found")
	err := doublestar.GlobWalk(os.DirFS(l.root), pattern, func(string, fs.DirEntry) error { return found }, doublestar.WithNoFollow())
	return !errors.Is(err, found)
}

func lacksProgram(name string) bool {
	_, err := exec.LookPath(name)
	return err != nil
}
