package undo

import (
	"context"
	"os"
	"slices"
	"time"
)

// Written is what one call did to one file. Each version is absent, or has content.
type Written struct {
	Point         *Point
	Before, After Version
}

// Began returns when the store was made. It is false if no call has been recorded.
func (s Store) Began() (time.Time, bool) {
	info, err := os.Stat(s.path(lockFile))
	if err != nil || s.Dir == "" {
		return time.Time{}, false
	}
	return info.ModTime(), true
}

// Writes returns what all sessions have done to each file, oldest first. That includes the work so far
// of calls that are running, as one that commits is. It also reports whether any result is still awaited.
func (s Store) Writes(ctx context.Context) (writes map[Path][]Written, awaited bool, err error) {
	state, err := s.loadCalls()
	if err == nil && slices.ContainsFunc(state.Open, func(call *openCall) bool { return !call.Passed }) {
		err = s.update(ctx, func(u update) error {
			_, err := u.observe(ctx, nil)
			return err
		})
	}
	if err != nil {
		return nil, false, err
	}
	all, err := s.histories()
	writes = map[Path][]Written{}
	for _, h := range all {
		for _, e := range h.events {
			before, after := e.Before.asFile(), e.After.asFile()
			if e.Area == Files && before != after && after.Uncovered == "" && (!e.point.Asked || !e.unconfirmed()) {
				writes[e.Path] = append(writes[e.Path], Written{e.point, before, after})
			}
		}
	}
	for _, list := range writes {
		slices.SortStableFunc(list, func(a, b Written) int { return a.Point.Time.Compare(b.Point.Time) })
	}
	return writes, len(state.Open) > 0, err
}

// asFile takes a folder for nothing, as git does, and drops the id of content that is not held.
func (v Version) asFile() Version {
	if v.Kind == Folder {
		return Version{}
	} else if v.Uncovered != "" {
		v.ID = ""
	}
	return v
}

// MovedHead reports whether the call changed which commit is checked out.
func (p *Point) MovedHead() bool {
	return slices.ContainsFunc(p.Changes, func(c Change) bool { return c.Area == Refs })
}
