package mcp

import (
	"cmp"
	"context"

	"github.com/universal-agent-harness/uah/cmd/internal/term"
	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/gates"
)

type goalArguments struct{}

func (goalArguments) command() []string { return []string{"goal", "check"} }

func (s Session) goal(ctx context.Context, _ goalArguments) (answer, error) {
	rules, err := s.Worktree.RulesInForce(ctx)
	if err != nil {
		return answer{}, err
	}
	return answer{report: term.GoalInForce{Goal: rules.Goal}}, nil
}

type statusArguments struct{}

func (statusArguments) command() []string { return []string{"cycle", "status"} }

func (s Session) status(ctx context.Context, _ statusArguments) (answer, error) {
	status, err := s.Worktree.Status(ctx, s.Caller.Worker)
	return answer{report: status}, err
}

type advanceArguments struct {
	Worker   string `json:"worker,omitempty" jsonschema:"Who takes the step. A session keeps the first name that it uses."`
	Note     string `json:"note,omitempty" jsonschema:"The state's artefact: what the next worker and the reviewer should know."`
	Rollback string `json:"rollback,omitempty" jsonschema:"How to undo the plan. A level 2 call needs one."`
}

func (a advanceArguments) command() []string { return stepCommand(journal.ActionAdvance, a.Worker) }

func (s Session) advance(ctx context.Context, a advanceArguments) (answer, error) {
	return s.take(ctx, engine.Move{Action: journal.ActionAdvance, Worker: a.Worker, Note: a.Note, Rollback: a.Rollback})
}

type checkpointArguments struct {
	Worker string `json:"worker,omitempty" jsonschema:"Who takes the step. A session keeps the first name that it uses."`
	Note   string `json:"note,omitempty" jsonschema:"What the snapshot holds."`
}

func (a checkpointArguments) command() []string {
	return stepCommand(journal.ActionCheckpoint, a.Worker)
}

func (s Session) checkpoint(ctx context.Context, a checkpointArguments) (answer, error) {
	return s.take(ctx, engine.Move{Action: journal.ActionCheckpoint, Worker: a.Worker, Note: a.Note})
}

func stepCommand(action journal.Action, worker string) []string {
	if worker == "" {
		return []string{"cycle", string(action)}
	}
	return []string{"cycle", string(action), "--worker", worker}
}

func (s Session) take(ctx context.Context, move engine.Move) (_ answer, err error) {
	move.Runtime, move.Session = s.Caller.Runtime, s.Caller.Session
	move.Worker = cmp.Or(move.Worker, s.Caller.Worker, s.Caller.Runtime)
	var moved term.MoveResult
	if moved.Outcome, err = s.Worktree.Move(ctx, move); err == nil {
		moved.Status, err = s.Worktree.Status(ctx, move.Worker)
	}
	return answer{moved, !moved.Taken() || len(moved.Setbacks) > 0}, err
}

type gateCheckArguments struct {
	Gates []string `json:"gates,omitempty" jsonschema:"The gates to run. The default is all."`
}

func (a gateCheckArguments) command() []string { return append([]string{"gate", "check"}, a.Gates...) }

func (s Session) gateCheck(ctx context.Context, a gateCheckArguments) (answer, error) {
	proof, err := s.Worktree.Check(ctx, engine.CheckOptions{Options: gates.Options{Names: a.Gates}})
	if err != nil {
		return answer{}, err
	}
	return answer{proof.Result, proof.Verdict != gates.Pass}, nil
}
