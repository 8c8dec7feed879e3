package tree

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/universal-agent-harness/uah/internal/git"
)

// indexState is how the scratch index differs from the worktree.
type indexState struct {
	indexed           []File
	untracked, sparse map[string]bool
	// stale paths are hashed again, or removed if they are gone.
	stale []string
	// forget lists entries whose flags tell git not to look at the file.
	forget []File
	drop   []File
}

func (s *Snapshot) readIndex(ctx context.Context) (indexState, error) {
	out, warnings, err := s.git.Streaming().RunWarned(ctx, nil, "ls-files", "-z", "-v", "--stage", "--cached", "--modified", "--others", "--exclude-standard")
	if err != nil {
		return indexState{}, err
	}
	for line := range strings.Lines(warnings) {
		if rest, ok := strings.CutPrefix(line, "warning: could not open directory '"); ok {
			folder, _, _ := strings.Cut(rest, "/': ")
			s.Closed = append(s.Closed, folder)
		}
	}
	found := indexState{untracked: map[string]bool{}, sparse: map[string]bool{}}
	sparse := s.sparse(ctx)
	for _, record := range git.Records(out) {
		tag, rest := record[0], record[2:]
		if tag == '?' {
			s.noteUntracked(ctx, &found, rest)
			continue
		}
		file := parseEntry(rest)
		switch {
		case s.leavesOut(file.Path):
			file.Sparse = (tag == 'S' || tag == 's') && !s.repo.holds(file) && sparse()
			if !slices.Contains(s.LeftOut, file) {
				s.LeftOut = append(s.LeftOut, file)
				found.drop = append(found.drop, file)
			}
		case tag == 'H':
			found.indexed = append(found.indexed, file)
		case (tag == 'S' || tag == 's') && !s.repo.holds(file) && sparse():
			found.indexed = append(found.indexed, file)
			found.sparse[file.Path] = true
		case !s.repo.holds(file):
			found.drop = append(found.drop, file)
		default:
			found.forget = append(found.forget, file)
			found.stale = append(found.stale, file.Path)
		}
	}
	return found, nil
}

func (s *Snapshot) noteUntracked(ctx context.Context, found *indexState, name string) {
	name, nested := strings.CutSuffix(name, "/")
	if s.leavesOut(name) {
		s.LeftOut = append(s.LeftOut, File{Path: name, Untracked: true})
		return
	}
	if nested {
		// A linked worktree is another checkout of this repository, and no part of this one's work.
		if other, err := Find(s.repo.path(name)); err == nil && other.CommonDir == s.repo.CommonDir && other.GitDir != s.repo.GitDir {
			s.LeftOut = append(s.LeftOut, File{Path: name, Mode: modeSubmodule, Untracked: true})
			return
		}
		// A repository inside this one counts as its commit, so before its first it has no id.
		if head, _ := (Repo{Root: s.repo.path(name)}).git(git.Offline).Lookup(ctx, "rev-parse", "--quiet", "--verify", "HEAD^{commit}"); head == "" {
			s.LeftOut = append(s.LeftOut, File{Path: name, Mode: modeSubmodule, Untracked: true})
			return
		}
	}
	found.untracked[name] = true
	found.stale = append(found.stale, name)
}

// sparse tells, on first use, whether absent skip-worktree files are merely not checked out.
func (s *Snapshot) sparse(ctx context.Context) func() bool {
	return sync.OnceValue(func() bool {
		setting, _ := s.git.Lookup(ctx, "config", "--bool", "core.sparseCheckout")
		return setting == "true"
	})
}

// holds is true as git sees it: a folder is no file, and nothing lies beyond a symbolic link.
func (r Repo) holds(file File) bool {
	info, err := os.Lstat(r.path(file.Path))
	if err != nil {
		// Git will report a file that is there but cannot be looked at.
		return os.IsPermission(err)
	}
	if info.IsDir() && file.Mode != modeSubmodule {
		return false
	}
	for dir := path.Dir(file.Path); dir != "."; dir = path.Dir(dir) {
		if info, err := os.Lstat(r.path(dir)); err != nil || info.Mode()&fs.ModeSymlink != 0 {
			return false
		}
	}
	return true
}

// rewrite wipes the flags and cached times of some entries, and removes others.
func (s *Snapshot) rewrite(ctx context.Context, forget, drop []File) error {
	var input []byte
	for _, file := range forget {
		input = fmt.Appendf(input, "%s %s\t%s\x00", file.Mode, file.Blob, file.Path)
	}
	for _, file := range drop {
		input = fmt.Appendf(input, "0 %s\t%s\x00", file.Blob, file.Path)
	}
	if input == nil {
		return nil
	}
	_, err := s.git.Run(ctx, input, "update-index", "-z", "--index-info")
	return err
}

// manyUntracked is how many new files it takes to be worth a process for each core.
const manyUntracked = 500

// hash brings the stale entries up to date.
func (s *Snapshot) hash(ctx context.Context, found indexState) error {
	large, err := s.hashLarge(ctx, found.untracked)
	if err != nil {
		return err
	}
	found.stale = slices.DeleteFunc(slices.Clone(found.stale), func(name string) bool {
		_, hashed := slices.BinarySearchFunc(large, name, func(f File, name string) int { return strings.Compare(f.Path, name) })
		return hashed
	})
	if err := s.hashByGit(ctx, found); err != nil {
		return err
	}
	return s.rewrite(ctx, large, nil)
}

// hashByGit shares many new files, which need nothing from the index, out among empty ones, because git hashes on one core.
func (s *Snapshot) hashByGit(ctx context.Context, found indexState) error {
	if len(found.untracked) < manyUntracked {
		return update(ctx, s.git.Streaming(), found.stale, "--info-only")
	}
	shares := make([][]string, min(runtime.GOMAXPROCS(0), 8))
	var tracked []string
	for i, name := range found.stale {
		if found.untracked[name] {
			shares[i%len(shares)] = append(shares[i%len(shares)], name)
		} else {
			tracked = append(tracked, name)
		}
	}
	hashed := make([][]File, len(shares))
	var group errgroup.Group
	for i, share := range shares {
		own := s.repo.git(append(slices.Clone(s.git.Env), "GIT_INDEX_FILE="+filepath.Join(s.scratch, fmt.Sprint("share", i)))...)
		group.Go(func() (err error) {
			if err = update(ctx, own.Streaming(), share, "--info-only"); err == nil {
				hashed[i], err = index(ctx, own)
			}
			return err
		})
	}
	if err := errors.Join(update(ctx, s.git.Streaming(), tracked, "--info-only"), group.Wait()); err != nil {
		return err
	}
	// In order, each entry is appended instead of inserted.
	files := slices.Concat(hashed...)
	slices.SortFunc(files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	return s.rewrite(ctx, files, nil)
}

func update(ctx context.Context, g git.Git, paths []string, flags ...string) error {
	// Claude Code's sandbox mounts /dev/null on absent files that it protects. Git lists them, and cannot add them.
	paths = slices.DeleteFunc(slices.Clone(paths), func(name string) bool {
		if !strings.HasPrefix(name, ".") {
			return false
		}
		info, err := os.Lstat(filepath.Join(g.Root, name))
		return err == nil && info.Mode()&fs.ModeCharDevice != 0
	})
	if len(paths) == 0 {
		return nil
	}
	args := slices.Concat([]string{"update-index", "--add", "--remove", "--replace"}, flags, []string{"-z", "--stdin"})
	_, err := g.Run(ctx, []byte(strings.Join(paths, "\x00")+"\x00"), args...)
	return err
}

func index(ctx context.Context, g git.Git) ([]File, error) {
	out, err := g.Run(ctx, nil, "ls-files", "-z", "--stage")
	var files []File
	for _, record := range git.Records(out) {
		files = append(files, parseEntry(record))
	}
	return files, err
}

// parseEntry reads "MODE BLOB STAGE\tPATH".
func parseEntry(record string) File {
	head, name, _ := strings.Cut(record, "\t")
	mode, head, _ := strings.Cut(head, " ")
	blob, _, _ := strings.Cut(head, " ")
	return File{Path: name, Blob: blob, Mode: mode}
}
