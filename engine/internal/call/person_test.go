package call

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/universal-agent-harness/uah/engine/internal/session"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/policies"
)

func decideAs(t *testing.T, d *Decider, from session.Caller, line string) Verdict {
	t.Helper()
	verdict, err := d.Decide(t.Context(), from, Call{Tool: "Bash", Kind: KindShell, Dir: d.Home.Repo.Root, Command: line})
	if err != nil {
		t.Fatal(err)
	}
	return verdict
}

func TestNeitherAPauseNorATwinHookLetsAHaltedSessionThrough(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	d, from := newDecider(t), session.Caller{Runtime: "cursor", Session: "one", Via: "first"}
	decideAs(t, d, from, "ls")
	if _, err := d.Sessions.Halt(t.Context(), "one", "sam", "", false); err != nil {
		t.Fatal(err)
	}
	if from.Via = "second"; decideAs(t, d, from, "ls").Outcome != policies.Deny {
		t.Error("the call passed as the twin of one before the halt")
	}
	if _, err := d.Sessions.Pause(t.Context(), time.Minute, "sam", ""); err != nil {
		t.Fatal(err)
	}
	if decideAs(t, d, from, "pwd").Outcome != policies.Deny {
		t.Error("a pause lifted the halt")
	}
	if from.Session = "two"; decideAs(t, d, from, "npm publish").Outcome != policies.Allow {
		t.Error("the pause does not hold for another session")
	}
}

func TestARequestThatIsMadeAgainCarriesTheLastReason(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	d, ctx := newDecider(t), t.Context()
	request := journal.Request{Stamp: journal.Stamp{Time: time.Now()}, ID: "7f3a9c21", Kind: "amendment", Digest: "7f3a9c21ff", Text: "A wider scope."}
	claim := func() (objections []policies.Reason) {
		approvals, err := d.Cycle.Approvals(ctx)
		if err == nil {
			err = d.Home.Update(ctx, journal.Crash, func(tx *journal.Tx) error {
				answer, err := approvals.Claim(ctx, tx, request)
				objections = answer.Objections
				return err
			})
		}
		if err != nil {
			t.Fatal(err)
		}
		return objections
	}
	claim()
	if err := d.Sessions.Refuse(ctx, request, "sam", strings.Repeat("x", 1001)); err == nil {
		t.Error("a reason past the limit was taken")
	}
	token := "ghp_" + "Zq8mK2xV7bN4cR9tY1wL6pD3sF0gHj5Ae2Uo"
	if err := d.Sessions.Refuse(ctx, request, "sam", "Leave billing\nalone. "+token); err != nil {
		t.Fatal(err)
	}
	isReason := func(r policies.Reason) bool {
		return strings.HasPrefix(r.Message, "sam turned this down before: Leave billing alone. ") && !strings.Contains(r.Message, token)
	}
	if objections := claim(); !slices.ContainsFunc(objections, isReason) {
		t.Errorf("got %v", objections)
	}
}

func TestACallThatIsMadeAgainGetsNoEarlierAnswerFromEitherHook(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	d := newDecider(t)
	throughHooks := func(line string, hooks ...string) (verdicts []Verdict) {
		for _, via := range hooks {
			verdicts = append(verdicts, decideAs(t, d, session.Caller{Runtime: "gemini", Session: "one", Via: via}, line))
		}
		return verdicts
	}
	asked := throughHooks("npm publish", "project", "user")[0]
	store, err := d.Home.Journal(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	var request journal.Request
	for e, err := range store.Events(t.Context(), journal.Filter{Kinds: []string{journal.KindRequest}, Key: asked.Request}) {
		if err != nil || e.Decode(&request) != nil {
			t.Fatal(err)
		}
	}
	if err := d.Sessions.Refuse(t.Context(), request, "sam", "Not today."); err != nil {
		t.Fatal(err)
	}
	for _, verdict := range throughHooks("ls", "project", "user") {
		if verdict.Outcome != policies.Deny {
			t.Errorf("the call that carries the reason got %v", verdict.Outcome)
		}
	}
	for _, verdict := range throughHooks("ls", "user", "project") {
		if verdict.Outcome != policies.Allow {
			t.Errorf("the same call, made again, got %v", verdict.Deny)
		}
	}
}
