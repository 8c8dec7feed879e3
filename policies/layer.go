package policies

import (
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/universal-agent-harness/uah/internal/encoded"
	"github.com/universal-agent-harness/uah/internal/own"
)

// Layer is one owner's Rego and data. Layers are evaluated apart, so none can
// change another's rules, and all but the built-in one can only add objections.
type Layer struct {
	// Name is "builtin", "organisation", "repository" or the like.
	Name string `json:"name"`
	// Dir is where the files live, for messages.
	Dir string `json:"dir"`
	// Files holds each .rego, data.json, data.yaml and programs.txt file by its path below Dir. Tests are left out.
	Files map[string]string `json:"files"`
	// RegoVersions names the files that a bundle's manifest says are not in Rego v1.
	RegoVersions map[string]int `json:"rego_versions,omitempty"`
}

const (
	builtinLayer = "builtin"
	maxLayerSize = 16 << 20
	// maxRegoSize is lower because compiled Rego takes some 200 times the room of its text.
	maxRegoSize = 4 << 20
)

//go:embed builtin
var builtinFiles embed.FS

// Builtin returns the rules that ship with uah.
func Builtin() Layer { return builtin() }

var builtin = sync.OnceValue(func() Layer {
	layer, err := ReadLayer(builtinLayer, builtinFiles, ".")
	if err != nil {
		panic(err) // the files are part of the program
	}
	layer.Dir = "policies"
	return layer
})

// ReadLayer reads the policies below dir. A folder that does not exist is an empty layer.
func ReadLayer(name string, fsys fs.FS, dir string) (Layer, error) {
	layer := Layer{Name: name, Dir: dir, Files: map[string]string{}}
	room := maxLayerSize
	err := fs.WalkDir(fsys, dir, func(file string, entry fs.DirEntry, err error) error {
		if file == dir && errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		if err != nil || entry.IsDir() || !isModule(file) && !isData(file) && !isTable(file) {
			return err
		}
		text, err := readText(fsys, file, room)
		room -= len(text)
		layer.Files[strings.TrimPrefix(file, dir+"/")] = text
		return err
	})
	if err != nil {
		return Layer{}, fmt.Errorf("read the policies in %s: %w", dir, err)
	}
	return layer, nil
}

func isModule(file string) bool {
	name := strings.ToLower(path.Base(file))
	// Editors keep locks and backups under names that start with a dot.
	return strings.HasSuffix(name, ".rego") && !strings.HasSuffix(name, "_test.rego") && !strings.HasPrefix(name, ".")
}

func isTable(file string) bool { return strings.EqualFold(path.Base(file), "programs.txt") }

// Tables returns the names of the files in which the layer's owner describes programs, sorted.
func (l Layer) Tables(own.Key) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(l.Files)), func(file string) bool { return !isTable(file) })
}

// isData follows OPA's bundles, where a data file's folder is its place under data.
func isData(file string) bool {
	name := strings.ToLower(path.Base(file))
	return name == "data.json" || name == "data.yaml" || name == "data.yml"
}

// readText drops a byte order mark, decodes UTF-16 and ends lines with LF, so
// that a checkout on Windows has the same digest.
func readText(fsys fs.FS, file string, room int) (string, error) {
	if info, err := fs.Stat(fsys, file); err == nil && !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is not a regular file", file)
	}
	f, err := fsys.Open(file)
	if err != nil {
		return "", err
	}
	defer f.Close()
	raw, err := io.ReadAll(io.LimitReader(f, int64(room)+1))
	if err != nil {
		return "", err
	}
	if len(raw) > room {
		return "", fmt.Errorf("%s takes them past the limit of %d MiB", file, maxLayerSize>>20)
	}
	text := encoded.Decode(raw)
	// An editor shows a lone CR as a line end, while to OPA a comment would run on over the rule below it.
	return strings.ReplaceAll(strings.ReplaceAll(string(text), "\r\n", "\n"), "\r", "\n"), nil
}
