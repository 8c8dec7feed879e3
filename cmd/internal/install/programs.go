package install

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	goruntime "runtime"
	"strings"

	"github.com/universal-agent-harness/uah/cmd/internal/runtimes"
)

// copiesFolder, in git's own, holds the binaries if npm put them where an agent can change or remove them.
const copiesFolder = "uah/programs"

var programNames = []string{"uah", runtimes.HookProgram}

// program returns the absolute path of one of uah's binaries, or "".
func program(name string) string { return runtimes.FindProgram(name, os.Getenv("PATH")) }

// launched returns the absolute path by which this clone's hooks run one of uah's binaries, or "".
func (p *project) launched(name string) string {
	if found := program(name); !p.needsCopy(found) {
		return found
	}
	return p.copyOf(name)
}

// needsCopy is true of a binary among the project's own dependencies, or in npx's cache.
func (p *project) needsCopy(binary string) bool {
	path := filepath.ToSlash(binary)
	return strings.Contains(path, "/node_modules/") && (isBelow(p.Repo.Root, binary) || strings.Contains(path, "/_npx/"))
}

func (p *project) copyOf(name string) string {
	if goruntime.GOOS == "windows" {
		name += ".exe"
	}
	return p.clone.absolute(copiesFolder + "/" + name)
}

func (p *project) launcherParts() (parts []part) {
	for _, name := range programNames {
		if path := p.launched(name); path != "" {
			launcher := file(runtimes.Launchers+"/"+name, "#!/bin/sh\nexec "+runtimes.ShellQuote(filepath.ToSlash(path))+` "$@"`+"\n")
			launcher.executable = true
			parts = append(parts, launcher)
		}
	}
	return parts
}

// planCopies makes or renews the copies that the launchers lead to, and removes those that nothing leads to any more.
func (p *project) planCopies() error {
	for _, name := range programNames {
		c, err := p.changeToCopy(name)
		if err != nil {
			return err
		}
		if !bytes.Equal(c.before, c.after) {
			p.plan.Changes = append(p.plan.Changes, c)
		}
	}
	p.plan.emptied = append(p.plan.emptied, p.clone.absolute(copiesFolder))
	return nil
}

func (p *project) changeToCopy(name string) (c Change, err error) {
	c = Change{Path: shown(p.Repo.Root, p.copyOf(name)), Action: "remove", absolute: p.copyOf(name), mode: 0o755}
	if c.before, err = os.ReadFile(c.absolute); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return c, err
	}
	if p.launched(name) != c.absolute || p.clone.manifest.Files[runtimes.Launchers+"/"+name] == nil {
		return c, nil
	}
	if c.Action = "edit"; c.before == nil {
		c.Action = "create"
	}
	source := program(name)
	c.Diff = c.Path + " becomes a copy of " + shown(p.Repo.Root, source) + ", out of the agent's reach.\n"
	c.after, err = os.ReadFile(source)
	return c, err
}

// checkCopies notices when npm has installed another version than the one that the hooks run.
func (p *project) checkCopies() []Check {
	source := program("uah")
	if !p.needsCopy(source) {
		return nil
	}
	installed, _ := os.ReadFile(source)
	if copied, err := os.ReadFile(p.copyOf("uah")); err == nil && bytes.Equal(copied, installed) {
		return nil
	}
	return []Check{{"binary", Warning, "this clone's hooks do not run the uah that npm installed", "uah init"}}
}
