package term

import (
	"cmp"
	"strings"
	"time"

	"github.com/universal-agent-harness/uah/evidence/journal"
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
}

// Print gives only the answer, because [Stream.Request] has shown the request before the question.
func (v RequestAnswer) Print(out *Stream) {
	if v.Revoked {
		out.Printf("Request %s is turned down, and no approval of it holds.\n", v.Request.ID)
	}
	if v.Grant != nil {
		out.Granted(*v.Grant)
	}
}

// Request shows all of what a person is asked to sign.
func (s *Stream) Request(request journal.Request, text string) {
	s.Printf("Request %s: %s asks for this %s", Strong.Of(request.ID), asker(request), request.Kind)
	if request.Cycle != "" {
		s.Printf(", in cycle %s", request.Cycle)
	}
	s.Printf("\n\n")
	// The margin keeps the request's text from passing for uah's own.
	for line := range strings.Lines(text) {
		s.Printf("  %s %s\n", Faint.Of("|"), Lines(strings.TrimSuffix(line, "\n")))
	}
	s.Printf("\n")
	for _, reason := range request.Reasons {
		s.Printf("%s %s\n", reason.Message, Faint.Of("(rule "+reason.Rule+")"))
	}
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
