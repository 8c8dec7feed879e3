package cycle

import (
	"context"
	"slices"
	"time"

	"github.com/universal-agent-harness/uah/evidence/journal"
)

// beatsPerTTL is how many heartbeats a busy holder writes in the time that its lock would take to expire.
const beatsPerTTL = 10

// Lock says who has a cycle.
type Lock struct {
	// Holder is empty when the lock is free.
	Holder  string    `json:"holder"`
	Expires time.Time `json:"expires,omitzero"`
	Expired bool      `json:"expired"`
	// Displaced are the workers who lost the lock to a takeover, and have not resumed since.
	Displaced []string `json:"displaced,omitempty"`

	beat time.Time
}

func (s *State) lock(ctx context.Context, r journal.Reader, ttl time.Duration, now time.Time) (Lock, error) {
	if !s.Live() {
		return Lock{}, nil
	}
	lock := Lock{Holder: s.Holder, Displaced: slices.Clone(s.displaced)}
	if s.Holder == "" {
		return lock, nil
	}
	var err error
	lock.beat, err = s.lastBeat(ctx, r)
	lock.Expires = lock.beat.Add(ttl).Truncate(time.Second)
	// After the clock is set back, a vanished worker must not keep the lock until it catches up.
	// Expiring early is safe: a takeover is a step, and shuts the old holder out.
	lock.Expired = now.Sub(lock.beat).Abs() > ttl
	return lock, err
}

// renew beats the holder's lock, if that is due.
func (l Lock) renew(ctx context.Context, tx *journal.Tx, stamp journal.Stamp, ttl time.Duration) error {
	if l.Holder == "" || !named(l.Holder)(stamp.Worker) || stamp.Time.Sub(l.beat).Abs() < ttl/beatsPerTTL {
		return nil
	}
	_, err := tx.Append(ctx, journal.KindHeartbeat, "", stamp)
	return err
}

// keepBeating renews the worker's lock until stop is called, since gates can outlast it.
func (t *turn) keepBeating(ctx context.Context) (stop func()) {
	ttl := t.rules.Profile.Cycle.Lock.TTL.Duration
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		ticker := time.NewTicker(max(ttl/4, 10*time.Millisecond))
		defer ticker.Stop()
		for {
			select {
			case <-ctx.Done():
				return
			case <-ticker.C:
				// A beat that is lost only lets the lock expire, and the next step checks the lock again.
				_ = t.journal.Update(ctx, journal.Crash, func(tx *journal.Tx) error { return t.beat(ctx, tx, ttl) })
			}
		}
	}()
	return func() { cancel(); <-done }
}

func (t *turn) beat(ctx context.Context, tx *journal.Tx, ttl time.Duration) error {
	s, err := t.StateIn(ctx, tx.Reader)
	if err != nil {
		return err
	}
	stamp := journal.Stamp{Time: t.clock(), Cycle: s.ID, Worker: t.Worker}
	lock, err := s.lock(ctx, tx.Reader, ttl, stamp.Time)
	if err != nil {
		return err
	}
	return lock.renew(ctx, tx, stamp, ttl)
}
