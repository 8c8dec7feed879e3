package call

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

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

// intent returns what the call may change in any worktree, or false if that is nothing.
func (j *judgement) intent() (undo.Intent, effects.Effects, bool) { return j.intentIn(j.input.Effects) }

func (j *judgement) intentIn(e effects.Effects) (undo.Intent, effects.Effects, bool) {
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
	j.askStores(func(store undo.Store, intent undo.Intent, e effects.Effects) undo.Facts {
		facts, snapshot := store.Prepare(ctx, intent, e)
		if snapshot != nil {
			j.snapshots = append(j.snapshots, snapshot)
		}
		return facts
	})
	if j.input.Undo == nil {
		store := undo.Of(j.input.worktrees.own).With(j.rules.Profile)
		_ = store.Settle(ctx, undoCall(j.call, j.event).Session) // the next snapshot meets the same error, and reports it
	}
}

// previewSnapshot gives the facts of a snapshot without taking one.
func (d *Decider) previewSnapshot(ctx context.Context, j *judgement) {
	j.askStores(func(store undo.Store, intent undo.Intent, e effects.Effects) undo.Facts {
		return store.Preview(ctx, intent, e)
	})
}

// askStores gathers input.undo from the store of each worktree that the call may change.
// One that the call has yet to add holds nobody's work.
func (j *judgement) askStores(ask func(undo.Store, undo.Intent, effects.Effects) undo.Facts) {
	var answers []undo.Share
	var nested []string
	for _, share := range j.shares() {
		repo := j.input.worktrees.reached[share.Root]
		if intent, e, changes := j.intentIn(share.Effects); changes && repo.Root != "" {
			answers = append(answers, undo.Share{Facts: ask(undo.Of(repo).With(j.rules.Profile), intent, e), Effects: e})
			nested = append(nested, strings.TrimPrefix(share.Root, filepath.ToSlash(j.input.worktrees.own.Root)+"/"))
		}
	}
	if answers == nil {
		return
	}
	facts := undo.Join(answers)
	// A worktree inside another is covered by its own store.
	facts.Uncovered = slices.DeleteFunc(facts.Uncovered, func(name string) bool { return slices.Contains(nested, name) })
	j.setUndoFacts(facts)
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
	for _, snapshot := range j.snapshots {
		switch {
		case failure == nil && j.event.Outcome == policies.Allow:
		case failure == nil && j.event.Outcome == policies.Ask && j.request.Prompted:
			_ = snapshot.Ask(ctx)
		default:
			_ = snapshot.Cancel(ctx)
		}
	}
}

// finishSnapshot records what a call changed. If it cannot, the call stays open and the next snapshot tries again.
func (d *Decider) finishSnapshot(ctx context.Context, call Call, event journal.Call) {
	if slices.Contains(readingTools, call.Kind) {
		return
	}
	for _, store := range d.Sessions.Stores() {
		_ = store.Finish(ctx, undoCall(call, event))
	}
}
