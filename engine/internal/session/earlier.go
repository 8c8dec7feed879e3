package session

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/internal/own"
)

const (
	// twinWindow is how far apart two hooks may report the same event.
	twinWindow = 10 * time.Second
	// retryWindow is longer than any hook lives.
	retryWindow = time.Minute

	twinsFold = "twins"
	maxTwins  = 64
)

// twin is a report that was answered with the event of another hook.
type twin struct {
	Event    int64  `json:"event"`
	Via      string `json:"via"`
	Delivery string `json:"delivery,omitempty"`
}

// Earlier finds the event that already stands for this report: its own first
// attempt, or its twin from another hook. The same hook reporting the same thing
// again is a new event, whatever ids the runtime gave it.
func Earlier(ctx context.Context, tx *journal.Tx, c Caller, key string, kinds ...string) (journal.Event, bool, error) {
	if c.Via == "" && !c.Retry {
		return journal.Event{}, false, nil
	}
	var candidates []journal.Event
	for e, err := range tx.Events(ctx, journal.Filter{Kinds: kinds, Key: key, Newest: true}) {
		var was journal.Hook
		if err == nil {
			err = e.Decode(&was)
		}
		if err != nil {
			return e, false, err
		}
		if c.Retry && was.Delivery == c.Delivery {
			return e, true, nil
		}
		age := time.Since(was.Time).Abs()
		if c.Via != "" && was.Via != c.Via && was.Runtime == c.Runtime && was.Session == c.Session && age < twinWindow {
			candidates = append(candidates, e)
		} else if !c.Retry || age > retryWindow {
			break
		}
	}
	return takeTwin(ctx, tx, c, candidates)
}

// takeTwin returns the first event that has not answered this hook before. An agent often makes a call again at once,
// and whichever hook reports that first must not get the answer that the call had before a person approved it.
func takeTwin(ctx context.Context, tx *journal.Tx, c Caller, candidates []journal.Event) (journal.Event, bool, error) {
	if len(candidates) == 0 {
		return journal.Event{}, false, nil
	}
	var taken []twin
	stored, err := tx.Fold(ctx, twinsFold, own.Key{})
	if err == nil && stored != nil {
		err = json.Unmarshal(stored, &taken)
	}
	if err != nil {
		return journal.Event{}, false, err
	}
	for _, e := range candidates {
		answeredAnother := func(t twin) bool {
			return t.Event == e.Seq && t.Via == c.Via && (!c.Retry || t.Delivery != c.Delivery)
		}
		if slices.ContainsFunc(taken, answeredAnother) {
			continue
		}
		if stored, err = json.Marshal(latest(append(taken, twin{e.Seq, c.Via, c.Delivery}), maxTwins)); err == nil {
			err = tx.KeepFold(ctx, twinsFold, stored, own.Key{})
		}
		return e, err == nil, err
	}
	return journal.Event{}, false, nil
}

// RecordOnce appends an event that needs no decision, unless it is there already.
func (s *Sessions) RecordOnce(ctx context.Context, from Caller, kind, key string, payload any) error {
	return s.Home.Update(ctx, journal.Crash, func(tx *journal.Tx) error {
		_, found, err := Earlier(ctx, tx, from, key, kind)
		if err == nil && !found {
			_, err = tx.Append(ctx, kind, key, payload)
		}
		return err
	})
}
