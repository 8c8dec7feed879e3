package session

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/internal/filetime"
	"github.com/universal-agent-harness/uah/policies"
)

// MaxPause is the longest that the checks can be lifted at a time.
const MaxPause = 4 * time.Hour

// ErrNotJournalled accompanies a pause that holds, but that the journal could not
// take. The first call that can write the journal records it.
var ErrNotJournalled = errors.New("the journal could not record it")

// Pause lets every call pass unjudged for a while. A length of 0 ends a pause.
// It needs neither sound rules nor room in the worktree, so it works when hooks block for either reason.
// It fails if it would pass a floor's limit. The caller must make sure that a person wants it.
func (s *Sessions) Pause(ctx context.Context, length time.Duration, by, reason string) (until time.Time, err error) {
	if length < 0 || length > MaxPause {
		return until, fmt.Errorf("a pause lasts at most %v", MaxPause)
	}
	now := time.Now().UTC()
	until = now.Add(length).Truncate(time.Second)
	if err := s.MayPause(length); err != nil {
		return until, err
	}
	if err := s.notePause(now, until); err != nil && length > 0 && s.Rules.PauseLimit().Set {
		return until, fmt.Errorf("pauses are limited, and this one could not be counted: %w", err)
	}
	if err := s.markPause(until); err != nil {
		return until, fmt.Errorf("mark the pause: %w", err)
	}
	j, err := s.Home.Journal(ctx)
	if err == nil {
		err = j.Update(ctx, journal.PowerLoss, func(tx *journal.Tx) error {
			pause := journal.Pause{Stamp: journal.Stamp{Time: now}, Until: until, By: by, Reason: s.Home.OneLine(reason, "")}
			_, err := tx.Append(ctx, journal.KindPause, "", pause)
			return err
		})
	}
	if err != nil {
		return until, fmt.Errorf("%w: %w", ErrNotJournalled, err)
	}
	return until, nil
}

// PausedUntil returns the end of the pause that is running, if one is. A limit ends it sooner, even one that came after its start.
func (s *Sessions) PausedUntil() (time.Time, bool) {
	marked, found := s.markedPause()
	if !found {
		return time.Time{}, false
	}
	if until := s.limitedEnd(marked); time.Now().Before(until) {
		return until.UTC(), true
	}
	return time.Time{}, false
}

// markedPause returns the running pause as it was asked for.
func (s *Sessions) markedPause() (pause, bool) {
	for _, mark := range s.Home.PauseMarks() {
		// A mark that reaches further ahead of its making than any pause was not made by one.
		if info, err := os.Lstat(mark); err == nil && time.Now().Before(info.ModTime()) && info.ModTime().Sub(filetime.Changed(info)) <= MaxPause+filetime.Settle {
			return pause{start: filetime.Changed(info), end: info.ModTime()}, true
		}
	}
	return pause{}, false
}

// markPause leaves empty files, which a full disk still takes, whose time is the pause's end.
func (s *Sessions) markPause(until time.Time) error {
	var faults []error
	for _, mark := range s.Home.PauseMarks() {
		if err := os.Remove(mark); !errors.Is(err, fs.ErrNotExist) {
			faults = append(faults, err)
		}
		if time.Now().Before(until) {
			faults = append(faults, os.MkdirAll(filepath.Dir(mark), 0o700), os.WriteFile(mark, nil, 0o600), os.Chtimes(mark, until, until))
		}
	}
	if _, paused := s.markedPause(); paused != time.Now().Before(until) {
		return errors.Join(append(faults, errors.New("no folder would take the change"))...)
	}
	return nil
}

// PassPaused reports whether a pause lets the call through, and journals that if it can. It lets no halted session through.
func (s *Sessions) PassPaused(ctx context.Context, event journal.Call) bool {
	until, paused := s.PausedUntil()
	if !paused || s.isHalted(ctx, Caller{Runtime: event.Runtime, Session: event.Session}) {
		return false
	}
	event.Outcome, event.Paused = policies.Allow, true
	// A journal that cannot be written is one of the reasons to pause.
	_ = s.Home.Update(ctx, journal.Crash, func(tx *journal.Tx) error {
		var recorded journal.Pause
		last, found, err := tx.Last(ctx, journal.Filter{Kinds: []string{journal.KindPause}})
		if err == nil && (!found || last.Decode(&recorded) != nil || !recorded.Until.Equal(until)) {
			reason := "the journal has no record of its start"
			if recorded.Until.After(event.Time) {
				reason = "the limit on pauses has moved its end"
			}
			_, err = tx.Append(ctx, journal.KindPause, "", journal.Pause{Stamp: journal.Stamp{Time: event.Time}, Until: until, Reason: reason})
		}
		if err == nil {
			_, err = tx.Append(ctx, journal.KindCall, event.Request, event)
		}
		return err
	})
	return true
}
