package engine_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/internal/launch"
	"github.com/universal-agent-harness/uah/internal/own"
)

// routed is a client whose shell calls are handed to "uah exec". Nothing is started, so any kernel will do.
type routed struct {
	*testing.T
	*engine.Worktree
	from engine.Caller
}

func newRouted(t *testing.T) *routed {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_STATE_HOME", "")
	root := t.TempDir()
	err := errors.Join(exec.Command("git", "init", "-q", root).Run(), os.Mkdir(filepath.Join(root, ".uah"), 0o755),
		os.WriteFile(filepath.Join(root, ".uah", "profile.cue"), []byte("edition: 2"), 0o644))
	w, unopened := engine.Open(root)
	if err := errors.Join(err, unopened); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { w.Close() })
	return &routed{t, w, engine.Caller{Runtime: "claude", Session: "one", Routed: true, Asks: true}}
}

func (r *routed) call(line string) engine.Call {
	return engine.Call{Tool: "Bash", Kind: engine.KindShell, Dir: r.Repo.Root, Command: line}
}

func (r *routed) decide(line string) {
	if _, err := r.Decide(r.Context(), r.from, r.call(line)); err != nil {
		r.Fatal(err)
	}
}

func (r *routed) finish(line, failure string) {
	if err := r.Finish(r.Context(), r.from, r.call(line), failure); err != nil {
		r.Fatal(err)
	}
}

func (r *routed) start(line string) bool {
	_, err := r.Own(own.Key{}).Launch(r.Context(), launch.Request{
		Step: launch.Start, Dir: r.Repo.Root, Session: r.from.Session, Env: os.Environ(), Tier: "full", Line: line, Argv: []string{"bash", "-c", line},
	})
	if _, refused := engine.Refusal(err, own.Key{}); err != nil && !refused {
		r.Fatal(err)
	}
	return err == nil
}

func (r *routed) events(kind string) (payloads []gjson.Result) {
	j, err := r.Journal(r.Context())
	if err != nil {
		r.Fatal(err)
	}
	for e, err := range j.Events(r.Context(), journal.Filter{Kinds: []string{kind}}) {
		if err != nil {
			r.Fatal(err)
		}
		payloads = append(payloads, gjson.ParseBytes(e.Payload))
	}
	return payloads
}

func TestALaunchUsesTheHooksDecisionOnce(t *testing.T) {
	r := newRouted(t)
	r.decide("ls")
	r.decide("ls")
	if first, second := r.start("ls"), r.start("ls"); !first || !second || len(r.events(journal.KindCall)) != 2 {
		t.Error("two decisions did not serve two launches")
	}
	if !r.start("ls") || len(r.events(journal.KindCall)) != 3 {
		t.Error("a third launch was not judged")
	}
}

func TestOnlyAnAskThatThisSessionWasPromptedForMayStart(t *testing.T) {
	r := newRouted(t)
	r.decide("npm publish")
	if !r.start("npm publish") || !r.events(journal.KindLaunch)[0].Get("decided.0.input.call.approved").Bool() {
		t.Error("a yes in the client's prompt did not start the call as approved")
	}
	if r.start("npm publish") {
		t.Error("one yes started the call twice")
	}
	r.decide("cargo publish")
	if r.from.Session = "two"; r.start("cargo publish") {
		t.Error("another session's ask started the call")
	}
	r.from.Asks = false
	if r.decide("gem push a.gem"); r.start("gem push a.gem") {
		t.Error("an ask that nobody saw started the call")
	}
}

func TestAResultWithNoLaunchEndsTheSessionsTrust(t *testing.T) {
	r := newRouted(t)
	expected := func() bool {
		r.decide("pwd")
		calls := r.events(journal.KindCall)
		return calls[len(calls)-1].Get("decided.0.input.confinement").Exists()
	}
	// Where nothing can confine, no call is expected to be.
	canConfine := expected()
	r.decide("ls")
	r.start("ls")
	r.finish("ls", "")
	r.decide("npm publish")
	r.finish("npm publish", "the person said no")
	if len(r.events(journal.KindUnconfined)) != 0 {
		t.Fatal("a launched or declined call was taken for an unconfined one")
	}

	r.decide("sleep 9")
	r.finish("sleep 9", "")
	if len(r.events(journal.KindUnconfined)) != 1 || expected() {
		t.Error("a result with no launch went unnoticed")
	}
	if r.start("sleep 9"); expected() != canConfine {
		t.Error("a background command's late launch did not restore the trust")
	}

	r.decide("ls")
	r.finish("ls", "")
	r.decide("ls")
	if r.start("ls"); len(r.events(journal.KindUnconfined)) != 2 || expected() {
		t.Error("a later launch of the same line excused one that had none")
	}
	if r.from.Session = "two"; expected() != canConfine {
		t.Error("another session lost its trust")
	}
}

func TestACallInTheClientsOwnSandboxIsJournalledAtThatTier(t *testing.T) {
	r := newRouted(t)
	r.from.Routed, r.from.Sandboxed = false, true
	r.decide("ls")
	r.finish("ls", "")
	if launches := r.events(journal.KindLaunch); len(launches) != 1 || launches[0].Get("tier").Str != "runtime" {
		t.Errorf("got %v", launches)
	}
}
