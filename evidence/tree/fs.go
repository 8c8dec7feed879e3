package tree

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/universal-agent-harness/uah/internal/git"
)

const (
	// maxLinks bounds how many symbolic links one path may lead through.
	maxLinks = 16
	// maxHeld bounds a file, which is read whole when it is opened.
	maxHeld = 64 << 20
)

// FS returns a commit's files. Folders and contents are read from git when they
// are first opened, and symbolic links are followed as long as they stay inside.
// A submodule's files are those of the commit that is recorded for it, which its checkout must have.
func (r Repo) FS(ctx context.Context, commit string) fs.FS {
	return &commitFS{ctx: ctx, root: entry{name: ".", mode: modeFolder, id: commit, repo: r}, folders: map[[2]string][]entry{}}
}

type commitFS struct {
	ctx  context.Context
	root entry

	mu sync.Mutex
	// folders is by repository and path.
	folders map[[2]string][]entry
}

func (c *commitFS) Open(name string) (fs.File, error) {
	file, err := c.open(name)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return file, nil
}

func (c *commitFS) open(name string) (*storedFile, error) {
	if !fs.ValidPath(name) {
		return nil, fs.ErrInvalid
	}
	found, err := c.find(name, maxLinks)
	if err != nil {
		return nil, err
	}
	found.name = path.Base(name)
	file := &storedFile{entry: found}
	if found.IsDir() {
		file.unlisted, err = c.list(found)
		return file, err
	}
	if found.size > maxHeld {
		return nil, fmt.Errorf("it is larger than the limit of %d MiB", maxHeld>>20)
	}
	content, err := found.repo.git().Run(c.ctx, nil, "cat-file", "blob", found.id)
	file.content.Reset(content)
	return file, err
}

func (c *commitFS) find(name string, links int) (entry, error) {
	at := c.root
	if name == "." {
		return at, nil
	}
	parts := strings.Split(name, "/")
	for i, part := range parts {
		entries, err := c.list(at)
		if err != nil {
			return entry{}, err
		}
		j := slices.IndexFunc(entries, func(e entry) bool { return e.name == part })
		if j < 0 {
			return entry{}, fs.ErrNotExist
		}
		if at = entries[j]; at.mode != modeSymlink {
			continue
		}
		target, err := at.repo.git().Line(c.ctx, "cat-file", "blob", at.id)
		if err != nil {
			return entry{}, err
		}
		next := path.Join(path.Join(parts[:i]...), target, path.Join(parts[i+1:]...))
		if links == 0 || path.IsAbs(target) || !fs.ValidPath(next) {
			return entry{}, errors.New("a symbolic link loops or leads out of the commit")
		}
		return c.find(next, links-1)
	}
	return at, nil
}

func (c *commitFS) list(folder entry) (_ []entry, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	key := [2]string{folder.repo.Root, folder.path}
	if entries, ok := c.folders[key]; ok || !folder.IsDir() {
		return entries, nil
	}
	if folder.mode == modeSubmodule {
		if folder, err = c.enter(folder); err != nil {
			return nil, err
		}
	}
	out, err := folder.repo.git().Run(c.ctx, nil, "ls-tree", "-z", "--long", "--end-of-options", folder.id)
	if err != nil {
		return nil, err
	}
	var entries []entry
	for _, record := range git.Records(out) {
		head, name, _ := strings.Cut(record, "\t")
		fields := strings.Fields(head)
		size, _ := strconv.ParseInt(fields[3], 10, 64) // A folder's is "-".
		entries = append(entries, entry{name: name, mode: fields[0], id: fields[2], size: size, repo: folder.repo, path: path.Join(folder.path, name)})
	}
	c.folders[key] = entries
	return entries, nil
}

// enter returns the root folder of a submodule.
func (c *commitFS) enter(link entry) (entry, error) {
	repo, err := link.repo.submoduleAt(c.ctx, link.path)
	if err != nil {
		return entry{}, fmt.Errorf("%w; run: git submodule update --init --recursive", err)
	}
	if _, err := repo.git().Run(c.ctx, nil, "cat-file", "-e", link.id); err != nil {
		return entry{}, fmt.Errorf("the submodule %s lacks its commit %.12s; in that folder, run: git fetch origin %[2]s", link.path, link.id)
	}
	return entry{mode: modeFolder, id: link.id, repo: repo}, nil
}

// entry is a line of a git tree, as an [fs.FileInfo].
type entry struct {
	name, mode, id string
	size           int64
	// repo holds the object, at path.
	repo Repo
	path string
}

func (e entry) Name() string       { return e.name }
func (e entry) Size() int64        { return e.size }
func (e entry) ModTime() time.Time { return time.Time{} }
func (e entry) IsDir() bool        { return e.mode == modeFolder || e.mode == modeSubmodule }
func (e entry) Sys() any           { return nil }

func (e entry) Mode() fs.FileMode {
	switch {
	case e.IsDir():
		return fs.ModeDir | 0o555
	case e.mode == modeSymlink:
		return fs.ModeSymlink | 0o444
	}
	return 0o444
}

type storedFile struct {
	entry    entry
	content  bytes.Reader
	unlisted []entry
}

func (f *storedFile) Stat() (fs.FileInfo, error) { return f.entry, nil }
func (f *storedFile) Close() error               { return nil }

func (f *storedFile) Read(p []byte) (int, error) {
	if f.entry.IsDir() {
		return 0, &fs.PathError{Op: "read", Path: f.entry.name, Err: errors.New("is a directory")}
	}
	return f.content.Read(p)
}

func (f *storedFile) ReadDir(n int) ([]fs.DirEntry, error) {
	if !f.entry.IsDir() {
		return nil, &fs.PathError{Op: "readdir", Path: f.entry.name, Err: errors.New("not a directory")}
	}
	if n > 0 && len(f.unlisted) == 0 {
		return nil, io.EOF
	}
	if n <= 0 || n > len(f.unlisted) {
		n = len(f.unlisted)
	}
	listed := make([]fs.DirEntry, n)
	for i, e := range f.unlisted[:n] {
		listed[i] = fs.FileInfoToDirEntry(e)
	}
	f.unlisted = f.unlisted[n:]
	return listed, nil
}
