package gates

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/gates/internal/basetests"
	"github.com/universal-agent-harness/uah/gates/internal/workcopy"
	"github.com/universal-agent-harness/uah/internal/paths"
)

// rebuiltFolders hold what a test command makes again. Stale ones would stand in for the files that are put in the copy.
var rebuiltFolders = []string{"target", "__pycache__", ".pytest_cache", ".gradle", ".cache", ".vite"}

// copyForOtherFiles makes a scratch copy in which other files than the worktree's will be built and run.
// Such a build may rewrite any file in place, so only installed dependencies are shared with the worktree.
func (c *check) copyForOtherFiles(ctx context.Context, held *confinement, folder string) (*workcopy.Copy, error) {
	holdsOwn := map[string]bool{}
	for _, file := range c.snapshot.Files {
		for name := file.Path; name != "." && !holdsOwn[name]; name = path.Dir(name) {
			holdsOwn[name] = true
		}
	}
	confined := func(string) workcopy.Treatment { return workcopy.Share }
	if held != nil && held.Tier != "none" {
		confined = c.treatment(held)
	}
	root := filepath.Join(c.scratch, folder, filepath.Base(c.repo.Root))
	return workcopy.Make(ctx, c.repo, c.snapshot.Files, root, func(name string) workcopy.Treatment {
		folders := strings.Split(name, "/")
		installed := slices.Contains(folders, "node_modules") || slices.ContainsFunc(folders, isEnvironment)
		rebuilt := slices.Contains(rebuiltFolders, path.Base(name)) && (!installed || strings.HasPrefix(path.Base(name), "."))
		switch treatment := confined(name); {
		case name == paths.State || filepath.Join(c.repo.Root, name) == c.scratch || rebuilt && !holdsOwn[name]:
			return workcopy.Omit
		case treatment == workcopy.Share && (!installed || holdsOwn[name]):
			return workcopy.Duplicate
		default:
			return treatment
		}
	})
}

// lay writes and removes files in a copy. It follows no link that a command has left there.
func lay(root *os.Root, files basetests.Files) error {
	for name := range files {
		if err := root.RemoveAll(name); err != nil {
			return err
		}
		// An empty folder would still be a package to Python.
		for folder := path.Dir(name); folder != "." && root.Remove(folder) == nil; {
			folder = path.Dir(folder)
		}
	}
	var err error
	for name, file := range files {
		if file == nil {
			continue
		}
		mode := fs.FileMode(0o644)
		if file.Executable {
			mode = 0o755
		}
		err = errors.Join(err, root.MkdirAll(path.Dir(name), 0o755), root.WriteFile(name, file.Text, mode))
	}
	return err
}
