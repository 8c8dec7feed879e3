package undo

import (
	"cmp"
	"context"
	"slices"
)

func (p *planner) current(ctx context.Context, place Place) (now Version, err error) {
	switch {
	case place.Area == Files:
		now, _, err = p.look(place.Path, never)
	case place.Area == Index:
		if p.index == nil {
			p.index, err = p.readStaged(ctx)
		}
		now = p.index.at(place.Path)
	case place.Path == headRef:
		var h head
		h, err = p.readHead(ctx)
		now = h.version()
	default:
		var commit string
		commit, err = p.commitOf(ctx, string(place.Path))
		now = value(commit)
	}
	return now, err
}

func (p *planner) leave(place Place, why string, conflict bool) {
	p.Left = append(p.Left, Left{place, why, conflict})
}

// decide takes one place back as far as the session's own changes reach.
func (p *planner) decide(place Place, now Version, events []event) {
	origin, last := events[0].Before, events[len(events)-1]
	why := "somebody else has changed it since"
	sure := slices.DeleteFunc(slices.Clone(events), func(e event) bool {
		doubt := p.doubt(e)
		why = cmp.Or(doubt, why)
		return doubt != ""
	})
	from := now
	if last.leftHalfWay(now) {
		from = last.Before
	}
	versions := rewind(from, sure)
	step := Step{Change: Change{Place: place, Before: now, After: versions[len(versions)-1]}, Unsure: slices.ContainsFunc(sure, event.unconfirmed)}
	uncovered := cmp.Or(origin.Uncovered, now.Uncovered, last.After.Uncovered)
	switch {
	case now == origin:
		p.unchanged = append(p.unchanged, Change{Place: place, Before: now, After: now})
	case origin.Kind == Absent && uncovered != "", origin.Uncovered != "", now.Uncovered == Secret, now.Uncovered == Hidden:
		p.leave(place, "it is "+string(uncovered), false)
	case now.Uncovered != "" && !p.request.Overwrite:
		p.leave(place, "it is now "+string(now.Uncovered)+", so this undo could not be taken back", true)
	case step.After == origin:
		p.Steps = append(p.Steps, step)
	case p.request.Overwrite:
		step.After, step.Overwrites = origin, true
		p.Steps = append(p.Steps, step)
	case step.After != now && step.After.Uncovered == "":
		p.Steps = append(p.Steps, step)
		p.leave(place, "somebody else changed it between the session's calls, so it goes back only to their version", true)
	default:
		p.leave(place, why, true)
	}
}

// doubt returns the reason, if there is one, to take a change for somebody else's after all.
func (p *planner) doubt(e event) string {
	switch {
	case slices.ContainsFunc(e.rivals, func(id string) bool { return p.reported[id] }):
		return "it changed while another session's command was running too"
	case e.point.Asked && e.unconfirmed() && p.reportsResults:
		return "it changed after a call that needed a person's yes, and that seems not to have run"
	}
	return ""
}

// leftHalfWay reports whether a version is one that an interrupted undo passes through:
// nothing, between a file and a folder, or a folder that has not got its mode yet.
func (e event) leftHalfWay(now Version) bool {
	hasFolder := e.Before.Kind == Folder || e.After.Kind == Folder
	return e.point.Undid != "" && !e.point.Reported && hasFolder && now != e.After && (now.Kind == Absent || now.Kind == Folder)
}
