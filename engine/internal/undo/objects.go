package undo

import (
	"context"
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"sync"

	"github.com/universal-agent-harness/uah/engine/internal/effects/places"
	"github.com/universal-agent-harness/uah/evidence/tree"
)

const megabyte = 1 << 20

var buffers = sync.Pool{New: func() any { return new([64 << 10]byte) }}

// copyBlob streams exactly size bytes to out, and returns their git blob id. With that id,
// content that a commit holds byte for byte is recognised, and needs no copy.
func copyBlob(out io.Writer, content io.Reader, size int64) (string, error) {
	buffer := buffers.Get().(*[64 << 10]byte)
	defer buffers.Put(buffer)
	hash := sha1.New()
	fmt.Fprintf(hash, "blob %d\x00", size)
	copied, err := io.CopyBuffer(io.MultiWriter(hash, out), io.LimitReader(content, size), buffer[:])
	if err == nil && copied < size {
		err = io.ErrUnexpectedEOF
	}
	return hex.EncodeToString(hash.Sum(nil)), err
}

// excuse returns the reason that a file is not kept, if its name and stamp give one.
func (s Store) excuse(name Path, st stamp) Reason {
	switch {
	case !st.mode.IsRegular() && st.mode&fs.ModeSymlink == 0:
		return Special
	case places.IsSecretName(string(name)):
		return Secret
	case s.Hide.Match(string(name)):
		return Hidden
	case st.size > s.Limits.MaxFileMB*megabyte:
		return TooLarge
	}
	return ""
}

// kept is what came of reading a file.
type kept struct {
	id        string
	uncovered Reason
	// copied is true if the content is in the store, and written counts the bytes that this added.
	copied  bool
	written int64
}

// keep hashes a file and, if wanted says so, copies it into the store. A file that cannot
// be read is uncovered. An error means that the store could not be written.
func (s Store) keep(name Path, st stamp, wanted func(id string) bool) (kept, error) {
	if reason := s.excuse(name, st); reason != "" {
		return kept{uncovered: reason}, nil
	}
	content, size, done := s.open(name, st)
	if content == nil {
		return kept{uncovered: Unreadable}, nil
	}
	defer func() { _ = done() }() // it was only read
	id, err := copyBlob(io.Discard, io.NewSectionReader(content, 0, size), size)
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return kept{uncovered: Unread}, nil // it is being written
	case err != nil:
		return kept{uncovered: Unreadable}, nil
	case !wanted(id):
		return kept{id: id}, nil
	}
	// The size is compared because a power cut can leave an object empty.
	if info, err := os.Lstat(s.path(objectsDir, id)); err == nil && info.Size() == size {
		return kept{id: id, copied: true}, nil
	}
	id, err = s.addObject(io.NewSectionReader(content, 0, size), size)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return kept{uncovered: Unread}, nil
	}
	return kept{id: id, copied: true, written: size}, err
}

func always(string) bool { return true }
func never(string) bool  { return false }

// open returns a file's bytes or a link's target, or nil if it cannot be read.
func (s Store) open(name Path, st stamp) (content io.ReaderAt, size int64, done func() error) {
	if st.mode&fs.ModeSymlink != 0 {
		target, err := os.Readlink(s.inWorktree(string(name)))
		if err != nil {
			return nil, 0, nil
		}
		return strings.NewReader(target), int64(len(target)), func() error { return nil }
	}
	file, err := os.OpenFile(s.inWorktree(string(name)), readFlags, 0)
	if err != nil {
		return nil, 0, nil
	}
	return file, st.size, file.Close
}

// addObject names the object by the bytes that it copied, so a file that changes meanwhile cannot spoil the store.
func (s Store) addObject(content io.Reader, size int64) (string, error) {
	temp, err := os.CreateTemp(s.path(tempDir), "object")
	if err != nil {
		return "", err
	}
	id, err := copyBlob(temp, content, size)
	if err = errors.Join(err, temp.Close()); err == nil {
		err = os.Rename(temp.Name(), s.path(objectsDir, id))
	}
	if err != nil {
		_ = os.Remove(temp.Name()) // pruning would do it too
	}
	return id, err
}

// look returns what lies at a path now, whether or not git ignores it. As for git, nothing lies beyond a link.
func (s Store) look(name Path, wanted func(id string) bool) (Version, kept, error) {
	st, readable := s.stampInside(name)
	switch {
	case !readable:
		return Version{Kind: File, Uncovered: Unreadable}, kept{}, nil
	case !st.exists() || st.mode.IsDir():
		return st.version("", ""), kept{}, nil
	}
	k, err := s.keep(name, st, wanted)
	return st.version(k.id, k.uncovered), k, err
}

func (s Store) stampInside(name Path) (st stamp, readable bool) {
	for _, folder := range name.folders() {
		if st, err := stampOf(s.inWorktree(string(folder))); !st.mode.IsDir() {
			return stamp{}, err == nil
		}
	}
	st, err := stampOf(s.inWorktree(string(name)))
	return st, err == nil
}

// Content writes the bytes of a recorded file, or the target of a link, to out.
func (s Store) Content(ctx context.Context, v Version, out io.Writer) error {
	if !v.hasContent() {
		return errors.New("undo holds no content for it")
	}
	check := func(content io.Reader, size int64) error {
		id, err := copyBlob(out, content, size)
		if err == nil && id != v.ID {
			err = fmt.Errorf("its copy %s is damaged", v.ID)
		}
		return err
	}
	file, err := os.Open(s.path(objectsDir, v.ID))
	if err != nil {
		return s.Repo.ReadBlobs(ctx, []tree.File{{Blob: v.ID}}, func(_ tree.File, size int64, content io.Reader) error {
			return check(content, size)
		})
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	return check(file, info.Size())
}

// fetch copies into the store what it so far left to git, with one process for all of it.
// It returns the ids that are in neither place.
func (s Store) fetch(ctx context.Context, ids []string) (missing map[string]bool, err error) {
	var wanted []string
	for _, id := range ids {
		if _, err := os.Lstat(s.path(objectsDir, id)); err != nil {
			wanted = append(wanted, id)
		}
	}
	if missing, err = s.missingObjects(ctx, wanted); err != nil {
		return nil, err
	}
	var blobs []tree.File
	for _, id := range wanted {
		if !missing[id] {
			blobs = append(blobs, tree.File{Blob: id})
		}
	}
	if len(blobs) == 0 {
		return missing, nil
	}
	return missing, s.Repo.ReadBlobs(ctx, blobs, func(_ tree.File, size int64, content io.Reader) error {
		_, err := s.addObject(content, size)
		return err
	})
}
