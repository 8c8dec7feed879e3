package tree

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/internal/git"
	"github.com/universal-agent-harness/uah/internal/own"
)

// Change is one path that differs. A rename is a deletion and an addition.
type Change struct {
	Path string `json:"path"`
	// Kind is "added", "modified" or "deleted".
	Kind string `json:"kind"`
}

// Changes lists, sorted by path, how the snapshot differs from a commit or a
// stored tree. The empty commit "" is the start of an unborn branch. Files that
// the snapshot left out never count.
func (s *Snapshot) Changes(ctx context.Context, commit string) ([]Change, error) {
	files, err := s.ownChanges(ctx, commit)
	var changes []Change
	for _, file := range files {
		changes = append(changes, Change{Path: file.Path, Kind: file.Kind})
	}
	return changes, err
}

// ownChanges does not look inside submodules, so each is unknown.
func (s *Snapshot) ownChanges(ctx context.Context, commit string) ([]ChangedFile, error) {
	commit, err := orEmpty(ctx, s.git, commit)
	if err != nil {
		return nil, err
	}
	out, err := s.git.Run(ctx, nil, "diff-index", "--cached", "-z", "--raw", "--no-renames", "--ignore-submodules=none", commit, "--")
	if err != nil {
		return nil, err
	}
	var files []ChangedFile
	for pair := range slices.Chunk(git.Records(out), 2) {
		// The fields are both modes, both ids, and a status.
		fields := strings.Fields(strings.TrimPrefix(pair[0], ":"))
		file := ChangedFile{File: File{Path: pair[1]}, Kind: "modified", Unknown: slices.Contains(fields[:2], modeSubmodule)}
		if i, found := slices.BinarySearchFunc(s.Files, file.Path, func(f File, name string) int { return strings.Compare(f.Path, name) }); found {
			file.File = s.Files[i]
		}
		if fields[0] == modeSubmodule {
			file.earlier = fields[2]
		}
		switch fields[4] {
		case "A":
			file.Kind = "added"
		case "D":
			file.Kind = "deleted"
		}
		if !s.leavesOut(file.Path) {
			files = append(files, file)
		}
	}
	return files, nil
}

// Clean reports whether the snapshot holds exactly what HEAD does.
func (s *Snapshot) Clean(ctx context.Context) (bool, error) {
	head, err := s.repo.Head(ctx)
	if err != nil {
		return false, err
	}
	changes, err := s.Changes(ctx, head)
	return err == nil && len(changes) == 0, err
}

// Diff returns [Snapshot.Changes] as a patch that "git apply" accepts.
func (s *Snapshot) Diff(ctx context.Context, commit string) ([]byte, error) {
	commit, err := orEmpty(ctx, s.git, commit)
	if err != nil {
		return nil, err
	}
	if err := s.store(ctx); err != nil {
		return nil, err
	}
	return s.git.Run(ctx, nil, slices.Concat([]string{"diff-index", "--cached"}, patchArgs(s.leaveOut, commit))...)
}

// ChangedLines is like [Snapshot.Diff], but follows renames, and has neither context nor the content of binary files.
func (s *Snapshot) ChangedLines(ctx context.Context, commit string, _ own.Key) ([]byte, error) {
	if err := s.store(ctx); err != nil {
		return nil, err
	}
	return s.git.Run(ctx, nil, "diff-index", "--cached", "--patch", "--unified=0", "--find-renames",
		"--no-ext-diff", "--no-textconv", "--ignore-submodules=none", commit, "--")
}

func patchArgs(leaveOut []string, trees ...string) []string {
	args := slices.Concat([]string{
		"--patch", "--binary", "--full-index", "--no-renames", "--no-ext-diff", "--no-textconv", "--ignore-submodules=none",
	}, trees, []string{"--", "."})
	for _, glob := range slices.Concat(alwaysLeftOut, leaveOut) {
		args = append(args, ":(exclude,glob)"+glob)
	}
	return args
}

// store keeps the content that was only hashed when the snapshot was taken.
func (s *Snapshot) store(ctx context.Context) error {
	if len(s.unstored) == 0 {
		return nil
	}
	slices.Sort(s.unstored)
	files := slices.DeleteFunc(slices.Clone(s.Files), func(file File) bool {
		_, found := slices.BinarySearch(s.unstored, file.Path)
		return !found
	})
	if err := s.rewrite(ctx, files, nil); err != nil {
		return err
	}
	paths := make([]string, len(files))
	for i, file := range files {
		paths[i] = file.Path
	}
	if err := update(ctx, s.git, paths); err != nil {
		return err
	}
	id, err := s.git.Line(ctx, "write-tree", "--missing-ok")
	if err != nil {
		return err
	}
	if id != s.ID {
		return errors.New("files changed while they were being read; try again")
	}
	s.unstored = nil
	return nil
}
