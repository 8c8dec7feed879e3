package cycle

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/engine/internal/rules"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/gates"
	"github.com/universal-agent-harness/uah/policies"
)

// Status is where a worktree's cycle stands. docs/cycle.md describes its fields.
type Status struct {
	Version int    `json:"version"`
	Cycle   string `json:"cycle"`
	// State is "none" where no cycle was ever started.
	State string `json:"state"`
	// Interrupted is the state that a pause or a block returns to.
	Interrupted string `json:"interrupted,omitempty"`
	// Reason is why the cycle is paused, blocked or failed.
	Reason   string `json:"reason,omitempty"`
	External bool   `json:"external,omitempty"`
	// Worker has the lock. It is empty when the lock is free.
	Worker string `json:"worker"`
	Lock   Lock   `json:"lock"`
	// Events counts the whole journal.
	Events int64    `json:"events"`
	Proofs []Proof  `json:"proofs"`
	Path   []string `json:"path"`

	Goal        *cue.Goal         `json:"goal,omitempty"`
	Acceptance  []Criterion       `json:"acceptance"`
	Corrections int               `json:"corrections"`
	Producers   []string          `json:"producers"`
	Previous    string            `json:"previous,omitempty"`
	Todo        []journal.Todo    `json:"todo"`
	Bundle      string            `json:"bundle,omitempty"`
	Next        Next              `json:"next"`
	Warnings    []policies.Reason `json:"warnings,omitempty"`
}

// Next is the way on.
type Next struct {
	// Action and Worker are the step that the cycle waits for, and who should take it.
	Action journal.Action `json:"action"`
	Worker string         `json:"worker"`
	// Missing is all that the step still needs, each with its own command.
	Missing []policies.Reason `json:"missing"`
	// Command is what to type now.
	Command string `json:"command"`
}

// Proof is something that a step left behind: an "artefact", a "baseline" count, a run of the "gates" or a "review".
type Proof struct {
	Event   int64     `json:"event"`
	Kind    string    `json:"kind"`
	State   string    `json:"state"`
	Worker  string    `json:"worker"`
	Time    time.Time `json:"time"`
	Verdict string    `json:"verdict,omitempty"`
	Tree    string    `json:"tree,omitempty"`
}

// Criterion is an acceptance criterion, and whether it is "met", "unmet", "stale" or still "open".
type Criterion struct {
	cue.Criterion
	Status string `json:"status"`
}

// Status says where the cycle stands. It asks the policies about the next step as if that were taken
// now, and records nothing. The worker is who asks, and is named in commands if the cycle has no better name.
func (m *Machine) Status(ctx context.Context, worker string) (Status, error) {
	policies.Warm(subject)
	s, err := m.State(ctx)
	if err != nil {
		return Status{}, err
	}
	t := &turn{Machine: m, Move: s.expected(worker)}
	defer func() { t.survey.close() }()
	// How a cycle ended does not depend on the next one's rules being valid.
	unread := t.read(ctx)
	if unread != nil && (!s.ended() || t.rules != nil || t.journal == nil) {
		return Status{}, unread
	} else if unread != nil {
		t.rules = &rules.Rules{Policies: policies.New()}
	}
	if err := t.decide(ctx); err != nil {
		return Status{}, err
	}
	s = t.state
	status := Status{
		Version: formatVersion, Cycle: s.ID, State: s.Name, Worker: s.Holder, Lock: t.lock, Proofs: s.proofs(), Path: t.ruling.Path,
		Goal: rules.ShownGoal(t.rules.Goal), Acceptance: t.acceptance(), Corrections: s.Corrections, Producers: listed(s.Producers),
		Previous: s.Origin.Previous, Todo: append([]journal.Todo{}, s.todo...), Next: t.next(), Warnings: t.outcome.Decision.Warn,
	}
	if unread != nil {
		status.Next.Command = "uah goal check"
		status.Next.Missing = []policies.Reason{{Rule: "invalid-rules", Message: unread.Error(), Next: status.Next.Command}}
	}
	if s.at() != s.Name {
		status.Interrupted = s.at()
	}
	if stop := s.stop(); stop != nil {
		status.Reason, status.External = stop.Note, stop.External
	}
	if s.Name == Archived {
		status.Bundle = m.home.Path(archiveName(s), bundleFile)
	}
	if t.journal != nil {
		head, err := t.journal.Head(ctx)
		status.Events = head.Seq
		return status, err
	}
	return status, nil
}

// expected is the move that the cycle waits for.
func (s *State) expected(asker string) Move {
	move := Move{Action: journal.ActionAdvance, Worker: cmp.Or(s.Holder, asker, s.lastProducer()), Note: "…"}
	switch s.Name {
	case None, Archived, Failed:
		move.Action = journal.ActionStart
	case Paused, Blocked:
		move.Action = journal.ActionResume
	case Capitalise, Closed:
		move.Action = journal.ActionClose
	case Review:
		if s.produced(s.Holder) {
			move.Action = journal.ActionRelease
			break
		}
		move.Action, move.Verdict = journal.ActionReview, "approve"
		for i := 1; move.Worker == "" || s.produced(move.Worker); i++ {
			move.Worker = "reviewer"
			if i > 1 {
				move.Worker += fmt.Sprint("-", i)
			}
		}
	}
	move.Worker = cmp.Or(move.Worker, "me")
	return move
}

func (t *turn) next() Next {
	next := Next{Action: t.Action, Worker: t.Worker, Missing: append([]policies.Reason{}, t.outcome.Decision.Deny...), Command: t.ruling.First}
	for _, reason := range next.Missing {
		next.Command = cmp.Or(next.Command, reason.Next)
	}
	next.Command = cmp.Or(next.Command, t.ruling.Command)
	add := func(rule, message string) {
		next.Missing = append(next.Missing, policies.Reason{Rule: rule, Message: message, Next: t.ruling.Command})
	}
	switch {
	case t.state.Name == Closed:
		next.Missing = next.Missing[:0]
		add("archive", "The bundle and the archive, which were interrupted.")
	case t.ruling.Wanted != "":
		add("artefact", fmt.Sprintf("A note for %s: %s.", t.state.Name, t.ruling.Wanted))
	case t.state.Name == Review && t.ruling.To != Correction:
		add("review", "A verdict, approve or changes, from a worker who did not produce the work.")
	}
	if t.ruling.Measure {
		add("gates", "Green gates on these files. The step runs them.")
	}
	return next
}

// stop is the step that paused, blocked or failed the cycle, if it is in such a state.
func (s *State) stop() *entry {
	for i := len(s.steps) - 1; i >= 0 && (s.Name == Failed || s.at() != s.Name); i-- {
		if e := &s.steps[i]; e.From != e.To || e.Action == journal.ActionRecover {
			return e
		}
	}
	return nil
}

func (s *State) proofs() []Proof {
	proofs := []Proof{}
	for _, e := range s.steps {
		proof := Proof{Event: e.Seq, State: e.From, Worker: e.Worker, Time: e.Time}
		switch {
		case e.Action == journal.ActionMeasure:
			proof.Kind, proof.Verdict, proof.Tree = "gates", e.Proof.Verdict, e.Proof.Trees[0]
		case e.Action == journal.ActionBaseline:
			proof.Kind, proof.Verdict, proof.Tree = "baseline", e.Proof.Tests.Verdict, e.Proof.Trees[0]
		case e.Action == journal.ActionReview:
			proof.Kind, proof.Verdict, proof.Tree = "review", e.Review.Verdict, e.Work.Tree
		case e.Note != "" && (e.Action == journal.ActionAdvance || e.Action == journal.ActionPlan):
			proof.Kind = "artefact"
		default:
			continue
		}
		proofs = append(proofs, proof)
	}
	return proofs
}

// acceptance only reports. Whether the criteria allow closure is for the policies to say.
func (t *turn) acceptance() []Criterion {
	criteria := []Criterion{}
	s, v := t.state, t.survey
	if t.rules.Goal == nil {
		return criteria
	}
	for _, c := range t.rules.Goal.Acceptance {
		var known, met, fresh bool
		switch {
		case t.Action == journal.ActionStart:
		case c.Gate != "" && s.proof != nil:
			known, fresh = true, v == nil || slices.Contains(s.proof.Trees, v.Tree)
			met = slices.ContainsFunc(s.proof.Gates, func(g journal.GateProof) bool { return g.Name == c.Gate && g.Verdict == gates.Pass.String() })
		case c.Review != "" && s.review != nil:
			known, met, fresh = true, s.review.Review.Verdict == "approve", v == nil || s.review.Work.Content == v.Content
		}
		criterion := Criterion{c, "open"}
		switch {
		case known && !fresh:
			criterion.Status = "stale"
		case met:
			criterion.Status = "met"
		case known:
			criterion.Status = "unmet"
		}
		criteria = append(criteria, criterion)
	}
	return criteria
}
