package gates

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gofrs/flock"

	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/gates/internal/command"
	"github.com/universal-agent-harness/uah/gates/internal/inputs"
	"github.com/universal-agent-harness/uah/gates/internal/workcopy"
	"github.com/universal-agent-harness/uah/internal/checks"
	"github.com/universal-agent-harness/uah/internal/launch"
	"github.com/universal-agent-harness/uah/internal/paths"
)

// confinement is what holds a check's commands.
type confinement struct {
	launch.Preview
	// credentials are the files of git's configuration that commands may not read.
	credentials []string
	// copy stands for the worktree where the real one cannot be both writable and safe. It is nil otherwise.
	copy *workcopy.Copy
}

// buildCaches are the variables that move a cache of compiled code or of test results.
var buildCaches = []string{"GOCACHE", "GOLANGCI_LINT_CACHE", "CCACHE_DIR"}

func (c *check) confines() bool { return c.Confine != nil && !c.NoRun }

// makeScratch returns what removes the check's scratch folder. Confined commands may write to
// the temporary folder, so with them it lies elsewhere, and none can swap what another gate reads.
func (c *check) makeScratch() (remove func(), err error) {
	if !c.confines() {
		c.scratch, err = tree.TempDir("uah-gates-")
		return func() { os.RemoveAll(c.scratch) }, err
	}
	folder, err := paths.UserGates()
	if err == nil {
		err = os.MkdirAll(folder, 0o700)
	}
	if err == nil {
		folder, err = filepath.EvalSymlinks(folder)
	}
	// The first free name is taken, since build caches go by a file's path and would miss with a new one each time.
	for number := 0; err == nil; number++ {
		c.scratch = filepath.Join(folder, "check-"+strconv.Itoa(number))
		lock := flock.New(c.scratch + ".lock")
		var free bool
		if free, err = lock.TryLock(); !free {
			continue
		}
		if err = workcopy.Remove(c.scratch); err == nil {
			err = os.Mkdir(c.scratch, 0o700)
		}
		if err == nil {
			return func() {
				_ = workcopy.Remove(c.scratch) // The next check tries again.
				lock.Close()
			}, nil
		}
		lock.Close()
	}
	return nil, fmt.Errorf("make a folder for confined commands (XDG_STATE_HOME moves it): %w", err)
}

// prepareConfinement runs once, before the first command. The tier basic cannot keep a command from
// the protected files of a folder that it may write, and no tier can hide git's configuration from git.
// In either case commands get a copy, and the worktree is read-only.
func (c *check) prepareConfinement(ctx context.Context) (*confinement, error) {
	preview, err := c.Preview(ctx)
	if err != nil {
		return nil, err
	}
	held := &confinement{Preview: preview}
	if preview.Tier == "none" {
		return held, nil
	}
	var inRepository bool
	if held.credentials, inRepository, err = workcopy.Credentials(ctx, c.repo, c.snapshot.Files); err != nil {
		return nil, err
	}
	if preview.Tier == "full" && !inRepository {
		return held, nil
	}
	root := filepath.Join(c.scratch, "copy", filepath.Base(c.repo.Root))
	held.copy, err = workcopy.Make(ctx, c.repo, c.snapshot.Files, root, c.treatment(held))
	return held, err
}

// treatment shares with the copy only the ignored files that a command could have changed in the worktree too.
func (c *check) treatment(held *confinement) func(name string) workcopy.Treatment {
	own := map[string]bool{}
	for _, file := range slices.Concat(c.snapshot.Files, c.snapshot.LeftOut) {
		own[file.Path] = true
	}
	protected := c.insideWorktree(held.ReadOnly)
	for _, file := range c.snapshot.Files {
		if file.Submodule() {
			protected = append(protected, filepath.Join(c.repo.Root, file.Path))
		}
	}
	hidden := append(c.insideWorktree(slices.Concat(held.Hide, held.credentials)), filepath.Join(c.repo.Root, paths.State), filepath.Dir(c.scratch))
	readable := c.insideWorktree(held.Read)
	return func(name string) workcopy.Treatment {
		file := filepath.Join(c.repo.Root, name)
		leadsToReadable := slices.ContainsFunc(readable, func(path string) bool { return strings.HasPrefix(path, file+"/") })
		switch {
		case nearest(hidden, file) > nearest(readable, file) && !leadsToReadable:
			return workcopy.Omit
		case own[name] || nearest(protected, file) > 0 || nearest(readable, file) > 0:
			return workcopy.Duplicate
		}
		return workcopy.Share
	}
}

func (c *check) insideWorktree(list []string) []string {
	return slices.DeleteFunc(slices.Clone(list), func(path string) bool { return !strings.HasPrefix(path, c.repo.Root+"/") })
}

// nearest returns the length of the longest path that is the file or a folder above it, or 0.
func nearest(list []string, file string) int {
	longest := 0
	for _, path := range list {
		if strings.HasPrefix(file, path) && (len(file) == len(path) || file[len(path)] == '/') {
			longest = max(longest, len(path))
		}
	}
	return longest
}

// enterConfinement points a gate at the files that the check's commands work in. A gate that
// has a command starts the confinement. One that has none follows it, to read what those wrote.
func (a *attempt) enterConfinement() (err error) {
	if !a.confines() || len(a.gate.Command) == 0 && !a.commandsBegan.Load() {
		return nil
	}
	a.commandsBegan.Store(true)
	if a.held, err = a.confinement(); err != nil {
		return gateErrorf("not-confined", "%v", err)
	}
	// Sources are what a commit would publish, and the copy lacks the secret files among them.
	if a.held.copy != nil && (a.gate.descriptor().Given != checks.Sources || len(a.gate.Command) > 0) {
		a.source.Root = a.held.copy.Root
		a.redactor = a.with(a.source.Root, "")
	}
	return nil
}

// confine gives a command its plan, and build caches that no agent's command can write.
func (a *attempt) confine(cmd *command.Command) error {
	if a.held == nil {
		return nil
	}
	cmd.Confine = a.Confine
	cmd.Plan = launch.Command{Write: []string{a.source.Scratch}, Hide: a.held.credentials}
	if a.held.copy != nil {
		cmd.Plan.Copy = a.held.copy.Root
	}
	// No agent works in a CI job, which restores and saves the usual caches itself.
	if a.held.Tier == "none" || os.Getenv("CI") != "" {
		return nil
	}
	caches := filepath.Join(filepath.Dir(a.scratch), "caches")
	cmd.Plan.Write = append(cmd.Plan.Write, caches)
	for _, name := range buildCaches {
		if _, set := a.gate.Env[name]; !set && os.Getenv(name) == "" {
			cmd.Env = append(cmd.Env, name+"="+filepath.Join(caches, strings.ToLower(name)))
		}
	}
	return os.MkdirAll(caches, 0o700)
}

// secure keeps a confined command from having uah read for it, through a link where a report should be.
// Each file that commands could have written is opened, checked by where it really is, and read from a copy.
func (a *attempt) secure(files []inputs.Input) ([]inputs.Input, error) {
	if a.held == nil || a.held.Tier == "none" || a.source.Root != a.repo.Root {
		return files, nil
	}
	hidden := slices.Concat(a.held.Hide, a.held.credentials, []string{a.repo.GitDir, a.repo.CommonDir})
	for i, file := range files {
		if file.Folder != "" || inputs.Tracked(a.snapshot)(file.Path) && !produces(a.gate.Gate, file.Role) {
			continue
		}
		if _, err := inputs.Serve(a.repo.Root, files[i:i+1]); err != nil {
			return nil, gateErrorf("unreadable-file", "%v", err)
		}
		opened, err := os.OpenInRoot(a.repo.Root, file.Path)
		if err != nil {
			return nil, err
		}
		target, err := workcopy.Locate(opened)
		if err == nil && nearest(hidden, target) > nearest(a.held.Read, target) {
			err = gateErrorf("unreadable-file", "%s leads to a file that commands may not read", file.Path)
		}
		if err == nil {
			files[i], err = a.source.Copy(file.Path, file.Role, opened)
		}
		if opened.Close(); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// returnReports puts the reports that a command wrote in the copy where the profile says, for the pipeline's later steps.
func (a *attempt) returnReports(files []inputs.Input) error {
	if a.source.Root == a.repo.Root {
		return nil
	}
	worktree, err := os.OpenRoot(a.repo.Root)
	if err != nil {
		return err
	}
	defer worktree.Close()
	protected := a.insideWorktree(slices.Concat(a.held.Hide, a.held.ReadOnly))
	for _, file := range files {
		target := filepath.Join(a.repo.Root, file.Path)
		if file.Folder != "" || nearest(protected, target) > 0 || paths.LinkUnder(a.repo.Root, target) != "" {
			continue
		}
		if _, err := inputs.Serve(a.source.Root, []inputs.Input{file}); err != nil {
			return gateErrorf("unreadable-file", "%v", err)
		}
		if err := workcopy.Return(a.source.Root, worktree, file.Path); err != nil {
			return fmt.Errorf("copy %s back to the worktree: %w", file.Path, err)
		}
	}
	return nil
}
