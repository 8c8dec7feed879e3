package term

import (
	"cmp"
	"time"

	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/policies"
)

// RequestList is what waits for an approval.
type RequestList struct {
	Versioned
	Requests []journal.Request `json:"requests"`
	// NoApprover is true while no key may approve.
	NoApprover bool `json:"-"`
}

// Print gives a line for each request.
func (v RequestList) Print(out *Stream) {
	if len(v.Requests) == 0 {
		out.Printf("Nothing waits for an approval.\n")
		if v.NoApprover {
			out.Printf("No key may approve here yet.\nnext: uah approve --enrol\n")
		}
		return
	}
	for _, request := range v.Requests {
		about := request.Text
		if request.Kind != "call" && len(request.Reasons) > 0 {
			about = request.Kind + ": " + request.Reasons[0].Message
		}
		asked := request.Time.Local().Format(time.DateTime)
		out.Printf("%s  %s  %-10s %s\n", Strong.Of(request.ID), Faint.Of(asked), asker(request), firstLine(about))
	}
	out.Printf("next: uah approve %s\n", v.Requests[len(v.Requests)-1].ID)
}

// RequestAnswer is a request, and what a person did about it.
type RequestAnswer struct {
	Versioned
	Request journal.Request `json:"request"`
	Text    string          `json:"text"`
	Grant   *journal.Grant  `json:"grant,omitempty"`
	Revoked bool            `json:"revoked,omitempty"`
	// Waits says why the grant is not enough by itself.
	Waits []policies.Reason `json:"waits,omitempty"`
}

// Print gives only the answer, because [Stream.Request] has shown the request before the question.
func (v RequestAnswer) Print(out *Stream) {
	if v.Revoked {
		out.Printf("Request %s is turned down, and no approval of it holds.\n", v.Request.ID)
	}
	if v.Grant == nil {
		return
	}
	if len(v.Waits) == 0 {
		out.Granted(*v.Grant)
		return
	}
	out.Printf("Signed by %s, and the request %s.\n", v.Grant.Approver, Notice.Of("still waits"))
	for _, reason := range v.Waits {
		out.Printf("%s %s\n", reason.Message, Faint.Of("(rule "+reason.Rule+")"))
	}
	out.Printf("next: another approver runs uah approve %s, or signs what uah approve %[1]s --export prints\n", v.Request.ID)
}

// GrantRefused is why a grant was not imported.
type GrantRefused struct {
	Versioned
	Refused []policies.Reason `json:"refused"`
}

// Signed says what to do with a grant that was signed for another machine.
func (s *Stream) Signed(grant journal.Grant, fingerprint string) {
	s.Printf("%s with the key %s. It can be used once, until %s\n", Good.Of("Signed"), fingerprint, grant.Expires.Local().Format(time.DateTime))
	s.Printf("next: in the worktree that asked: uah approve --import FILE\n")
}

func asker(request journal.Request) string { return cmp.Or(request.Worker, request.Runtime, "someone") }

// Granted says what a new approval allows.
func (s *Stream) Granted(grant journal.Grant) {
	uses, until := "once", "until it is revoked with: uah approve "+grant.Request+" --revoke"
	if grant.Reusable {
		uses = "any number of times"
	}
	if !grant.Expires.IsZero() {
		until = "until " + grant.Expires.Local().Format(time.DateTime)
	}
	s.Printf("%s by %s. It can be used %s, %s\nnext: have exactly the same %s made again\n", Good.Of("Approved"), grant.Approver, uses, until, grant.Kind)
}
