package call

import (
	"context"
	"io/fs"
	"time"

	"github.com/universal-agent-harness/uah/engine/internal/session"
	"github.com/universal-agent-harness/uah/policies"
)

// Explain decides a call as [Decider.Decide] would, but records nothing and uses up no approval.
func (d *Decider) Explain(ctx context.Context, call Call) (policies.Record, error) {
	return d.ExplainAs(ctx, session.Caller{Runtime: call.Runtime, Session: call.Session}, call)
}

// ExplainAs is [Decider.Explain] for a given caller.
func (d *Decider) ExplainAs(ctx context.Context, from session.Caller, call Call) (policies.Record, error) {
	call.Runtime, call.Session = from.Runtime, from.Session
	state, err := d.Cycle.State(ctx)
	if err != nil {
		return policies.Record{}, err
	}
	j := &judgement{from: from, call: call, event: d.describe(from, call), state: state}
	if err := d.gatherFacts(ctx, j); err != nil {
		return policies.Record{}, err
	}
	d.previewSnapshot(ctx, j)
	if err := j.decide(ctx); err != nil {
		return policies.Record{}, err
	}
	return j.event.Decided[0], nil
}

// TestPolicies runs the tests of the policies below dir. Their cases are decided at the
// worktree's root with no goal and no cycle, so that a task in progress cannot change a result.
func (d *Decider) TestPolicies(ctx context.Context, files fs.FS, dir string) (policies.TestReport, error) {
	candidate, err := d.Rules.WithPolicies(files, dir)
	if err != nil {
		return policies.TestReport{}, err
	}
	return policies.Test(ctx, files, dir, func(command string) (policies.Record, error) {
		call, err := Typed(command, d.Home.Repo.Root)
		if err != nil {
			return policies.Record{}, err
		}
		input, err := d.input(ctx, call, candidate, time.Now().Truncate(time.Second))
		if err != nil {
			return policies.Record{}, err
		}
		input.ApprovedPrograms = nil // What one person has approved must not change a result either.
		return candidate.Policies.Decide(ctx, "tool", input)
	})
}
