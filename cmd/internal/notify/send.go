package notify

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/evidence/journal"
)

// timeout bounds one attempt to deliver.
const timeout = 15 * time.Second

// Send is the work of a sender: it tells every destination of some of a worktree's events.
// Nobody reads its errors, so each delivery's outcome is kept for "uah doctor".
func Send(ctx context.Context, w *engine.Worktree, events []int64) error {
	closeInherited()
	all, _ := Destinations(w) // uah doctor reports a broken file
	all = slices.DeleteFunc(all, func(d Destination) bool { return d.agreed() != nil })
	if len(all) == 0 || !w.HasJournal() {
		return nil
	}
	messages, err := read(ctx, w, newWriter(ctx, w, all), events)
	// A slow destination holds up no other, and nothing of the worktree stays open meanwhile.
	err = errors.Join(err, w.Close())
	var deliveries sync.WaitGroup
	told := map[delivery]bool{}
	for _, d := range all {
		l, missing := d.ledger()
		if missing != nil || l.create() != nil {
			continue // with no count there would be no limit
		}
		for _, m := range messages {
			if once := (delivery{l, m.id}); slices.Contains(d.On, m.topic) && !told[once] {
				told[once] = true
				d.offer(ctx, l, m, &deliveries)
			}
		}
	}
	deliveries.Wait()
	return err
}

// delivery is one message to one place, which the user and the profile may both have named.
type delivery struct {
	to ledger
	id string
}

func read(ctx context.Context, w *engine.Worktree, wr writer, events []int64) (messages []message, err error) {
	j, err := w.Journal(ctx)
	if err != nil {
		return nil, err
	}
	for _, seq := range events {
		for e, err := range j.Events(ctx, journal.Filter{After: seq - 1, Limit: 1}) {
			if err != nil {
				return messages, err
			}
			if m, told := wr.about(e); told && e.Seq == seq {
				messages = append(messages, m)
			}
		}
	}
	return messages, nil
}

// offer puts a message to the limit, and starts its delivery unless it is only counted.
func (d Destination) offer(ctx context.Context, l ledger, m message, deliveries *sync.WaitGroup) {
	t, err := l.ask(m.topic, d.PerMinute, turn{})
	if err != nil || !t.granted && t.waiter == nil {
		return
	}
	deliveries.Go(func() {
		if t, err := l.await(ctx, m.topic, d.PerMinute, t); err == nil {
			m = m.counting(t.held)
			_ = l.note(m, d.deliver(ctx, m)) // there is nobody left to tell
		}
	})
}

// Test sends one message at once, whatever the limit, and returns how that went. w may be nil.
func (d Destination) Test(ctx context.Context, w *engine.Worktree) error {
	if err := d.agreed(); err != nil {
		return err
	}
	m := newWriter(ctx, w, nil).compose(test, details{Title: "this is a test", Summary: "Messages for notify: " + inert(d.Name) + " arrive here."}, nil)
	m.id = "msg_" + rand.Text()
	failure := d.deliver(ctx, m)
	if l, err := d.ledger(); err == nil && l.create() == nil {
		_ = l.note(m, failure) // the person sees the outcome anyway
	}
	return failure
}

func (d Destination) deliver(ctx context.Context, m message) error {
	// A script may have changed while the message waited for its turn.
	if err := d.agreed(); err != nil {
		return err
	}
	switch d.To {
	case "desktop":
		return d.show(ctx, m)
	case "command":
		return d.hand(ctx, m)
	}
	return d.post(ctx, m)
}
