package cycle

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/engine/internal/effects"
	"github.com/universal-agent-harness/uah/engine/internal/home"
	"github.com/universal-agent-harness/uah/engine/internal/rules"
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

// Call is one tool call's dealings with the cycle.
type Call struct {
	// Cycle is nil unless one is live. Session is nil too, unless the call takes a step.
	Cycle   *CallFacts
	Session *SessionFacts

	machine *Machine
	state   *State
	rules   *rules.Rules
	stamp   journal.Stamp
	bound   string
	// named is the first name that the call gives in so many words.
	named      string
	rehearsals []string
}

// ErrMoved means that the cycle is no longer as the call found it, so the call must be judged again.
var ErrMoved = errors.New("the cycle keeps changing while the call is judged")

// Known is the cycle as it was last read. [Call.Recheck] finds out if that is no longer so.
func (m *Machine) Known(ctx context.Context) (*State, error) {
	if state := m.state.Load(); state != nil {
		return state, nil
	}
	return m.State(ctx)
}

// Call gathers what the cycle knows of a call. The stamp names the caller. Outside a cycle it reads nothing,
// unless the call would begin one.
func (m *Machine) Call(ctx context.Context, s *State, rules *rules.Rules, stamp journal.Stamp, found effects.Effects) (*Call, error) {
	c := &Call{machine: m, state: s, rules: rules, stamp: stamp, named: stamp.Worker}
	session := SessionFacts{ActsAs: []string{}}
	for _, run := range found.Runs {
		if strings.HasPrefix(run.Command, "uah cycle ") && !slices.Contains(run.Does, "read") && !slices.Contains(run.Args, "--help") {
			c.named = cmp.Or(c.named, run.Worker)
			session.ActsAs = append(session.ActsAs, cmp.Or(run.Worker, stamp.Worker, stamp.Runtime))
		}
	}
	if !s.Live() && len(session.ActsAs) == 0 {
		return c, nil
	}
	j, err := m.home.Journal(ctx)
	if err != nil {
		return nil, err
	}
	if c.bound, err = boundName(ctx, j.Reader, stamp.Runtime, stamp.Session); err != nil {
		return nil, err
	}
	session.Worker = cmp.Or(c.bound, stamp.Worker)
	if c.Session = &session; !s.Live() {
		return c, nil
	}
	return c, c.gather(ctx, j.Reader, found)
}

func (c *Call) gather(ctx context.Context, r journal.Reader, found effects.Effects) (err error) {
	s, edits := c.state, slices.Concat(found.Changes, found.Reaches)
	c.Cycle = &CallFacts{
		ID: s.ID, State: s.Name, Holder: s.Holder, Producers: listed(s.Producers), HasRollback: s.Rollback != "", Rehearsed: []int{},
		Edits: listed(edits),
	}
	c.Cycle.Sources = listed(slices.DeleteFunc(edits, func(name string) bool { return IsDoc(c.rules.Profile.Cycle.Docs, name) }))
	for i, run := range found.Runs {
		if run.DryRun {
			c.rehearsals = append(c.rehearsals, rehearsalKey(s, run))
		} else if run.HasDryRun {
			key := rehearsalKey(s, run)
			_, found, err := r.Last(ctx, journal.Filter{Key: key, Kinds: []string{journal.KindRehearsal}})
			if err != nil {
				return err
			}
			if found || slices.Contains(c.rehearsals, key) {
				c.Cycle.Rehearsed = append(c.Cycle.Rehearsed, i)
			}
		}
	}
	if c.Session.Worker == "" && s.Holder != "" {
		claim, err := namedSession(ctx, r, s.Holder)
		c.Cycle.Claimed = claim.Session != ""
		return err
	}
	return nil
}

// rehearsalKey leaves flags out, since a dry run differs from the real thing by one of them.
func rehearsalKey(s *State, run effects.Run) string {
	words := slices.DeleteFunc(slices.Clone(run.Args), func(arg string) bool { return strings.HasPrefix(arg, "-") })
	return home.Digest([]byte(strings.Join(append(words, run.Program, run.Dir, s.ID), "\x00")))[:24]
}

// Stamp adds the cycle and the worker to a call's stamp.
func (c *Call) Stamp(stamp *journal.Stamp) {
	if c.Cycle != nil {
		stamp.Cycle = c.Cycle.ID
	}
	stamp.Worker = cmp.Or(c.bound, c.named)
}

// Recheck fails with [ErrMoved] if the facts of the call no longer hold.
func (c *Call) Recheck(ctx context.Context, tx *journal.Tx) error {
	current, err := c.machine.StateIn(ctx, tx.Reader)
	if err != nil {
		return err
	}
	bound := c.bound
	if c.Session != nil && bound == "" {
		bound, err = boundName(ctx, tx.Reader, c.stamp.Runtime, c.stamp.Session)
	}
	if err == nil && (current.last() != c.state.last() || bound != c.bound) {
		return ErrMoved
	}
	return err
}

// Record writes what a call means for the cycle: a sign of life and, unless it was denied, a binding and a dry run.
func (c *Call) Record(ctx context.Context, tx *journal.Tx, outcome policies.Outcome) error {
	if c.Session == nil {
		return nil
	}
	stamp := c.stamp
	c.Stamp(&stamp)
	if outcome != policies.Deny {
		if err := c.bind(ctx, tx, &stamp); err != nil {
			return err
		}
		for _, key := range c.rehearsals {
			if _, err := tx.Append(ctx, journal.KindRehearsal, key, stamp); err != nil {
				return err
			}
		}
	}
	if c.Cycle == nil {
		return nil
	}
	c.machine.catchUpAnchor(c.state)
	ttl := c.rules.Profile.Cycle.Lock.TTL.Duration
	lock, err := c.state.lock(ctx, tx.Reader, ttl, stamp.Time)
	if err != nil {
		return err
	}
	// A nameless session is taken for the holder's, but may be its replacement, so it revives no lock.
	if stamp.Worker == "" && !c.Cycle.Claimed && !lock.Expired {
		stamp.Worker = lock.Holder
	}
	return lock.renew(ctx, tx, stamp, ttl)
}

// bind ties a session to the first name that it uses or, if it edits without one, to the worker whom it edits for.
func (c *Call) bind(ctx context.Context, tx *journal.Tx, stamp *journal.Stamp) error {
	if c.bound != "" || stamp.Session == "" {
		return nil
	}
	adopted := stamp.Worker == "" && c.Cycle != nil && len(c.Cycle.Edits) > 0
	if adopted {
		stamp.Worker = cmp.Or(c.state.Holder, c.state.lastProducer())
	}
	if !validName(stamp.Worker) {
		return nil
	}
	_, err := tx.Append(ctx, journal.KindBinding, sessionKey(stamp.Runtime, stamp.Session), journal.Binding{Stamp: *stamp, Adopted: adopted})
	return err
}
