package telemetry

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/internal/cyclestate"
)

// Tracer turns events into records. A span is given out once, by the event that ends it,
// and the tracer looks up what came before, so an export can start from any event.
type Tracer struct {
	Journal journal.Reader
	// Patience is how long a call that was let through may hold the export up, waiting for its result.
	Patience time.Duration

	// first is the hash of the journal's first event, which tells its ids from another worktree's.
	first string
	cycle cycleSoFar
}

// cycleSoFar is a cycle's first step, and the one that entered its present state.
type cycleSoFar struct {
	id             string
	start, entered journal.Step
	enteredAt      int64
}

// errRunning stops an export at a call that may still report its result.
var errRunning = errors.New("a call is still running")

// Walk passes on the records of each event after the given one, until found or ctx ends it.
func (t *Tracer) Walk(ctx context.Context, after int64, found func(seq int64, records []Record) error) error {
	t.cycle = cycleSoFar{}
	for e, err := range t.Journal.Events(ctx, journal.Filter{Limit: 1, Pruned: true}) {
		if t.first = e.Hash; err != nil {
			return err
		}
	}
	// A query that stayed open while a collector is slow would keep the journal's log from being folded in.
	const page = 1000
	for {
		var events []journal.Event
		for e, err := range t.Journal.Events(ctx, journal.Filter{After: after, Limit: page}) {
			if events = append(events, e); err != nil {
				return err
			}
		}
		for _, e := range events {
			records, err := t.records(ctx, e)
			if errors.Is(err, errRunning) {
				return nil
			} else if err == nil {
				err = found(e.Seq, records)
			}
			if after = e.Seq; err != nil {
				return err
			}
		}
		if len(events) < page {
			return nil
		}
	}
}

// reading is one event on its way to being records.
type reading struct {
	*Tracer
	event journal.Event
	// payload has the fields of every kind that is traced.
	payload struct {
		journal.Step
		Tool, Summary, Request, Outcome, Error string
		CallID                                 string `json:"call_id"`
		Paused, Observed                       bool
	}
	trace, parent string
	common        attributes
	// about is the span that the event's decisions belong to.
	about string
	out   []Record
}

func (t *Tracer) records(ctx context.Context, e journal.Event) (_ []Record, err error) {
	r := &reading{Tracer: t, event: e}
	if err := r.place(ctx); err != nil {
		return nil, err
	}
	switch e.Kind {
	case journal.KindCall:
		err = r.call(ctx)
	case journal.KindCycle:
		r.step()
	case journal.KindProof:
		err = r.gates()
	case journal.KindTurn:
		err = r.turn()
	case journal.KindSessionEnd:
		err = r.session(ctx)
	}
	r.decisions()
	return r.out, err
}

// place finds the event's trace: its cycle's, or else its session's, or else one of its own.
func (r *reading) place(ctx context.Context) (err error) {
	switch r.event.Kind {
	case journal.KindCall, journal.KindCycle, journal.KindRefusal, journal.KindStop, journal.KindUnverified:
		err = r.event.Decode(&r.payload)
	default:
		err = r.event.Decode(&r.payload.Stamp)
	}
	stamp := r.payload.Stamp
	r.common = attributes{"uah.cycle.id": stamp.Cycle, "uah.runtime": stamp.Runtime, "gen_ai.agent.name": stamp.Worker, "gen_ai.conversation.id": stamp.Session}
	switch {
	case err != nil:
		return err
	case stamp.Cycle != "":
		err = r.catchUp(ctx, stamp.Cycle)
		r.trace, r.parent = traceID(r.first, stamp.Cycle), spanID(r.first, stamp.Cycle)
		if state := r.cycle.entered.To; state != "" && !cyclestate.Final(state) {
			r.parent = spanID(r.first, "state", r.cycle.enteredAt)
		}
	case stamp.Session != "":
		r.trace, r.parent = r.sessionIDs()
	default:
		r.trace = traceID(r.event.Hash)
	}
	r.about = r.parent
	return err
}

func (r *reading) sessionIDs() (trace, span string) {
	return traceID(r.first, r.payload.Runtime, r.payload.Session), spanID(r.first, r.payload.Runtime, r.payload.Session)
}

// catchUp reads the steps that a cycle took before this event, unless the tracer has been following it.
func (r *reading) catchUp(ctx context.Context, cycle string) error {
	if r.cycle.id == cycle {
		return nil
	}
	r.cycle = cycleSoFar{id: cycle}
	for e, err := range r.Journal.Events(ctx, journal.Filter{Kinds: []string{journal.KindCycle}, Key: cycle}) {
		var step journal.Step
		if err == nil {
			err = e.Decode(&step)
		}
		if err != nil || e.Seq >= r.event.Seq {
			return err
		}
		r.cycle.follow(e.Seq, step)
	}
	return nil
}

func (c *cycleSoFar) follow(seq int64, step journal.Step) {
	if c.start.Time.IsZero() {
		c.start = step
	}
	if step.To != c.entered.To {
		c.entered, c.enteredAt = step, seq
	}
}

func (r *reading) span(name, id, parent string, start, end time.Time, own attributes) {
	if end.Before(start) { // the clock was set back
		end = start
	}
	r.out = append(r.out, Record{
		Version: 1, Type: Span, Event: r.event.Seq, Name: name, Trace: r.trace, Span: id, Parent: parent,
		Time: start, End: end, Attributes: r.common.with(own),
	})
}

func operation(name, subject string) string { return fmt.Sprintf("%s %s", name, subject) }
