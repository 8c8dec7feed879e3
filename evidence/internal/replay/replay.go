// Package replay makes a bundle's recorded decisions again, under the policies of their time.
package replay

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/universal-agent-harness/uah/evidence/internal/archive"
	"github.com/universal-agent-harness/uah/evidence/internal/bundle"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/internal/own"
	"github.com/universal-agent-harness/uah/policies"
)

// maxListed is how many differences are described. All are counted.
const maxListed = 20

// Result is what a replay found.
type Result struct {
	// Decisions counts those that were made again, by subject.
	Decisions map[string]int `json:"decisions"`
	Different int            `json:"different"`
	// Differences holds the earliest of them.
	Differences []Difference `json:"differences"`
}

// Total is how many decisions were made again.
func (r Result) Total() (n int) {
	for _, count := range r.Decisions {
		n += count
	}
	return n
}

// Difference is a decision that the policies do not give as it was recorded.
type Difference struct {
	Seq      int64  `json:"seq"`
	Subject  string `json:"subject"`
	Recorded string `json:"recorded"`
	Replayed string `json:"replayed"`
}

type replayer struct {
	bundle *bundle.Bundle

	mu     sync.Mutex
	sets   map[string]func() (*policies.Set, error)
	result Result
}

// Run reads the bundle's archive a second time, from r. The bundle must be
// authentic, since its policies are run. Only ctx bounds the time that they take in all.
func Run(ctx context.Context, b *bundle.Bundle, r io.Reader) (*Result, error) {
	p := &replayer{bundle: b, sets: map[string]func() (*policies.Set, error){}}
	p.result = Result{Decisions: map[string]int{}, Differences: []Difference{}}
	found, err := archive.Read(r, func(name string, _ int64, content io.Reader) error {
		if name != bundle.JournalFile {
			return nil
		}
		return p.journal(ctx, content)
	})
	if err == nil && found[bundle.JournalFile] != b.Predicate.Members[bundle.JournalFile] {
		err = errors.New("the file changed while it was being read")
	}
	return &p.result, err
}

func (p *replayer) journal(ctx context.Context, content io.Reader) error {
	workers, ctx := errgroup.WithContext(ctx)
	events := make(chan bundle.Event, runtime.GOMAXPROCS(0))
	// Workers last, since a fresh goroutine would have to grow its stack for each evaluation.
	for range cap(events) {
		workers.Go(func() error {
			for e := range events {
				if err := p.event(ctx, e); err != nil {
					return err
				}
			}
			return nil
		})
	}
	workers.Go(func() error {
		defer close(events)
		for e, err := range bundle.Events(content) {
			if err != nil {
				return err
			}
			select {
			case events <- e:
			case <-ctx.Done():
				return context.Cause(ctx)
			}
		}
		return nil
	})
	return workers.Wait()
}

func (p *replayer) event(ctx context.Context, e bundle.Event) error {
	var event struct {
		journal.Stamp
		Outcome, Approval json.RawMessage
		Paused, Observed  bool
	}
	if err := e.Decode(&event); err != nil {
		return err
	}
	// Replaying a call's decision shows nothing if the call was given another answer.
	excused := event.Approval != nil || event.Paused || event.Observed
	if e.Kind == journal.KindCall && string(event.Outcome) == `"allow"` && !excused &&
		(len(event.Decided) == 0 || event.Decided[len(event.Decided)-1].Decision.Outcome != policies.Allow) {
		p.differs(Difference{e.Seq, "tool", "allow", "no such answer, and nobody approved the call"})
	}
	if e.Kind == journal.KindLaunch {
		difference, err := checkLaunch(e)
		if err != nil {
			return err
		}
		if difference != nil {
			p.differs(*difference)
		}
	}
	for _, recorded := range event.Decided {
		set, err := p.set(recorded.Rules)
		if err != nil {
			return err
		}
		replayed, failure := set.Decide(ctx, recorded.Subject, recorded.Input)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		// Scrubbing may have reworded a message, but cannot excuse another rule or outcome.
		loose := e.Redacted || set.Digest() != recorded.Rules
		p.note(e.Seq, recorded, replayed.Decision, failure, loose)
	}
	return nil
}

func (p *replayer) set(digest string) (*policies.Set, error) {
	p.mu.Lock()
	if p.sets[digest] == nil {
		p.sets[digest] = sync.OnceValues(func() (*policies.Set, error) { return p.bundle.Policies(digest) })
	}
	open := p.sets[digest]
	p.mu.Unlock()
	return open()
}

func (p *replayer) note(seq int64, recorded policies.Record, replayed policies.Decision, failure error, loose bool) {
	recorded.Decision = recorded.Shortened(own.Key{})
	was, is := outline(recorded.Decision), outline(replayed)
	same := was == is && (loose || equal(recorded.Decision, replayed))
	switch {
	case equal(recorded.Decision, policies.Decision{}):
		same = true // the policies failed or ran out of time, and the call was blocked: no rule decided
	case failure != nil:
		same, is = false, "an error: "+failure.Error()
	case was == is && !same:
		is += ", in other words or with other details"
	}
	if !same {
		p.differs(Difference{seq, recorded.Subject, was, is})
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.result.Decisions[recorded.Subject]++
}

func (p *replayer) differs(d Difference) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.result.Different++
	listed := slices.Concat(p.result.Differences, []Difference{d})
	slices.SortStableFunc(listed, func(a, b Difference) int { return cmp.Compare(a.Seq, b.Seq) })
	p.result.Differences = listed[:min(len(listed), maxListed)]
}

func equal(a, b policies.Decision) bool {
	return a.Outcome == b.Outcome && slices.Equal(a.Deny, b.Deny) && slices.Equal(a.Ask, b.Ask) &&
		slices.Equal(a.Warn, b.Warn) && string(a.Detail) == string(b.Detail)
}

// outline is a decision's outcome, a gate's verdict or a plan's tier, and the rules that objected.
func outline(d policies.Decision) string {
	var detail struct{ Verdict, Tier string }
	_ = json.Unmarshal(d.Detail, &detail) // only a gate and a plan have these
	var rules []string
	for _, reason := range slices.Concat(d.Deny, d.Ask) {
		rules = append(rules, reason.Rule)
	}
	text := d.Outcome.String()
	if detail.Verdict != "" {
		text += " and " + detail.Verdict
	}
	if detail.Tier != "" {
		text += " at tier " + detail.Tier
	}
	if rules == nil {
		return text
	}
	slices.Sort(rules)
	return fmt.Sprintf("%s (%s)", text, strings.Join(slices.Compact(rules), ", "))
}
