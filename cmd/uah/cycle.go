package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/evidence/sign"
	"github.com/universal-agent-harness/uah/plugins/sdk"
)

func init() {
	register("cycle", forTeams, "Carry a goal to a reviewed, signed closure.", &cycleCmd{})
}

type cycleCmd struct {
	Status     cycleStatusCmd     `cmd:"" default:"withargs" help:"Show where the cycle stands, and what to type next."`
	Start      cycleStartCmd      `cmd:"" help:"Freeze the goal and its rules, and take the lock."`
	Advance    cycleAdvanceCmd    `cmd:"" help:"Record this state's artefact, and go to the next."`
	Review     cycleReviewCmd     `cmd:"" help:"Give a verdict on another worker's work."`
	Close      cycleCloseCmd      `cmd:"" help:"Check every condition, sign the evidence and archive."`
	Pause      cyclePauseCmd      `cmd:"" help:"Checkpoint, write the handoff and release the lock."`
	Block      cycleBlockCmd      `cmd:"" help:"Pause, because something is in the way."`
	Resume     cycleResumeCmd     `cmd:"" help:"Verify the history, take the lock and print the handoff."`
	Release    cycleReleaseCmd    `cmd:"" help:"Release the lock only."`
	Plan       cyclePlanCmd       `cmd:"" help:"Revise the plan, or add its rollback."`
	Todo       cycleTodoCmd       `cmd:"" help:"List, add or tick off things to do."`
	Checkpoint cycleCheckpointCmd `cmd:"" help:"Keep a snapshot of the uncommitted work."`
	Restore    cycleRestoreCmd    `cmd:"" help:"Bring back a checkpoint's files."`
	Revert     cycleRevertCmd     `cmd:"" help:"Undo the changes to frozen and out-of-scope files."`
	Amend      cycleAmendCmd      `cmd:"" help:"Freeze the edited goal and rules, with an approval."`
	Abort      cycleAbortCmd      `cmd:"" help:"End the cycle as failed. Nothing is erased."`
	Handoff    cycleHandoffCmd    `cmd:"" help:"Print all that the next worker needs."`
	Log        cycleLogCmd        `cmd:"" help:"List the steps taken and refused."`
}

func (cycleCmd) Help() string {
	return `Every command ends with the next one to type. The shortest cycle, with the minimal profile:

  uah cycle start --worker producer
  uah cycle advance --worker producer --note 'Clamp the retry delay.'
  uah cycle close --worker producer`
}

// noteFlags give a step its text.
type noteFlags struct {
	Note string `placeholder:"TEXT" help:"What the next worker and the reviewer should know."`
	File string `placeholder:"F" help:"Read the note from a file, or with - from standard input."`
}

func (f noteFlags) move(in *invocation, action journal.Action) (engine.Move, error) {
	move := engine.Move{Action: action, Note: f.Note}
	if f.File == "" {
		return move, nil
	}
	source := os.Stdin
	if f.File != "-" {
		w, err := in.worktree()
		if err != nil {
			return move, err
		}
		if source, err = os.Open(f.File); err != nil {
			return move, fmt.Errorf("read the note: %w", err)
		}
		defer source.Close()
		if move.File, err = fromRoot(w.Repo.Root, f.File); err != nil {
			return move, err
		}
	}
	// In any encoding, this much is enough for the engine to refuse it.
	text, err := io.ReadAll(io.LimitReader(source, 4*engine.MaxNote))
	if text = sdk.Text(text); err == nil && strings.ContainsRune(string(text), 0) {
		err = errors.New("it is not text")
	}
	if err != nil {
		return move, fmt.Errorf("read the note in %s: %w", f.File, err)
	}
	move.Note += "\n\n" + strings.ReplaceAll(string(text), "\r\n", "\n")
	return move, nil
}

type reasonFlag struct {
	Reason string `placeholder:"TEXT" help:"Why."`
}

type cycleStartCmd struct{ moveFlags }

func (c cycleStartCmd) Run(in *invocation) error {
	return c.take(in, engine.Move{Action: journal.ActionStart})
}

type cycleAdvanceCmd struct {
	moveFlags
	noteFlags
	Rollback string `placeholder:"TEXT" help:"How to undo the plan. A level 2 call needs one."`
}

func (cycleAdvanceCmd) Help() string {
	return `Leaving test or verify runs the gates. Red gates lead to correction, and exit with 1.

Example:

  uah cycle advance --worker producer --file plan.md --rollback 'git revert the commit'`
}

func (c cycleAdvanceCmd) Run(in *invocation) error {
	move, err := c.move(in, journal.ActionAdvance)
	if err != nil {
		return err
	}
	move.Rollback = c.Rollback
	return c.take(in, move)
}

type cyclePlanCmd cycleAdvanceCmd

func (c cyclePlanCmd) Run(in *invocation) error {
	move, err := c.move(in, journal.ActionPlan)
	if err != nil {
		return err
	}
	move.Rollback = c.Rollback
	return c.take(in, move)
}

type cycleReviewCmd struct {
	moveFlags
	Verdict string `required:"" enum:"approve,changes" placeholder:"approve|changes" help:"Whether the work may go on, or goes back."`
	noteFlags
	Answer map[string]string `mapsep:"none" placeholder:"ID=TEXT" help:"Answer one review criterion. Repeatable; without any, the note answers all."`
	Key    string            `placeholder:"KEY" help:"Sign the verdict with a key that is trusted to approve, under the worker's name."`
}

func (cycleReviewCmd) Help() string {
	return `The reviewer takes the lock if it is free, and hands it back with the verdict.

Example:

  uah cycle review --worker reviewer --verdict approve --note 'Read the diff; the docs match.'`
}

func (c cycleReviewCmd) Run(in *invocation) error {
	move, err := c.move(in, journal.ActionReview)
	if err != nil {
		return err
	}
	move.Verdict, move.Answers = c.Verdict, c.Answer
	if c.Key != "" {
		move.Key, err = sign.Open(in.ctx, c.Key, in.prompt())
		sign.Withdraw(c.Key) // no gate's command may inherit it
		if err != nil {
			return c.failed(in, err)
		}
	}
	return c.take(in, move)
}

type cyclePauseCmd struct {
	moveFlags
	reasonFlag
}

func (c cyclePauseCmd) Run(in *invocation) error {
	return c.take(in, engine.Move{Action: journal.ActionPause, Note: c.Reason})
}

type cycleBlockCmd struct {
	moveFlags
	reasonFlag
	External bool `help:"Nobody in the cycle can lift it: an outage, a licence, another team."`
}

func (c cycleBlockCmd) Run(in *invocation) error {
	return c.take(in, engine.Move{Action: journal.ActionBlock, Note: c.Reason, External: c.External})
}

type cycleResumeCmd struct{ moveFlags }

func (c cycleResumeCmd) Run(in *invocation) error {
	return c.take(in, engine.Move{Action: journal.ActionResume})
}

type cycleReleaseCmd struct{ moveFlags }

func (c cycleReleaseCmd) Run(in *invocation) error {
	return c.take(in, engine.Move{Action: journal.ActionRelease})
}

type cycleCheckpointCmd struct {
	moveFlags
	noteFlags
}

func (c cycleCheckpointCmd) Run(in *invocation) error {
	move, err := c.move(in, journal.ActionCheckpoint)
	if err != nil {
		return err
	}
	return c.take(in, move)
}

type cycleRestoreCmd struct {
	Event int `arg:"" optional:"" help:"The checkpoint's number in uah cycle log. The default is the latest."`
	moveFlags
}

func (cycleRestoreCmd) Help() string {
	return "The files as they are now are checkpointed first. Files that the checkpoint does not hold are left alone."
}

func (c cycleRestoreCmd) Run(in *invocation) error {
	return c.take(in, engine.Move{Action: journal.ActionRestore, Number: c.Event})
}

type cycleRevertCmd struct{ moveFlags }

func (cycleRevertCmd) Help() string {
	return "The files as they are now are checkpointed first, so uah cycle restore undoes this."
}

func (c cycleRevertCmd) Run(in *invocation) error {
	return c.take(in, engine.Move{Action: journal.ActionRevert})
}

type cycleAmendCmd struct {
	moveFlags
	reasonFlag
}

func (cycleAmendCmd) Help() string {
	return `Edit the goal, the profile, the policies or the frozen files first. This shows the difference and asks
for an approval. Run it again once a person has given that.`
}

func (c cycleAmendCmd) Run(in *invocation) error {
	return c.take(in, engine.Move{Action: journal.ActionAmend, Note: c.Reason})
}

type cycleAbortCmd struct {
	moveFlags
	reasonFlag
}

func (c cycleAbortCmd) Run(in *invocation) error {
	return c.take(in, engine.Move{Action: journal.ActionAbort, Note: c.Reason})
}
