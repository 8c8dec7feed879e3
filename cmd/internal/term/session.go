package term

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/universal-agent-harness/uah/engine"
)

// These keep a session of any length to about forty lines of a hundred columns.
const (
	sessionFiles    = 8
	sessionCommands = 6
	sessionRefusals = 4
	sessionPoints   = 3
	sessionNames    = 5
	sessionText     = 50
	sessionLine     = 88
	agentWidth      = 10
	timeOfDay       = "15:04"
)

// Session is the result of "uah session show".
type Session struct {
	Versioned
	engine.SessionReport
	// Root is the worktree that it is shown in.
	Root string `json:"-"`
	All  bool   `json:"-"`
}

// Print answers "what did it do while I was away?".
func (v Session) Print(out *Stream) {
	s := v.Session
	state := "last seen"
	if s.Ended {
		state = "ended"
	}
	out.Printf("%s\n", Strong.Of(strings.TrimSpace(s.Runtime+" session "+clip(s.ID, sessionText, v.All))))
	out.Printf("Began %s, %s %s later. Calls: %d, of which %d asked and %d refused.\n\n",
		s.Began.Local().Format(dayAndTime), state, lasted(s), s.Calls, s.Asked, s.Refused)
	v.printFiles(out)
	v.printCalls(out)
	v.printDenials(out)
	v.printNames(out, "Subagents", v.subagents())
	v.printNames(out, "Worktrees", v.worktrees())
	v.printNames(out, "Hosts", v.Hosts)
	v.printNames(out, "Untrusted", v.Untrusted)
	v.printGates(out)
	out.Printf("%-10s %s\n", Strong.Of("Spend"), spendOf(s.Spend, "not reported"))
	v.printUndo(out)
}

func (v Session) heading(out *Stream, title string, total, shown int, which string) {
	switch {
	case total == 0:
		out.Printf("%-10s none\n", Strong.Of(title))
	case shown < total:
		out.Printf("%-10s %d %s\n", Strong.Of(title), total, Faint.Of(fmt.Sprintf("(the %s %d; --all shows the rest)", which, shown)))
	default:
		out.Printf("%-10s %d\n", Strong.Of(title), total)
	}
}

func latest[T any](list []T, n int, all bool) []T {
	if all {
		return list
	}
	return list[max(len(list)-n, 0):]
}

// folder names a worktree as seen from the one that the session is shown in.
func (v Session) folder(worktree string) string {
	relative, err := filepath.Rel(v.Root, worktree)
	if err != nil || worktree == "" || len(relative) > len(worktree) {
		return worktree
	}
	return filepath.ToSlash(relative)
}

func (v Session) printFiles(out *Stream) {
	shown := first(v.Files, sessionFiles, v.All)
	v.heading(out, "Files", len(v.Files), len(shown), "first")
	for _, file := range shown {
		out.Printf("  %-8s %s\n", file.Action, clip(path.Join(v.folder(file.Worktree), file.Path), sessionLine, v.All))
	}
}

func (v Session) printCalls(out *Stream) {
	var made, stopped []engine.SessionCall
	for _, call := range v.Calls {
		switch {
		case call.Outcome != "allow" && call.Result == "":
			stopped = append(stopped, call)
		case v.All, slices.Contains([]string{"shell", "code", "mcp", ""}, call.Kind):
			made = append(made, call)
		}
	}
	title := "Commands"
	if v.All {
		title = "Calls"
	}
	v.printCallList(out, title, made, sessionCommands)
	v.printCallList(out, "Stopped", stopped, sessionRefusals)
}

func (v Session) printCallList(out *Stream, title string, calls []engine.SessionCall, most int) {
	shown := latest(calls, most, v.All)
	v.heading(out, title, len(calls), len(shown), "last")
	for _, call := range shown {
		text := call.Summary
		if call.Kind != "shell" {
			text = strings.TrimSpace(call.Tool + " " + text)
		}
		out.Printf("  %s  %-10s %s%s\n", Faint.Of(call.Time.Local().Format(timeOfDay)), FateOf(call), clip(text, sessionText, v.All), Faint.Of(v.remarks(call)))
	}
}

// FateOf says in a word what became of a call.
func FateOf(call engine.SessionCall) Styled {
	switch {
	case call.Paused:
		return Notice.Of("unchecked")
	case call.Unconfined:
		return Notice.Of("unconfined")
	case call.Result == "failed":
		return Notice.Of("failed")
	case call.Result != "":
		return Good.Of("ran")
	case call.Outcome == "allow":
		return Good.Of("allowed")
	case call.Outcome == "ask":
		return Notice.Of("asked")
	}
	return Bad.Of("refused")
}

func (v Session) remarks(call engine.SessionCall) string {
	var remarks []string
	if why := cmp.Or(call.Error, strings.Join(call.Rules, ", ")); why != "" {
		remarks = append(remarks, clip(why, sessionText, v.All))
	}
	if call.Agent != "" {
		remarks = append(remarks, "by "+clip(call.Agent, agentWidth, v.All))
	}
	if call.Worktree != "" {
		remarks = append(remarks, "in "+clip(filepath.Base(call.Worktree), 2*agentWidth, v.All))
	}
	if remarks == nil {
		return ""
	}
	return "  (" + strings.Join(remarks, "; ") + ")"
}

func (v Session) printDenials(out *Stream) {
	if len(v.Denials) == 0 {
		return
	}
	shown := latest(v.Denials, sessionPoints, v.All)
	v.heading(out, "Denials", len(v.Denials), len(shown), "last")
	for _, denial := range shown {
		out.Printf("  %s  %-10s %s%s\n", Faint.Of(denial.Time.Local().Format(timeOfDay)), Bad.Of(denial.Access),
			clip(denial.Target, sessionText, v.All), Faint.Of("  ("+clip(denial.Summary, sessionText/2, v.All)+")"))
	}
}

func (v Session) printNames(out *Stream, title string, names []string) {
	if len(names) == 0 {
		return
	}
	shown := first(names, sessionNames, v.All)
	text := clip(strings.Join(shown, ", "), sessionLine, v.All)
	if more := len(names) - len(shown); more > 0 {
		text += fmt.Sprintf(" and %d more", more)
	}
	out.Printf("%-10s %s\n", Strong.Of(title), text)
}

func (v Session) subagents() (names []string) {
	calls := map[string]int{}
	for _, call := range v.Calls {
		if call.Agent != "" {
			calls[call.Agent]++
		}
	}
	for _, agent := range slices.Sorted(maps.Keys(calls)) {
		names = append(names, fmt.Sprintf("%s (calls: %d)", clip(agent, agentWidth, v.All), calls[agent]))
	}
	if unnamed := int(v.Session.Subagents) - len(calls); unnamed > 0 {
		names = append(names, fmt.Sprintf("%d with no call of their own on record", unnamed))
	}
	return names
}

func (v Session) worktrees() (names []string) {
	for _, worktree := range v.Worktrees {
		if name := v.folder(worktree.Path); worktree.Removed {
			names = append(names, name+" (removed)")
		} else {
			names = append(names, name)
		}
	}
	return names
}

func (v Session) printGates(out *Stream) {
	out.Printf("%-10s", Strong.Of("Gates"))
	if v.Checks == 0 {
		out.Printf(" not run")
	}
	separator := " "
	for _, name := range slices.Sorted(maps.Keys(v.Gates)) {
		out.Printf("%s%s %s", separator, name, outcomeOf(v.Gates[name]))
		separator = ", "
	}
	if v.Checks > 1 {
		out.Printf(" %s", Faint.Of(fmt.Sprintf("(after %d checks)", v.Checks)))
	}
	out.Printf("\n")
	if stop := v.Stop; stop != nil && len(stop.Rules) > 0 {
		out.Printf("%-10s %s: %s\n", Strong.Of("Stop"), Notice.Of(stop.Outcome), strings.Join(stop.Rules, ", "))
	} else if stop != nil {
		out.Printf("%-10s %s\n", Strong.Of("Stop"), stop.Outcome)
	}
}

// printUndo ends with the commands that take the whole session back, one for each worktree.
func (v Session) printUndo(out *Stream) {
	shown := latest(v.Undo, sessionPoints, v.All)
	v.heading(out, "Undo", len(v.Undo), len(shown), "last")
	for _, point := range shown {
		call := engine.SessionCall{Worktree: point.Worktree}
		out.Printf("  %s  %-10s %s%s\n", Faint.Of(point.Time.Local().Format(timeOfDay)), point.ID,
			clip(strings.TrimSpace(point.Tool+" "+point.Summary), sessionText, v.All), Faint.Of(v.remarks(call)))
	}
	var commands []string
	seen := map[string]bool{}
	for _, point := range v.Undo {
		if seen[point.Worktree] {
			continue
		}
		command := "uah undo " + point.ID
		if seen[point.Worktree] = true; point.Worktree != "" {
			quoted, _ := syntax.Quote(point.Worktree, syntax.LangBash) // only a NUL cannot be quoted, and no path holds one
			command = "uah -C " + quoted + " undo " + point.ID
		}
		commands = append(commands, command)
	}
	lead := "To take it all back:"
	for _, command := range first(commands, sessionPoints, v.All) {
		out.Printf("%20s %s\n", lead, command)
		lead = "and:"
	}
	if !v.All && len(commands) > sessionPoints {
		out.Printf("%20s %d more, which --all shows\n", lead, len(commands)-sessionPoints)
	}
}
