package session

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"time"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/engine/internal/proof"
	"github.com/universal-agent-harness/uah/engine/internal/undo"
	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/gates"
)

// Beginning says where the work in hand began: that of the cycle, or else of the latest session whose stop will be checked.
// The commit is empty if there is none. The files are nil unless that stop would excuse what failed on them.
func (s *Sessions) Beginning(ctx context.Context) (commit string, files *proof.Found) {
	if !s.Home.HasJournal() {
		return "", nil
	}
	// The check itself reports rules or a journal that cannot be read.
	if state, err := s.Cycle.State(ctx); err == nil && state.Live() {
		commit, _ = s.Home.Repo.Fork(ctx, state.Origin.Commit)
		return commit, nil
	}
	live, found := s.latest(ctx)
	if !found {
		return "", nil
	}
	inForce, err := s.Cycle.RulesInForce(ctx)
	if err != nil || inForce.Goal == nil && !inForce.Profile.Switched(inForce.Profile.Session.CheckStop) {
		return "", nil
	}
	// What the session has pulled in, or left behind on another branch, is not its work.
	if fork, err := s.Home.Repo.Fork(ctx, live.Start.Commit); err == nil && fork != "" {
		commit, _ = s.Home.Repo.MergeBase(ctx, fork)
	}
	if inForce.Goal != nil {
		return commit, nil
	}
	return commit, &proof.Found{Tree: live.Start.Tree, Restore: func(root *os.Root) error { return s.restore(ctx, live, inForce.Profile, root) }}
}

// liveFor is how long a silent session counts as being at work. One that crashes reports no end.
const liveFor = 24 * time.Hour

// latest returns the live session that was last heard from.
func (s *Sessions) latest(ctx context.Context) (Summary, bool) {
	j, err := s.Home.Journal(ctx)
	if err != nil {
		return Summary{}, false
	}
	summaries, _ := List(ctx, j.Reader)
	i := slices.IndexFunc(summaries, func(summary Summary) bool { return !summary.Ended && summary.Start != nil })
	if i < 0 || time.Since(summaries[i].Last) > liveFor {
		return Summary{}, false
	}
	return summaries[i], true
}

// restore turns a copy of the worktree into the files that a session found. Those that had changed before
// it began are as they are now, or come from its snapshots. All others come from the commit where it began.
func (s *Sessions) restore(ctx context.Context, summary Summary, profile cue.Profile, root *os.Root) error {
	j, err := s.Home.Journal(ctx)
	if err != nil {
		return err
	}
	start, err := s.beginningOf(ctx, j.Reader, summary)
	if err != nil {
		return err
	}
	snapshot, err := s.Home.Repo.Snapshot(ctx, gates.Reports(profile)...)
	if err != nil {
		return err
	}
	defer snapshot.Close()
	changes, err := snapshot.Changes(ctx, start.Commit)
	if err != nil {
		return err
	}
	blobs, stale := map[string]string{}, map[string]bool{}
	for _, file := range snapshot.Files {
		blobs[file.Path] = file.Blob
	}
	for _, change := range changes {
		if !start.inherited[markOf(tree.File{Path: change.Path, Blob: blobs[change.Path]})] {
			stale[change.Path] = true
			err = errors.Join(err, root.RemoveAll(change.Path))
		}
	}
	if err == nil && start.Commit != "" {
		err = s.restoreCommitted(ctx, start.Commit, stale, root)
	}
	if err != nil {
		return err
	}
	return s.restoreInherited(ctx, summary, start, root)
}

func (s *Sessions) restoreCommitted(ctx context.Context, commit string, names map[string]bool, root *os.Root) error {
	files, err := s.Home.Repo.Files(ctx, commit)
	if err != nil {
		return err
	}
	files = slices.DeleteFunc(files, func(file tree.File) bool { return !names[file.Path] || file.Submodule() })
	modes := map[string]fs.FileMode{"100644": 0o644, "100755": 0o755, "120000": fs.ModeSymlink}
	return s.Home.Repo.ReadBlobs(ctx, files, func(file tree.File, _ int64, content io.Reader) error {
		text, err := io.ReadAll(content)
		if err != nil {
			return err
		}
		return put(root, file.Path, modes[file.Mode], text)
	})
}

func (s *Sessions) restoreInherited(ctx context.Context, summary Summary, start beginning, root *os.Root) error {
	store := undo.Of(s.Home.Repo)
	points, err := store.Points(undo.Session{Runtime: summary.Runtime, ID: summary.ID})
	if err != nil {
		return err
	}
	for _, change := range undo.ChangedFiles(points...) {
		name, before := string(change.Path), change.Before
		if !start.inherited[markOf(tree.File{Path: name, Blob: before.ID})] {
			continue
		}
		if before.Kind == undo.Link {
			before.Mode = fs.ModeSymlink
		}
		var content bytes.Buffer
		if err = root.RemoveAll(name); err == nil && before.Kind != undo.Absent {
			if err = store.Content(ctx, before, &content); err == nil {
				err = put(root, name, before.Mode, content.Bytes())
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func put(root *os.Root, name string, mode fs.FileMode, content []byte) error {
	if err := errors.Join(root.RemoveAll(name), root.MkdirAll(path.Dir(name), 0o755)); err != nil {
		return err
	}
	if mode == fs.ModeSymlink {
		return root.Symlink(string(content), name)
	}
	return root.WriteFile(name, content, mode.Perm())
}
