//go:build linux

package gates

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/internal/launch"
	"github.com/universal-agent-harness/uah/policies"
)

// checkScript runs a script as a gate, as if at a tier whose plan hides .env. The kernel plays no part:
// this shows what the gates prepare and ask for, and conformance/outside shows that it holds.
func checkScript(t *testing.T, repo tree.Repo, tier, script string) (Gate, launch.Command) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	var asked launch.Command
	rules := Rules{
		Profile:  cue.Profile{Gates: map[string]cue.Gate{"script": {Plugin: "command", Command: []string{"sh", "-ec", script}, Reads: map[string]cue.Globs{"reports": {"out/*.xml"}}}}},
		Policies: policies.New(), Files: os.DirFS(repo.Root),
		Preview: func(context.Context) (launch.Preview, error) {
			return launch.Preview{Tier: tier, Hide: []string{filepath.Join(repo.Root, ".env")}}, nil
		},
		Confine: func(ctx context.Context, c launch.Command) (launch.Outcome, error) {
			asked = c
			cmd := exec.CommandContext(ctx, c.Args[0], c.Args[1:]...)
			cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = c.Dir, c.Env, c.Stdout, c.Stderr
			_ = cmd.Run()
			return launch.Outcome{Exit: cmd.ProcessState.ExitCode(), Tier: tier, Plan: "digest"}, nil
		},
	}
	result, err := Check(t.Context(), repo, rules, Options{})
	if err != nil {
		t.Fatal(err)
	}
	return result.Gates[0], asked
}

func withSecretFile(t *testing.T) tree.Repo {
	return newRepository(t, map[string]string{".gitignore": ".env\nbuilt\n", ".env": "canary", "built": "built", "a.txt": "a"})
}

const writeReport = "mkdir -p out; echo report >out/r.xml"

func TestAtTierBasicCommandsWorkInACopyWithoutSecretFiles(t *testing.T) {
	repo := withSecretFile(t)
	if err := os.Symlink("../.env", filepath.Join(repo.GitDir, "sharedindex.1")); err != nil {
		t.Fatal(err)
	}
	gate, asked := checkScript(t, repo, "basic", `test ! -e .env; test ! -e .git/sharedindex.1; test -e built; test -z "$(git status --porcelain)"; git rev-parse main; touch a.txt new; `+writeReport)
	if gate.Verdict != Pass || gate.Command.Tier != "basic" || asked.Copy == "" || asked.Dir != asked.Copy {
		t.Fatalf("got %+v %+v, after asking for %+v", gate, gate.Command, asked)
	}
	if report, _ := os.ReadFile(filepath.Join(repo.Root, "out/r.xml")); string(report) != "report\n" {
		t.Errorf("the report was not brought back: %q", report)
	}
	for _, gone := range []string{filepath.Join(repo.Root, "new"), asked.Copy} {
		if _, err := os.Stat(gone); err == nil {
			t.Errorf("%s is left behind", gone)
		}
	}
}

func TestAChangeToTheCopyIsAnErrorAndSparesTheWorktree(t *testing.T) {
	repo := withSecretFile(t)
	gate, _ := checkScript(t, repo, "basic", "echo b >a.txt; "+writeReport)
	text, _ := os.ReadFile(filepath.Join(repo.Root, "a.txt"))
	if gate.Verdict != Error || !strings.HasPrefix(gate.Reasons[0], "tree-changed") || string(text) != "a" {
		t.Errorf("got %+v, and a.txt holds %q", gate, text)
	}
}

func TestATokenInGitsConfigurationIsHiddenAndLeftOutOfTheCopy(t *testing.T) {
	for _, setting := range [][]string{
		{"http.https://example.com/.extraheader", "AUTHORIZATION: basic canary"},
		{"remote.origin.url", "https://gitlab-ci-token:" + "canary@example.com/a.git"},
	} {
		repo := withSecretFile(t)
		if _, asked := checkScript(t, repo, "full", writeReport); asked.Copy != "" {
			t.Errorf("a copy was made for nothing")
		}
		if err := exec.Command("git", append([]string{"config", "--file", filepath.Join(repo.GitDir, "config")}, setting...)...).Run(); err != nil {
			t.Fatal(err)
		}
		gate, asked := checkScript(t, repo, "full", `git log -1; if git config --list --local | grep canary; then exit 1; fi; `+writeReport)
		if gate.Verdict != Pass || asked.Copy == "" || !slices.Contains(asked.Hide, filepath.Join(repo.GitDir, "config")) {
			t.Errorf("%s: got %+v %+v, after asking for %+v", setting[0], gate, gate.Command, asked)
		}
	}
}

func TestAReportThatLeadsToAHiddenFileIsNotRead(t *testing.T) {
	for _, target := range []string{".env", ".git/config"} {
		gate, _ := checkScript(t, withSecretFile(t), "full", "mkdir out; ln -s ../"+target+" out/r.xml")
		if gate.Verdict != Error || !strings.Contains(gate.Reasons[0], "commands may not read") {
			t.Errorf("%s: got %+v", target, gate)
		}
	}
}

func TestGatesHaveBuildCachesOfTheirOwnOutsideCI(t *testing.T) {
	t.Setenv("GOCACHE", "")
	for ci, want := range map[string]bool{"": true, "true": false} {
		t.Setenv("CI", ci)
		_, asked := checkScript(t, withSecretFile(t), "full", writeReport)
		own := slices.ContainsFunc(asked.Write, func(folder string) bool { return slices.Contains(asked.Env, "GOCACHE="+folder+"/gocache") })
		if own != want {
			t.Errorf("with CI=%s: a cache of its own is %t", ci, own)
		}
	}
}
