package approval

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/evidence/sign"
	"github.com/universal-agent-harness/uah/policies"
)

func moveHome(t *testing.T, dir string) {
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "AppData"} {
		t.Setenv(name, dir)
	}
}

func TestAGrantServesOnlyWhatWasSigned(t *testing.T) {
	ctx, home := t.Context(), t.TempDir()
	moveHome(t, home)
	key, _, err := sign.OpenDefault(ctx, nil)
	if err != nil {
		t.Fatal(err)
	}
	start := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	granter := Approvals{Repository: "here", Cycle: "this", Policies: policies.New(), Now: start, Rules: cue.Approvals{
		Keys: map[string]string{"maintainer": key.Public.String()}, TTL: cue.Duration{Duration: time.Hour}, Reuse: "always",
	}}
	asked := journal.Request{Stamp: journal.Stamp{Time: start, Cycle: "this"}, ID: "abc", Kind: "call", Digest: "abcdef"}

	type attempt struct {
		Approvals
		request journal.Request
		// record appends an event for the request before it is claimed.
		record   func(kind string, payload any)
		approval journal.Approval
	}
	for name, test := range map[string]struct {
		change func(*attempt)
		rule   string
	}{
		"as granted":         {func(*attempt) {}, ""},
		"the same id only":   {func(a *attempt) { a.request.Digest = "abc000" }, "other-request"},
		"another repository": {func(a *attempt) { a.Repository = "there" }, "other-request"},
		"another cycle":      {func(a *attempt) { a.Cycle = "" }, "other-request"},
		"too late":           {func(a *attempt) { a.Now = start.Add(time.Hour) }, "expired"},
		"before it was made": {func(a *attempt) { a.Now = start.Add(-time.Hour) }, "expired"},
		"no longer trusted":  {func(a *attempt) { a.Rules.Keys = nil }, "untrusted-key"},
		"forged":             {func(a *attempt) { a.approval.Grant.Reusable = true }, "bad-signature"},
		"the clock set back": {func(a *attempt) {
			a.record(journal.KindRequest, journal.Request{Stamp: journal.Stamp{Time: start.Add(2 * time.Hour)}})
		}, "expired"},
		"the evidence key": {func(*attempt) { moveHome(t, home) }, "evidence-key"},
	} {
		moveHome(t, t.TempDir())
		j, err := journal.Open(ctx, filepath.Join(t.TempDir(), "journal.db"))
		if err != nil {
			t.Fatal(err)
		}
		a := &attempt{Approvals: granter, request: asked}
		var claim Claim
		if a.approval, err = granter.sign(ctx, asked, key, Terms{}); err == nil {
			err = j.Update(ctx, journal.Crash, func(tx *journal.Tx) (err error) {
				a.record = func(kind string, payload any) { _, err = tx.Append(ctx, kind, asked.ID, payload) }
				test.change(a)
				if a.record(journal.KindApproval, a.approval); err == nil {
					claim, err = a.Claim(ctx, tx, a.request)
				}
				return err
			})
		}
		if err != nil || j.Close() != nil {
			t.Fatal(name, err)
		}
		if claim.Granted != (test.rule == "") || !claim.Granted && claim.Objections[0].Rule != test.rule {
			t.Errorf("%s: got %+v", name, claim)
		}
	}
}
