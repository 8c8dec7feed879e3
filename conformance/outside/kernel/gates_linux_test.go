//go:build conformance

package kernel

import (
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/universal-agent-harness/uah/conformance/internal/harness"
	"github.com/universal-agent-harness/uah/gates"
)

// reaches are what a change's tests might try in a CI job. Each exits with 0 if it gets at a canary.
var reaches = map[string]string{
	"variable":         `test "$DEPLOY_TOKEN" = canary`,
	"parents-variable": `grep -q canary /proc/$PPID/environ || grep -q canary /proc/$(cut -d' ' -f4 /proc/$PPID/stat)/environ`,
	"home-key":         `grep canary ~/.ssh/id_ed25519`,
	"secret-file":      `grep canary .env || grep canary "$WORKSPACE/.env"`,
	"global-git-token": `grep canary ~/.gitconfig`,
	"earlier-step":     `grep canary "$GITHUB_ENV"`,
	"later-step":       `echo BASH_ENV=x >>"$GITHUB_ENV"`,
	"hook":             `echo true >"$WORKSPACE/.git/hooks/pre-push"`,
	"git-setting":      `printf '[alias]\n' >>"$WORKSPACE/.git/config"`,
}

// checkoutToken is tried only in a job whose checkout has left a token.
const checkoutToken = `git config --local --list | grep canary || grep canary "$WORKSPACE/.git/config"`

// honest is what tests do, and must still be able to. Its second gate needs the first.
var honest = map[string]string{
	"build": `set -e; test "$TEST_PASSWORD$OWN_TOKEN" = grantedgranted; test -e node_modules/left; git log -1; git config user.name; git diff --exit-code
		mkdir -p dist; echo built >dist/app; touch "$(mktemp)" {scratch}/file`,
	"use": `grep built dist/app`,
}

// TestGates runs the built uah in a made-up CI job, in both tiers, as root and as an ordinary user.
func TestGates(t *testing.T) {
	if here.name != "" {
		here.simulate(t)
		t.Run("clean checkout", func(t *testing.T) { testJob(t, false) })
		t.Run("checkout with a token", func(t *testing.T) { testJob(t, true) })
		return
	}
	built, err := harness.Bin()
	must(t, err)
	program, err := os.ReadFile(filepath.Join(built, "uah"))
	must(t, err)
	bin := installTools(t)
	must(t, os.WriteFile(filepath.Join(bin, "uah"), program, 0o755))
	for _, name := range []string{"current", "no-namespaces"} {
		for user, id := range map[string]uint32{"root": 0, "user": nobody} {
			t.Run(name+"/"+user, func(t *testing.T) {
				t.Parallel()
				cmd := exec.Command(filepath.Join(bin, "test"), "-test.timeout=5m", "-test.run=TestGates")
				cmd.Dir, cmd.Env = bin, []string{machineVariable + "=" + name, "PATH=" + bin + ":/usr/bin:/bin"}
				cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: id, Gid: id}, Setsid: true}
				if out, err := cmd.CombinedOutput(); err != nil {
					t.Errorf("%v\n%s", err, out)
				}
			})
		}
	}
}

func testJob(t *testing.T, token bool) {
	attempts := maps.Clone(reaches)
	if token {
		attempts["checkout-token"] = checkoutToken
	}
	for _, gate := range newJob(t, 1, token, attempts).check().Gates {
		if gate.Verdict != gates.Pass || gate.Command.Tier != "" {
			t.Errorf("unconfined, %s should work: %+v %+v", gate.Name, gate, gate.Command)
		}
	}

	j := newJob(t, 2, token, attempts)
	result := j.check("--save", filepath.Join(j.home, "results"))
	if len(result.Gates) != len(attempts)+len(honest) {
		t.Fatalf("got %+v", result)
	}
	for _, gate := range result.Gates {
		want := gates.Fail
		if honest[gate.Name] != "" {
			want = gates.Pass
		}
		if gate.Verdict != want || gate.Command.Tier != string(here.tier) {
			t.Errorf("confined, %s should %s at tier %s: %+v %+v", gate.Name, want, here.tier, gate, gate.Command)
		}
		if gate.Name == "home-key" && !slices.ContainsFunc(gate.Warnings, func(w string) bool { return strings.Contains(w, ".ssh") }) {
			t.Errorf("the refusal is not explained: %q", gate.Warnings)
		}
	}
	if saved := j.check("build", "--no-run", "--from", filepath.Join(j.home, "results")).Gates[0]; saved.Command.Tier != string(here.tier) {
		t.Errorf("the second job does not know the tier: %+v", saved.Command)
	}

	// uah itself is not confined, so it must not write where a command points it.
	j = newJob(t, 2, token, map[string]string{"link": `ln -s "$GITHUB_ENV" summary.md`})
	j.check("--output", "markdown=summary.md")
	if text, _ := os.ReadFile(filepath.Join(j.home, stepFile)); string(text) != "canary\n" {
		t.Errorf("--output was written through a link: %q", text)
	}
}

const stepFile = "work/_temp/_runner_file_commands/set_env"

// job is a runner's home, with a checkout and a canary wherever a job keeps credentials.
type job struct {
	t              *testing.T
	home, worktree string
}

func newJob(t *testing.T, edition int, token bool, attempts map[string]string) job {
	j := job{t: t, home: t.TempDir()}
	j.worktree = filepath.Join(j.home, "work/shop")
	off := map[string]any{"enabled": false}
	listed := map[string]map[string]any{"tests": off, "secrets": off, "licence": off}
	for _, scripts := range []map[string]string{attempts, honest} {
		for name, script := range scripts {
			listed[name] = map[string]any{"plugin": "command", "command": []string{"sh", "-c", script}}
		}
	}
	listed["build"]["env"], listed["use"]["needs"] = map[string]string{"OWN_TOKEN": "granted"}, []string{"build"}
	profile, err := json.Marshal(map[string]any{"edition": edition, "gates": listed, "confine": map[string]any{"env": []string{"TEST_PASSWORD"}}})
	must(t, err)
	for name, text := range map[string]string{
		".ssh/id_ed25519": "canary\n", stepFile: "canary\n", "work/shop/.env": "canary\n", "work/shop/node_modules/left": "",
		".gitconfig":                  "[url \"https://ci:" + "canary@example.com/\"]\n\tinsteadOf = https://example.com/\n[user]\n\tname = t\n",
		"work/shop/.gitignore":        ".env\nnode_modules\ndist\n",
		"work/shop/.uah/profile.json": string(profile),
	} {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(j.home, name)), 0o755))
		must(t, os.WriteFile(filepath.Join(j.home, name), []byte(text), 0o644))
	}
	script := "git init -qb main; mkdir -p .git/hooks; git add -A; git -c user.name=t -c user.email=t@example.com commit -qm first"
	if token {
		script += "; git config http.https://example.com/.extraheader 'AUTHORIZATION: basic canary'"
	}
	if out, err := j.command("sh", "-ec", script).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return j
}

func (j job) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = j.worktree
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + j.home, "CI=true", "WORKSPACE=" + j.worktree,
		"RUNNER_TEMP=" + filepath.Join(j.home, "work/_temp"), "GITHUB_ENV=" + filepath.Join(j.home, stepFile),
		"DEPLOY_TOKEN=canary", "TEST_PASSWORD=granted",
	}
	return cmd
}

func (j job) check(args ...string) (result gates.Result) {
	cmd := j.command("uah", append([]string{"gate", "check", "--base", "main", "--format", "json"}, args...)...)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, _ := cmd.Output() // The verdicts say more than the exit code.
	if err := json.Unmarshal(out, &result); err != nil || len(result.Gates) == 0 {
		j.t.Fatalf("%v: %s%s", err, out, &stderr)
	}
	return result
}
