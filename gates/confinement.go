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
	"github.com/universal-agent-harness/uah/gates/internal/workcopy"
	"github.com/universal-agent-harness/uah/internal/checks"
	"github.com/universal-agent-harness/uah/internal/confine"
	"github.com/universal-agent-harness/uah/internal/launch"
	"github.com/universal-agent-harness/uah/internal/paths"
)

// confinement is what holds a check's commands.
type confinement struct {
	launch.Preview
	// credentials are the files of git's configuration that commands may not read.
	credentials []string
	// inRepository is set if the repository's own configuration is among them.
	inRepository bool
	// gitConfig is a file that stands for the user's git configuration, if that is among them.
	gitConfig string
	// copy stands for the worktree where the real one cannot be both writable and safe. It is nil otherwise.
	copy *workcopy.Copy
}

// buildCaches are the variables that move a cache of compiled code or of test results.
var buildCaches = []string{"GOCACHE", "GOLANGCI_LINT_CACHE", "CCACHE_DIR"}

func (c *check) confines() bool { return c.Confine != nil && !c.NoRun }

// makeScratch returns what removes the check's scratch folder. Confined commands may write to
// the temporary folder, so with them it lies elsewhere, and none can swap what another gate reads.
func (c *check) makeScratch() (remove func(), err error) {
	// Inside a client's own sandbox nothing more can confine, and the user's state cannot be written.
	if !c.confines() || confine.Available() == confine.None {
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
	preview, err := c.preview()
	if err != nil {
		return nil, err
	}
	held := &confinement{Preview: preview}
	if preview.Tier == "none" {
		return held, nil
	}
	if err := c.findCredentials(ctx, held); err != nil {
		return nil, err
	}
	// No plan protects the git configuration of an earlier tree's copy, so that is read-only too.
	if preview.Tier == "full" && !held.inRepository && !c.earlierTree {
		return held, nil
	}
	root := filepath.Join(c.scratch, "copy", filepath.Base(c.repo.Root))
	held.copy, err = workcopy.Make(ctx, c.repo, c.snapshot.Files, root, c.treatment(held))
	return held, err
}

func (c *check) findCredentials(ctx context.Context, held *confinement) error {
	found, err := workcopy.FindCredentials(ctx, c.repo, c.snapshot.Files, func(file string) bool { return slices.Contains(held.Read, file) })
	if err != nil {
		return err
	}
	held.credentials, held.inRepository = slices.Concat(found.Files, c.hidden), found.InRepository
	if found.UserConfig == "" {
		return nil
	}
	held.gitConfig = filepath.Join(c.scratch, "gitconfig")
	return os.WriteFile(held.gitConfig, []byte(found.UserConfig), 0o600)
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
	hidden := append(c.insideWorktree(slices.Concat(held.Hide, held.credentials)), filepath.Join(c.repo.Root, paths.State))
	hidden = append(hidden, c.insideWorktree([]string{filepath.Dir(c.scratch)})...)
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
	return slices.DeleteFunc(slices.Clone(list), func(path string) bool { return !strings.HasPrefix(path+"/", c.repo.Root+"/") })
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
	if _, set := a.gate.Env["GIT_CONFIG_GLOBAL"]; !set && a.held.gitConfig != "" {
		cmd.Env = append(cmd.Env, "GIT_CONFIG_GLOBAL="+a.held.gitConfig)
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
