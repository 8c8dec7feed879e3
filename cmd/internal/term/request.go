package term

import (
	"cmp"
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/internal/grants"
)

const (
	// A run of blanks that is longer than this is counted instead of shown, since it could push a command off the screen.
	maxBlankLines = 2
	maxBlanks     = 40
	// A request that is larger than this may not fit on a screen, so its size is given after it.
	screenLines = 15
	screenBytes = 1000
)

// Request shows all of what a person is asked to sign.
func (s *Stream) Request(request journal.Request, text string) {
	s.requestHeading(request.ID, asker(request), request.Kind, request.Cycle)
	s.requestText(text)
	for _, reason := range request.Reasons {
		s.requestReason(grants.Reason{Rule: reason.Rule, Message: reason.Message, Approvers: reason.Approvers})
	}
	s.requestCautions(text, request.Conceals)
}

// ExportedRequest shows a request from another machine: every field, apart from digests.
func (s *Stream) ExportedRequest(r grants.Request) {
	s.requestHeading(r.ID, cmp.Or(r.Asker, "someone"), r.Kind, r.Cycle)
	s.Printf("Worktree: %s\nAsked:    %s\n", visible(r.Worktree), r.Asked.Local().Format(time.DateTime))
	if r.Summary != "" {
		s.Printf("In short: %s\n", visible(r.Summary))
	}
	s.requestText(r.Text)
	for _, reason := range r.Reasons {
		s.requestReason(reason)
	}
	s.requestCautions(r.Text, false)
	s.Printf("A grant serves once, for this %s alone, within %s.\n", visible(r.Kind), r.Life())
}

func (s *Stream) requestHeading(id, asker, kind, cycle string) {
	s.Printf("Request %s: %s asks for this %s", Strong.Of(visible(id)), visible(asker), visible(kind))
	if cycle != "" {
		s.Printf(", in cycle %s", visible(cycle))
	}
	s.Printf("\n")
}

// requestText sets a margin, which keeps the request's text from passing for uah's own.
func (s *Stream) requestText(text string) {
	s.Printf("\n")
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	for len(lines) > 0 {
		blank := 0
		for blank < len(lines) && strings.Trim(lines[blank], " \t") == "" {
			blank++
		}
		if blank > maxBlankLines {
			s.Printf("  %s\n", Notice.Of(fmt.Sprintf(": %d empty lines", blank)))
			lines = lines[blank:]
			continue
		}
		s.Printf("  %s %s\n", Faint.Of("|"), Lines(visible(lines[0])))
		lines = lines[1:]
	}
	s.Printf("\n")
}

func (s *Stream) requestReason(reason grants.Reason) {
	about := "rule " + visible(reason.Rule)
	if reason.Approvers > 1 {
		about += fmt.Sprintf(", %d approvers", reason.Approvers)
	}
	s.Printf("%s %s\n", visible(reason.Message), Faint.Of("("+about+")"))
}

// requestCautions come last, where they are still on the screen when the question is put.
func (s *Stream) requestCautions(text string, conceals bool) {
	if lines := strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1; lines > screenLines || len(text) > screenBytes {
		s.Printf("%s it has %d lines and %d bytes. Read it from its start.\n", Notice.Of("Long:"), lines, len(text))
	}
	if conceals {
		s.Printf("%s what is redacted holds spaces or shell syntax, and could hide a command.\n", Bad.Of("Hidden:"))
	} else if n := strings.Count(text, "[redacted:"); n > 0 {
		s.Printf("%s it has secrets (%d), and a yes covers whatever they are. Look at where each stands.\n", Notice.Of("Redacted:"), n)
	}
	if strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }) {
		s.Printf("%s it has characters outside ASCII, which may look like others.\n", Notice.Of("Unicode:"))
	}
}

// visible spells out each character that would show as nothing or as a blank, and counts long runs of blanks.
func visible(text string) string {
	var out strings.Builder
	for text != "" {
		rest := strings.TrimLeft(text, " \t")
		if blanks := text[:len(text)-len(rest)]; len(blanks)+7*strings.Count(blanks, "\t") > maxBlanks {
			fmt.Fprintf(&out, " [%d blanks] ", len(blanks))
		} else {
			out.WriteString(blanks)
		}
		end := strings.IndexAny(rest, " \t")
		if end < 0 {
			end = len(rest)
		}
		for _, r := range rest[:end] {
			const brailleBlank = '\u2800'
			if !unicode.IsPrint(r) || r == brailleBlank || unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point) {
				out.WriteString(strings.Trim(fmt.Sprintf("%+q", r), "'"))
			} else {
				out.WriteRune(r)
			}
		}
		text = rest[end:]
	}
	return out.String()
}
