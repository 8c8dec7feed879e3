package secrets

import (
	"errors"
	"io"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/universal-agent-harness/uah/internal/sourcelist"
	"github.com/universal-agent-harness/uah/plugins/sdk"
)

const (
	// joinedMark starts the name of a listed source, which is otherwise its number. No path has this byte.
	joinedMark = "\x00"
	// readAhead is how much content is asked of the host at once, so that small files share one call.
	readAhead = 64 << 10
)

// joinedFS adds the sources of a [sourcelist] to a request's own files.
type joinedFS struct {
	fs.FS
	content io.ReaderAt
	// starts holds where each source starts in the content, and then where the last one ends.
	starts []int64
	// ahead is the content from aheadAt on.
	ahead   []byte
	aheadAt int64
}

// withListed returns the request's files followed by those that it lists, and where to open them all.
func withListed(request sdk.Request, files fs.FS) ([]sdk.File, fs.FS, error) {
	lists, contents := request.Role(sourcelist.ListRole), request.Role(sourcelist.ContentRole)
	if len(lists) == 0 && len(contents) == 0 {
		return request.Files, files, nil
	}
	if len(lists) != 1 || len(contents) != 1 {
		return nil, nil, errors.New("the request must have one list of sources, and one file of their content")
	}
	list, err := fs.ReadFile(files, lists[0].At)
	if err != nil {
		return nil, nil, err
	}
	entries, err := sourcelist.Parse(string(list), contents[0].Size)
	if err != nil {
		return nil, nil, err
	}
	file, err := contents[0].Open(files) // It stays open until the run ends.
	if err != nil {
		return nil, nil, err
	}
	content, ok := file.(io.ReaderAt)
	if !ok {
		return nil, nil, errors.New("the sources' content cannot be read in parts")
	}
	joined := &joinedFS{FS: files, content: content, starts: make([]int64, len(entries)+1), ahead: make([]byte, 0, readAhead)}
	all := slices.Grow(slices.Clone(request.Files), len(entries))
	for i, entry := range entries {
		joined.starts[i+1] = joined.starts[i] + entry.Size
		all = append(all, sdk.File{Path: entry.Path, Role: entry.Role, Commit: entry.Commit, Size: entry.Size, At: joinedMark + strconv.Itoa(i)})
	}
	return all, joined, nil
}

func (j *joinedFS) Open(name string) (fs.File, error) {
	number, listed := strings.CutPrefix(name, joinedMark)
	if !listed {
		return j.FS.Open(name)
	}
	i, err := strconv.Atoi(number)
	if err != nil {
		return nil, err
	}
	return section{io.NewSectionReader(j, j.starts[i], j.starts[i+1]-j.starts[i])}, nil
}

// errCutShort is not io.EOF, which would pass for the end of a file.
var errCutShort = errors.New("its content was cut short")

// ReadAt is only asked for bytes that the list says are there.
func (j *joinedFS) ReadAt(p []byte, at int64) (int, error) {
	if len(p) >= readAhead {
		return j.fill(p, at)
	}
	if at < j.aheadAt || at+int64(len(p)) > j.aheadAt+int64(len(j.ahead)) {
		n, err := j.fill(j.ahead[:min(readAhead, j.starts[len(j.starts)-1]-at)], at)
		if j.ahead, j.aheadAt = j.ahead[:n], at; n < len(p) {
			return 0, err
		}
	}
	return copy(p, j.ahead[at-j.aheadAt:]), nil
}

func (j *joinedFS) fill(p []byte, at int64) (int, error) {
	n, err := j.content.ReadAt(p, at)
	switch {
	case n == len(p):
		return n, nil
	case errors.Is(err, io.EOF):
		return n, errCutShort
	}
	return n, err
}

// section is one listed source.
type section struct{ *io.SectionReader }

func (section) Stat() (fs.FileInfo, error) { return nil, errors.ErrUnsupported }
func (section) Close() error               { return nil }
