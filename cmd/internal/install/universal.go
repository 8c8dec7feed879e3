package install

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	goruntime "runtime"
	"strings"

	"github.com/universal-agent-harness/uah/plugins/sdk"
)

// universal is for any other agent: instructions, and git hooks in place of the runtime's own.
var universal = runtime{
	name: "universal", skills: sharedSkills,
	parts: func(p *project) []part {
		parts := []part{p.instructions("AGENTS.md")}
		if p.GitHooks != "" {
			parts = append(parts, gitHookParts(p, p.shared)...)
		}
		return parts
	},
	clone: func(p *project) []part {
		if p.GitHooks != "" {
			return nil
		}
		return gitHookParts(p, p.clone)
	},
	guard: func(*project) (string, error) { return hookCall("universal"), nil },
	payload: func(dir, command string) any {
		return map[string]any{
			"version": 1, "event": "pre_tool", "session": probeSession, "cwd": dir,
			"call": map[string]string{"kind": "shell", "command": command},
		}
	},
	obstacles: gitHookObstacles,
	can:       Abilities{Subfolder: true, Gap: "it sees only commits and pushes, unless the agent calls uah-hook universal"},
}

var gitHooks = []string{"pre-commit", "pre-push"}

func (p *project) gitHook(name string) string {
	if p.GitHooks != "" {
		return p.shared.absolute(p.GitHooks + "/" + name)
	}
	return filepath.Join(p.hooksDir, name)
}

var shellScript = regexp.MustCompile(`^#![^\n]*[/ ](ba|da|k|z)?sh\b[^\n]*\n`)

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
	return info.Mode().IsRegular() && shellScript.Match(text) && (info.Mode()&0o100 != 0 || p.GitHooks != "" || goruntime.GOOS == "windows")
}

func gitHookParts(p *project, s *site) (parts []part) {
	for _, name := range gitHooks {
		if hook := p.gitHook(name); p.canJoin(hook) {
			parts = append(parts, part{kind: section, path: s.relative(hook), text: p.text(name + ".sh"), start: "#!/bin/sh\n", executable: true})
		}
	}
	return parts
}

func gitHookObstacles(_ context.Context, p *project) (found []Check) {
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
