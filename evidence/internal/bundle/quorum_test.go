package bundle

import (
	"encoding/json"
	"path/filepath"
	"testing"
	"time"

	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/evidence/sign"
	"github.com/universal-agent-harness/uah/policies"
)

func TestACallThatNeededTwoApproversMustShowThem(t *testing.T) {
	var keys [2]string
	for i := range keys {
		key, _, err := sign.Generate(filepath.Join(t.TempDir(), "key"), nil)
		if err != nil {
			t.Fatal(err)
		}
		keys[i] = key.String()
	}
	noon := time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	call := journal.Call{Request: "abc", Approval: "abc", Outcome: policies.Allow}
	call.Time, call.Decided = noon, []policies.Record{{Decision: policies.Decision{Ask: []policies.Reason{{Approvers: 2}}}}}
	payload, err := json.Marshal(call)
	if err != nil {
		t.Fatal(err)
	}
	for name, change := range map[string]func(*Approval, *journal.Receipt){
		"two people":          nil,
		"one key twice":       func(a *Approval, _ *journal.Receipt) { a.Key = keys[1] },
		"one person's keys":   func(a *Approval, _ *journal.Receipt) { a.Approver = "Ben/token" },
		"for another request": func(a *Approval, _ *journal.Receipt) { a.Grant.Request = "def" },
		"for an earlier call": func(_ *Approval, r *journal.Receipt) { r.Time = noon.Add(-time.Minute) },
		"a prompt":            func(_ *Approval, r *journal.Receipt) { r.Kind = "prompt" },
	} {
		c := Contents{Story: newStory()}
		for i, person := range []string{"ana", "ben"} {
			c.Approvals = append(c.Approvals, Approval{Grant: journal.Grant{Request: "abc", Nonce: person}, Key: keys[i], Approver: person})
			c.Story.Receipts = append(c.Story.Receipts, journal.Receipt{Stamp: journal.Stamp{Time: noon}, Request: "abc", Kind: "signed", Nonce: person})
		}
		if change != nil {
			change(&c.Approvals[0], &c.Story.Receipts[0])
		}
		if err := c.Story.takeCall(Event{Event: journal.Event{Payload: payload}}); err != nil {
			t.Fatal(err)
		}
		if err := c.checkQuorums(); (err == nil) != (change == nil) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
