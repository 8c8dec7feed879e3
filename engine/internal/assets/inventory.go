package assets

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/universal-agent-harness/uah/internal/paths"
)

const (
	skillFile = "SKILL.md"
	// maxDepth also ends a circle of symbolic links.
	maxDepth = 12
)

// ownFolders are where a repository and the runtimes keep assets.
var ownFolders = []string{
	".uah/assets", paths.State + "/" + paths.Memory, "skills", "runbooks", "docs", "doc", "README.md", "CONTRIBUTING.md",
	".agents/skills", ".agents/workflows", ".claude/skills", ".claude/agents", ".claude/commands",
	".codex/skills", ".gemini/skills", ".gemini/agents", ".cursor/skills", ".cursor/agents", ".cursor/commands",
	".github/skills", ".github/agents", ".github/prompts", ".opencode/skills", ".opencode/agents", ".opencode/commands",
}

// file is a possible asset, as the file system describes it without opening it.
type file struct {
	library, path, onDisk string
	size, modified        int64
	// copied is true for the copy of an MCP server's resource.
	copied bool
}

// inventory is what one walk found. Every search walks, so it opens no file and lists no skill's folder.
type inventory struct {
	files    []file
	problems []Problem
}

func (l *Library) ownInventory() (found inventory) {
	for _, folder := range ownFolders {
		found.visit(l.file("", folder), 0)
	}
	return found
}

func (l *Library) withLibraries(found inventory) inventory {
	for _, name := range slices.Sorted(maps.Keys(l.config.Libraries)) {
		top := l.file(name, ".")
		if _, err := os.Stat(top.onDisk); err != nil {
			found.skip(top, err)
		}
		found.visit(top, 0)
	}
	return l.withCopies(found)
}

// file locates a path of the repository or of a library.
func (l *Library) file(library, path string) file {
	if c, ok := l.copies[library]; ok {
		return c.file(path)
	}
	dir := l.config.Libraries[library]
	if rest, ok := strings.CutPrefix(dir, "~/"); ok {
		home, _ := os.UserHomeDir() // without one, the library is reported as missing
		dir = filepath.Join(home, rest)
	}
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(l.root, dir)
	}
	return file{library: library, path: path, onDisk: filepath.Join(dir, filepath.FromSlash(path))}
}

func (f file) child(name string) file {
	return file{library: f.library, path: strings.TrimPrefix(f.path+"/"+name, "./"), onDisk: f.onDisk + "/" + name}
}

func isMarkdown(name string) bool {
	return slices.Contains([]string{".md", ".mdx", ".mdc", ".markdown"}, strings.ToLower(filepath.Ext(name)))
}

func (in *inventory) visit(f file, depth int) {
	// A skill's other files are its own to name, so its folder is one asset.
	if !isMarkdown(f.path) && in.add(f.child(skillFile)) == nil {
		return
	}
	err := in.add(f)
	switch {
	case errors.Is(err, errFolder) && depth < maxDepth:
		in.list(f, depth)
	case err != nil && isMarkdown(f.path) && (depth > 0 || !errors.Is(err, fs.ErrNotExist)):
		in.skip(f, err)
	}
}

var (
	errFolder      = errors.New("it is a folder")
	errNotMarkdown = errors.New("it is not a Markdown file")
)

func (in *inventory) add(f file) error {
	info, err := os.Stat(f.onDisk)
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return errFolder
	case !info.Mode().IsRegular() || !isMarkdown(f.path):
		return errNotMarkdown
	}
	f.size, f.modified = info.Size(), info.ModTime().UnixNano()
	in.files = append(in.files, f)
	return nil
}

// list shares a large folder between the cores: looking at its files is most of a search's time.
func (in *inventory) list(folder file, depth int) {
	opened, err := os.Open(folder.onDisk)
	if err != nil {
		in.skip(folder, err)
		return
	}
	defer opened.Close()
	entries, err := opened.ReadDir(-1)
	if err != nil {
		in.skip(folder, err)
	}
	entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool {
		return strings.HasPrefix(e.Name(), ".") || e.Name() == "node_modules" || e.Type().IsRegular() && !isMarkdown(e.Name())
	})
	shares := slices.Collect(slices.Chunk(entries, max(256, len(entries)/runtime.NumCPU()+1)))
	found := make([]inventory, len(shares))
	var workers sync.WaitGroup
	for i, share := range shares {
		workers.Go(func() {
			found[i].files = make([]file, 0, len(share))
			for _, entry := range share {
				name := entry.Name() + "/" + skillFile
				if skill := folder.child(name); entry.IsDir() && statBelow(opened, name, &skill) {
					found[i].files = append(found[i].files, skill)
				} else {
					found[i].visit(folder.child(entry.Name()), depth+1)
				}
			}
		})
	}
	workers.Wait()
	for _, part := range found {
		in.files, in.problems = append(in.files, part.files...), append(in.problems, part.problems...)
	}
}

func (in *inventory) skip(f file, err error) {
	in.problems = append(in.problems, unreadable(f, cmp.Or(errors.Unwrap(err), err)))
}

func unreadable(f file, err error) Problem {
	return Problem{"unreadable", placeIn(f.library, f.path), err.Error()}
}
