package cycle

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/engine/internal/home"
	"github.com/universal-agent-harness/uah/engine/internal/undo"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/internal/paths"
)

// checkpoint is the uncommitted work that a step kept.
type checkpoint struct {
	// files lists it, and contents holds it.
	files    undo.Checkpoint
	contents undo.Store
	// patch is set instead for a checkpoint that release 1 took.
	patch []byte
}

// contentStores returns undo's store, and the one that stands in for it where a sandbox shuts the user's folders.
func (m *Machine) contentStores() (user, local undo.Store) {
	return undo.Of(m.Repo), undo.Store{Repo: m.Repo, Dir: m.home.Path(paths.Checkpoints, paths.Snapshots)}
}

func (t *turn) checkpoint(ctx context.Context) (*journal.Work, error) {
	if err := t.surveyWork(ctx); err != nil {
		return nil, err
	}
	return t.keep(ctx, t.survey.Work, t.survey.toKeep)
}

// keep puts the uncommitted files in undo's store, and the list of them beside the journal.
func (t *turn) keep(ctx context.Context, work journal.Work, uncommitted []string) (*journal.Work, error) {
	if len(uncommitted) == 0 {
		return &work, nil
	}
	user, local := t.contentStores()
	files, err := user.With(t.rules.Profile).Keep(ctx, uncommitted)
	if err != nil && t.home.Create() == nil {
		files, err = local.With(t.rules.Profile).Keep(ctx, uncommitted)
	}
	if err == nil {
		list, _ := json.Marshal(files) // only text
		work.Patch, err = t.store(ctx, list)
	}
	if err != nil {
		return nil, fmt.Errorf("keep the uncommitted work: %w", err)
	}
	var unkept []string
	for _, name := range slices.Sorted(maps.Keys(files.Files)) {
		if reason := files.Files[name].Uncovered; reason != "" {
			unkept = append(unkept, fmt.Sprintf("%s (%s)", name, reason))
		}
	}
	if len(unkept) > 0 {
		t.warn("not-kept", fmt.Sprintf("The checkpoint does not keep: %s.", strings.Join(listed(unkept[:min(len(unkept), 5)]), ", ")))
	}
	return &work, nil
}

func (t *turn) readCheckpoint(work journal.Work) (c checkpoint, err error) {
	content, err := t.stored(work.Patch)
	if err != nil || !bytes.HasPrefix(content, []byte("{")) {
		return checkpoint{patch: content}, err
	}
	if err := json.Unmarshal(content, &c.files); err != nil {
		return c, fmt.Errorf("read the checkpoint %s: %w", work.Patch, err)
	}
	user, local := t.contentStores()
	for _, store := range []undo.Store{user, local} {
		if store.Holds(c.files) {
			c.contents = store.With(t.rules.Profile)
			return c, nil
		}
	}
	return c, fmt.Errorf("the checkpoint's files are not in %s: they were purged, or kept by another user or before the worktree was moved", user.Dir)
}

// releaseCheckpoints lets go of their contents, once a closure has put all the work in a commit.
func (m *Machine) releaseCheckpoints() {
	user, local := m.contentStores()
	_, _ = user.Release(), os.RemoveAll(local.Dir) // the next closure tries again
}

// store keeps content by its digest, beside the journal. What must come back byte
// for byte cannot be redacted, so it stays out of the journal, and so out of evidence.
func (m *Machine) store(ctx context.Context, content []byte) (string, error) {
	// Opening the journal makes the state folder ignore itself.
	if _, err := m.home.Journal(ctx); err != nil {
		return "", err
	}
	sum := home.Digest(content)
	_ = m.writeForUser(filepath.Join(paths.Checkpoints, sum), content) // a second copy, out of reach of "git clean -x"
	return sum, writeFile(m.home.Path(paths.Checkpoints, sum), content)
}

// stored returns what store kept, or nothing for no digest.
func (m *Machine) stored(sum string) ([]byte, error) {
	if sum == "" {
		return nil, nil
	}
	for _, dir := range []string{m.home.Path(), m.home.User} {
		if content, err := os.ReadFile(filepath.Join(dir, paths.Checkpoints, sum)); err == nil && home.Digest(content) == sum {
			return content, nil
		}
	}
	return nil, fmt.Errorf("the checkpoint %s is missing or was changed", m.home.Path(paths.Checkpoints, sum))
}

// findCheckpoint returns the event that the move names, or else the latest that kept some work.
func (t *turn) findCheckpoint() (int64, error) {
	for _, e := range slices.Backward(t.state.steps) {
		latest := t.Number == 0 && e.Action != journal.ActionRestore
		if e.Work != nil && e.Work.Patch != "" && (latest || e.Seq == int64(t.Number)) {
			_, err := t.readCheckpoint(*e.Work)
			return e.Seq, err
		}
	}
	return 0, errors.New("there is no such checkpoint with uncommitted work in it\nnext: uah cycle log")
}

func (t *turn) restore(ctx context.Context) error {
	wanted := t.state.steps[len(t.state.steps)-1].Restored
	i := slices.IndexFunc(t.state.steps, func(e entry) bool { return e.Seq == wanted })
	return t.putBack(ctx, *t.state.steps[i].Work)
}

// putBack gives files the content that they had in the work. With no names, it restores all that was uncommitted.
func (t *turn) putBack(ctx context.Context, work journal.Work, names ...string) error {
	c, err := t.readCheckpoint(work)
	if err != nil {
		return err
	}
	if len(names) > 0 {
		maps.DeleteFunc(c.files.Files, func(name undo.Path, _ undo.Version) bool { return !slices.Contains(names, string(name)) })
	}
	committed := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		_, kept := c.files.Files[undo.Path(name)]
		return kept
	})
	if c.files.Files == nil || len(committed) > 0 {
		restored, err := t.Repo.Restore(ctx, work.Commit, c.patch, committed...)
		if t.outcome.Files = append(t.outcome.Files, restored...); err != nil {
			return err
		}
	}
	if len(c.files.Files) == 0 {
		return nil
	}
	restored, left, err := c.contents.Restore(ctx, c.files)
	t.outcome.Files = append(t.outcome.Files, restored...)
	for _, file := range left {
		err = errors.Join(err, fmt.Errorf("%s was left alone, because %s", file.Path, file.Why))
	}
	return err
}
