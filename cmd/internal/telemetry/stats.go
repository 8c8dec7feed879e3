package telemetry

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/gates"
	"github.com/universal-agent-harness/uah/internal/cyclestate"
)

// Stats are figures from the journal, for all workers and for each.
type Stats struct {
	Version int `json:"version"`
	// Events counts those that were read, and Pruned those that could not be.
	Events  int64     `json:"events"`
	Pruned  int64     `json:"pruned"`
	Workers []string  `json:"workers"`
	Figures []*Figure `json:"figures"`
}

// Figure is one row. A total that is null, or a worker who is absent, is missing: nothing is estimated.
type Figure struct {
	Group string `json:"group"`
	Name  string `json:"name"`
	// Unit is "count", "seconds", "share" or "usd".
	Unit    string             `json:"unit"`
	Source  string             `json:"source"`
	Total   *float64           `json:"total"`
	Workers map[string]float64 `json:"workers"`

	// samples counts what a share is of, by worker.
	samples map[string]float64
}

// The groups, in the order shown.
const (
	groupCalls    = "calls"
	groupRefusals = "refusals by rule"
	groupStates   = "time in state"
	groupCycles   = "cycles"
	groupGates    = "gate pass rate"
	groupUsage    = "usage"
)

var (
	groups  = []string{groupCalls, groupRefusals, groupStates, groupCycles, groupGates, groupUsage}
	sources = map[string]string{
		groupCalls: "call events", groupRefusals: "decisions on calls, steps and stops", groupStates: "cycle events",
		groupCycles: "cycle events", groupGates: "proof events", groupUsage: "turn events, as clients report them",
	}
	callFigures = map[string]string{"allow": "allowed", "ask": "asked", "deny": "denied"}
)

// nobody stands for work that no worker's or runtime's name is on, such as a person's own gate check.
const nobody = "(none)"

type tally struct {
	Stats
	figures map[[2]string]*Figure
	// last is the latest step, and producer whoever last worked on the code in its cycle.
	last     journal.Step
	producer string
}

// Count reads the events since a time, of one cycle if it is named.
func Count(ctx context.Context, r journal.Reader, cycle string, since time.Time) (Stats, error) {
	t := &tally{Stats: Stats{Version: 1, Workers: []string{}}, figures: map[[2]string]*Figure{}}
	// These are shown as missing rather than left out.
	t.figure(groupCalls, "all", "count")
	t.figure(groupCycles, "corrections", "count")
	t.figure(groupGates, "all gates", "share")
	for _, name := range []string{"turns", "input tokens", "output tokens"} {
		t.figure(groupUsage, name, "count")
	}
	t.figure(groupUsage, "cost", "usd")
	kinds := []string{journal.KindCall, journal.KindCycle, journal.KindRefusal, journal.KindStop, journal.KindProof, journal.KindTurn}
	for e, err := range r.Events(ctx, journal.Filter{Pruned: true}) {
		switch {
		case err != nil:
			return Stats{}, err
		case e.Payload == nil:
			t.Pruned++
		case slices.Contains(kinds, e.Kind):
			if err := t.read(e, cycle, since); err != nil {
				return Stats{}, err
			}
		}
	}
	return t.finish(), nil
}

func (t *tally) read(e journal.Event, cycle string, since time.Time) error {
	var event struct {
		journal.Step
		journal.Usage
		Outcome, Error string
		Result         json.RawMessage
	}
	if err := e.Decode(&event); err != nil || cycle != "" && event.Cycle != cycle || event.Time.Before(since) {
		return err
	}
	t.Events++
	worker := cmp.Or(event.Worker, event.Runtime, nobody)
	switch e.Kind {
	case journal.KindCall:
		t.call(worker, event.Outcome, event.Error != "")
		t.refusals(worker, event.Stamp)
	case journal.KindRefusal, journal.KindStop:
		t.refusals(worker, event.Stamp)
	case journal.KindCycle:
		t.step(worker, event.Step)
	case journal.KindTurn:
		t.turn(worker, event.Usage)
	case journal.KindProof:
		return t.proof(worker, event.Result)
	}
	return nil
}

func (t *tally) call(worker, outcome string, undecided bool) {
	t.add(groupCalls, "all", "count", worker, 1)
	for _, each := range []string{"allow", "ask", "deny"} {
		t.add(groupCalls, callFigures[each], "count", worker, one(each == outcome && !undecided))
	}
	t.add(groupCalls, "could not be checked", "count", worker, one(undecided))
}

func (t *tally) refusals(worker string, stamp journal.Stamp) {
	rules := map[string]bool{}
	for _, record := range stamp.Decided {
		for _, reason := range slices.Concat(record.Decision.Deny, record.Decision.Ask) {
			rules[reason.Rule] = true
		}
	}
	for rule := range rules {
		t.add(groupRefusals, rule, "count", worker, 1)
	}
}

// step gives the time since the last one to whoever ended it, and a correction to whoever made the work.
func (t *tally) step(worker string, step journal.Step) {
	if step.Cycle != t.last.Cycle {
		t.producer = worker
	} else if state := t.last.To; !cyclestate.Final(state) {
		at := worker
		if state == "paused" || state == "blocked" {
			at = nobody
		}
		t.add(groupStates, state, "seconds", at, max(0, step.Time.Sub(t.last.Time).Seconds()))
	}
	if step.From == "implement" || step.From == "correction" {
		t.producer = worker
	}
	t.add(groupCycles, "corrections", "count", t.producer, one(step.To == "correction" && step.From != step.To && step.Action != journal.ActionResume))
	for _, end := range []string{"closed", "failed"} {
		t.add(groupCycles, end, "count", t.producer, one(step.To == end && step.From != end))
	}
	t.last = step
}

func (t *tally) proof(worker string, encoded json.RawMessage) error {
	var result gates.Result
	err := json.Unmarshal(encoded, &result)
	for _, gate := range result.Gates {
		if gate.Verdict != gates.Skipped {
			t.add(groupGates, "all gates", "share", worker, one(gate.Verdict == gates.Pass))
			t.add(groupGates, gate.Name, "share", worker, one(gate.Verdict == gates.Pass))
		}
	}
	return err
}

// turn also counts what was not reported, since a sum over some turns would pass for the whole.
func (t *tally) turn(worker string, usage journal.Usage) {
	t.add(groupUsage, "turns", "count", worker, 1)
	for _, spent := range []struct {
		name, unit string
		value      *float64
	}{{"input tokens", "count", usage.InputTokens}, {"output tokens", "count", usage.OutputTokens}, {"cost", "usd", usage.CostUSD}} {
		if spent.value != nil {
			t.add(groupUsage, spent.name, spent.unit, worker, *spent.value)
		} else {
			t.add(groupUsage, "turns without "+spent.name, "count", worker, 1)
		}
	}
}

func (t *tally) figure(group, name, unit string) *Figure {
	f := t.figures[[2]string{group, name}]
	if f == nil {
		f = &Figure{Group: group, Name: name, Unit: unit, Source: sources[group], Workers: map[string]float64{}, samples: map[string]float64{}}
		t.figures[[2]string{group, name}], t.Figures = f, append(t.Figures, f)
	}
	return f
}

func (t *tally) add(group, name, unit, worker string, value float64) {
	f := t.figure(group, name, unit)
	f.Workers[worker] += value
	f.samples[worker]++
}

func (t *tally) finish() Stats {
	for _, f := range t.Figures {
		var sum, samples float64
		for _, worker := range slices.Sorted(maps.Keys(f.Workers)) {
			if sum, samples = sum+f.Workers[worker], samples+f.samples[worker]; f.Unit == "share" {
				f.Workers[worker] /= f.samples[worker]
			}
			t.Workers = append(t.Workers, worker)
		}
		if f.Unit == "share" {
			sum /= samples
		}
		if samples > 0 {
			f.Total = &sum
		}
	}
	slices.Sort(t.Workers)
	t.Workers = slices.Compact(t.Workers)
	slices.SortStableFunc(t.Figures, func(a, b *Figure) int {
		if a.Group == groupRefusals && b.Group == groupRefusals {
			return cmp.Or(cmp.Compare(*b.Total, *a.Total), cmp.Compare(a.Name, b.Name))
		}
		return slices.Index(groups, a.Group) - slices.Index(groups, b.Group)
	})
	return t.Stats
}

func one(happened bool) float64 {
	if happened {
		return 1
	}
	return 0
}
