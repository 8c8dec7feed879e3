package cycle

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/engine/internal/effects"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/policies"
)

// CallFacts is input.cycle: what the tool policies know of a live cycle.
type CallFacts struct {
	ID        string   `json:"id"`
	State     string   `json:"state"`
	Holder    string   `json:"holder"`
	Producers []string `json:"producers"`
	// Claimed is true when the call's session has no name, and another session has given the holder's.
	Claimed     bool `json:"claimed"`
	HasRollback bool `json:"has_rollback"`
	// Edits are the repository's files that the call may change, and Sources those that are not documentation.
	Edits   []string `json:"edits"`
	Sources []string `json:"sources"`
	// Rehearsed holds the positions of the runs that have had their dry run in this cycle.
	Rehearsed []int `json:"rehearsed"`
}

// SessionFacts is input.session: the names that a runtime's session goes by.
type SessionFacts struct {
	// Worker is the name that it was bound to or started with, if any.
	Worker string `json:"worker"`
	// ActsAs are the names under which the call takes steps of the cycle.
	ActsAs []string `json:"acts_as"`
}

// Visit is one tool call's dealings with the cycle.
type Visit struct {
	// Cycle is nil unless one is live. Session is nil too, unless the call takes a step.
	Cycle   *CallFacts
	Session *SessionFacts

	machine *Machine
	state   *State
	rules   *Rules
	stamp   journal.Stamp
	bound   string
	// named is the first name that the call gives in so many words.
	named      string
	rehearsals []string
}

// ErrMoved means that the cycle is no longer as a visit found it, so the call must be judged again.
var ErrMoved = errors.New("the cycle keeps changing while the call is judged")

// Known is the cycle as it was last read. [Visit.Recheck] finds out if that is no longer so.
func (m *Machine) Known(ctx context.Context) (*State, error) {
	if state := m.state.Load(); state != nil {
		return state, nil
	}
	return m.State(ctx)
}

// Visit gathers what the cycle knows of a call. The stamp names the caller. Outside a cycle it reads nothing,
// unless the call would begin one.
func (m *Machine) Visit(ctx context.Context, s *State, rules *Rules, stamp journal.Stamp, found effects.Effects) (*Visit, error) {
	v := &Visit{machine: m, state: s, rules: rules, stamp: stamp, named: stamp.Worker}
	session := SessionFacts{ActsAs: []string{}}
	for _, run := range found.Runs {
		if strings.HasPrefix(run.Command, "uah cycle ") && !slices.Contains(run.Does, "read") && !slices.Contains(run.Args, "--help") {
			v.named = cmp.Or(v.named, run.Worker)
			session.ActsAs = append(session.ActsAs, cmp.Or(run.Worker, stamp.Worker, stamp.Runtime))
		}
	}
	if !s.Live() && len(session.ActsAs) == 0 {
		return v, nil
	}
	j, err := m.Host.Journal(ctx)
	if err != nil {
		return nil, err
	}
	if v.bound, err = boundName(ctx, j.Reader, stamp.Runtime, stamp.Session); err != nil {
		return nil, err
	}
	session.Worker = cmp.Or(v.bound, stamp.Worker)
	if v.Session = &session; !s.Live() {
		return v, nil
	}
	return v, v.gather(ctx, j.Reader, found)
}

func (v *Visit) gather(ctx context.Context, r journal.Reader, found effects.Effects) (err error) {
	s, edits := v.state, slices.Concat(found.Changes, found.Reaches)
	v.Cycle = &CallFacts{
		ID: s.ID, State: s.Name, Holder: s.Holder, Producers: listed(s.Producers), HasRollback: s.Rollback != "", Rehearsed: []int{},
		Edits: listed(edits),
	}
	v.Cycle.Sources = listed(slices.DeleteFunc(edits, func(name string) bool { return isDoc(v.rules.Profile.Cycle.Docs, name) }))
	for i, run := range found.Runs {
		if run.DryRun {
			v.rehearsals = append(v.rehearsals, rehearsalKey(s, run))
		} else if run.HasDryRun {
			key := rehearsalKey(s, run)
			_, found, err := r.Last(ctx, journal.Filter{Key: key, Kinds: []string{journal.KindRehearsal}})
			if err != nil {
				return err
			}
			if found || slices.Contains(v.rehearsals, key) {
				v.Cycle.Rehearsed = append(v.Cycle.Rehearsed, i)
			}
		}
	}
	if v.Session.Worker == "" && s.Holder != "" {
		claim, err := namedSession(ctx, r, s.Holder)
		v.Cycle.Claimed = claim.Session != ""
		return err
	}
	return nil
}

// rehearsalKey leaves flags out, since a dry run differs from the real thing by one of them.
func rehearsalKey(s *State, run effects.Run) string {
	words := slices.DeleteFunc(slices.Clone(run.Args), func(arg string) bool { return strings.HasPrefix(arg, "-") })
	return digest([]byte(strings.Join(append(words, run.Program, run.Dir, s.ID), "\x00")))[:24]
}

// Stamp adds the cycle and the worker to a call's stamp.
func (v *Visit) Stamp(stamp *journal.Stamp) {
	if v.Cycle != nil {
		stamp.Cycle = v.Cycle.ID
	}
	stamp.Worker = cmp.Or(v.bound, v.named)
}

// Recheck fails with [ErrMoved] if the facts of the visit no longer hold.
func (v *Visit) Recheck(ctx context.Context, tx *journal.Tx) error {
	current, err := v.machine.StateIn(ctx, tx.Reader)
	if err != nil {
		return err
	}
	bound := v.bound
	if v.Session != nil && bound == "" {
		bound, err = boundName(ctx, tx.Reader, v.stamp.Runtime, v.stamp.Session)
	}
	if err == nil && (current.last() != v.state.last() || bound != v.bound) {
		return ErrMoved
	}
	return err
}

// Record writes what a call means for the cycle: a sign of life and, unless it was denied, a binding and a dry run.
func (v *Visit) Record(ctx context.Context, tx *journal.Tx, outcome policies.Outcome) error {
	if v.Session == nil {
		return nil
	}
	stamp := v.stamp
	v.Stamp(&stamp)
	if outcome != policies.Deny {
		if err := v.bind(ctx, tx, &stamp); err != nil {
			return err
		}
		for _, key := range v.rehearsals {
			if _, err := tx.Append(ctx, journal.KindRehearsal, key, stamp); err != nil {
				return err
			}
		}
	}
	if v.Cycle == nil {
		return nil
	}
	v.machine.catchUpAnchor(v.state)
	ttl := v.rules.Profile.Cycle.Lock.TTL.Duration
	lock, err := v.state.lock(ctx, tx.Reader, ttl, stamp.Time)
	if err != nil {
		return err
	}
	// A nameless session is taken for the holder's, but may be its replacement, so it revives no lock.
	if stamp.Worker == "" && !v.Cycle.Claimed && !lock.Expired {
		stamp.Worker = lock.Holder
	}
	return lock.renew(ctx, tx, stamp, ttl)
}

// bind ties a session to the first name that it uses or, if it edits without one, to the worker whom it edits for.
func (v *Visit) bind(ctx context.Context, tx *journal.Tx, stamp *journal.Stamp) error {
	if v.bound != "" || stamp.Session == "" {
		return nil
	}
	adopted := stamp.Worker == "" && v.Cycle != nil && len(v.Cycle.Edits) > 0
	if adopted {
		stamp.Worker = cmp.Or(v.state.Holder, v.state.lastProducer())
	}
	if !validName(stamp.Worker) {
		return nil
	}
	_, err := tx.Append(ctx, journal.KindBinding, sessionKey(stamp.Runtime, stamp.Session), journal.Binding{Stamp: *stamp, Adopted: adopted})
	return err
}

// Safeguard checkpoints the uncommitted work before a call that could destroy it, unless that is kept already.
func (m *Machine) Safeguard(ctx context.Context, stamp journal.Stamp, before string) error {
	t := &turn{Machine: m, Move: Move{Action: journal.ActionCheckpoint, Worker: stamp.Worker}}
	defer func() { t.survey.close() }()
	if err := t.read(ctx); err != nil || !t.state.Live() {
		return err
	}
	if err := t.surveyWork(ctx); err != nil {
		return err
	}
	kept := func(e entry) bool { return e.Work != nil && e.Work.Patch != "" && e.Work.Tree == t.survey.Tree }
	if len(t.survey.uncommitted) == 0 || slices.ContainsFunc(t.state.steps, kept) {
		return nil
	}
	step := t.inPlace(journal.ActionCheckpoint)
	step.Runtime, step.Session, step.Note = stamp.Runtime, stamp.Session, "before "+before
	var err error
	if step.Work, err = t.checkpoint(ctx); err == nil {
		err = t.commit(ctx, step, nil)
	}
	if errors.Is(err, errRaced) {
		return ErrMoved
	}
	return err
}
