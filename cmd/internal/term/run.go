package term

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/universal-agent-harness/uah/cmd/internal/runner"
	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/evidence/journal"
)

const runRow = "%-11s %s"

// TurnBegan starts the line that [Stream.TurnEnded] finishes.
func (s *Stream) TurnBegan(t journal.Turn) { s.Printf(runRow+" … ", Strong.Of(t.State), t.Worker) }

// TurnEnded prints how a worker's session went.
func (s *Stream) TurnEnded(t journal.Turn) {
	style := Notice
	if t.Ending == "done" {
		style = Good
	}
	s.Printf("%s %s\n", style.Of(t.Ending), Faint.Of(fmt.Sprintf("(%.0f s%s)", t.Seconds, spent(t))))
	if t.Detail != "" {
		s.Printf(runRow+"\n", "", t.Detail)
	}
}

// CallsRefused prints what a worker did not get in its session.
func (s *Stream) CallsRefused(calls []runner.RefusedCall) {
	const shown = 10
	for _, call := range calls[:min(len(calls), shown)] {
		s.Printf(runRow+" %s: %s\n", "", Bad.Of("refused:"), call.Call, call.Why)
		if call.Request != "" {
			s.Printf(runRow+"\n", "", Faint.Of("to allow it: uah approve "+call.Request))
		}
	}
	if len(calls) > shown {
		s.Printf(runRow+"\n", "", fmt.Sprintf("and %d more: see uah log", len(calls)-shown))
	}
}

// RunWaits says how to answer a request that a run waits for.
func (s *Stream) RunWaits(w runner.Waiting) {
	s.Printf(runRow+" until %s, for request %s: %s\n", "", Notice.Of("waiting"), w.Until.Format(time.DateTime+" MST"), w.Request, w.Call)
	if w.NotExported != nil {
		s.Printf(runRow+" %s\n", "", Bad.Of("not exported:"), w.NotExported)
	}
	if w.File != "" {
		s.Printf(runRow+"\n", "", "sign "+w.File+" with uah approve --sign, and put the grant beside it as "+w.Request+".grant.json")
	} else if w.Exported != nil {
		s.Printf(runRow+"\n", "", "sign this with uah approve --sign, and give the grant to uah approve --import in this worktree:")
		_, _ = s.Write(w.Exported) // it is printable ASCII
	}
}

// RunHeard prints what came of a request that a run waits for.
func (s *Stream) RunHeard(news string) { s.Printf(runRow+"\n", "", news) }

// spent sums what was reported, and says nothing of the rest.
func spent(turns ...journal.Turn) string {
	var text strings.Builder
	for i, format := range []string{", %.0f tokens in", ", %.0f out", ", $%.2f"} {
		sum, reported := 0.0, 0
		for _, t := range turns {
			if figure := []*float64{t.InputTokens, t.OutputTokens, t.CostUSD}[i]; figure != nil {
				sum, reported = sum+*figure, reported+1
			}
		}
		if reported > 0 {
			fmt.Fprintf(&text, format, sum)
		}
		if reported > 0 && reported < len(turns) {
			fmt.Fprintf(&text, " (from %d of them)", reported)
		}
	}
	return text.String()
}

// RunMoved prints what the engine measured or objected to in a step of a run.
func (s *Stream) RunMoved(action journal.Action, outcome engine.Outcome) {
	if outcome.Check != nil {
		s.Printf(runRow+"\n", Strong.Of(outcome.From), "gates: "+outcome.Check.Tally())
	}
	for _, setback := range outcome.Setbacks {
		s.Printf(runRow+" %s\n", "", Bad.Of("sent back:"), setback.Message)
	}
	if action == journal.ActionAdvance || action == journal.ActionClose {
		for _, reason := range outcome.Decision.Deny {
			s.Printf(runRow+" %s\n", "", Bad.Of("refused:"), reason.Message)
		}
	}
}

// Ran prints where a run left the cycle.
func (s *Stream) Ran(r runner.Result) {
	s.Printf("\nSessions: %d%s.\n", len(r.Turns), spent(r.Turns...))
	if n := len(r.RefusedCalls); n > 0 {
		s.Printf("Calls %s: %d. The work went on without any that nobody approved; uah log lists each.\n", Bad.Of("refused"), n)
	}
	switch r.State {
	case "archived":
		if !slices.Contains(r.Path, "review") {
			s.Printf("Nobody reviewed the work, because neither the profile nor the goal asks for that.\n")
		}
		s.Printf("Cycle %s is %s.\nnext: uah evidence show %s\n", r.Cycle, Good.Of("closed"), r.Bundle)
	case "failed":
		s.Printf("Cycle %s has %s, with %d corrections spent. The files are as the workers left them.\nnext: uah cycle log\n", r.Cycle, Bad.Of("failed"), r.Corrections)
	default:
		s.Printf("Cycle %s is %s: %s\nnext: the same command resumes it. To look first: uah cycle handoff\n", r.Cycle, Notice.Of(r.State), r.Reason)
	}
}
