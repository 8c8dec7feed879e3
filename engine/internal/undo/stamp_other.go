//go:build !unix

package undo

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

const readFlags = os.O_RDONLY

// stampOf returns the zero stamp if nothing is there.
func stampOf(name string) (stamp, error) {
	info, err := os.Lstat(name)
	if errors.Is(err, fs.ErrNotExist) {
		return stamp{}, nil
	} else if err != nil {
		return stamp{}, err
	}
	modified := info.ModTime().UnixNano()
	return stamp{size: info.Size(), modified: modified, changed: modified, mode: info.Mode()}, nil
}

func stamper(folder *os.File) func(name string) (stamp, error) {
	return func(name string) (stamp, error) { return stampOf(filepath.Join(folder.Name(), name)) }
}
