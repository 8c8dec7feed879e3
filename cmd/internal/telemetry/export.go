package telemetry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	resource "go.opentelemetry.io/proto/otlp/resource/v1"

	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/evidence/journal"
)

const (
	// A request stays well under the 4 MiB that collectors take by default.
	batchRecords, batchBytes = 512, 1 << 20
	maxBody                  = 16 << 10
	exportEvery              = 2 * time.Second
	maxWait                  = time.Minute
	// resultPatience is how long the continuous export waits for a call to finish.
	resultPatience = 2 * time.Minute
)

// Export sends a worktree's records to a collector. Each signal goes on from a cursor
// that moves only when the collector has taken a batch or refused it for good, so a record may arrive twice.
type Export struct {
	Worktree *engine.Worktree
	Endpoints
	// All starts from the first event again.
	All      bool
	patience time.Duration
}

// Sent is what one signal's collector took.
type Sent struct {
	Signal    string `json:"signal"`
	Collector string `json:"collector"`
	Records   int    `json:"records"`
	// Rejected counts those that it answered for but will not keep, and Why is its reason.
	Rejected int64  `json:"rejected,omitempty"`
	Why      string `json:"why,omitempty"`
	// Dropped counts those in batches that it refused for good.
	Dropped int   `json:"dropped,omitempty"`
	Cursor  int64 `json:"cursor"`
}

// Run sends what is new. One signal's failure does not hold up the other.
func (x Export) Run(ctx context.Context) (all []Sent, failed error) {
	origins := map[bool]attributes{}
	for _, s := range signals {
		c, err := s.collector(x.Endpoints)
		if err != nil {
			return all, err
		} else if c == nil {
			continue
		}
		if origins[c.unagreed] == nil {
			if origins[c.unagreed], err = origin(ctx, x.Worktree, c); err != nil {
				return all, err
			}
		}
		sent := Sent{Signal: s.name, Collector: c.String()}
		if err := x.send(ctx, c, origins[c.unagreed].resource(), &sent); err != nil {
			failed = errors.Join(failed, fmt.Errorf("export to %s: %w", c, err))
		}
		all = append(all, sent)
	}
	if all == nil {
		return nil, cmp.Or(x.unagreed, ErrNoCollector)
	}
	return all, failed
}

func (x Export) send(ctx context.Context, c *collector, from *resource.Resource, sent *Sent) error {
	j, err := x.Worktree.Journal(ctx)
	if err == nil && !x.All {
		sent.Cursor, err = j.Cursor(ctx, sent.Collector)
	}
	if err == nil && sent.Cursor == 0 {
		// From now on, a prune waits for this collector, even if it never answers.
		err = j.MoveCursor(ctx, sent.Collector, 0)
	}
	if err != nil {
		return err
	}
	b := batch{collector: c, from: from, journal: j, sent: sent, through: sent.Cursor}
	tracer := Tracer{Journal: j.Reader, Patience: x.patience}
	if err := tracer.Walk(ctx, sent.Cursor, func(seq int64, records []Record) error { return b.add(ctx, seq, records) }); err != nil {
		return errors.Join(err, b.dropped)
	}
	return errors.Join(b.flush(ctx), b.dropped)
}

// batch is the records of whole events that have not been sent yet.
type batch struct {
	collector *collector
	from      *resource.Resource
	journal   *journal.Journal
	sent      *Sent

	records []Record
	size    int
	through int64
	// dropped is why the last batch that was refused for good was.
	dropped error
}

func (b *batch) add(ctx context.Context, seq int64, records []Record) error {
	for _, r := range records {
		if r.Type == b.collector.takes {
			r.Body = fmt.Sprintf("%.*s", maxBody, r.Body)
			b.records, b.size = append(b.records, r), b.size+len(r.Body)
		}
	}
	if b.through = seq; len(b.records) < batchRecords && b.size < batchBytes {
		return nil
	}
	return b.flush(ctx)
}

func (b *batch) flush(ctx context.Context) error {
	if len(b.records) > 0 {
		if err := b.offer(ctx); err != nil {
			return err
		}
		b.records, b.size = nil, 0
	}
	if b.through == b.sent.Cursor {
		return nil
	}
	b.sent.Cursor = b.through
	return b.journal.MoveCursor(ctx, b.sent.Collector, b.through)
}

// offer sends the records. It fails only if they are to be sent again.
func (b *batch) offer(ctx context.Context) error {
	if until, paused := b.collector.pausedUntil(); paused {
		return fmt.Errorf("it has asked for nothing to be sent before %s", until.Local().Format(time.DateTime))
	}
	response, rejections := b.collector.response()
	err := b.collector.send(ctx, b.collector.request(b.from, b.records), response)
	refused, _ := errors.AsType[refusal](err)
	switch {
	case refused.final:
		b.sent.Dropped += len(b.records)
		b.dropped = fmt.Errorf("%w, so %d records were dropped", err, b.sent.Dropped)
		return nil
	case refused.pause > 0:
		return errors.Join(fmt.Errorf("%w, and asks for a wait of %s", err, refused.pause.Round(time.Second)), b.collector.pause(refused.pause))
	case err != nil:
		return err
	}
	// OTLP forbids sending again what was rejected.
	rejected, why := rejections()
	b.sent.Records += len(b.records)
	b.sent.Rejected += rejected
	b.sent.Why = cmp.Or(why, b.sent.Why)
	return nil
}

// KeepExporting sends new records and heartbeats for as long as the profile asks for that, until ctx ends.
// It opens the worktree for itself, so that it shares no lock with a hook but SQLite's.
func KeepExporting(ctx context.Context, root string) {
	w, err := engine.Open(root)
	if err != nil {
		return
	}
	defer w.Close()
	var done int64
	var nextHeartbeat time.Time
	for wait := exportEvery; ; {
		select {
		case <-ctx.Done():
			return
		// OTLP asks for jitter, so that a fleet does not come back all at once.
		case <-time.After(wait + rand.N(wait/4)):
		}
		if !settingsOf(w).Telemetry.Continuous {
			done = 0
			continue
		}
		if now := time.Now(); now.After(nextHeartbeat) {
			nextHeartbeat = now.Add(heartbeatEvery)
			if _, err := (Heartbeat{w, EndpointsOf(w, ""), true}).Send(ctx); err != nil {
				nextHeartbeat = now.Add(maxWait)
			}
		}
		// A person hears of a failure from "uah trace export", which shares the cursor.
		if done, err = exportNews(ctx, w, done); err != nil {
			wait = min(2*wait, maxWait)
		} else {
			wait = exportEvery
		}
	}
}

// exportNews returns the event up to which every collector has everything.
func exportNews(ctx context.Context, w *engine.Worktree, done int64) (int64, error) {
	if !w.HasJournal() {
		return 0, nil
	}
	j, err := w.Journal(ctx)
	if err != nil {
		return 0, err
	}
	head, err := j.Head(ctx)
	if err != nil || head.Seq == done {
		return done, err
	}
	all, err := Export{Worktree: w, Endpoints: EndpointsOf(w, ""), patience: resultPatience}.Run(ctx)
	for _, sent := range all {
		head.Seq = min(head.Seq, sent.Cursor)
	}
	if err != nil {
		return 0, err
	}
	return head.Seq, nil
}
