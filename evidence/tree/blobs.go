package tree

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/internal/git"
)

// Files lists everything in a commit, sorted by path.
func (r Repo) Files(ctx context.Context, commit string) ([]File, error) {
	out, err := r.git().Run(ctx, nil, "ls-tree", "-r", "-z", "--end-of-options", commit)
	var files []File
	for _, record := range git.Records(out) {
		head, name, _ := strings.Cut(record, "\t")
		fields := strings.Fields(head)
		files = append(files, File{Path: name, Mode: fields[0], Blob: fields[2]})
	}
	return files, err
}

// Staged lists the regular files that the next commit would add or change, as they are in the index.
func (r Repo) Staged(ctx context.Context) ([]File, error) {
	head, err := r.Head(ctx)
	if err == nil {
		head, err = orEmpty(ctx, r.git(), head)
	}
	if err != nil {
		return nil, err
	}
	out, err := r.git("GIT_INDEX_FILE="+r.commitIndex()).Run(ctx, nil, "diff-index", "--cached", "-z", "--raw", "--no-renames", head, "--")
	return parseRaw(out), err
}

// commitIndex honours the temporary index that "git commit -a" shows to its hooks.
func (r Repo) commitIndex() string {
	index := os.Getenv("GIT_INDEX_FILE")
	if !filepath.IsAbs(index) {
		index = filepath.Join(r.Root, index)
	}
	if dir, err := filepath.EvalSymlinks(filepath.Dir(index)); err == nil && dir == r.GitDir {
		return index
	}
	return filepath.Join(r.GitDir, "index")
}

// parseRaw reads git's raw diff: a colon for each parent, every side's mode,
// every side's id, a status, then the path. Any other record names a commit.
func parseRaw(out []byte) []File {
	var files []File
	var commit string
	for list := git.Records(out); len(list) > 0; list = list[1:] {
		sides := strings.TrimLeft(list[0], ":")
		parents := len(list[0]) - len(sides)
		if parents == 0 {
			commit = list[0]
			continue
		}
		fields := strings.Fields(sides)
		list = list[1:]
		file := File{Path: list[0], Mode: fields[parents], Blob: fields[2*parents+1], Commit: commit}
		if file.Regular() {
			files = append(files, file)
		}
	}
	return files
}

// ReadBlobs gives each file's stored content to read, in order, from one git process.
func (r Repo) ReadBlobs(ctx context.Context, files []File, read func(file File, size int64, content io.Reader) error) error {
	return readBlobs(ctx, r.git(), files, read)
}

// ReadBlobs is [Repo.ReadBlobs], but also gives the snapshot's uncommitted files, as git would store them.
func (s *Snapshot) ReadBlobs(ctx context.Context, files []File, read func(file File, size int64, content io.Reader) error) error {
	unstored := map[string]bool{}
	for _, name := range s.unstored {
		unstored[name] = true
	}
	var names strings.Builder
	var positions []int
	for i, file := range files {
		j, found := slices.BinarySearchFunc(s.Files, file.Path, func(f File, name string) int { return strings.Compare(f.Path, name) })
		if found && unstored[file.Path] && s.Files[j] == file {
			names.WriteString(quoted(file.Path) + "\n")
			positions = append(positions, i)
		}
	}
	if len(positions) > 0 {
		// A filter that encrypts may give another id each time.
		out, err := s.git.Run(ctx, []byte(names.String()), "hash-object", "-w", "--stdin-paths")
		ids := strings.Fields(string(out))
		if err != nil || len(ids) != len(positions) {
			return errors.Join(errors.New("read files as git would store them"), err)
		}
		files = slices.Clone(files)
		for j, i := range positions {
			files[i].Blob = ids[j]
		}
	}
	return readBlobs(ctx, s.git, files, read)
}

func readBlobs(ctx context.Context, g git.Git, files []File, read func(File, int64, io.Reader) error) error {
	if len(files) == 0 {
		return nil
	}
	var ids strings.Builder
	for _, file := range files {
		ids.WriteString(file.Blob + "\n")
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	cmd := g.Streaming().Command(ctx, "cat-file", "--batch", "--buffer")
	cmd.Stdin = strings.NewReader(ids.String())
	pipe, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return fmt.Errorf("git cat-file: %w", err)
	}
	out := bufio.NewReaderSize(pipe, 1<<16)
	for _, file := range files {
		if err = readBlob(out, file, read); err != nil {
			break
		}
	}
	stop()
	_ = cmd.Wait() // Every byte has been accounted for, or err says why not.
	return err
}

func readBlob(out *bufio.Reader, file File, read func(File, int64, io.Reader) error) error {
	var id string
	var size int64
	header, _ := out.ReadString('\n')
	if _, err := fmt.Sscanf(header, "%s blob %d", &id, &size); err != nil {
		return fmt.Errorf("git has no content for %s (object %s)", file.Path, file.Blob)
	}
	content := &io.LimitedReader{R: out, N: size}
	if err := read(file, size, content); err != nil {
		return err
	}
	if _, err := out.Discard(int(content.N) + 1); err != nil {
		return fmt.Errorf("read %s from git: %w", file.Path, err)
	}
	return nil
}
