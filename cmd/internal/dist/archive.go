//go:build dist

package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"errors"
	"io/fs"
	"slices"
	"time"

	"github.com/klauspost/compress/gzip"
)

type member struct {
	name string
	data []byte
	mode fs.FileMode
}

// under returns the members as they are named inside a folder.
func under(folder string, members []member) (moved []member) {
	for _, m := range members {
		moved = append(moved, member{folder + "/" + m.name, m.data, m.mode})
	}
	return moved
}

func archive(b build) (files, error) {
	pack, extension := tarball, ".tar.gz"
	if b.system == "windows" {
		pack, extension = zipped, ".zip"
	}
	data, err := pack(slices.Concat(b.programs, b.documents()))
	return files{b.name() + extension: data}, err
}

// epoch is every member's time: the earliest that a zip file can hold.
var epoch = time.Date(1980, time.January, 2, 0, 0, 0, 0, time.UTC)

func tarball(members []member) ([]byte, error) {
	var out bytes.Buffer
	compressed := gzip.NewWriter(&out)
	writer := tar.NewWriter(compressed)
	for _, m := range members {
		if err := writer.WriteHeader(&tar.Header{Name: m.name, Size: int64(len(m.data)), Mode: int64(m.mode), ModTime: epoch}); err != nil {
			return nil, err
		}
		if _, err := writer.Write(m.data); err != nil {
			return nil, err
		}
	}
	err := errors.Join(writer.Close(), compressed.Close())
	return out.Bytes(), err
}

func zipped(members []member) ([]byte, error) {
	var out bytes.Buffer
	writer := zip.NewWriter(&out)
	for _, m := range members {
		header := &zip.FileHeader{Name: m.name, Method: zip.Deflate, Modified: epoch}
		header.SetMode(m.mode)
		w, err := writer.CreateHeader(header)
		if err == nil {
			_, err = w.Write(m.data)
		}
		if err != nil {
			return nil, err
		}
	}
	err := writer.Close()
	return out.Bytes(), err
}
