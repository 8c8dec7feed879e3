package term

import (
	"cmp"
	"strings"
	"time"

	"github.com/universal-agent-harness/uah/evidence/journal"
)

// Requests lists what waits for an approval.
func (s *Stream) Requests(requests []journal.Request) {
	if len(requests) == 0 {
		s.Printf("Nothing waits for an approval.\n")
		return
	}
	for _, request := range requests {
		about := request.Text
		if request.Kind != "call" && len(request.Reasons) > 0 {
			about = request.Kind + ": " + request.Reasons[0].Message
		}
		s.Printf("%s  %s  %-10s %s\n", Strong.Of(request.ID), Faint.Of(request.Time.Local().Format(time.DateTime)), asker(request), firstLine(about))
	}
	s.Printf("next: uah approve %s\n", requests[len(requests)-1].ID)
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
