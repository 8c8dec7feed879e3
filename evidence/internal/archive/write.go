// Package archive writes and reads a bundle's container: a gzipped tar of plain files with no folders.
package archive

import (
	"archive/tar"
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/klauspost/compress/gzip"
)

// Member is one file of an archive.
type Member struct {
	Name    string
	Content *io.SectionReader
}

// Holding returns a member with the given content.
func Holding(name string, content []byte) Member {
	return Member{name, io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content)))}
}

// Open reads the member from its start.
func (m Member) Open() io.Reader { return io.NewSectionReader(m.Content, 0, m.Content.Size()) }

// Digest is the member's SHA-256, in hexadecimal.
func (m Member) Digest() (string, error) {
	sum := sha256.New()
	_, err := io.Copy(sum, m.Open())
	return fmt.Sprintf("%x", sum.Sum(nil)), err
}

// Write replaces file in one step. Its bytes depend on the members, their order and modified alone.
func Write(file string, members []Member, modified time.Time) error {
	return replace(file, func(w io.Writer) error { return pack(w, members, modified) })
}

// Copy replaces to in one step.
func Copy(from, to string) error {
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	return replace(to, func(w io.Writer) error {
		_, err := io.Copy(w, in)
		return err
	})
}

func replace(file string, fill func(io.Writer) error) error {
	temp, err := os.CreateTemp(filepath.Dir(file), ".uah-bundle-*")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	if err = fill(temp); err == nil {
		err = errors.Join(temp.Chmod(0o644), temp.Sync())
	}
	if err = errors.Join(err, temp.Close()); err != nil {
		return err
	}
	return os.Rename(temp.Name(), file)
}

func pack(w io.Writer, members []Member, modified time.Time) error {
	compressed := gzip.NewWriter(w)
	compressed.ModTime = time.Unix(0, 0)
	packed := tar.NewWriter(compressed)
	for _, member := range members {
		err := packed.WriteHeader(&tar.Header{
			Name: member.Name, Size: member.Content.Size(), Mode: 0o644,
			ModTime: modified.Truncate(time.Second), Format: tar.FormatUSTAR,
		})
		if err == nil {
			_, err = io.Copy(packed, member.Open())
		}
		if err != nil {
			return err
		}
	}
	return errors.Join(packed.Close(), compressed.Close())
}
