// Package cycle carries a goal from its start to its closure.
//
// A cycle is nothing but its steps in the journal. A [Machine] folds them into a
// [State], gathers facts, asks the transition policies, and appends the next step.
package cycle

import (
	"slices"
	"strings"
	"time"

	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/internal/cyclestate"
)

// The states that Go has to tell apart. policies/builtin/transition knows them all, and their order.
const (
	None       = "none"
	Init       = "init"
	Plan       = "plan"
	Implement  = "implement"
	Test       = "test"
	Verify     = "verify"
	Correction = "correction"
	Review     = "review"
	Document   = "document"
	Capitalise = "capitalise"
	Closed     = cyclestate.Closed
	Archived   = cyclestate.Archived
	Paused     = "paused"
	Blocked    = "blocked"
	Failed     = cyclestate.Failed
)

// entry is a step and its place in the journal.
type entry struct {
	journal.Head
	journal.Step
}

// State is what a cycle's steps add up to. It is never changed once folded.
type State struct {
	ID, Name string
	Origin   journal.Origin
	Frozen   journal.Frozen
	Holder   string
	// Rollback is the plan's way back, if it has one.
	Rollback    string
	Corrections int
	Producers   []string

	steps []entry
	// interrupted is the state that a pause or a block will return to.
	interrupted string
	// beat is the holder's last step, and beatSeq that step's place.
	beat      time.Time
	beatSeq   int64
	displaced []string
	// frozenAt is the worktree as it was when the frozen files were hashed.
	frozenAt journal.Work
	// submitted is the content that was last put up for review.
	submitted       string
	baseline, proof *journal.Proof
	review          *entry
	todo            []journal.Todo
	archived        bool
}

func fold(steps []entry) *State {
	s := &State{Name: None, steps: steps}
	for i := range steps {
		s.apply(&steps[i])
	}
	return s
}

func (s *State) apply(e *entry) {
	s.ID, s.Name = e.Cycle, e.To
	if (e.To == Paused || e.To == Blocked) && e.From != Paused && e.From != Blocked {
		s.interrupted = e.From
	}
	s.applyLock(e)
	if e.Origin != nil {
		s.Origin, s.Corrections, s.Producers = *e.Origin, e.Origin.Corrections, slices.Clone(e.Origin.Producers)
	}
	if e.To == Correction && e.From != Correction && e.Action != journal.ActionResume {
		s.Corrections++
	}
	if e.produces() {
		// The latest producer stays last.
		s.Producers = append(without(s.Producers, e.Worker), e.Worker)
	}
	if e.Rollback != "" {
		s.Rollback = e.Rollback
	}
	s.applyResults(e)
}

func (s *State) applyLock(e *entry) {
	if s.Holder = e.Holder; e.Holder != "" && e.Holder == e.Worker {
		s.beat, s.beatSeq, s.displaced = e.Time, e.Seq, without(s.displaced, e.Worker)
	}
	if e.Displaced != "" {
		s.displaced = append(s.displaced, e.Displaced)
	}
}

func (s *State) applyResults(e *entry) {
	if e.Frozen != nil {
		// What was proved and approved under other rules says nothing under these.
		s.Frozen, s.frozenAt, s.proof, s.review = *e.Frozen, *e.Work, nil, nil
	}
	if e.To == Review && e.Action == journal.ActionAdvance {
		s.submitted = e.Work.Content
	}
	switch e.Action {
	case journal.ActionStart, journal.ActionBaseline:
		s.baseline = e.Proof
	case journal.ActionMeasure:
		s.proof = e.Proof
	case journal.ActionReview:
		s.review = e
	case journal.ActionArchive:
		s.archived = true
	case journal.ActionTodo:
		if e.Todo.Number > len(s.todo) {
			s.todo = append(s.todo, *e.Todo)
		} else {
			s.todo[e.Todo.Number-1] = *e.Todo
		}
	}
}

// produces reports whether the step makes its worker an author of the work. Holding
// the lock where files may be edited is enough, since not every edit passes a hook.
// Writing the docs after a review is not.
func (e *entry) produces() bool {
	switch e.Action {
	case journal.ActionStart, journal.ActionPlan:
		return true
	case journal.ActionAdvance:
		return e.To != Capitalise || e.From != Document
	}
	return e.Holder != "" && e.Holder == e.Worker && slices.Contains([]string{Implement, Test, Verify, Correction}, e.To)
}

// Live reports whether a cycle has started and not ended.
func (s *State) Live() bool { return s.Name != None && s.Name != Closed && !s.ended() }

func (s *State) ended() bool { return s.Name == Archived || s.Name == Failed }

// NeededFrom is the first event that the cycle's archive will hold, or 0 once it is written.
func (s *State) NeededFrom() int64 {
	if len(s.steps) == 0 || s.archived {
		return 0
	}
	return s.steps[0].Seq
}

// last is the newest step's place, or the zero head.
func (s *State) last() journal.Head {
	if len(s.steps) == 0 {
		return journal.Head{}
	}
	return s.steps[len(s.steps)-1].Head
}

// at is the working state, also while it is interrupted.
func (s *State) at() string {
	if s.Name == Paused || s.Name == Blocked {
		return s.interrupted
	}
	return s.Name
}

func (s *State) produced(worker string) bool { return slices.ContainsFunc(s.Producers, named(worker)) }

func (s *State) lastProducer() string {
	if len(s.Producers) == 0 {
		return ""
	}
	return s.Producers[len(s.Producers)-1]
}

func named(worker string) func(string) bool {
	return func(other string) bool { return strings.EqualFold(worker, other) }
}

func without(workers []string, worker string) []string {
	return slices.DeleteFunc(workers, named(worker))
}
