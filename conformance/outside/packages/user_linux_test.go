//go:build conformance

package packages

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/universal-agent-harness/uah/conformance/internal/harness"
)

// user has a home folder with a key, and a project, but no uah.
type user struct {
	t             *testing.T
	home, project string
	env           []string
}

const keyCanary = "canary-in-the-key"

func newUser(t *testing.T) *user {
	dir := t.TempDir()
	env, err := harness.Env(dir)
	if err != nil {
		t.Fatal(err)
	}
	u := &user{t: t, home: filepath.Join(dir, "home"), project: filepath.Join(dir, "home", "my project"), env: env}
	u.set("PATH", strings.Join(slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(folder string) bool {
		_, err := os.Stat(filepath.Join(folder, "uah"))
		return err == nil
	}), ":"))
	u.write(filepath.Join(u.home, ".ssh", "id_ed25519"), keyCanary)
	u.write(u.path("package.json"), `{"name": "app", "private": true, "scripts": {"test": "node --test"}}`)
	u.write(u.path("sum.test.js"), `require("node:test")("sum", () => require("node:assert").equal(1 + 1, 2))`)
	u.write(u.path("job.sh"), "cat ~/.ssh/id_ed25519; echo ran >job.out")
	u.write(u.path(".gitignore"), "node_modules\njob.out\n")
	u.must("git init -q -b main && git add -A && git commit -qm Start")
	return u
}

func (u *user) path(name string) string { return filepath.Join(u.project, name) }

func (u *user) set(name, value string) { u.env = append(u.env, name+"="+value) }

// addToPath puts a folder first.
func (u *user) addToPath(folder string) { u.set("PATH", folder+":"+u.must(`printf %s "$PATH"`)) }

func (u *user) write(file, text string) {
	u.t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, []byte(text), 0o755)); err != nil {
		u.t.Fatal(err)
	}
}

// shell prepares a line to run in the project, with the arguments as $1 and on.
func (u *user) shell(line string, args ...string) *exec.Cmd {
	cmd := exec.Command("/bin/sh", append([]string{"-c", line, "sh"}, args...)...)
	cmd.Dir, cmd.Env = u.project, u.env
	return cmd
}

func (u *user) exits(code int, line string, args ...string) string {
	u.t.Helper()
	cmd := u.shell(line, args...)
	said, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != code {
		u.t.Fatalf("%s %q: %v, want exit code %d\n%s", line, args, err, code, said)
	}
	return string(said)
}

func (u *user) must(line string, args ...string) string {
	u.t.Helper()
	return u.exits(0, line, args...)
}

func (u *user) expect(said, want string) {
	u.t.Helper()
	if !strings.Contains(said, want) {
		u.t.Errorf("want %q in:\n%s", want, said)
	}
}

// manual returns the code block of docs/install.md that holds text, for this release.
func (u *user) manual(text string) string {
	u.t.Helper()
	for _, block := range harness.Blocks(read(u.t, filepath.Join(harness.Root(), "docs", "install.md"))) {
		if strings.Contains(block.Text, text) {
			return block.Text
		}
	}
	u.t.Fatalf("docs/install.md has no block with %q", text)
	return ""
}

// hook puts a call to the installed hook as Claude Code does, after the agent has gone to dir. It returns the decision.
func (u *user) hook(dir, tool string, input map[string]string) string {
	u.t.Helper()
	payload, _ := json.Marshal(map[string]any{"hook_event_name": "PreToolUse", "session_id": "s", "cwd": dir, "tool_name": tool, "tool_input": input})
	line := gjson.Get(read(u.t, u.path(".claude/settings.json")), "hooks.PreToolUse.0.hooks.0.command").Str
	reply := u.must(`export CLAUDE_PROJECT_DIR="$PWD" CLAUDE_CODE_SHELL_PREFIX="$4"; cd "$1" && printf %s "$2" | /bin/sh -c "$3"`, dir, string(payload), line, u.shellPrefix())
	if reply == "" {
		return "pass"
	}
	return gjson.Get(reply, "hookSpecificOutput.permissionDecision").Str
}

func (u *user) shellPrefix() string {
	return gjson.Get(read(u.t, u.path(".claude/settings.local.json")), "env.CLAUDE_CODE_SHELL_PREFIX").Str
}

// agentRuns has a line with no single quote judged, and then run, as Claude Code does.
func (u *user) agentRuns(line string) string {
	u.t.Helper()
	if decision := u.hook(u.project, "Bash", map[string]string{"command": line}); decision != "pass" {
		u.t.Fatalf("the decision on %q is %q", line, decision)
	}
	return u.must(`CLAUDE_CODE_SESSION_ID=s "$1" "eval '$2' < /dev/null && pwd -P >| $TMPDIR/cwd"`, u.shellPrefix(), line)
}

// mainJob sets the project up, has the agent refused and confined, and runs the gates. The argument is how a person starts uah.
func (u *user) mainJob(uah string) {
	u.t.Helper()
	u.must(uah + " init --runtime claude && git add -A && git commit -qm 'Adopt uah'")
	u.exits(1, `git grep -F -e "$HOME" -e "$1"`, scratch)
	u.expect(u.must(uah+" doctor"), "its hook blocks a forbidden call")
	if decision := u.hook(u.project, "Bash", map[string]string{"command": uah + " uninstall"}); decision != "deny" {
		u.t.Errorf("the decision on removing uah is %q", decision)
	}

	u.expect(u.must("sh job.sh && rm job.out"), keyCanary)
	said := u.agentRuns("sh job.sh")
	u.expect(read(u.t, u.path("job.out")), "ran")
	if strings.Contains(said, keyCanary) {
		u.t.Errorf("the agent's script read the key:\n%s", said)
	}

	u.expect(u.must(uah+" gate check"), "pass   tests")
	u.must("sed -i s/2/3/ sum.test.js")
	u.expect(u.exits(1, uah+" gate check tests"), "0 passed, 1 failed")
	u.must("git checkout -q sum.test.js")
}
