package notify

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2/maybe"

	"github.com/universal-agent-harness/uah/internal/paths"
)

// window is the time that a destination's per_minute is counted over.
const window = time.Minute

// ledger is the file in which all of a user's processes count what one destination was sent.
type ledger string

// history is a ledger's content. Each topic has its own limit, so that a flood of refusals hides no approval.
type history struct {
	Sent map[string][]time.Time `json:"sent"`
	Held map[string]int         `json:"held"`
	// Tried is the time of the last delivery, and Failure why that failed, if it did.
	Tried   time.Time `json:"tried,omitzero"`
	Failure string    `json:"failure,omitempty"`
}

// ledger is named for where the destination leads, so one that many repositories name has one limit.
func (d Destination) ledger() (ledger, error) {
	file, err := paths.UserState(paths.Notified, fmt.Sprintf("%.16x", sha256.Sum256(fmt.Appendf(nil, "%q", append([]string{d.To, d.URL}, d.Command...)))))
	return ledger(file), err
}

func (l ledger) create() error { return os.MkdirAll(filepath.Dir(string(l)), 0o700) }

func (l ledger) read() history {
	h := history{Sent: map[string][]time.Time{}, Held: map[string]int{}}
	text, _ := os.ReadFile(string(l))
	if kept := (history{}); json.Unmarshal(text, &kept) == nil && kept.Sent != nil && kept.Held != nil {
		return kept
	}
	return h // a missing or damaged one starts afresh
}

func (l ledger) update(change func(*history)) error {
	lock := flock.New(string(l) + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	h := l.read()
	change(&h)
	text, err := json.Marshal(h)
	return errors.Join(err, maybe.WriteFile(string(l), text, 0o600))
}

// wait returns how long it is until one more message fits the limit.
func (h *history) wait(topic string, limit int, now time.Time) time.Duration {
	// A time in the future was noted before the clock was set back.
	recent := slices.DeleteFunc(h.Sent[topic], func(sent time.Time) bool { return now.Sub(sent) >= window || sent.After(now) })
	if h.Sent[topic] = recent; len(recent) < limit {
		return 0
	}
	return recent[len(recent)-limit].Add(window).Sub(now)
}

// turn is the ledger's answer to a message.
type turn struct {
	// granted lets it go, with the count of those that were held back before it.
	granted bool
	held    int
	// waiter is set for the first message over the limit. It asks again after wait, and then carries the count
	// of all later ones, so that the end of a burst is reported even if nothing else happens.
	waiter *flock.Flock
	wait   time.Duration
}

// ask decides about one message. It is given the message's last turn, if that was to wait.
func (l ledger) ask(topic string, limit int, last turn) (t turn, err error) {
	err = l.update(func(h *history) {
		now := time.Now()
		if t.wait = h.wait(topic, limit, now); t.wait == 0 {
			t.granted, t.held = true, h.Held[topic]
			h.Sent[topic], h.Held[topic] = append(h.Sent[topic], now), 0
			if last.waiter != nil {
				last.waiter.Close()
			}
			return
		}
		if t.waiter = last.waiter; t.waiter != nil {
			return
		}
		waiter := flock.New(string(l) + "." + topic + ".lock")
		if first, _ := waiter.TryLock(); first {
			t.waiter = waiter
		} else {
			h.Held[topic]++
		}
	})
	return t, err
}

// await returns once a turn is granted or refused for good.
func (l ledger) await(ctx context.Context, topic string, limit int, t turn) (turn, error) {
	for t.waiter != nil {
		// It looks up each second, so as not to outlive a state folder that is removed.
		select {
		case <-ctx.Done():
			return turn{}, ctx.Err()
		case <-time.After(min(t.wait, time.Second)):
		}
		var err error
		if t, err = l.ask(topic, limit, t); err != nil {
			return turn{}, err
		}
	}
	return t, nil
}

// note records how a delivery went. What a failed one stood for is counted as held back.
func (l ledger) note(m message, failure error) error {
	return l.update(func(h *history) {
		if h.Tried, h.Failure = time.Now(), ""; failure != nil {
			h.Failure = failure.Error()
			if m.topic != test {
				h.Held[m.topic] += 1 + m.Data.HeldBack
			}
		}
	})
}
