package checkout

import (
	"bytes"
	"context"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/internal/git"
)

// maxPointer is the size that Git LFS allows a pointer file.
const maxPointer = 1024

var pointer = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\Aversion https://git-lfs\.github\.com/spec/v1\r?\n(?:.*\n)*?oid sha256:([0-9a-f]{64})\r?\n`)
})

// readAttributes notes the files that git rewrites, and returns those that Git LFS keeps.
func (c *Checkout) readAttributes(ctx context.Context) (inLFS map[string]bool, err error) {
	if !c.namesFilters() {
		return nil, nil
	}
	var names []byte
	for _, file := range c.Snapshot.Files {
		if file.Regular() && !file.Sparse {
			names = append(append(names, file.Path...), 0)
		}
	}
	out, err := git.Git{Root: c.Repo.Root}.Run(ctx, names, "check-attr", "--stdin", "-z", "filter", "working-tree-encoding")
	if err != nil {
		return nil, err
	}
	inLFS, c.rewritten = map[string]bool{}, map[string]bool{}
	for record := range slices.Chunk(git.Records(out), 3) {
		switch name, value := record[0], record[2]; value {
		case "unspecified", "unset", "set", "":
		case "lfs":
			inLFS[name] = true
		default:
			c.rewritten[name] = true
		}
	}
	// Git LFS uploads what the disk has, whatever else is set.
	for name := range inLFS {
		delete(c.rewritten, name)
	}
	return inLFS, nil
}

func (c *Checkout) namesFilters() bool {
	names := func(file string) bool {
		if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() {
			return false
		}
		text, _ := os.ReadFile(file) // Git passes over a file that it cannot read.
		return bytes.Contains(text, []byte("filter=")) || bytes.Contains(text, []byte("working-tree-encoding="))
	}
	return names(filepath.Join(c.Repo.CommonDir, "info", "attributes")) || slices.ContainsFunc(c.Snapshot.Files, func(file tree.File) bool {
		return strings.HasSuffix(file.Path, ".gitattributes") && names(c.path(file.Path))
	})
}

// pointedTo returns the id of the Git LFS object that a file stands for, or "" if it is no pointer.
func pointedTo(file string) string {
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() || info.Size() > maxPointer {
		return ""
	}
	text, _ := os.ReadFile(file) // Whoever reads the file next reports the error.
	if match := pointer().FindSubmatch(text); match != nil {
		return string(match[1])
	}
	return ""
}

// LFSObject finds the content that a pointer file stands for, as a name under a folder.
// It downloads nothing: the name is "" if this clone does not have the content.
func (c *Checkout) LFSObject(file string) (folder, name string, isPointer bool) {
	id := pointedTo(file)
	if id == "" {
		return "", "", false
	}
	folder, name = filepath.Join(c.Repo.CommonDir, "lfs", "objects"), path.Join(id[:2], id[2:4], id)
	if _, err := os.Stat(filepath.Join(folder, name)); err != nil {
		return "", "", true
	}
	return folder, name, true
}
