package call

import (
	"context"
	"slices"

	"github.com/universal-agent-harness/uah/engine/internal/effects"
	"github.com/universal-agent-harness/uah/engine/internal/home"
	"github.com/universal-agent-harness/uah/engine/internal/undo"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/policies"
)

var (
	fileTools    = []Kind{KindWrite, KindEdit, KindPatch, KindDelete}
	readingTools = []Kind{KindRead, KindSearch, KindList, KindFetch, KindBookkeeping}
)

func undoCall(call Call, event journal.Call) undo.Call {
	return undo.Call{
		Session:   undo.Session{Runtime: event.Runtime, ID: event.Session},
		RuntimeID: call.ID, Request: event.Request, Tool: event.Tool, Summary: event.Summary,
	}
}

// intent returns what the call may change in the worktree, or false if that is nothing.
func (j *judgement) intent() (undo.Intent, effects.Effects, bool) {
	e := j.input.Effects
	intent, changes := undo.IntentOf(undoCall(j.call, j.event), e, slices.Contains(fileTools, j.call.Kind))
	switch j.call.Kind {
	case KindMCP:
		e.Losses.Discards = nil // the server may run its command in any repository
	case KindWrite:
		e.Losses.Overwrites = nil
		for _, name := range intent.Writes {
			e.Losses.Overwrites = append(e.Losses.Overwrites, string(name))
		}
	}
	return intent, e, changes && !slices.Contains(readingTools, j.call.Kind)
}

// takeSnapshot comes before the decision, because the policies ask less of a call that can be undone.
func (d *Decider) takeSnapshot(ctx context.Context, j *judgement) {
	store := undo.Of(d.Home.Repo).With(j.rules.Profile)
	intent, e, changes := j.intent()
	if !changes {
		_ = store.Settle(ctx, intent.Session) // the next snapshot meets the same error, and reports it
		return
	}
	var facts undo.Facts
	facts, j.snapshot = store.Prepare(ctx, intent, e)
	j.setUndoFacts(facts)
}

// previewSnapshot gives the facts of a snapshot without taking one.
func (d *Decider) previewSnapshot(ctx context.Context, j *judgement) {
	if intent, e, changes := j.intent(); changes {
		j.setUndoFacts(undo.Of(d.Home.Repo).With(j.rules.Profile).Preview(ctx, intent, e))
	}
}

func (j *judgement) setUndoFacts(facts undo.Facts) {
	facts.Error = home.Redact(facts.Error)
	for _, names := range [][]string{facts.Own, facts.Foreign, facts.Lost, facts.Uncovered} {
		for i, name := range names {
			names[i] = home.Redact(name)
		}
	}
	j.input.Undo = &facts
}

// dropSnapshot forgets a call that will not run, so that nothing is put down to it, and marks one that may not.
// If it cannot, that is only a call whose result never came.
func (j *judgement) dropSnapshot(ctx context.Context, failure error) {
	switch {
	case j.snapshot == nil, failure == nil && j.event.Outcome == policies.Allow:
	case failure == nil && j.event.Outcome == policies.Ask && j.request.Prompted:
		_ = j.snapshot.Ask(ctx)
	default:
		_ = j.snapshot.Cancel(ctx)
	}
}

// finishSnapshot records what a call changed. If it cannot, the call stays open and the next snapshot tries again.
func (d *Decider) finishSnapshot(ctx context.Context, call Call, event journal.Call) {
	if !slices.Contains(readingTools, call.Kind) {
		_ = undo.Of(d.Home.Repo).Finish(ctx, undoCall(call, event))
	}
}
