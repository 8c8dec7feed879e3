package session

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/universal-agent-harness/uah/internal/paths"
)

// limitWindow is the time over which pauses are added up, so that renewing one gains nothing.
const limitWindow = 24 * time.Hour

// pause is one pause of this user's. Each is noted as an empty file, which a full disk still takes:
// its name holds the worktree and the start, and its time is the end.
type pause struct {
	start, end time.Time
	file       string
	// here is true of a pause of this worktree.
	here bool
}

func pausesDir() (string, error) { return paths.UserState(paths.Pauses, "history") }

// pauses lists those that were noted, in every worktree.
func (s *Sessions) pauses() (all []pause) {
	dir, _ := pausesDir()
	entries, _ := os.ReadDir(dir) // a missing folder holds none
	for _, entry := range entries {
		worktree, start, _ := strings.Cut(entry.Name(), "-")
		nanoseconds, malformed := strconv.ParseInt(start, 10, 64)
		if info, err := entry.Info(); err == nil && malformed == nil {
			all = append(all, pause{time.Unix(0, nanoseconds), info.ModTime(), filepath.Join(dir, entry.Name()), worktree == filepath.Base(s.Home.User)})
		}
	}
	return all
}

// notePause ends this worktree's running pause now, and notes the next if it lasts at all.
func (s *Sessions) notePause(now, until time.Time) error {
	var faults []error
	for _, earlier := range s.pauses() {
		if earlier.here && earlier.end.After(now) {
			end := s.limitedEnd(earlier)
			if end.After(now) {
				end = now
			}
			faults = append(faults, os.Chtimes(earlier.file, end, end))
		} else if now.Sub(earlier.end) > limitWindow+MaxPause {
			_ = os.Remove(earlier.file) // it counts for nothing either way
		}
	}
	dir, err := pausesDir()
	if err != nil || !until.After(now) {
		return errors.Join(append(faults, err)...)
	}
	file := filepath.Join(dir, fmt.Sprintf("%s-%d", filepath.Base(s.Home.User), now.UnixNano()))
	return errors.Join(append(faults, os.MkdirAll(dir, 0o700), os.WriteFile(file, nil, 0o600), os.Chtimes(file, until, until))...)
}

// pausedBefore adds up the pauses of the day before a start. One that still runs in
// another worktree counts in full, and one that runs here only so far, since the new one replaces it.
func pausedBefore(start time.Time, all []pause) (total time.Duration) {
	for _, p := range all {
		if !p.start.Before(start) {
			continue
		}
		if p.here && p.end.After(start) {
			p.end = start
		}
		total += max(0, min(p.end.Sub(p.start), p.end.Sub(start.Add(-limitWindow))))
	}
	return total
}

// limitedEnd returns when a pause of this worktree ends under the limit as it is now.
func (s *Sessions) limitedEnd(running pause) time.Time {
	limit := s.Rules.PauseLimit()
	if !limit.Set {
		return running.end
	}
	all := s.pauses()
	var noted time.Time
	for _, p := range all {
		if p.here && p.end.Equal(running.end) && p.start.After(noted) {
			noted, running.start = p.start, p.start
		}
	}
	left := max(0, limit.Max-pausedBefore(running.start, all))
	if end := running.start.Add(left); end.Before(running.end) {
		return end
	}
	return running.end
}

// MayPause fails if a pause of that length, from now, would pass the limit. Ending one never does.
func (s *Sessions) MayPause(length time.Duration) error {
	if length == 0 {
		return nil
	}
	limit := s.Rules.PauseLimit()
	if !limit.Set {
		return nil
	}
	const otherwise = "mend what blocks, which uah doctor names, or ask whoever keeps the floor"
	if limit.Max == 0 {
		return fmt.Errorf("pausing is forbidden by %s\nnext: %s", limit.By, otherwise)
	}
	switch left := (limit.Max - pausedBefore(time.Now(), s.pauses())).Truncate(time.Second); {
	case left <= 0:
		return fmt.Errorf("%s allows %v of pauses in any 24 hours, and that is used up\nnext: %s", limit.By, limit.Max, otherwise)
	case length > left:
		// A running pause goes on using time while the person types.
		if left > time.Minute {
			left = left.Truncate(time.Minute)
		}
		return fmt.Errorf("%s allows %v of pauses in any 24 hours, and %v is left\nnext: uah pause --for %v", limit.By, limit.Max, left, left)
	}
	return nil
}
