package inputs

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/gates/internal/checkout"
)

// Stored copies the gate's share of some files out of git. A Git LFS pointer
// gives way to its content, if this clone has that.
func (s Source) Stored(ctx context.Context, files []tree.File) ([]Input, error) {
	return s.copyOut(ctx, slices.DeleteFunc(slices.Clone(files), func(file tree.File) bool { return !s.Under(file.Path) || !file.Regular() }))
}

func (s Source) copyOut(ctx context.Context, files []tree.File) ([]Input, error) {
	if len(files) == 0 {
		return nil, nil
	}
	folder, err := os.MkdirTemp(s.Scratch, "blobs-")
	if err != nil {
		return nil, err
	}
	var stored []Input
	err = s.Checkout.Snapshot.ReadBlobs(ctx, files, func(file tree.File, _ int64, content io.Reader) error {
		input := Input{Path: file.Path, Role: SourceRole, Commit: file.Commit, Folder: folder, Name: strconv.Itoa(len(stored))}
		err := WriteFile(filepath.Join(folder, input.Name), content)
		input, _ = s.followPointer(input)
		stored = append(stored, input)
		return err
	})
	return stored, err
}

// followPointer turns a Git LFS pointer into its content. It reports false for a pointer whose content is not here.
func (s Source) followPointer(input Input) (Input, bool) {
	file := filepath.Join(input.Folder, input.Name)
	if input.Folder == "" {
		file = filepath.Join(s.Root, input.Path)
	}
	folder, name, isPointer := s.Checkout.LFSObject(file)
	if name != "" {
		input.Folder, input.Name = folder, name
	}
	return input, !isPointer || name != ""
}

// Held returns the files that globs name and that a look at this worktree does not show:
// those that a sparse checkout lacks, and those of submodules that a glob names.
func (s Source) Held(ctx context.Context, role string, globs cue.Globs) ([]Input, error) {
	var found []Input
	for _, gap := range s.Checkout.Gaps {
		if gap.Regular() && gap.Cause == checkout.Sparse && globs.Match(gap.Path) {
			found = append(found, Input{Path: gap.Path, Role: role})
		}
	}
	for _, file := range s.Files {
		if !file.Submodule() || !checkout.Names(globs, file.Path) {
			continue
		}
		if s.Checkout.Gap(file.Path).Cause != "" {
			return nil, fmt.Errorf("the gate reads files in the submodule %s, which is not checked out; run: git submodule update --init --recursive", file.Path)
		}
		names, err := s.Checkout.SubmoduleFiles(ctx, file.Path)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			if globs.Match(name) {
				found = append(found, Input{Path: name, Role: role})
			}
		}
	}
	return found, nil
}

// Fill gives each input that the disk lacks the content that git holds for it.
func (s Source) Fill(ctx context.Context, inputs []Input) ([]Input, error) {
	var sparse []tree.File
	var positions []int
	for i, input := range inputs {
		if gap := s.Checkout.Gap(input.Path); input.Folder == "" && gap.Cause == checkout.Sparse {
			sparse, positions = append(sparse, gap.File), append(positions, i)
		}
	}
	stored, err := s.copyOut(ctx, sparse)
	if err != nil {
		return nil, err
	}
	for j, i := range positions {
		inputs[i].Folder, inputs[i].Name = stored[j].Folder, stored[j].Name
	}
	for i, input := range inputs {
		if s.Checkout.Gap(input.Path).Cause == "" {
			continue
		}
		var here bool
		if inputs[i], here = s.followPointer(input); !here {
			return nil, fmt.Errorf("%s is a Git LFS pointer, and its content is not in this clone; run: git lfs pull", input.Path)
		}
	}
	return inputs, nil
}
