package cycle

import (
	"context"
	"errors"

	"github.com/universal-agent-harness/uah/engine/internal/approval"
	"github.com/universal-agent-harness/uah/engine/internal/home"
	"github.com/universal-agent-harness/uah/engine/internal/rules"
	"github.com/universal-agent-harness/uah/evidence/journal"
)

// ErrLive is returned by what would replace or retire the goal of a cycle that has not ended.
var ErrLive = errors.New("a cycle is working on the goal, which changes only by uah cycle amend, and ends by uah cycle close or abort")

// Idle fails with [ErrLive] while a cycle needs the goal.
func (m *Machine) Idle(ctx context.Context) error {
	state, err := m.State(ctx)
	if err == nil && (state.Live() || state.Name == Closed) {
		return ErrLive
	}
	return err
}

// RulesInForce returns the rules that a live cycle froze, or else those of the worktree's files.
func (m *Machine) RulesInForce(ctx context.Context) (*rules.Rules, error) {
	state, err := m.State(ctx)
	if err != nil {
		return nil, err
	}
	return m.RulesOf(ctx, state)
}

// RulesOf is [Machine.RulesInForce] for a state that has been read already.
func (m *Machine) RulesOf(ctx context.Context, s *State) (*rules.Rules, error) {
	if !s.Live() {
		return m.loader.Current()
	}
	return m.frozenRules(ctx, s)
}

// frozenRules returns the rules of the cycle's start or last amendment.
func (m *Machine) frozenRules(ctx context.Context, s *State) (*rules.Rules, error) {
	frozen, err := m.loader.Frozen(ctx, s.Frozen)
	if _, lost := errors.AsType[rules.Lost](err); lost {
		return nil, damaged(err)
	}
	return frozen, err
}

// Frozen names the cycle that is under way, and its rules. They are empty if there is none,
// or if the history is damaged, which stops the cycle but not the gates.
func (m *Machine) Frozen(ctx context.Context) (frozen *journal.Frozen, cycle string) {
	state, err := m.State(ctx)
	if err != nil || !state.Live() {
		return nil, ""
	}
	return &state.Frozen, state.ID
}

// Approvals returns the worktree's approvals under the rules in force.
func (m *Machine) Approvals(ctx context.Context) (approval.Approvals, error) {
	state, err := m.State(ctx)
	if err != nil {
		return approval.Approvals{}, err
	}
	inForce, err := m.RulesOf(ctx, state)
	if err != nil {
		return approval.Approvals{}, err
	}
	return m.ApprovalsOf(state, inForce), nil
}

// ApprovalsOf returns the approvals under given rules, bound to the cycle if that is live.
func (m *Machine) ApprovalsOf(s *State, inForce *rules.Rules) approval.Approvals {
	approvals := approval.Approvals{
		Repository: home.Digest([]byte(m.Repo.Root)),
		Rules:      inForce.Profile.Approvals,
		Policies:   inForce.Policies,
		Now:        m.clock(),
	}
	if s.Live() {
		approvals.Cycle = s.ID
	}
	return approvals
}
