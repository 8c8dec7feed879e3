package server

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"github.com/universal-agent-harness/uah/cmd/internal/runtimes"
	"github.com/universal-agent-harness/uah/cmd/internal/server/wire"
	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/internal/git"
	"github.com/universal-agent-harness/uah/internal/paths"
)

// sessionMemory is how long a session's worktree is remembered.
const sessionMemory = 30 * 24 * time.Hour

// locate finds the worktree whose rules apply, and says whether it has a .uah folder.
func locate(request wire.Request, e runtimes.Event) (tree.Repo, bool, error) {
	project := cmp.Or(request.Getenv(runtimes.ProjectVariable), request.Getenv("CLAUDE_PROJECT_DIR"))
	dir := callOf(request, e).Dir
	if len(e.Roots) > 1 {
		// Each root of a workspace is a project in its own right.
		place := targets(request, e)[0]
		if e.Call.Tool == "" {
			place = cmp.Or(noteOf(e).recall(), place)
		}
		if root := rootHolding(e.Roots, place); root != "" {
			e.Dir, e.Project, project = place, root, root
			dir = place
		}
	}
	// A call that is given a folder of its own is judged as if the agent had gone there.
	if dir != e.Dir {
		if _, governed := firstGoverned([]string{dir}); governed {
			e.Dir, e.Project = dir, cmp.Or(e.Project, e.Dir)
		}
	}
	repo, governed, err := locateAgent(request, e, project)
	// An agent that is under no worktree's rules still meets those of a worktree that it reaches into.
	if !governed && (request.IfGoverned || err == nil && isOutside(repo)) {
		if named, ok := firstGoverned(slices.Concat(targets(request, e), mentions(request, e))); ok {
			return named, true, nil
		}
	}
	return repo, governed, err
}

// locateAgent finds the worktree of the event's directory. But changing directory is no way
// out of the rules: in a folder with no repository, or a repository with no rules
// of its own, the agent stays under the worktree that it came from.
func locateAgent(request wire.Request, e runtimes.Event, project string) (repo tree.Repo, governed bool, err error) {
	note := noteOf(e)
	here, inside := find(e.Dir)
	recalled := note.recall()
	if linked, moved := locateLinked(e, here, project, recalled); moved {
		return linked, hasRules(linked), nil
	}
	if inside && len(e.Roots) < 2 && e.Stage != runtimes.Start {
		if origin, stays := confinedOrigin(here, recalled, project); stays {
			return origin, true, nil
		}
	}
	if inside && hasRules(here) {
		note.keep(here)
		return here, true, nil
	}
	origins := []string{project, e.Project}
	if !inside {
		origins = append(origins, recalled, request.Dir)
	} else if started, ok := find(request.Dir); ok && started != here && started.Root == recalled && rootHolding(e.Roots, e.Dir) == "" {
		origins = append(origins, started.Root)
	}
	for _, dir := range origins {
		if origin, ok := find(dir); ok && origin.CommonDir != here.CommonDir {
			return origin, hasRules(origin), nil
		}
	}
	if !inside && request.IfGoverned {
		return tree.Repo{}, false, nil
	} else if !inside {
		repo, err = outside()
		return repo, false, err
	}
	if outer, ok := find(filepath.Dir(here.Root)); ok && here.GitDir == here.CommonDir && hasRules(outer) {
		here, governed = outer, true // a submodule, or a clone made on the way
	}
	note.keep(here)
	return here, governed, nil
}

// find starts from the nearest folder that exists, because an agent may have removed its own.
func find(dir string) (tree.Repo, bool) {
	for filepath.IsAbs(dir) {
		repo, err := tree.Find(dir)
		if err == nil || errors.Is(err, tree.ErrNoRepository) || dir == filepath.Dir(dir) {
			return repo, err == nil
		}
		dir = filepath.Dir(dir)
	}
	return tree.Repo{}, false
}

func hasRules(repo tree.Repo) bool {
	_, err := os.Lstat(filepath.Join(repo.Root, cue.Dir))
	if !errors.Is(err, fs.ErrNotExist) {
		return true
	}
	if _, err := os.Lstat(git.SparsePatterns(repo.GitDir)); err != nil {
		return false
	}
	offDisk, err := git.Git{Root: repo.Root}.OffDisk(context.Background(), cue.Dir)
	return err != nil || len(offDisk) > 0
}

func isOutside(repo tree.Repo) bool {
	dir, _ := paths.UserState(paths.Outside)
	root, _ := filepath.EvalSymlinks(dir)
	return root == repo.Root
}

// outside returns an empty repository that stands in where there is none. Its
// calls meet the built-in rules, with every path outside, and have a journal.
func outside() (tree.Repo, error) {
	root, err := paths.UserState(paths.Outside)
	head := filepath.Join(root, ".git", "HEAD")
	if _, missing := os.Stat(head); err == nil && missing != nil {
		err = errors.Join(
			os.MkdirAll(filepath.Join(root, ".git", "objects"), 0o700),
			os.MkdirAll(filepath.Join(root, ".git", "refs"), 0o700),
			os.WriteFile(head, []byte("ref: refs/heads/main\n"), 0o600))
	}
	if err != nil {
		return tree.Repo{}, fmt.Errorf("this is not a git repository, and there is no other place for a journal: %w\nnext: git init", err)
	}
	return tree.Find(root)
}

// A sessionNote is the file that names a session's worktree. It is only a hint, so its errors are dropped.
type sessionNote string

func noteOf(e runtimes.Event) sessionNote {
	dir, err := paths.UserState(paths.Sessions)
	if err != nil || e.Session == "" {
		return ""
	}
	id := sha256.Sum256([]byte(e.Runtime + "\n" + e.Session))
	return sessionNote(filepath.Join(dir, fmt.Sprintf("%x", id[:12])))
}

func (n sessionNote) recall() string {
	root, _ := os.ReadFile(string(n))
	if _, err := os.Stat(string(root)); err != nil {
		return ""
	}
	return string(root)
}

// lastKept saves a server from reading the same note for every call.
var lastKept atomic.Value

func (n sessionNote) keep(repo tree.Repo) {
	if kept := [2]string{string(n), repo.Root}; n == "" || lastKept.Swap(kept) == kept || n.recall() == repo.Root {
		return
	}
	dir := filepath.Dir(string(n))
	_ = os.MkdirAll(dir, 0o700)
	_ = os.WriteFile(string(n), []byte(repo.Root), 0o600)
	// Sweeping for one session in sixteen bounds the folder at little cost.
	if n[len(n)-1] != '0' {
		return
	}
	notes, _ := os.ReadDir(dir)
	for _, note := range notes {
		if info, err := note.Info(); err == nil && time.Since(info.ModTime()) > sessionMemory {
			_ = os.Remove(filepath.Join(dir, note.Name()))
		}
	}
}
