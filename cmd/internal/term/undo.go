package term

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"github.com/universal-agent-harness/uah/engine"
)

const (
	// shownCalls and shownChanges keep a large undo on a screen or two. The JSON has it all.
	shownCalls   = 10
	shownChanges = 40
	summaryWidth = 60
)

// UndoPoints is the result of "uah undo --list", oldest first.
type UndoPoints struct {
	Versioned
	Points []engine.UndoPoint `json:"points"`
}

// ListUndoPoints keeps the points that changed something at or under the paths, if there are any.
func ListUndoPoints(points []engine.UndoPoint, paths []string) UndoPoints {
	selected := func(file string) bool {
		return slices.ContainsFunc(paths, func(path string) bool { return path == "." || strings.HasPrefix(file+"/", path+"/") })
	}
	return UndoPoints{Points: slices.DeleteFunc(points, func(p engine.UndoPoint) bool {
		return len(paths) > 0 && !slices.ContainsFunc(p.Files, selected)
	})}
}

// Print gives a line for each point, under its session.
func (v UndoPoints) Print(out *Stream) {
	if len(v.Points) == 0 {
		out.Printf("No change is recorded here.\n")
		return
	}
	for i, point := range v.Points {
		if i == 0 || sessionName(point) != sessionName(v.Points[i-1]) {
			out.Printf("%s\n", Strong.Of(sessionName(point)))
		}
		out.undoPoint(point)
	}
	out.Printf("To undo a session's changes from one of these on: uah undo %s\n", v.Points[len(v.Points)-1].ID)
}

func sessionName(point engine.UndoPoint) string {
	return strings.TrimSpace(cmp.Or(point.Runtime, "an agent's") + " session " + point.Session)
}

func (s *Stream) undoPoint(point engine.UndoPoint) {
	var changed string
	switch {
	case len(point.Files) > 1:
		changed = fmt.Sprintf("  (%s and %d more)", point.Files[0], len(point.Files)-1)
	case len(point.Files) == 1 && point.Files[0] != point.Summary:
		changed = "  (" + point.Files[0] + ")"
	}
	s.Printf("  %s  %s  %s%s\n", point.ID, Faint.Of(point.Time.Local().Format(time.DateTime)),
		strings.TrimSpace(point.Tool+" "+clip(point.Summary, summaryWidth, false)), Faint.Of(changed))
}

// UndoPlan prints what an undo will change, and what it will leave.
func (s *Stream) UndoPlan(report engine.UndoReport) {
	s.Printf("Undoing, in %s:\n", Strong.Of(sessionName(report.Calls[0])))
	for _, call := range first(report.Calls, shownCalls, false) {
		s.undoPoint(call)
	}
	if more := len(report.Calls) - shownCalls; more > 0 {
		s.Printf("  and %d later calls\n", more)
	}
	s.Printf("\n")
	for _, row := range undoRows(report) {
		name := placeName(row.kind, row.path)
		if row.more > 0 {
			name += fmt.Sprintf(" and %d more", row.more)
		}
		switch name = strings.TrimSpace(name + " " + row.detail); {
		case row.conflict:
			s.Printf("  %-9s %s, %s\n", Bad.Of(row.action), name, Bad.Of("which overwrites a change by somebody else"))
		case row.unsure:
			s.Printf("  %-9s %s %s\n", row.action, name, Notice.Of("(may be somebody else's change)"))
		default:
			s.Printf("  %-9s %s\n", row.action, name)
		}
	}
	for _, line := range report.Left {
		s.Printf("  %-9s %s: %s\n", Notice.Of(line.Action), placeName(line.Kind, line.Path), line.Detail)
	}
	if slices.ContainsFunc(report.Calls, func(call engine.UndoPoint) bool { return !call.Reported }) {
		s.Printf("\n%s: a call's result was never reported, so its changes may include somebody else's from just after it.\n", Notice.Of("warning"))
	}
	s.Printf("\n")
}

// undoRow is one change, and how many more of its sort it stands for.
type undoRow struct {
	kind, path, action, detail string
	conflict, unsure           bool
	more                       int
}

// undoRows gives the index one row and, in a large undo, each top folder one for each action. A conflict always has its own.
func undoRows(report engine.UndoReport) (rows []undoRow) {
	files := 0
	for _, line := range report.Changes {
		if line.Kind != "index" {
			files++
		}
	}
	groups := map[undoRow]int{}
	for _, line := range report.Changes {
		row := undoRow{line.Kind, line.Path, line.Action, line.Detail, line.Conflict, line.Unsure, 0}
		group := row
		switch folder, _, nested := strings.Cut(line.Path, "/"); {
		case line.Conflict, line.Kind == "ref":
		case line.Kind == "index":
			group.path = ""
		case files > shownChanges && nested:
			group.path, row.detail = folder+"/", strings.TrimSpace("in "+folder+"/ "+line.Detail)
		}
		if i, found := groups[group]; found {
			rows[i].more, rows[i].detail = rows[i].more+1, row.detail
			continue
		}
		row.detail = line.Detail
		groups[group], rows = len(rows), append(rows, row)
	}
	return rows
}

func placeName(kind, path string) string {
	switch kind {
	case "index":
		return "what is staged for " + path
	case "folder":
		return path + "/"
	}
	if branch, ok := strings.CutPrefix(path, "refs/heads/"); ok && kind == "ref" {
		return "the branch " + branch
	}
	return path
}

// Undone is the result of "uah undo".
type Undone struct {
	Versioned
	engine.UndoReport
	// Shown is true if the plan has been printed already, and Paths are those that were typed.
	Shown bool     `json:"-"`
	Paths []string `json:"-"`
}

// Conflicts counts what was left because somebody else has changed it.
func (v Undone) Conflicts() (count int) {
	for _, line := range v.Left {
		if line.Conflict {
			count++
		}
	}
	return count
}

// Command is the same undo, as a line that can be pasted.
func (v Undone) Command() string { return v.commandFor(v.Calls[0].ID) }

func (v Undone) commandFor(point string) string {
	words := []string{"uah undo", point}
	for _, path := range v.Paths {
		quoted, _ := syntax.Quote(path, syntax.LangBash) // only a NUL cannot be quoted, and no argument holds one
		words = append(words, "--path="+quoted)
	}
	return strings.Join(words, " ")
}

// Print says what became of the plan, and the ways on from there.
func (v Undone) Print(out *Stream) {
	if len(v.Calls) == 0 {
		out.Printf("There is nothing to undo: no such change is recorded here.\n")
		return
	}
	if !v.Shown {
		out.UndoPlan(v.UndoReport)
	}
	switch {
	case v.Applied:
		out.Printf("%s To take that back: uah undo %s\n", Good.Of("Undone."), v.ID)
	case len(v.Changes) > 0:
		return
	case len(v.Left) > 0:
		out.Printf("Nothing was changed.\n")
	default:
		out.Printf("Everything is as it was before that already.\n")
	}
	for _, ref := range v.Saved {
		out.Printf("The commits that it went back past are kept: git log %s\n", ref)
	}
	if v.Conflicts() > 0 {
		out.Printf("To go all the way back, over the others' changes: %s --overwrite\n", v.Command())
	}
	if v.Earlier != "" {
		out.Printf("To go further back: %s\n", v.commandFor(v.Earlier))
	}
}

// UndoPurged is the result of "uah undo --purge".
type UndoPurged struct {
	Versioned
	Freed int64 `json:"freed_bytes"`
}

// Print says how much was removed.
func (v UndoPurged) Print(out *Stream) {
	out.Printf("This worktree's snapshots are gone, which freed %.1f MB.\n", float64(v.Freed)/(1<<20))
}
