package undo

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Request says what to undo.
type Request struct {
	// From names the first call to undo: a point's id, the journal's request, or the runtime's id for the call.
	// Without it, that is the session's last change.
	From string
	// Session is the start of a session's id. Without it, that is the session that changed something last.
	Session string
	// Paths, if any, limit the undo to those files and folders. They start at the worktree's root, with forward slashes.
	Paths []string
	// Overwrite goes on even where somebody else has changed a file since.
	Overwrite bool
	// ByAgent is true in an agent's shell, where the undo must belong to a call that a person has let through.
	ByAgent bool

	paths []Path
}

// errNothing means that no change is recorded that the request could be about.
var errNothing = errors.New("there is nothing to undo")

// Plan is what an undo will do or, once it is applied, has done.
type Plan struct {
	// Calls are those that are undone, oldest first, and Earlier the one before them, if any.
	Calls   []Point
	Earlier *Point
	// Steps go from what is there now to what will be.
	Steps []Step
	// Left are the session's changes that stay, in whole or in part.
	Left []Left
	// ID is the point that the undo itself became, and Saved the refs that keep the commits that it went back past.
	ID    string
	Saved []string

	request Request
}

// Step is one place that an undo changes.
type Step struct {
	Change
	// Overwrites is true if that takes away somebody else's change, and Unsure if it may.
	Overwrites, Unsure bool
}

// Left is one place that an undo does not take all the way back.
type Left struct {
	Place
	Why string
	// Conflict is true if [Request.Overwrite] would.
	Conflict bool
}

// Plan works out what an undo would do. It changes nothing in the worktree.
func (s Store) Plan(ctx context.Context, request Request) (plan *Plan, err error) {
	for _, name := range request.Paths {
		request.paths = append(request.paths, Path(name))
	}
	s.patience = longPatience
	if err := s.catchUp(ctx, func(Session) bool { return false }); err != nil {
		return nil, err
	}
	err = s.update(ctx, func(u update) error {
		if plan, err = u.plan(ctx, request); err == nil {
			u.takeAsEnded(func(session Session) bool { return session == plan.Calls[0].Session })
		}
		return err
	})
	return plan, err
}

// list returns the points of the sessions whose ids start with the prefix, oldest first.
func (s Store) list(ctx context.Context, session string) (points []Point, err error) {
	if err := s.catchUp(ctx, func(listed Session) bool { return strings.HasPrefix(listed.ID, session) }); err != nil {
		return nil, err
	}
	histories, err := s.histories()
	for _, h := range histories {
		for _, point := range h.points {
			if strings.HasPrefix(point.Session.ID, session) && point.changes(nil) {
				points = append(points, *point)
			}
		}
	}
	slices.SortStableFunc(points, func(a, b Point) int { return a.Time.Compare(b.Time) })
	return points, err
}

// catchUp records what the calls whose results have not come have changed so far, and takes those of the shown sessions to have ended.
func (s Store) catchUp(ctx context.Context, shown func(Session) bool) error {
	state, err := s.loadCalls()
	if err != nil || !slices.ContainsFunc(state.Open, func(call *openCall) bool { return !call.Passed }) {
		return err
	}
	return s.update(ctx, func(u update) error {
		_, err := u.observe(ctx, nil)
		u.takeAsEnded(shown)
		return err
	})
}

// takeAsEnded keeps later changes from the calls that a person is being shown. If one is running still, its result will say so.
func (u update) takeAsEnded(shown func(Session) bool) {
	for _, call := range u.Open {
		call.Passed = call.Passed || call.Logged && shown(call.Session)
	}
}

// allowed reports whether a call that runs "uah undo" has been let through, and has not ended.
func (s Store) allowed() bool {
	state, err := s.loadCalls()
	return err == nil && slices.ContainsFunc(state.Open, func(call *openCall) bool {
		return call.Undoes && !call.Passed && s.clock().Sub(call.Time) < longestWait
	})
}

// changes reports whether the point changed something that undo covers, at or under the paths if there are any.
func (p *Point) changes(paths []Path) bool {
	return slices.ContainsFunc(p.Changes, func(c Change) bool { return c.covered() && c.selected(paths) })
}

func (c Change) selected(paths []Path) bool {
	return len(paths) == 0 || c.Area != Refs && c.Path.within(paths...)
}

// choose finds the session and the first of its points to undo.
func choose(histories []*history, request *Request) (*history, int, error) {
	for _, h := range slices.Backward(histories) {
		if !strings.HasPrefix(h.points[0].Session.ID, request.Session) {
			continue
		}
		for i, point := range slices.Backward(h.points) {
			switch {
			case request.From == "" && point.Undid != "" && !point.Reported && len(request.paths) == 0:
				// An undo that was interrupted is finished, not taken back.
				request.From, request.paths = point.Undid, point.Names
				return choose(histories, request)
			case request.From == "" && point.changes(request.paths),
				request.From != "" && slices.Contains([]string{point.ID, point.Request, point.RuntimeID}, request.From):
				return h, i, nil
			}
		}
	}
	if request.From != "" {
		return nil, 0, fmt.Errorf("there is no undo point %q: a call that changed nothing has none\nnext: uah undo --list", request.From)
	}
	return nil, 0, errNothing
}

// planner works out one plan.
type planner struct {
	Store
	*Plan
	// reported holds the calls of all sessions that are known to have run.
	reported map[string]bool
	// reportsResults is true if the session's runtime has reported any.
	reportsResults bool
	// unchanged holds the files that seem to be as they were already.
	unchanged []Change
	index     *staged
}

func (u update) plan(ctx context.Context, request Request) (*Plan, error) {
	histories, err := u.histories()
	if err != nil {
		return nil, err
	}
	h, first, err := choose(histories, &request)
	if err != nil {
		return nil, err
	}
	request.From = h.points[first].ID
	p := &planner{Store: u.Store, Plan: &Plan{request: request}, reported: map[string]bool{}}
	for _, other := range histories {
		for _, point := range other.points {
			p.reported[point.ID] = point.Reported
		}
	}
	undone := map[*Point]bool{}
	for i, point := range h.points {
		p.reportsResults = p.reportsResults || point.Reported && point.Undid == ""
		undone[point] = i >= first
		switch {
		case !undone[point]:
			if point.changes(request.paths) {
				p.Earlier = point
			}
		// With paths, a later call that changed only other files stays as it is.
		case i == first, len(request.paths) == 0, point.changes(request.paths):
			p.Calls = append(p.Calls, *point)
		}
	}
	groups := h.byPlace(func(e event) bool { return undone[e.point] && (e.selected(request.paths) || e.leadsTo(request.paths)) })
	for _, place := range slices.SortedFunc(maps.Keys(groups), Place.compare) {
		now, err := p.current(ctx, place)
		if err != nil {
			return nil, err
		}
		p.decide(place, now, groups[place])
	}
	return p.Plan, p.check(ctx)
}

// leadsTo reports whether the change took away a folder that one of the paths needs.
func (c Change) leadsTo(paths []Path) bool {
	return c.Before.Kind == Folder && c.After.Kind == Absent && slices.ContainsFunc(paths, func(p Path) bool { return p.within(c.Path) })
}
