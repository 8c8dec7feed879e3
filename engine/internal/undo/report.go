package undo

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Listed is an undo point, for a person or a program.
type Listed struct {
	ID      string    `json:"id"`
	Time    time.Time `json:"time"`
	Runtime string    `json:"runtime"`
	Session string    `json:"session"`
	Tool    string    `json:"tool"`
	Summary string    `json:"summary"`
	// Files are the files and links that the call changed.
	Files []string `json:"files"`
	// Reported is false if the call's result never came. Its changes may then include somebody else's.
	Reported bool `json:"reported"`
}

// Line is one thing that an undo changes, or leaves.
type Line struct {
	// Kind is "file", "folder", "index" or "ref".
	Kind string `json:"kind"`
	Path string `json:"path"`
	// Action is "restore", "recreate", "delete", "chmod" or "move", or "leave".
	Action string `json:"action"`
	Detail string `json:"detail,omitempty"`
	// Conflict is true where somebody else's change is overwritten, or is the reason for leaving the path.
	Conflict bool `json:"conflict"`
	// Unsure is true where the change followed a call that has no result, so that it may be somebody else's.
	Unsure bool `json:"unsure,omitempty"`
}

// Report says what an undo will do, or has done.
type Report struct {
	// Calls are those that are undone, oldest first. There are none if nothing is recorded.
	Calls   []Listed `json:"calls"`
	Changes []Line   `json:"changes"`
	Left    []Line   `json:"left"`
	// Applied is true once the changes are made. ID is then the undo's own point.
	Applied bool   `json:"applied"`
	ID      string `json:"id,omitempty"`
	// Earlier is the point before the calls, if there is one.
	Earlier string `json:"earlier,omitempty"`
	// Saved are the refs that keep the commits that the undo went back past.
	Saved []string `json:"saved,omitempty"`
	// Refused is true if an agent asked, and no person has let it.
	Refused bool `json:"refused,omitempty"`
}

// List returns the undo points of the sessions whose ids start with the prefix, oldest first.
func (s Store) List(ctx context.Context, session string) ([]Listed, error) {
	points, err := s.list(ctx, session)
	return listPoints(points), err
}

// Undo shows confirm what it would change, if that is anything, and goes on only if confirm agrees.
func (s Store) Undo(ctx context.Context, request Request, confirm func(Report) bool) (Report, error) {
	plan, err := s.Plan(ctx, request)
	if errors.Is(err, errNothing) {
		return (&Plan{}).report(), nil
	} else if err != nil {
		return Report{}, err
	}
	report := plan.report()
	if len(plan.Steps) == 0 {
		return report, nil
	}
	if report.Refused = request.ByAgent && !s.allowed(); report.Refused || !confirm(report) {
		return report, nil
	}
	err = s.Apply(ctx, plan)
	report.Applied, report.ID, report.Saved = err == nil, plan.ID, plan.Saved
	return report, err
}

func listPoints(points []Point) []Listed {
	list := make([]Listed, len(points))
	for i, p := range points {
		list[i] = Listed{p.ID, p.Time, p.Session.Runtime, p.Session.ID, p.Tool, p.Summary, []string{}, p.Reported}
		for _, change := range ChangedFiles(p) {
			list[i].Files = append(list[i].Files, string(change.Path))
		}
	}
	return list
}

func (p *Plan) report() Report {
	report := Report{Calls: listPoints(p.Calls), Changes: []Line{}, Left: []Line{}}
	if p.Earlier != nil {
		report.Earlier = p.Earlier.ID
	}
	// A folder that comes or goes with its files needs no line of its own.
	implied := map[Path]bool{}
	for _, step := range p.Steps {
		for _, folder := range step.Path.folders() {
			implied[folder] = implied[folder] || step.Area == Files
		}
	}
	for _, step := range p.Steps {
		line := step.line()
		if line.Kind != "folder" || line.Action == "chmod" || !implied[step.Path] {
			report.Changes = append(report.Changes, line)
		}
	}
	for _, left := range p.Left {
		report.Left = append(report.Left, Line{Kind: left.kind(), Path: string(left.Path), Action: "leave", Detail: left.Why, Conflict: left.Conflict})
	}
	return report
}

func (p Place) kind() string {
	if p.Area == Files {
		return "file"
	}
	return string(p.Area)
}

func (s Step) line() Line {
	line := Line{Kind: s.kind(), Path: string(s.Path), Action: "restore", Conflict: s.Overwrites, Unsure: s.Unsure}
	now, target := s.Before, s.After
	if kinds := []Kind{now.Kind, target.Kind}; slices.Contains(kinds, Folder) && !slices.Contains(kinds, File) && !slices.Contains(kinds, Link) {
		line.Kind = "folder"
	}
	switch {
	case s.Area == Refs:
		line.Action, line.Detail = "move", fmt.Sprintf("from %s to %s", shortRef(now.ID), shortRef(target.ID))
	case s.Area == Index:
	case target.Kind == Absent:
		line.Action = "delete"
	case now.Kind == Absent:
		line.Action = "recreate"
	case now.Kind == target.Kind && now.ID == target.ID:
		line.Action, line.Detail = "chmod", fmt.Sprintf("from %03o to %03o", now.Mode.Perm(), target.Mode.Perm())
	}
	return line
}

func shortRef(target string) string {
	if branch, ok := strings.CutPrefix(target, "refs/heads/"); ok {
		return branch
	} else if target == "" {
		return "no commit"
	}
	return target[:min(len(target), 12)]
}
