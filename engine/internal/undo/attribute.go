package undo

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
)

// lookAfter logs what has become of an edit's paths since they were last seen.
func (u update) lookAfter(call *openCall) error {
	var changes []Change
	for _, name := range slices.Sorted(maps.Keys(call.Seen)) {
		now, err := u.keepNamed(name)
		if err != nil {
			return err
		}
		if now == call.Seen[name] {
			continue
		}
		changes = append(changes, Change{Place: Place{Files, name}, Before: call.Seen[name], After: now})
		if u.Edited == nil {
			u.Edited = map[Path]Version{}
		}
		call.Seen[name], u.Edited[name] = now, now
	}
	if len(changes) == 0 {
		return nil
	}
	call.Logged = true
	return u.log(call.Session, record{Points: []Point{call.Point}, Changes: changes, Doubtful: call.Passed})
}

// observe scans the worktree, and puts each change down to the open calls that could have made it.
// With none open, the changes are somebody else's. The ending call, if any, is known to have run until now.
func (u update) observe(ctx context.Context, ending *openCall) (*scan, error) {
	for _, call := range u.Open {
		if call.Reach == Edit && !call.Passed {
			if err := u.lookAfter(call); err != nil {
				return nil, err
			}
		}
	}
	scanned, err := u.scan(ctx)
	if err != nil {
		return nil, err
	}
	u.Used += scanned.written.Load()
	if err := u.attribute(u.withoutUndone(u.withoutEdits(scanned.changes)), ending); err != nil {
		return nil, err
	}
	u.Edited, u.Undone = nil, nil
	for _, call := range u.Open {
		call.Passed = call.Passed || u.clock().Sub(call.Time) > longestCall && call.Reach != Edit
	}
	return scanned, scanned.save()
}

// withoutEdits takes out of a scan's changes the part that edits have been credited with.
func (u update) withoutEdits(changes []Change) []Change {
	var rest []Change
	for _, change := range changes {
		if edited, ok := u.Edited[change.Path]; ok && change.Area == Files {
			if change.Before = edited; edited == change.After || change.After.Uncovered == Ignored {
				continue
			}
		}
		rest = append(rest, change)
	}
	return rest
}

// withoutUndone takes out of a scan's changes those that an undo made, even one that was killed half way.
func (u update) withoutUndone(changes []Change) []Change {
	if len(u.Undone) == 0 {
		return changes
	}
	undone := map[Place]bool{}
	for _, place := range u.Undone {
		undone[place] = true
		for _, folder := range place.Path.folders() {
			undone[Place{place.Area, folder}] = true
		}
	}
	return slices.DeleteFunc(changes, func(c Change) bool { return undone[c.Place] || path.Base(string(c.Path)) == partial })
}

func (u update) attribute(changes []Change, ending *openCall) error {
	suspects := u.suspects(ending)
	for session, calls := range suspects {
		records := map[string]*record{}
		for _, change := range changes {
			r, ours := blame(change, session, suspects, ending)
			if !ours {
				continue
			}
			key := fmt.Sprint(r.Rivals, r.Doubtful)
			if records[key] == nil {
				records[key] = &r
			}
			records[key].Changes = append(records[key].Changes, change)
		}
		for _, r := range records {
			for _, call := range calls {
				call.Logged, r.Points = true, append(r.Points, call.Point)
			}
			if err := u.log(session, *r); err != nil {
				return err
			}
		}
	}
	return nil
}

// suspects returns, for each session, the calls that a scan's changes may be put down to, newest first.
// That is the call that is ending or running or, with neither, all whose results are still awaited.
func (u update) suspects(ending *openCall) map[Session][]*openCall {
	suspects := map[Session][]*openCall{}
	for _, call := range slices.Backward(u.Open) {
		if others := suspects[call.Session]; call.Reach != Edit && (len(others) == 0 || others[0].Passed) {
			suspects[call.Session] = append(others, call)
		}
	}
	if ending != nil {
		suspects[ending.Session] = []*openCall{ending}
	}
	return suspects
}

// blame says how sure it is that one session made a change.
func blame(change Change, session Session, suspects map[Session][]*openCall, ending *openCall) (r record, ours bool) {
	call := suspects[session][0]
	if call != ending {
		tooLate := change.at > call.Time.Add(longestCall).UnixNano()
		r.Doubtful = call.Passed || tooLate || call.Reach == Command && !call.names(change)
	}
	if call.names(change) {
		return r, true
	}
	for other, calls := range suspects {
		for _, rival := range calls {
			if other == session {
				break
			}
			// A rival that seems to have ended may be running still. Only a script is as likely to have made the change.
			named := rival.names(change)
			if named && (!rival.Passed || rival == ending || call.Reach == Command) {
				return r, false
			}
			if named || rival.Reach == Script {
				r.Rivals = append(r.Rivals, rival.ID)
			}
		}
	}
	slices.Sort(r.Rivals)
	return r, true
}

// names reports whether the call was seen, before it ran, to write the place or to need it as a folder.
func (p *Point) names(change Change) bool {
	if change.Area == Refs {
		return false
	}
	return change.Path.within(p.Names...) || slices.ContainsFunc(p.Names, func(name Path) bool { return name.within(change.Path) })
}
