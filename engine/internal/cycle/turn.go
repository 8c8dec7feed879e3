package cycle

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/universal-agent-harness/uah/engine/internal/rules"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/gates"
	"github.com/universal-agent-harness/uah/policies"
)

// turn is one move on its way. Slow facts are gathered with no lock on the journal;
// the step is written only if the cycle is then still as they found it.
type turn struct {
	*Machine
	Move
	outcome Outcome

	// from is the state in which the move began, and check its run of the gates.
	from  string
	check *gates.Result

	journal *journal.Journal
	now     time.Time
	state   *State
	rules   *rules.Rules
	lock    Lock
	who     identity
	survey  *survey
	record  policies.Record
	ruling  ruling
	// frozen holds what the step must store by digest.
	frozen map[string][]byte
}

func (t *turn) attempt(ctx context.Context) error {
	if err := t.read(ctx); err != nil {
		return err
	}
	t.outcome.From = t.state.Name
	switch {
	case t.state.Name == Closed && t.Action == journal.ActionClose:
		// The closure stands. Only its archive is unfinished.
		t.outcome.Decision.Outcome = policies.Allow
		return nil
	case t.state.Name == Failed && !t.state.archived && t.Action == journal.ActionStart:
		return cmp.Or(t.archive(ctx), errRaced)
	case t.state.Name == Review && t.Action == journal.ActionReview:
		if err := t.checkAnswers(); err != nil {
			return err
		}
	}
	if err := t.decide(ctx); err != nil {
		return err
	}
	if !t.outcome.Taken() {
		return t.refuse(ctx)
	}
	if t.ruling.Measure {
		return cmp.Or(t.measure(ctx), errRaced)
	}
	step := t.step()
	if err := t.fill(ctx, &step); err != nil {
		return err
	}
	t.outcome.Setbacks = t.ruling.Setbacks
	if t.Action == journal.ActionAmend {
		return t.amend(ctx, step)
	}
	if t.signs() {
		return t.signReview(ctx, step)
	}
	return t.commit(ctx, step, nil)
}

// read gathers what the journal knows.
func (t *turn) read(ctx context.Context) (err error) {
	if t.state, err = t.State(ctx); err != nil {
		return err
	}
	t.now, t.from, t.frozen, t.who = t.clock(), cmp.Or(t.from, t.state.Name), nil, identity{identity: declared}
	if t.home.HasJournal() {
		if t.journal, err = t.home.Journal(ctx); err != nil {
			return err
		}
	}
	if t.state.Frozen.Goal == "" || t.state.ended() && t.Action == journal.ActionStart {
		t.rules, err = t.loader.Current()
	} else {
		t.rules, err = t.frozenRules(ctx, t.state)
	}
	if err != nil || t.journal == nil {
		return err
	}
	if t.lock, err = t.state.lock(ctx, t.journal.Reader, t.rules.Profile.Cycle.Lock.TTL.Duration, t.now); err != nil {
		return err
	}
	if t.who, err = t.identify(ctx); t.signs() {
		t.who.identity = signed
	}
	return err
}

// decide gathers what git knows, where the step depends on it, and asks the policies.
func (t *turn) decide(ctx context.Context) (err error) {
	t.survey.close()
	if t.survey = nil; t.needsSurvey() {
		if err := t.surveyWork(ctx); err != nil {
			return err
		}
	}
	if t.record, err = t.rules.Policies.Decide(ctx, subject, t.facts()); err != nil {
		return err
	}
	t.ruling = ruling{}
	if err := json.Unmarshal(t.record.Decision.Detail, &t.ruling); err != nil || t.ruling.To == "" {
		return errors.Join(errors.New("the transition policies did not say where the step leads"), err)
	}
	t.outcome.Decision = t.record.Decision
	t.outcome.Decision.Detail = nil
	if len(t.outcome.Decision.Ask) > 0 {
		// A step has no prompt to ask in, so a team's ask holds it up as a deny does.
		t.outcome.Decision = policies.Decision{Deny: slices.Concat(t.record.Decision.Deny, t.record.Decision.Ask), Warn: t.record.Decision.Warn}
	}
	return nil
}

func (t *turn) needsSurvey() bool {
	moves := t.Action == journal.ActionAdvance || t.Action == journal.ActionReview || t.Action == journal.ActionClose
	return moves && slices.Contains([]string{Implement, Correction, Test, Verify, Review, Document, Capitalise}, t.state.Name)
}

func (t *turn) surveyWork(ctx context.Context) (err error) {
	if t.survey != nil {
		return nil
	}
	if t.survey, err = t.look(ctx, t.rules.Profile, &t.state.Origin); err != nil {
		return err
	}
	if err := rules.ReadStored(ctx, t.journal.Reader, t.state.Frozen.Files, &t.survey.files); err != nil {
		return damaged(err)
	}
	t.place(t.survey, t.rules, t.state)
	if baseline := t.state.baseline; baseline != nil && baseline.Tests.Verdict == gates.Pass.String() {
		return nil
	}
	var diff []byte
	if slices.ContainsFunc(pathsOf(t.survey.changes), t.rules.Profile.Cycle.Tests.Match) {
		diff, err = t.diffOfSources(ctx)
	}
	t.survey.testSources = readTestSources(diff, t.rules.Profile.Cycle.Tests)
	return err
}

// step is what every step of this turn says: who took it, from where, and who has the lock afterwards.
func (t *turn) step() journal.Step {
	step := journal.Step{
		Stamp:  journal.Stamp{Time: t.clock(), Cycle: t.state.ID, Worker: t.Worker, Runtime: t.who.runtime, Session: t.who.session},
		Action: t.Action, From: t.state.Name, To: t.ruling.To, Follows: t.state.last().Hash, Identity: t.who.identity,
		Note: t.Note, File: t.File,
	}
	step.Decided = []policies.Record{t.record}
	if t.signs() {
		step.Identity = declared // until the signature is made
	}
	if t.ruling.Holds {
		step.Holder = t.Worker
	}
	if t.lock.Holder != "" && !named(t.Worker)(t.lock.Holder) {
		step.Displaced = t.lock.Holder
	}
	return step
}

// inPlace is a step of the engine's own that leaves the state and the lock as they are.
func (t *turn) inPlace(action journal.Action) journal.Step {
	step := t.step()
	step.Action, step.To, step.Holder, step.Displaced = action, step.From, t.state.Holder, ""
	step.Note, step.File, step.Decided = "", "", nil
	return step
}

// refuse records the refusal, unless there is no cycle for it to belong to.
func (t *turn) refuse(ctx context.Context) error {
	if !t.state.Live() {
		return nil
	}
	step := t.inPlace(t.Action)
	step.Decided, step.Follows = []policies.Record{t.record}, ""
	return t.journal.Update(ctx, journal.Crash, func(tx *journal.Tx) error {
		_, err := tx.Append(ctx, journal.KindRefusal, step.Cycle, step)
		return err
	})
}

// commit appends a step, unless another came first. A permit, if given, runs in the same
// transaction, and may withhold the step.
func (t *turn) commit(ctx context.Context, step journal.Step, permit func(*journal.Tx) (bool, error)) (err error) {
	if t.journal, err = t.home.Journal(ctx); err != nil {
		return err
	}
	var event journal.Event
	err = t.journal.Update(ctx, journal.PowerLoss, func(tx *journal.Tx) error {
		if err := t.recheck(ctx, tx, step); err != nil {
			return err
		}
		if permit != nil {
			if ok, err := permit(tx); !ok || err != nil {
				return err
			}
		}
		for digest, content := range t.frozen {
			if err := tx.KeepRules(ctx, digest, content); err != nil {
				return err
			}
		}
		event, err = tx.Append(ctx, journal.KindCycle, step.Cycle, step)
		return err
	})
	if err != nil || event.Seq == 0 {
		return err
	}
	if step.Action == t.Action {
		t.outcome.Event = event.Seq
	}
	t.took(event, step)
	return nil
}

func (t *turn) recheck(ctx context.Context, tx *journal.Tx, step journal.Step) error {
	current, err := t.StateIn(ctx, tx.Reader)
	if err != nil {
		return err
	}
	if current.last() != t.state.last() {
		return errRaced
	}
	if step.Displaced == "" {
		return nil
	}
	beat, err := current.lastBeat(ctx, tx.Reader)
	if err == nil && !beat.Equal(t.lock.beat) {
		return errRaced
	}
	return err
}

// took moves the turn past a step that is in the journal.
func (t *turn) took(event journal.Event, step journal.Step) {
	steps := slices.Clip(t.state.steps)
	if step.Follows == "" {
		steps = nil
	}
	step.Decided = nil
	t.state = fold(append(steps, entry{journal.Head{Seq: event.Seq, Hash: event.Hash}, step}))
	t.lock.Holder = t.state.Holder
	t.Machine.state.Store(t.state)
	// An agent's sandbox may shut the user's folders. Its hooks run outside, and catch up.
	if err := t.writeAnchor(t.state); err != nil {
		t.warn("anchor", fmt.Sprintf("The step could not be noted outside the worktree, so a lost journal might go unnoticed: %v", err))
	}
}

func (t *turn) warn(rule, message string) {
	if !slices.ContainsFunc(t.outcome.Decision.Warn, func(r policies.Reason) bool { return r.Rule == rule }) {
		t.outcome.Decision.Warn = append(t.outcome.Decision.Warn, policies.Reason{Rule: rule, Message: message})
	}
}
