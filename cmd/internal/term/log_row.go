package term

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/internal/watched"
)

// logRow holds the fields, of any kind of event, that its line shows.
type logRow struct {
	journal.Gist
	Request, Tool, Summary, Error, Approval    string
	Paused, Observed, Lifted                   bool
	Agent, Goal, By, Reason                    string
	Until                                      time.Time
	Action, From, To, Note, Text               string
	Kind, Approver, Name, Role, Ending, Detail string
	Held                                       bool
	For, Tier, Why, Host                       string
	Allowed                                    bool
	Denied                                     []journal.Denial
	Grant                                      struct{ Approver, Text string }
	Result                                     struct {
		Verdict string
		Gates   []struct{ Name, Verdict string }
	}
}

func readRow(e journal.Event) (row logRow) {
	_ = json.Unmarshal(e.Payload, &row) // a damaged event is still listed
	return row
}

var outcomeStyles = map[string]Style{"allow": Good, "pass": Good, "ask": Notice, "deny": Bad, "fail": Bad, "error": Bad}

func outcomeOf(word string) Styled { return outcomeStyles[word].Of(word) }

// describe gives an event's one word, and the rest of its line.
func (r logRow) describe(kind string) (Styled, string) {
	call := strings.TrimSpace(r.Tool + " " + r.Summary)
	switch kind {
	case journal.KindCall:
		return r.describeCall(call)
	case journal.KindResult:
		if r.Failed {
			return Faint.Of("failed"), call + ": " + r.Error
		}
		return Faint.Of("ran"), call
	case journal.KindSessionStart, journal.KindSessionEnd:
		return Faint.Of(strings.TrimPrefix(kind, "session_")), "session " + r.Session
	case journal.KindStop:
		return outcomeOf(r.Outcome), r.describeStop("stop")
	case journal.KindUnverified:
		return Notice.Of("unverified"), r.describeStop("stopped all the same")
	case journal.KindPause:
		if !r.Until.After(r.Time) {
			return Notice.Of(kind), "ended by " + r.By
		}
		return Notice.Of(kind), joined(fmt.Sprintf("until %s, by %s", r.Until.Local().Format(time.TimeOnly), cmp.Or(r.By, "a person")), r.Reason)
	case watched.KindHalt, watched.KindTurnedDown:
		return r.describeOrder(kind)
	case journal.KindProof:
		var gates []string
		for _, gate := range r.Result.Gates {
			gates = append(gates, gate.Name+" "+gate.Verdict)
		}
		return outcomeOf(r.Result.Verdict), "gate check: " + strings.Join(gates, ", ")
	case journal.KindReceipt:
		return r.describeReceipt()
	case journal.KindLaunch, journal.KindDenial, journal.KindHost, journal.KindUnconfined:
		return r.describeConfinement(kind, call)
	case journal.KindTool:
		return r.describeTool()
	case journal.KindTurn:
		return Strong.Of(kind), joined("the "+r.Role+"'s session ended as "+r.Ending, r.Detail)
	case journal.KindBinding:
		return Strong.Of(kind), "session " + r.Session + " works as " + r.Worker
	case journal.KindCycle, journal.KindRefusal:
		if r.Action += " at " + r.From; r.To != r.From {
			r.Action = strings.TrimSuffix(r.Action, " at ") + ", to " + r.To
		}
		return Strong.Of(kind), joined(r.Action, r.Note)
	}
	return Strong.Of(kind), joined(cmp.Or(r.Grant.Approver, r.Approver), cmp.Or(r.Grant.Text, r.Text, r.Note, r.Summary))
}

func (r logRow) describeCall(call string) (Styled, string) {
	switch {
	case r.Paused:
		return Notice.Of("unchecked"), call
	case r.Error != "":
		return outcomeOf("error"), call + ": " + r.Error
	case r.Approval != "":
		return Good.Of("approved"), call
	case r.Observed && len(r.Reasons()) > 0:
		return Notice.Of("observed"), call
	}
	return outcomeOf(r.Outcome), call
}

// describeReceipt tells the use of an approval from its withdrawal.
func (r logRow) describeReceipt() (Styled, string) {
	switch {
	case r.Kind == "revoked" && r.Approver == "":
		return Notice.Of("revoked"), joined("request "+r.Request+" was turned down", r.Text)
	case r.Kind == "revoked":
		return Notice.Of("revoked"), joined("the approval by "+r.Approver+" was withdrawn", r.Text)
	case r.Kind == "prompt":
		return Strong.Of(journal.KindReceipt), joined("a yes in the runtime's own prompt, unsigned", r.Text)
	}
	return Strong.Of(journal.KindReceipt), joined("the approval by "+r.Approver+" was used", r.Text)
}

// describeOrder words what a person has told a session.
func (r logRow) describeOrder(kind string) (Styled, string) {
	switch {
	case kind == watched.KindTurnedDown:
		return Notice.Of("reason"), joined(r.By+", on request "+r.Request, r.Reason)
	case r.Lifted:
		return Notice.Of("lifted"), "the halt of session " + r.Session + ", by " + r.By
	}
	return Notice.Of("halted"), joined("session "+r.Session+", by "+r.By, r.Reason)
}

func (r logRow) describeTool() (Styled, string) {
	switch {
	case r.Held:
		return Notice.Of("held"), "MCP tool " + r.Name + " has changed since it was pinned"
	case r.Approval != "":
		return Strong.Of("pinned"), "MCP tool " + r.Name + ", as changed, under approval " + r.Approval
	}
	return Strong.Of("pinned"), "MCP tool " + r.Name
}

func (r logRow) describeConfinement(kind, call string) (Styled, string) {
	switch {
	case kind == journal.KindUnconfined:
		return Notice.Of(kind), call + ": it ran with no launch"
	case kind == journal.KindHost && r.Allowed:
		return outcomeOf("allow"), "host " + r.Host
	case kind == journal.KindHost:
		return outcomeOf("deny"), "host " + r.Host
	case kind == journal.KindDenial:
		var denied []string
		for _, denial := range r.Denied {
			denied = append(denied, denial.Access+" "+denial.Target)
		}
		return Bad.Of("denied"), joined(r.Summary, strings.Join(denied, ", "))
	case r.Tier == "none":
		return Notice.Of(journal.KindUnconfined), joined(r.Summary, r.Why)
	}
	// Without this, a line and the one program of it that is served apart read as the same launch twice.
	purpose := map[string]string{"program": " (the program alone, under its own plan)", "gate": " (for a gate)"}[r.For]
	return Faint.Of(kind), r.Summary + ", at tier " + r.Tier + purpose
}

// joined adds the first line of a note to what it is about.
func joined(what, note string) string {
	note, _, _ = strings.Cut(strings.TrimSpace(note), "\n")
	if what == "" || note == "" {
		return what + note
	}
	return fmt.Sprintf("%s: %.120s", what, note)
}

// describeStop ends with the rules that objected or warned, or with why the stop could not be checked.
func (r logRow) describeStop(what string) string {
	if r.Goal != "" {
		what += ", on goal " + r.Goal
	}
	var rules []string
	for _, record := range r.Decided {
		for _, reason := range slices.Concat(record.Decision.Deny, record.Decision.Ask, record.Decision.Warn) {
			rules = append(rules, reason.Rule)
		}
	}
	return joined(what, cmp.Or(r.Error, strings.Join(rules, ", ")))
}
