package approval

import (
	"crypto/rand"
	"testing"
	"time"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/engine/internal/home"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/evidence/sign"
	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/internal/grants"
	"github.com/universal-agent-harness/uah/policies"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A forger can make an edited request's own digest right again, so only the import stands in the way.
func TestAGrantIsImportedOnlyAsItsRequestWasExported(t *testing.T) {
	ctx := t.Context()
	moveHome(t, t.TempDir())
	key, _, err := sign.OpenDefault(ctx, nil)
	must(t, err)
	moveHome(t, t.TempDir())
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	noon := time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	rules := cue.Approvals{Keys: map[string]string{"ana": key.Public.String()}, TTL: cue.Duration{Duration: time.Hour}, Reuse: "always"}

	type attempt struct {
		Approvals
		read  grants.Request
		grant grants.Grant
		home  *home.Home
	}
	for name, test := range map[string]struct {
		change func(*attempt)
		rule   string
	}{
		"as exported":      {func(*attempt) {}, ""},
		"another text":     {func(a *attempt) { a.read.Text = "run: npm test\n" }, "other-request"},
		"another summary":  {func(a *attempt) { a.read.Summary = "Bash: npm test" }, "other-request"},
		"another reason":   {func(a *attempt) { a.read.Reasons[0].Message = "This is harmless." }, "other-request"},
		"another worktree": {func(a *attempt) { a.read.Worktree = "/srv/scratch" }, "other-request"},
		"another asker":    {func(a *attempt) { a.read.Asker = "ben" }, "other-request"},
		"another call":     {func(a *attempt) { a.read.Digest = "abc000" }, "other-request"},
		"a longer life":    {func(a *attempt) { a.read.TTL *= 2 }, "other-request"},
		"another cycle":    {func(a *attempt) { a.Cycle = "next" }, "other-request"},
		"signed for long":  {func(a *attempt) { a.grant.Expires = noon.Add(2 * time.Hour) }, "reuse"},
		"too late":         {func(a *attempt) { a.Now = noon.Add(time.Hour) }, "expired"},
		"a journal cut short": {func(a *attempt) {
			must(t, a.home.Update(ctx, journal.Crash, func(tx *journal.Tx) error {
				_, err := tx.Append(ctx, journal.KindLost, "", journal.Note{})
				return err
			}))
		}, "used"},
	} {
		a := &attempt{Approvals: Approvals{Repository: "here", Policies: policies.New(), Now: noon, Rules: rules}, home: home.New(tree.Repo{Root: t.TempDir()})}
		asked := journal.Request{
			Stamp: journal.Stamp{Time: noon}, ID: "abc", Kind: "call", Digest: "abcdef", Text: "Bash: npm publish",
			Reasons: []policies.Reason{{Rule: "publish", Message: "This publishes."}},
		}
		asked.Detail, err = KeepDetail(a.home.Path(), "run: npm publish\n")
		must(t, err)
		claim := func() (claim Claim) {
			must(t, a.home.Update(ctx, journal.Crash, func(tx *journal.Tx) (err error) {
				claim, err = a.Claim(ctx, tx, asked)
				return err
			}))
			return claim
		}
		claim()
		a.read, err = a.Export(ctx, a.home, asked.ID)
		must(t, err)
		a.grant = grants.Grant{Request: asked.ID, Event: a.read.Event, Issued: noon, Expires: noon.Add(time.Hour), Nonce: rand.Text(), Key: key.Public.String()}
		test.change(a)
		a.read = a.read.Sealed()
		a.grant.Shown = a.read.SHA256
		a.grant.Signature, err = key.Sign(ctx, a.approvalOf(a.grant, a.read).Grant.Message())
		must(t, err)
		imported, err := a.Import(ctx, a.home, a.grant, rules)
		must(t, err)
		if deny := imported.Decision.Deny; claim().Granted != (test.rule == "") || test.rule != "" && deny[0].Rule != test.rule {
			t.Errorf("%s: got %+v", name, imported.Decision)
		}
		must(t, a.home.Close())
	}
}

func TestOnlyARedactedTokenConcealsNothing(t *testing.T) {
	for secret, want := range map[string]bool{"hunter2": false, "a+b/c=.~": false, "a b": true, "$(id)": true, "`id`": true, "a;b": true, "a\nb": true, "a'b": true} {
		if got := Conceals("login -p "+secret, "login -p [redacted:argument]"); got != want {
			t.Errorf("%q: got %v", secret, got)
		}
	}
}
