package cycle

import (
	"context"
	"fmt"

	"github.com/universal-agent-harness/uah/evidence/journal"
)

// fill adds what the action records to its step.
func (t *turn) fill(ctx context.Context, step *journal.Step) (err error) {
	if t.survey != nil {
		step.Work = &t.survey.Work
	}
	switch t.Action {
	case journal.ActionStart:
		return t.begin(ctx, step)
	case journal.ActionAdvance, journal.ActionPlan:
		step.Rollback = t.Rollback
	case journal.ActionReview:
		step.Review = &journal.Review{Verdict: t.Verdict, Answers: t.answers(), Producers: t.state.Producers}
	case journal.ActionClose:
		step.Proof = t.state.proof
	case journal.ActionTodo:
		step.Todo, err = t.todoItem()
		step.Note = ""
	case journal.ActionRestore:
		if step.Restored, err = t.findCheckpoint(); err == nil {
			step.Work, err = t.checkpoint(ctx)
		}
	case journal.ActionPause, journal.ActionBlock, journal.ActionCheckpoint, journal.ActionRevert, journal.ActionAbort:
		step.External = t.External
		step.Work, err = t.checkpoint(ctx)
	}
	return err
}

// follow does what a step leaves to do once it is in the journal. All of it can be done again.
func (t *turn) follow(ctx context.Context) error {
	if t.state.Name == Failed || t.state.Name == Closed && t.Action == journal.ActionClose {
		return t.archive(ctx)
	}
	switch t.Action {
	case journal.ActionStart, journal.ActionResume:
		return t.countTests(ctx)
	case journal.ActionPause, journal.ActionBlock:
		return t.WriteHandoff(ctx)
	case journal.ActionTodo:
		return t.writeTodo()
	case journal.ActionRestore:
		return t.restore(ctx)
	case journal.ActionRevert:
		return t.revert(ctx)
	}
	return nil
}

func (t *turn) todoItem() (*journal.Todo, error) {
	if t.Number == 0 {
		return &journal.Todo{Number: len(t.state.todo) + 1, Text: t.Note}, nil
	}
	if t.Number < 0 || t.Number > len(t.state.todo) {
		return nil, fmt.Errorf("there is no to-do %d\nnext: uah cycle todo", t.Number)
	}
	item := t.state.todo[t.Number-1]
	item.Done = true
	return &item, nil
}
