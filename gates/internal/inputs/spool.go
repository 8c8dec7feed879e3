package inputs

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/universal-agent-harness/uah/evidence/tree"
)

// minSpool is how many versions it takes to be worth another git process.
const minSpool = 500

// Spooled is [Source.Stored] for the many versions of a history. They share a few
// files, since making and removing a file for each costs more than scanning it.
func (s Source) Spooled(ctx context.Context, files []tree.File) ([]Input, error) {
	files = slices.DeleteFunc(slices.Clone(files), func(file tree.File) bool { return !s.Under(file.Path) || !file.Regular() })
	// Git stores a file's versions as changes to one another, and so reads them faster together.
	slices.SortStableFunc(files, byPaths)
	shares := slices.Collect(slices.Chunk(files, max(len(files)/runtime.GOMAXPROCS(0)+1, minSpool)))
	spooled := make([][]Input, len(shares))
	var group errgroup.Group
	for i, share := range shares {
		group.Go(func() (err error) {
			spooled[i], err = s.spoolBlobs(ctx, share)
			return err
		})
	}
	err := group.Wait()
	return slices.Concat(spooled...), err
}

func byPaths(a, b tree.File) int { return strings.Compare(a.Path, b.Path) }

func (s Source) spoolBlobs(ctx context.Context, files []tree.File) ([]Input, error) {
	spool, err := s.NewSpool()
	if err != nil {
		return nil, err
	}
	var spooled []Input
	err = s.Checkout.Repo.ReadBlobs(ctx, files, func(file tree.File, size int64, content io.Reader) error {
		input, err := s.spoolBlob(spool, file, size, content)
		spooled = append(spooled, input)
		return err
	})
	return spooled, errors.Join(err, spool.Close())
}

// spoolBlob gives what may be a Git LFS pointer a file of its own, from which it can be followed.
func (s Source) spoolBlob(spool *Spool, file tree.File, size int64, content io.Reader) (Input, error) {
	const pointerStart = "version https://git-lfs"
	head := make([]byte, min(size, int64(len(pointerStart))))
	if _, err := io.ReadFull(content, head); err != nil {
		return Input{}, err
	}
	content = io.MultiReader(bytes.NewReader(head), content)
	if string(head) != pointerStart {
		return spool.Add(file.Path, file.Commit, content)
	}
	input, err := s.Copy(file.Path, SourceRole, content)
	input.Commit = file.Commit
	input, _ = s.followPointer(input)
	return input, err
}

// Spool is one file in the scratch folder that holds many sources, end to end.
type Spool struct {
	file   *os.File
	buffer *bufio.Writer
	size   int64
}

// NewSpool returns an empty spool. Its sources can be read once it is closed.
func (s Source) NewSpool() (*Spool, error) {
	file, err := os.CreateTemp(s.Scratch, "spool-")
	if err != nil {
		return nil, err
	}
	// Given the file itself, the buffer would pass each small source straight on to it.
	return &Spool{file: file, buffer: bufio.NewWriterSize(struct{ io.Writer }{file}, 256<<10)}, nil
}

// Add keeps content, for a plugin to read as a source from a commit.
func (s *Spool) Add(name, commit string, content io.Reader) (Input, error) {
	size, err := s.buffer.ReadFrom(content)
	input := Input{
		Path: name, Role: SourceRole, Commit: commit, Folder: filepath.Dir(s.file.Name()), Name: filepath.Base(s.file.Name()),
		Spooled: true, Offset: s.size, Size: size,
	}
	s.size += size
	return input, err
}

// Close writes what is left of the sources.
func (s *Spool) Close() error { return errors.Join(s.buffer.Flush(), s.file.Close()) }
