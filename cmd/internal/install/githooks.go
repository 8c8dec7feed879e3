package install

import (
	"os"
	"path/filepath"
	goruntime "runtime"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/cmd/internal/runtimes"
	"github.com/universal-agent-harness/uah/internal/patterns"
	"github.com/universal-agent-harness/uah/plugins/sdk"
)

// gitHooks stand in for the hooks of a runtime that has none.
var gitHooks = []string{"pre-commit", "pre-push"}

func (p *project) usesGitHooks() bool {
	return slices.ContainsFunc(p.runtimes, func(r runtimes.Runtime) bool { return r.Setup.GitHooks })
}

func (p *project) gitHook(name string) string {
	if p.GitHooks != "" {
		return p.shared.absolute(p.GitHooks + "/" + name)
	}
	return filepath.Join(p.hooksDir, name)
}

var shellScript = patterns.Lazy(`^#![^\n]*[/ ](ba|da|k|z)?sh\b[^\n]*\n`)

// canJoin reports whether uah can add to a hook without changing what the user's own does,
// here or in other repositories.
func (p *project) canJoin(hook string) bool {
	if _, inGit := below(p.Repo.CommonDir, hook); !inGit && p.GitHooks == "" {
		return false
	}
	info, err := os.Lstat(hook)
	if err != nil {
		return true
	}
	text, _ := os.ReadFile(hook)
	if filepath.Base(filepath.Dir(hook)) == ".husky" && !strings.HasPrefix(string(text), "#!") {
		return info.Mode().IsRegular() // Husky hands these to sh
	}
	return info.Mode().IsRegular() && shellScript().Match(text) && (info.Mode()&0o100 != 0 || p.GitHooks != "" || goruntime.GOOS == "windows")
}

// gitHookParts are in the shared site if the repository commits its git hooks, and otherwise in the clone's.
func (p *project) gitHookParts(s *site) (parts []part) {
	if !p.usesGitHooks() || (s == p.shared) != (p.GitHooks != "") {
		return nil
	}
	for _, name := range gitHooks {
		if hook := p.gitHook(name); p.canJoin(hook) {
			parts = append(parts, part{kind: section, path: s.relative(hook), text: p.text(name + ".sh"), start: "#!/bin/sh\n", executable: true})
		}
	}
	return parts
}

func gitHookObstacles(p *project) (found []Check) {
	if _, used := below(p.shared.absolute(p.GitHooks), p.hooksDir); p.GitHooks != "" && !used {
		return []Check{{Status: Failed, Detail: "git does not run the hooks in " + p.GitHooks, Next: "set core.hooksPath, as this repository's setup does"}}
	}
	for i, name := range gitHooks {
		hook := p.gitHook(name)
		text, _ := os.ReadFile(hook)
		if strings.Contains(string(sdk.Text(text)), "uah gate check") {
			continue
		}
		problem := Check{Status: []Status{Failed, Warning}[i], Detail: shown(p.Repo.Root, hook) + " does not run uah", Next: "uah init"}
		if !p.canJoin(hook) {
			problem.Detail += ", and is not a plain shell script of this repository's"
			problem.Next = "have that hook run: " + []string{"uah gate check secrets --staged", "uah gate check"}[i]
		}
		found = append(found, problem)
	}
	return found
}
