package install

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/internal/paths"
)

// StowJournal moves what the hooks recorded out of the worktree and into the user's state, so that
// uninstalling leaves nothing behind and erases nothing. Cycles and their evidence stay where their
// commands look for them. It says what it did, if anything.
func StowJournal(ctx context.Context, w *engine.Worktree) (note string, err error) {
	if !w.HasJournal() {
		return "", nil
	}
	from := paths.InState(w.Repo.Root)
	stays := paths.State + " stays, because it holds the record of your work. Git ignores it."
	j, err := w.Journal(ctx)
	if err != nil {
		return stays, nil //nolint:nilerr // a journal that cannot be read may hold anything
	}
	if _, found, err := j.Last(ctx, journal.Filter{Kinds: []string{journal.KindCycle}}); found || err != nil || exists(filepath.Join(from, paths.Archive)) {
		return stays, nil //nolint:nilerr // the same
	}
	to, err := paths.UserState(paths.Uninstalled, filepath.Base(w.Repo.Root)+time.Now().UTC().Format("-20060102T150405.000Z"))
	if err = errors.Join(err, w.Close(), os.MkdirAll(filepath.Dir(to), 0o700)); err != nil {
		return "", err
	}
	if os.Rename(from, to) != nil { // it is on another file system
		if err = os.CopyFS(to, os.DirFS(from)); err == nil {
			err = os.RemoveAll(from)
		}
	}
	return "The journal is now in " + shown(w.Repo.Root, to) + ".", err
}
