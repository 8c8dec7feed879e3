package term

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/internal/paths"
	"github.com/universal-agent-harness/uah/policies"
)

// Status prints the path with the present step, the criteria, and what to do next.
func (s *Stream) Status(status engine.Status) {
	if status.State == "none" {
		s.Printf("No cycle has been started here.\n")
		s.next(status, true)
		return
	}
	s.Printf("Cycle %s is in the state %s", status.Cycle, Strong.Of(status.State))
	if status.Reason != "" {
		s.Printf(": %s", firstLine(status.Reason))
	}
	s.Printf("\n")
	if status.Next.Action != journal.ActionStart {
		s.path(status)
		s.standing(status)
	} else if status.Bundle != "" {
		s.Printf("Its evidence is %s\n", status.Bundle)
	}
	s.Warnings(status.Warnings)
	s.next(status, true)
}

func (s *Stream) path(status engine.Status) {
	path, here := append(slices.Clone(status.Path), "closed"), cmp.Or(status.Interrupted, status.State)
	if here == "correction" {
		path = slices.Insert(path, slices.Index(path, "implement"), here)
	}
	s.Printf("\n  ")
	for i, state := range path {
		if i > 0 {
			s.Printf(" %s ", Faint.Of(">"))
		}
		switch present := slices.Index(path, here); {
		case i < present:
			s.Printf("%s", Good.Of(state))
		case i == present:
			s.Printf("%s", Strong.Of("["+state+"]"))
		default:
			s.Printf("%s", Faint.Of(state))
		}
	}
	s.Printf("\n\n")
}

var criterionStyles = map[string]Style{"met": Good, "unmet": Bad, "stale": Notice}

func (s *Stream) standing(status engine.Status) {
	row := func(label, format string, args ...any) {
		s.Printf("  %-12s"+format+"\n", append([]any{Faint.Of(label)}, args...)...)
	}
	goal := status.Goal
	row("goal", "%s: %s", goal.ID, goal.Outcome)
	for _, c := range status.Acceptance {
		row("acceptance", "%-5s %s: %s", criterionStyles[c.Status].Of(c.Status), c.ID, cmp.Or(c.Review, "gate "+c.Gate+" passes"))
	}
	for _, constraint := range goal.Constraints {
		row("constraint", "%s", constraint)
	}
	if status.State == "capitalise" {
		for _, item := range goal.Capitalise {
			row("to keep", "%s", item)
		}
	}
	switch lock := status.Lock; {
	case lock.Holder == "":
		row("lock", "free")
	case lock.Expired:
		row("lock", "%s, but it has %s", lock.Holder, Notice.Of("expired"))
	default:
		row("lock", "%s, until %s", lock.Holder, lock.Expires.Local().Format(time.DateTime))
	}
	row("corrections", "%d of %d spent", status.Corrections, goal.Limits.Corrections)
	if status.Previous != "" {
		row("follows", "%s, which failed", status.Previous)
	}
	for _, item := range status.Todo {
		if !item.Done {
			row("to do", "%d. %s", item.Number, firstLine(item.Text))
		}
	}
	s.Printf("\n")
}

// next leaves out, unless all is set, what is missing only because the command has not been run yet.
func (s *Stream) next(status engine.Status, all bool) {
	for _, reason := range status.Next.Missing {
		if all || !slices.Contains([]string{"artefact", "gates"}, reason.Rule) {
			s.Printf("%s %s\n", Notice.Of("missing:"), reason.Message)
			if reason.Next != "" && reason.Next != status.Next.Command && !slices.Contains([]string{"artefact", "gates", "review"}, reason.Rule) {
				s.Printf("         %s\n", Faint.Of(reason.Next))
			}
		}
	}
	s.Printf("next: %s\n", status.Next.Command)
}

// Warnings prints what does not stop a step.
func (s *Stream) Warnings(reasons []policies.Reason) {
	for _, reason := range reasons {
		s.Printf("%s %s\n", Notice.Of("warning:"), reason.Message)
		if reason.Next != "" {
			s.Printf("         %s\n", Faint.Of(reason.Next))
		}
	}
}

// MoveResult is the status after a move, and what came of the move.
type MoveResult struct {
	engine.Status
	engine.Outcome
	Handoff *engine.Handoff `json:"handoff,omitempty"`
	// Asked is the move's action.
	Asked journal.Action `json:"-"`
}

// Print says what came of the move. [Stream.Refused] gives the reasons against one that was not taken.
func (v MoveResult) Print(out *Stream) {
	if v.Handoff == nil {
		out.moved(v.Asked, v.Outcome, v.Status)
		return
	}
	out.Warnings(v.Decision.Warn)
	out.Printf("%s", Lines(v.Handoff.Markdown()))
}

func (s *Stream) moved(action journal.Action, outcome engine.Outcome, status engine.Status) {
	if outcome.Check != nil {
		s.Check(outcome.Check, false)
	}
	s.Printf("%s", Lines(outcome.Diff))
	if !outcome.Taken() {
		return
	}
	for _, file := range outcome.Files {
		s.Printf("Put back as it was: %s\n", file)
	}
	for _, setback := range outcome.Setbacks {
		s.Printf("%s %s\n", Bad.Of("sent back:"), setback.Message)
	}
	s.headline(action, outcome, status)
	for _, entry := range outcome.Proposed {
		s.Printf("%s %s\n", Faint.Of("proposed for uah memory:"), entry)
	}
	// A warning about the files is news only if it still holds after the step.
	warnings := slices.DeleteFunc(slices.Clone(outcome.Decision.Warn), func(r policies.Reason) bool {
		return slices.ContainsFunc(slices.Concat(status.Warnings, status.Next.Missing), func(now policies.Reason) bool { return now.Rule == r.Rule })
	})
	s.Warnings(append(warnings, status.Warnings...))
	if status.State != "archived" {
		s.next(status, false)
	}
}

func (s *Stream) headline(action journal.Action, outcome engine.Outcome, status engine.Status) {
	switch {
	case action == journal.ActionStart:
		s.Printf("Started cycle %s. Its goal and rules are frozen.\n", Strong.Of(status.Cycle))
		s.path(status)
		s.standing(status)
	case status.State == "archived":
		s.Printf("Cycle %s is %s and archived. Its evidence is %s\n", status.Cycle, Good.Of("closed"), status.Bundle)
	case status.State == "failed" && action != journal.ActionAbort:
		s.Printf("Cycle %s has %s: its %d corrections are spent. It is archived, and the files are as you left them.\n",
			status.Cycle, Bad.Of("failed"), status.Corrections)
	case status.State == "failed":
		s.Printf("Cycle %s is aborted and archived. The files are as you left them.\n", status.Cycle)
	case status.State == "correction" && outcome.From != status.State:
		s.Printf("%s > %s, %d of %d\n", outcome.From, Strong.Of(status.State), status.Corrections, status.Goal.Limits.Corrections)
	case status.Interrupted != "" && outcome.From != status.State:
		s.Printf("The cycle is %s, and the lock is free. The handoff is %s/%s\n", Strong.Of(status.State), paths.State, paths.HandoffText)
	case outcome.From != status.State:
		s.Printf("%s > %s\n", outcome.From, Strong.Of(status.State))
	case action == journal.ActionRelease:
		s.Printf("The lock is free.\n")
	case action == journal.ActionTodo:
		s.todo(status.Todo)
	default:
		s.Printf("Recorded the %s as event %d.\n", string(action), outcome.Event)
	}
}

// Refused lists every reason against a command, each with its own way forward.
// Where a reason only points at the status, next stands in.
func (s *Stream) Refused(what string, decision policies.Decision, next string) {
	s.Printf("uah: %s: %s\n", Bad.Of("refused"), what)
	for _, reason := range slices.Concat(decision.Deny, decision.Ask) {
		s.Printf("  %s %s\n", reason.Message, Faint.Of("(rule "+reason.Rule+")"))
		if reason.Next == "" || reason.Next == "uah cycle status" {
			reason.Next = next
		}
		if reason.Next != "" {
			s.Printf("    next: %s\n", reason.Next)
		}
	}
}

// TodoList is a cycle's list of things to do.
type TodoList struct {
	Versioned
	Todo []journal.Todo `json:"todo"`
}

// Print gives a line for each item.
func (v TodoList) Print(out *Stream) {
	if len(v.Todo) == 0 {
		out.Printf("The list is empty.\nnext: uah cycle todo add TEXT\n")
	}
	out.todo(v.Todo)
}

func (s *Stream) todo(items []journal.Todo) {
	for _, item := range items {
		box := "[ ]"
		if item.Done {
			box = "[x]"
		}
		s.Printf("%s %d. %s\n", box, item.Number, item.Text)
	}
}

// CycleLog is the steps that were taken and refused.
type CycleLog struct {
	Versioned
	Steps []engine.Step `json:"steps"`
}

// Print gives a line for each step, under its cycle.
func (v CycleLog) Print(out *Stream) {
	if len(v.Steps) == 0 {
		out.Printf("No cycle has been started here.\n")
	}
	for i, step := range v.Steps {
		if i == 0 || step.Cycle != v.Steps[i-1].Cycle {
			out.Printf("%s\n", Strong.Of(cmp.Or(step.Cycle, "(no cycle)")))
		}
		action, states := Style("").Of(string(step.Action)), step.From
		if step.To != step.From {
			states += " > " + step.To
		}
		if len(step.Refused) > 0 {
			action = Bad.Of(string(step.Action))
		}
		out.Printf("%5d  %s  %-10s %-10s %-22s %s\n", step.Event, Faint.Of(step.Time.Local().Format(time.DateTime)), step.Worker, action, states, aboutStep(step))
	}
}

func aboutStep(step engine.Step) string {
	var parts []string
	add := func(when bool, format string, args ...any) {
		if when {
			parts = append(parts, fmt.Sprintf(format, args...))
		}
	}
	for _, reason := range step.Refused {
		add(true, "refused by %s", reason.Rule)
	}
	add(step.Displaced != "", "took over from %s", step.Displaced)
	if proof := step.Proof; proof != nil {
		add(true, "%s, %d tests, tree %.8s", proof.Verdict, proof.Tests.Total, proof.Trees[0])
	}
	if step.Review != nil {
		add(true, "%s", step.Review.Verdict)
	}
	if step.Todo != nil {
		add(true, "%d. %s", step.Todo.Number, firstLine(step.Todo.Text))
		add(step.Todo.Done, "done")
	}
	add(step.Work != nil && step.Work.Patch != "", "checkpoint")
	add(step.Note != "", "%s", firstLine(step.Note))
	return strings.Join(parts, "; ")
}

func firstLine(text string) string {
	const room = 100
	line, _, cut := strings.Cut(text, "\n")
	if runes := []rune(line); cut || len(runes) > room {
		return string(runes[:min(len(runes), room)]) + " …"
	}
	return line
}
