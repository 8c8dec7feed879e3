package cycle

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"github.com/universal-agent-harness/uah/engine/internal/home"
	"github.com/universal-agent-harness/uah/engine/internal/rules"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/internal/paths"
)

const (
	bundleFile = "bundle.tar.gz"
	sumsFile   = "SHA256SUMS"
)

func archiveName(s *State) string { return filepath.Join(paths.Archive, s.ID) }

// archive files an ended cycle away. Its step comes last, so whatever interrupts it, it is simply done again.
func (t *turn) archive(ctx context.Context) error {
	guard := flock.New(t.home.Path(paths.ArchiveLock))
	if err := guard.Lock(); err != nil {
		return fmt.Errorf("archive the cycle: %w", err)
	}
	defer guard.Close()
	current, err := t.State(ctx)
	if err != nil || current.ID != t.state.ID || current.archived {
		return err
	}
	t.state = current
	sums, err := t.fillArchive(ctx)
	if err == nil && current.Name == Closed {
		err = t.retireGoal(ctx)
		t.releaseCheckpoints()
	}
	if err != nil {
		return fmt.Errorf("archive the cycle: %w", err)
	}
	step := t.inPlace(journal.ActionArchive)
	if step.Archive = home.Digest(sums); current.Name == Closed {
		step.To = Archived
	}
	if err := t.commit(ctx, step, nil); err != nil {
		return err
	}
	// The archive holds their last form, and the next cycle must not be read in them.
	for _, name := range []string{paths.HandoffText, paths.HandoffJSON, paths.Todo} {
		_ = os.Remove(t.home.Path(name)) // most cycles never wrote it
	}
	return nil
}

func (t *turn) fillArchive(ctx context.Context) (sums []byte, err error) {
	dir := t.home.Path(archiveName(t.state))
	// What an interrupted attempt left may be half written.
	if err := errors.Join(os.RemoveAll(dir), os.MkdirAll(dir, 0o700)); err != nil {
		return nil, err
	}
	if err := t.exportEvents(ctx, filepath.Join(dir, "journal.jsonl")); err != nil {
		return nil, err
	}
	if t.state.Frozen.Files != "" {
		if err := t.archiveGoal(ctx, dir); err != nil {
			return nil, err
		}
	}
	if t.state.Name == Closed {
		if err := t.Seal(ctx, t.state.ID, filepath.Join(dir, bundleFile)); err != nil {
			return nil, err
		}
	}
	if sums, err = sumFolder(dir); err != nil {
		return nil, err
	}
	if err := errors.Join(writeFile(filepath.Join(dir, sumsFile), sums), checkFolder(dir, sums)); err != nil {
		return nil, err
	}
	if err := t.copyArchive(dir, sums); err != nil {
		t.warn("archive-copy", fmt.Sprintf("The archive could not be copied out of the worktree: %v", err))
	}
	return sums, nil
}

func (t *turn) archiveGoal(ctx context.Context, dir string) error {
	var files inventory
	if err := rules.ReadStored(ctx, t.journal.Reader, t.state.Frozen.Files, &files); err != nil {
		return damaged(err)
	}
	name := filepath.Base(files.GoalFile)
	text, err := t.stored(files.GoalText)
	if err != nil {
		// The journal's form says the same, without the comments.
		name = "goal.json"
		if text, err = t.journal.Rules(ctx, t.state.Frozen.Goal); err != nil {
			return damaged(err)
		}
	}
	return writeFile(filepath.Join(dir, name), text)
}

// retireGoal leaves alone a goal that is not the one closed: it may be the next task's.
func (t *turn) retireGoal(ctx context.Context) error {
	var files inventory
	if err := rules.ReadStored(ctx, t.journal.Reader, t.state.Frozen.Files, &files); err != nil {
		return damaged(err)
	}
	if goalChanged(os.DirFS(t.Repo.Root), &files, t.rules, t.state.Frozen.Goal) {
		return nil
	}
	if err := os.Remove(filepath.Join(t.Repo.Root, files.GoalFile)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (t *turn) exportEvents(ctx context.Context, file string) error {
	out, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer out.Close()
	buffer := bufio.NewWriter(out)
	encoder := json.NewEncoder(buffer)
	for event, err := range t.journal.Events(ctx, journal.Filter{After: t.state.steps[0].Seq - 1, Pruned: true}) {
		if err == nil {
			err = encoder.Encode(event)
		}
		if err != nil {
			return err
		}
	}
	return errors.Join(buffer.Flush(), out.Sync())
}

func (t *turn) copyArchive(dir string, sums []byte) error {
	if t.home.User == "" {
		return errors.New("there is no home folder")
	}
	copied := filepath.Join(t.home.User, archiveName(t.state))
	if err := errors.Join(os.RemoveAll(copied), os.MkdirAll(copied, 0o700), os.CopyFS(copied, os.DirFS(dir))); err != nil {
		return err
	}
	return checkFolder(copied, sums)
}

// sumFolder lists a folder's files as "sha256sum -c" reads them.
func sumFolder(dir string) (sums []byte, err error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.Name() == sumsFile || strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		sum, err := fileDigest(os.DirFS(dir), entry.Name())
		if err != nil {
			return nil, err
		}
		sums = fmt.Appendf(sums, "%s  %s\n", sum, entry.Name())
	}
	return sums, err
}

// checkFolder reads an archive back.
func checkFolder(dir string, want []byte) error {
	sums, err := sumFolder(dir)
	listed, listErr := os.ReadFile(filepath.Join(dir, sumsFile))
	if err = errors.Join(err, listErr); err == nil && (!bytes.Equal(sums, want) || !bytes.Equal(listed, want)) {
		return fmt.Errorf("%s does not read back as it was written", dir)
	}
	return err
}

func fileDigest(root fs.FS, name string) (string, error) {
	file, err := root.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return fmt.Sprintf("%x", hash.Sum(nil)), err
}
