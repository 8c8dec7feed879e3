//go:build unix

package runtimes_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/universal-agent-harness/uah/cmd/internal/install"
	"github.com/universal-agent-harness/uah/cmd/internal/runner"
	"github.com/universal-agent-harness/uah/cmd/internal/runtimes"
	"github.com/universal-agent-harness/uah/cmd/internal/server"
	"github.com/universal-agent-harness/uah/cmd/internal/server/wire"
	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/evidence/journal"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func sh(t *testing.T, dir, script string) {
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
}

func TestOneDescriptorIsAllThatARuntimeNeeds(t *testing.T) {
	runtimes.RegisterAcme(t)
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	dir := t.TempDir()
	sh(t, dir, `git init -q -b main; mkdir .acme .uah
		echo 'extends: "minimal"' >.uah/profile.cue
		echo 'id: "a", outcome: "It is done.", acceptance: [{id: "c", gate: "secrets"}]' >.uah/goal.cue`)
	w := must(engine.Open(dir))
	defer w.Close()

	setup := must(install.Init(t.Context(), w, install.Options{}))
	if err := setup.Apply(); err != nil || !slices.Contains(setup.Runtimes, "acme") {
		t.Fatalf("init found %v: %v", setup.Runtimes, err)
	}
	if hooks := must(os.ReadFile(filepath.Join(dir, ".acme/hooks.json"))); !strings.Contains(string(hooks), "uah-hook acme") {
		t.Errorf("init wrote %s", hooks)
	}

	probe := must(json.Marshal(must(runtimes.Named("acme")).Setup.Probe("s", w.Repo.Root, "uah uninstall")))
	reply := server.Answer(t.Context(), wire.NewRequest("acme", false, probe, time.Now()))
	if !strings.Contains(reply.Stdout, `"action":"block"`) {
		t.Errorf("the hook answered %+v", reply)
	}

	env := map[string]string{"ACME_AGENT": "1", "ACME_SESSION": "s"}
	getenv := func(name string) string { return env[name] }
	if name, session := runtimes.Enclosing(getenv), runtimes.EnclosingSession(getenv); name != "acme" || session != "s" {
		t.Errorf("its variables show %q, %q", name, session)
	}

	sh(t, dir, "git add -A; git -c user.name=t -c user.email=t@example.com commit -qm Start")
	result := must(runner.Run(t.Context(), w, runner.Options{
		Producers: []string{"acme"}, Timeout: time.Minute, MaxTurns: 1, MaxSteps: 1,
		Stopped: func([]runner.RefusedCall) {},
		Began:   func(journal.Turn) {}, Ended: func(journal.Turn) {}, Moved: func(journal.Action, engine.Outcome) {},
	}))
	if len(result.Turns) != 1 || result.Turns[0].Runtime != "acme" || *result.Turns[0].InputTokens != 7 {
		t.Errorf("the run gave %+v", result.Turns)
	}
}

func TestEveryMarkOfAnAgentNamesIt(t *testing.T) {
	for _, mark := range []string{"CODEX_THREAD_ID", "CODEX_SANDBOX", "CODEX_CI"} {
		env := map[string]string{mark: "1", "CLAUDECODE": "1"}
		if name := runtimes.Enclosing(func(name string) string { return env[name] }); name != "codex" {
			t.Errorf("%s shows %q", mark, name)
		}
	}
}
