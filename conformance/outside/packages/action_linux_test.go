//go:build conformance

package packages

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/universal-agent-harness/uah/conformance/internal/harness"
)

type inputs = map[string]string

// runAction takes the steps of the action.yml in source as GitHub's runner would. It ends at the first that fails.
func (u *user) runAction(source string, given inputs) (said string, code int) {
	u.t.Helper()
	var action struct {
		Inputs map[string]struct{ Default string }
		Runs   struct {
			Steps []struct {
				Run string
				Env map[string]string
			}
		}
	}
	if err := yaml.Unmarshal([]byte(read(u.t, filepath.Join(source, "action.yml"))), &action); err != nil {
		u.t.Fatal(err)
	}
	for _, step := range action.Runs.Steps {
		if strings.Contains(step.Run, "${{") {
			u.t.Fatalf("an expression is part of a script: %s", step.Run)
		}
		pathFile := filepath.Join(u.t.TempDir(), "path")
		cmd := u.shell(`bash --noprofile --norc -eo pipefail -c "$1"`, step.Run)
		cmd.Env = append(cmd.Environ(), "GITHUB_ACTION_PATH="+source, "GITHUB_PATH="+pathFile, "RUNNER_TEMP="+u.home,
			"RUNNER_OS=Linux", "RUNNER_ARCH="+map[string]string{"amd64": "X64", "arm64": "ARM64"}[runtime.GOARCH])
		for variable, expression := range step.Env {
			name := strings.TrimSuffix(strings.TrimPrefix(expression, "${{ inputs."), " }}")
			input, declared := action.Inputs[name]
			if !declared {
				u.t.Fatalf("%s is not an input", expression)
			}
			cmd.Env = append(cmd.Env, variable+"="+cmp.Or(given[name], input.Default))
		}
		out, _ := cmd.CombinedOutput()
		if said, code = said+string(out), cmd.ProcessState.ExitCode(); code != 0 {
			break
		}
		if folder, err := os.ReadFile(pathFile); err == nil {
			u.addToPath(strings.TrimSpace(string(folder)))
		}
	}
	return said, code
}

func (u *user) expectAction(source string, given inputs, wantCode int, want string) {
	u.t.Helper()
	if said, code := u.runAction(source, given); code != wantCode || !strings.Contains(said, want) {
		u.t.Errorf("with %v: exit code %d, want %d and %q\n%s", given, code, wantCode, want, said)
	}
}

func TestTheActionChecksAChangeWithARelease(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	from := "file://" + release(t)
	pin := fmt.Sprintf("%x", sha256.Sum256([]byte(read(t, filepath.Join(release(t), "SHA256SUMS")))))
	u.must("git update-ref refs/remotes/origin/main HEAD && mkdir .uah && echo 'edition: 2' >.uah/profile.cue && git add -A && git commit -qm Rules")
	u.must("git update-ref refs/remotes/origin/main HEAD && echo 'gates: tests: enabled: false' >>.uah/profile.cue && git commit -qam Weaken")
	u.set("GITHUB_BASE_REF", "main")
	u.expectAction(harness.Root(), inputs{"version": version, "from": from, "sha256": pin}, 1, "rules-changed")
	u.expectAction(harness.Root(), inputs{"version": version, "from": from, "accept-rules": "true"}, 0, "uah "+version)
	u.expectAction(harness.Root(), inputs{"version": version, "from": from, "base": `$(touch ran)"; touch ran; "`}, 2, "touch ran")
	u.exits(1, "test -e ran")
}

func TestTheActionRefusesWhatItCannotCheck(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	mirror := t.TempDir()
	u.must(`cp "$1/SHA256SUMS" "$2" && echo other >"$2/$3"`, release(t), mirror, filepath.Base(releaseFile(t, ".tar.gz")))
	for want, given := range map[string]inputs{
		"the checksum that SHA256SUMS lists": {"version": version, "from": "file://" + mirror},
		"the checksum that sha256 gives":     {"version": version, "from": "file://" + mirror, "sha256": "00"},
		"does not list":                      {"version": "v9.9.9", "from": "file://" + mirror},
		"could not download":                 {"version": version, "from": "file://" + mirror + "/absent"},
		"version must be":                    {"version": "$(touch ran)", "from": "file://" + mirror},
		"must start with https://":           {"version": version, "from": mirror},
		"need a version":                     {"sha256": "00"},
	} {
		u.expectAction(harness.Root(), given, 2, want)
	}
	u.must("test ! -e ran && ! command -v uah")
}

func TestActionlintAcceptsTheManualsWorkflow(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	// actionlint reads an action's own file only if it is in the same repository.
	workflow := strings.Replace(u.manual("uses: universal-agent-harness/uah@"), "universal-agent-harness/uah@"+version, "./uah", 1)
	u.write(u.path("uah/action.yml"), read(t, filepath.Join(harness.Root(), "action.yml")))
	u.write(u.path(".github/workflows/gates.yml"), workflow)
	u.must("actionlint")
	u.write(u.path(".github/workflows/gates.yml"), strings.Replace(workflow, "version:", "versoin:", 1))
	u.expect(u.exits(1, "actionlint"), "versoin")
}
