package inputs

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/internal/paths"
)

// ScratchName stands for the gate's temporary folder in commands and declared files.
const ScratchName = "{scratch}"

// FromRoot turns a glob written from a gate's folder into globs from the
// repository's root. One that starts with that folder is read both ways.
func FromRoot(dir, glob string) []string {
	switch escaped := escaper.Replace(dir); {
	case strings.HasPrefix(glob, ScratchName):
		return nil
	case dir == "":
		return []string{glob}
	case strings.HasPrefix(glob, dir+"/"):
		return []string{escaped + "/" + glob, glob}
	default:
		return []string{path.Join(escaped, glob)}
	}
}

var escaper = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`)

// Literal reports whether a glob can match only one name.
func Literal(glob string) bool {
	return !strings.ContainsAny(strings.TrimPrefix(glob, ScratchName), "*?[{")
}

// FilesRole is that of a gate's "files", which are the repository's own unless they plainly name others.
const FilesRole = "files"

// Match returns the files that one declared glob names, whether git ignores them
// or not. Naming a folder names all that is in it.
func (s Source) Match(role, glob string) ([]Input, error) {
	if role == FilesRole {
		if own := s.own(FromRoot(s.Dir, glob)); own != nil {
			return own, nil
		}
	}
	if rest, ok := strings.CutPrefix(glob, ScratchName); ok {
		names, err := find(s.Scratch, path.Join(".", rest))
		var found []Input
		for _, name := range names {
			found = append(found, Input{Path: ScratchName + "/" + name, Role: role, Folder: s.Scratch, Name: name})
		}
		return found, err
	}
	var found []Input
	for _, glob := range FromRoot(s.Dir, glob) {
		names, err := find(s.Root, glob)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			found = append(found, Input{Path: name, Role: role})
		}
	}
	return found, nil
}

// own keeps "**" from handing a third party's plugin the .env file.
func (s Source) own(globs cue.Globs) []Input {
	var found []Input
	for _, file := range s.Files {
		if file.Submodule() || file.Sparse || !globs.Match(file.Path) {
			continue
		}
		if !file.Regular() {
			// A link to a folder or to nothing has no content; one that leads outside is refused later.
			if info, err := os.Stat(filepath.Join(s.Root, file.Path)); err != nil || info.IsDir() {
				continue
			}
		}
		found = append(found, Input{Path: file.Path, Role: FilesRole})
	}
	return found
}

func find(folder, glob string) ([]string, error) {
	files := os.DirFS(folder)
	if info, err := fs.Stat(files, glob); err == nil && info.IsDir() {
		glob = path.Join(glob, "**")
	}
	var names []string
	err := doublestar.GlobWalk(pruned{files, glob}, glob, func(name string, _ fs.DirEntry) error {
		names = append(names, name)
		return nil
	}, doublestar.WithFilesOnly(), doublestar.WithNoFollow())
	if err != nil {
		return nil, fmt.Errorf("look for %s: %w", glob, err)
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool {
		top, _, _ := strings.Cut(name, "/")
		return strings.EqualFold(top, ".git") || top == paths.State
	}), nil
}

// pruned keeps wildcards out of folders that are large and not the repository's own.
type pruned struct {
	fs.FS
	glob string
}

func (p pruned) Stat(name string) (fs.FileInfo, error) { return fs.Lstat(p.FS, name) }

func (p pruned) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(p.FS, name)
	return slices.DeleteFunc(entries, func(entry fs.DirEntry) bool {
		return slices.Contains([]string{".git", "node_modules", ".venv"}, entry.Name()) && !strings.Contains(p.glob, entry.Name())
	}), err
}

// Clear removes what an earlier run left where a glob expects a report. A tracked
// file that only a wildcard names is spared, as "*.xml" must not cost anyone
// their pom.xml; it is returned, to be read only if the command rewrites it.
func (s Source) Clear(glob string, tracked func(name string) bool) (spared map[string]fs.FileInfo, err error) {
	found, err := s.Match("", glob)
	if err != nil || len(found) == 0 {
		return nil, err
	}
	root, err := os.OpenRoot(s.Root)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	spared = map[string]fs.FileInfo{}
	for _, file := range found {
		if tracked(file.Path) && !slices.Contains(FromRoot(s.Dir, glob), file.Path) {
			spared[file.Path], err = root.Lstat(file.Path)
		} else {
			err = root.Remove(file.Path)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("remove the last run's report: %w", err)
		}
	}
	return spared, nil
}

// Untouched reports whether a file that [Source.Clear] spared is still as it was.
func (s Source) Untouched(name string, before fs.FileInfo) bool {
	now, err := os.Lstat(filepath.Join(s.Root, name))
	return before != nil && err == nil && now.ModTime().Equal(before.ModTime())
}

// Tracked returns a test for whether git knows a file.
func Tracked(snapshot *tree.Snapshot) func(name string) bool {
	return func(name string) bool {
		if i, found := slices.BinarySearchFunc(snapshot.Files, name, byPath); found {
			return !snapshot.Files[i].Untracked
		}
		return slices.ContainsFunc(snapshot.LeftOut, func(f tree.File) bool { return f.Path == name && !f.Untracked })
	}
}

func byPath(file tree.File, name string) int { return strings.Compare(file.Path, name) }
