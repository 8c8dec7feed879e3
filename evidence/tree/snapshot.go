package tree

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/universal-agent-harness/uah/internal/git"
	"github.com/universal-agent-harness/uah/internal/paths"
)

// File is one entry of a tree.
type File struct {
	Path string
	// Blob is the git id of the content.
	Blob string
	// Mode is git's: 100644, 100755, 120000 for a symbolic link, 160000 for a submodule.
	Mode string
	// Untracked is set in a [Snapshot] for a file that git has not been told about.
	Untracked bool
	// Sparse is set in a [Snapshot] for a file that a sparse checkout leaves off the disk.
	Sparse bool
	// Commit is set by [Repo.History] to the commit that brought this content.
	Commit string
}

const (
	modeFolder    = "040000"
	modeSymlink   = "120000"
	modeSubmodule = "160000"
)

// Regular reports whether the entry is a plain file, not a link or a submodule.
func (f File) Regular() bool { return strings.HasPrefix(f.Mode, "100") }

// Submodule reports whether the entry is another repository.
func (f File) Submodule() bool { return f.Mode == modeSubmodule }

// Snapshot is the worktree's tracked and unignored files as they were at one moment.
// It holds a temporary folder until it is closed.
type Snapshot struct {
	// ID is what "git add -A && git write-tree" would print, but for the files left out.
	// Edits to a submodule's tracked files change it too.
	ID string
	// WorkID is ID, unless a submodule holds work that is [ChangedFile.Loose]. Then it stands for that as well.
	WorkID string
	// Files is sorted by path.
	Files []File
	// LeftOut lists the files that are in neither ID nor Files. Those that are untracked have only a path.
	LeftOut []File
	// Closed lists the unignored folders that could not be opened, whose untracked files are therefore unknown.
	Closed []string

	repo     Repo
	git      git.Git
	scratch  string
	leaveOut []string
	// unstored are the paths whose content was hashed but not kept.
	unstored   []string
	submodules map[string]submodule
}

// Snapshot hashes the files as they are now, whatever the index claims.
// It leaves out the goal, uah's own state, and whatever matches a leaveOut glob.
func (r Repo) Snapshot(ctx context.Context, leaveOut ...string) (*Snapshot, error) {
	s, err := r.newSnapshot(leaveOut)
	if err != nil {
		return nil, err
	}
	if err := s.take(ctx); err != nil {
		s.Close()
		return nil, fmt.Errorf("hash the worktree: %w", err)
	}
	return s, nil
}

func (r Repo) newSnapshot(leaveOut []string) (*Snapshot, error) {
	scratch, err := TempDir("uah-tree-")
	if err != nil {
		return nil, fmt.Errorf("hash the worktree: %w", err)
	}
	return &Snapshot{repo: r, scratch: scratch, leaveOut: leaveOut, git: r.git(
		"GIT_INDEX_FILE="+filepath.Join(scratch, "index"),
		"GIT_OBJECT_DIRECTORY="+filepath.Join(scratch, "objects"),
		"GIT_ALTERNATE_OBJECT_DIRECTORIES="+quoted(filepath.Join(r.CommonDir, "objects")),
	)}, nil
}

// ID returns the [Snapshot.ID] of the files as they are now.
func (r Repo) ID(ctx context.Context, leaveOut ...string) (string, error) {
	s, err := r.Snapshot(ctx, leaveOut...)
	if err != nil {
		return "", err
	}
	defer s.Close()
	return s.ID, nil
}

// Close removes the snapshot's temporary folder. Its fields stay usable.
func (s *Snapshot) Close() error {
	for _, inner := range s.submodules {
		inner.Close()
	}
	return os.RemoveAll(s.scratch)
}

func (s *Snapshot) take(ctx context.Context) error {
	if err := s.seed(); err != nil {
		return err
	}
	found, err := s.readIndex(ctx)
	if err != nil {
		return err
	}
	if err := s.rewrite(ctx, found.forget, found.drop); err != nil {
		return err
	}
	// Compressing content costs ten times what hashing it does, and only Diff needs it.
	s.unstored = found.stale
	if err := s.hash(ctx, found); err != nil {
		return err
	}
	if s.ID, err = s.git.Line(ctx, "write-tree", "--missing-ok"); err != nil {
		return err
	}
	if s.Files = found.indexed; len(found.stale)+len(found.drop) > 0 {
		if s.Files, err = index(ctx, s.git); err != nil {
			return err
		}
	}
	for i, file := range s.Files {
		s.Files[i].Untracked, s.Files[i].Sparse = found.untracked[file.Path], found.sparse[file.Path]
	}
	s.openSubmodules(ctx)
	return s.countEdits(ctx)
}

// seed copies the real index, whose cached file times save hashing unchanged files.
func (s *Snapshot) seed() error {
	if err := os.Mkdir(filepath.Join(s.scratch, "objects"), 0o700); err != nil {
		return err
	}
	from, to := filepath.Join(s.repo.GitDir, "index"), filepath.Join(s.scratch, "index")
	info, err := os.Stat(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	index, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	// Git distrusts entries as new as the index itself, so the copy must keep its age.
	return errors.Join(os.WriteFile(to, index, 0o600), os.Chtimes(to, info.ModTime(), info.ModTime()))
}

// alwaysLeftOut is the task and its records, which are no part of the work.
var alwaysLeftOut = []string{".uah/goal.cue", ".uah/goal.json", ".uah/goal.yaml", ".uah/goal.yml", ".uah/goal.*.txt", paths.State + "/**"}

func (s *Snapshot) leavesOut(name string) bool {
	matches := func(glob string) bool { return glob == name || doublestar.MatchUnvalidated(glob, name) }
	return name[0] == '.' && slices.ContainsFunc(alwaysLeftOut, matches) || slices.ContainsFunc(s.leaveOut, matches)
}

// quoted keeps a colon in a folder's name from splitting git's list of folders.
func quoted(dir string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(dir) + `"`
}
