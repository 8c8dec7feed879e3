package main

import (
	"cmp"
	"errors"
	"os"
	"os/user"
	"slices"

	"github.com/universal-agent-harness/uah/cmd/internal/runtimes"
	"github.com/universal-agent-harness/uah/cmd/internal/term"
	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/policies"
)

func userName() string {
	if name := cmp.Or(os.Getenv("USER"), os.Getenv("USERNAME")); name != "" {
		return name
	}
	if current, err := user.Current(); err == nil {
		return current.Username
	}
	return "me"
}

// moveFlags are those of every command that takes a step.
type moveFlags struct {
	Worker string `env:"UAH_WORKER" placeholder:"W" help:"Who takes the step. The default is UAH_WORKER, then the agent's name, then yours."`
	formatFlag
}

func (f moveFlags) take(in *invocation, move engine.Move) error {
	w, err := in.worktree()
	if err != nil {
		return err
	}
	move.Runtime, move.Session = runtimes.Enclosing(os.Getenv), runtimes.EnclosingSession(os.Getenv)
	move.Worker = cmp.Or(f.Worker, move.Runtime, userName())
	progress := in.err.Progress()
	move.Progress = progress.Set
	result := term.MoveResult{Asked: move.Action}
	result.Outcome, err = w.Move(in.ctx, move)
	progress.Stop()
	if err != nil {
		return f.failed(in, err)
	}
	// Whoever has let go of the cycle is not the one to take its next step.
	asker := move.Worker
	if result.Taken() && move.Action == journal.ActionReview {
		asker = ""
	}
	if result.Status, err = w.Status(in.ctx, asker); err != nil {
		return f.failed(in, err)
	}
	if result.Taken() && move.Action == journal.ActionResume {
		handoff, err := w.Handoff(in.ctx)
		if err != nil {
			return f.failed(in, err)
		}
		result.Handoff = &handoff
	}
	return f.report(in, move.Action, result)
}

func (f moveFlags) report(in *invocation, action journal.Action, result term.MoveResult) error {
	if err := f.print(in, result); err != nil {
		return err
	}
	if !result.Taken() {
		in.err.Refused("uah cycle "+string(action), result.Decision, result.Next.Command)
	}
	switch {
	case slices.ContainsFunc(result.Decision.Deny, func(r policies.Reason) bool { return r.Rule == "gates-error" && r.Layer == "" }):
		return term.Failed
	case !result.Taken() || len(result.Setbacks) > 0 && result.Setbacks[0].Rule != "changes-asked" || result.State == "failed" && action == journal.ActionReview:
		return term.Refused
	}
	return nil
}

// asRefusal tells the engine's few noes that come as errors from its failures.
func asRefusal(err error) error {
	switch {
	case errors.Is(err, engine.ErrDamaged):
		return term.Refusal{What: err.Error(), Next: "uah log recover"}
	case errors.Is(err, engine.ErrLiveCycle):
		return term.Refusal{What: err.Error(), Next: "uah cycle status"}
	}
	return err
}
