package bundle

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/internal/own"
	"github.com/universal-agent-harness/uah/policies"
)

// callGist is what is read of every call. A journal is nearly all calls, so only those that were objected to are decoded.
type callGist struct {
	outcome, request string
	unenforced       bool
	approved         bool
	// probe and ownTool mark the shell calls that no shell runs.
	probe, ownTool bool
	// input is the JSON that the policies saw. It is empty for a call that was not judged.
	input string
}

func readCall(e Event) (call callGist) {
	gjson.ParseBytes(e.Payload).ForEach(func(field, value gjson.Result) bool {
		switch field.Str {
		case "outcome":
			call.outcome = value.Str
		case "paused", "observed":
			call.unenforced = call.unenforced || value.Bool()
		case "request":
			call.request = value.Str
		case "approval":
			call.approved = true
		case "via":
			call.ownTool = value.Str == own.ViaTools
		case "session":
			call.probe = own.IsProbe(value.Str)
		case "decided":
			call.input = value.Get("0.input").Raw
		}
		return true
	})
	return call
}

// mayRun is false only for a call that was blocked. One that asks may get a yes in the runtime's own prompt.
func (c callGist) mayRun() bool { return c.outcome != policies.Deny.String() || c.unenforced }

func (s *Story) takeCall(e Event) error {
	gist := readCall(e)
	s.Watched.takeCall(gist)
	s.Commands.takeCall(e, gist)
	if gist.unenforced {
		s.Calls.Unenforced++
	}
	switch gist.outcome {
	case policies.Allow.String():
		if s.Calls.Allowed++; gist.approved {
			return s.takeApproved(e)
		}
		return nil
	case policies.Ask.String():
		s.Calls.Asked++
	default:
		s.Calls.Denied++
	}
	var call journal.Call
	if len(s.Refusals) < maxRefusals {
		if err := e.Decode(&call); err != nil {
			return err
		}
	}
	refusal := Refusal{Tool: call.Tool, Summary: call.Summary, Outcome: strings.Clone(gist.outcome), Unenforced: gist.unenforced}
	if call.Error != "" {
		refusal.Reasons = []policies.Reason{{Rule: "could-not-decide", Message: call.Error}}
	}
	return s.refuse(e, call.Stamp, refusal)
}
