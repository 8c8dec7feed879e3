//go:build dist

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
)

// nfpm is run by its version, which keeps it and its dependencies out of go.mod.
const nfpm = "github.com/goreleaser/nfpm/v2/cmd/nfpm@v2.48.0"

// object is one of JSON's.
type object = map[string]any

func debian(b build) (files, error) {
	if b.system != "linux" {
		return nil, nil
	}
	dir, err := os.MkdirTemp("", "uah-deb")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	var contents []object
	for _, m := range slices.Concat(under("/usr/bin", b.programs), under("/usr/share/doc/uah", b.documents())) {
		source := filepath.Base(m.name)
		if err := os.WriteFile(filepath.Join(dir, source), m.data, m.mode); err != nil {
			return nil, err
		}
		contents = append(contents, object{"src": source, "dst": m.name, "file_info": object{"mode": m.mode}})
	}
	settings, err := json.Marshal(object{
		"name": "uah", "version": b.version.semantic(), "arch": b.arch, "section": "devel", "priority": "optional",
		"description": summary, "homepage": homepage, "maintainer": "The uah project <maintainers@uah.invalid>",
		"depends": []string{"git"}, "mtime": epoch, "contents": contents,
	})
	if err != nil {
		return nil, err
	}
	if err := os.WriteFile(filepath.Join(dir, "nfpm.yaml"), settings, 0o644); err != nil {
		return nil, err
	}
	name := b.name() + ".deb"
	pack := goCommand(runtime.GOOS, runtime.GOARCH, "run", nfpm, "package", "--target", name)
	pack.Dir = dir
	if err := pack.Run(); err != nil {
		return nil, fmt.Errorf("nfpm: %w", err)
	}
	data, err := os.ReadFile(filepath.Join(dir, name))
	return files{name: data}, err
}
