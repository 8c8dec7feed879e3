package term

import (
	"fmt"
	"strings"
	"time"

	"github.com/universal-agent-harness/uah/gates"
	"github.com/universal-agent-harness/uah/internal/checks"
)

// How much of a gate is shown unless all is asked for.
const (
	shownFailures    = 10
	shownNotes       = 3
	shownDetails     = 3
	shownDetailLines = 8
	shownSteps       = 3
	shownHeadline    = 160
	shownWidth       = 400
)

var verdictStyles = map[gates.Verdict]Style{gates.Error: Notice, gates.Fail: Bad, gates.Pass: Good, gates.Skipped: Faint}

// Check prints a check: a line for each gate with its problems under it, and the verdict last.
func (s *Stream) Check(result *gates.Result, all bool) {
	width := 0
	for _, gate := range result.Gates {
		width = max(width, len(gate.Name))
	}
	for _, gate := range result.Gates {
		word := strings.TrimSuffix(gate.Verdict.String(), "ped")
		s.Printf("%-5s  %s", verdictStyles[gate.Verdict].Of(word), Strong.Of(gate.Name))
		if headline := gate.Headline(); headline != "" {
			s.Printf("%s  %s", strings.Repeat(" ", width-len(gate.Name)), clip(headline, shownHeadline, all))
		}
		if gate.Took >= time.Second {
			s.Printf("  %s", Faint.Of(gate.Took.Round(100*time.Millisecond).String()))
		}
		s.Printf("\n")
		if gate.Verdict != gates.Skipped {
			gateBody{s, all}.print(gate)
		}
	}
	s.Printf("\n")
	for _, note := range result.Notes {
		s.Printf("%s %s\n", Notice.Of("note:"), note)
	}
	s.Printf("%s  %s  %s\n", verdictStyles[result.Verdict].Of(fmt.Sprintf("%-5s", strings.ToUpper(result.Verdict.String()))),
		"gates: "+result.Tally(), Faint.Of(fmt.Sprintf("tree %.12s", result.Tree)))
}

// gateBody prints what lies under a gate's line.
type gateBody struct {
	*Stream
	all bool
}

const indent = "       "

func (b gateBody) print(gate gates.Gate) {
	for _, reason := range gate.OtherReasons() {
		b.reason("", reason)
	}
	failing := gate.Having("failing")
	b.failures(failing)
	// A failed test's own message says more than the end of the log does.
	if gate.Command != nil && gate.Command.Output != "" && (b.all || len(failing) == 0) {
		b.quote(gate.Command.Output, -1)
	}
	for _, next := range first(gate.Next, shownSteps, b.all) {
		b.Printf(indent+"%s %s\n", Strong.Of("next:"), next)
	}
	for _, warning := range gate.Warnings {
		b.reason("warning: ", warning)
	}
	b.findings("waived: ", gate.Having("waived"), shownNotes)
	notes, added := gate.Notes(), 0
	for _, note := range notes {
		if note.New() || checks.Of(gate.Plugin).ListsNotes {
			added++
		}
	}
	b.findings("note: ", notes, max(shownNotes, added))
}

func (b gateBody) reason(label, reason string) {
	rule, message, _ := strings.Cut(reason, ": ")
	message, rest, _ := strings.Cut(message, "\n")
	b.Printf(indent+"%s%s  %s\n", Notice.Of(label), inert(clip(message, 2*shownWidth, b.all)), Faint.Of("["+rule+"]"))
	b.quote(rest, -1)
}

func (b gateBody) findings(label string, findings []gates.Finding, limit int) {
	shown := first(findings, limit, b.all)
	for i, f := range shown {
		message, rest, _ := strings.Cut(f.Message, "\n")
		b.Printf(indent+"%s", Faint.Of(label))
		if place := f.Place(); place != "" {
			b.Printf("%s: ", Strong.Of(inert(place)))
		}
		b.Printf("%s  %s\n", inert(clip(message, shownWidth, b.all)), Faint.Of("["+f.Rule+"]"))
		if f.Waiver != "" {
			b.quote(f.Waiver, -1)
		} else if b.all || label == "" && i < shownDetails {
			b.quote(strings.Trim(rest+"\n"+f.Fact("detail"), "\n"), shownDetailLines)
		}
	}
	if more := len(findings) - len(shown); more > 0 {
		b.Printf(indent+"%s\n", Faint.Of(fmt.Sprintf("%sand %d more; --verbose lists all", label, more)))
	}
}

// quote sets off text that is not uah's own. The bar also keeps a CI runner from obeying it.
func (b gateBody) quote(text string, limit int) {
	if text == "" {
		return
	}
	lines := strings.Split(strings.ReplaceAll(text, "\t", "    "), "\n")
	shown := first(lines, limit, b.all || limit < 0)
	if len(shown) < len(lines) {
		shown = append(shown, "…")
	}
	for _, line := range shown {
		b.Printf(indent+"%s%s\n", Faint.Of("│"), strings.TrimRight(" "+clip(line, shownWidth, b.all), " "))
	}
}

func first[T any](list []T, n int, all bool) []T {
	if all || len(list) <= n {
		return list
	}
	return list[:n]
}

func clip(text string, width int, all bool) string {
	if runes := []rune(text); !all && len(runes) > width {
		return string(runes[:width]) + "…"
	}
	return text
}

// inert keeps text that may start a line from being one of GitHub's workflow commands.
func inert(text string) string {
	if strings.HasPrefix(strings.TrimSpace(text), "::") {
		return `\` + text
	}
	return text
}
