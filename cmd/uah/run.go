package main

import (
	"errors"
	"strings"
	"time"

	"github.com/universal-agent-harness/uah/cmd/internal/runner"
	"github.com/universal-agent-harness/uah/cmd/internal/runtimes"
	"github.com/universal-agent-harness/uah/cmd/internal/term"
	"github.com/universal-agent-harness/uah/policies"
)

func init() {
	register("run", forTeams, "Drive headless agents through the cycle.", &runCmd{})
}

type runCmd struct {
	Producer string        `required:"" placeholder:"WORKER" help:"Who does the work."`
	Reviewer string        `placeholder:"WORKER" help:"Who reviews it, read-only."`
	Fallback []string      `sep:"none" placeholder:"WORKER" help:"Who takes over when the producer runs out of quota, time or turns, or crashes. Repeatable."`
	Timeout  time.Duration `default:"30m" help:"The time that one step may take."`
	MaxTurns int           `default:"200" help:"The tool calls that one step may make."`
	MaxSteps int           `default:"40" help:"The workers' sessions that one run may start."`
	Wait     time.Duration `placeholder:"30m" help:"When a call needs a person, print its request and wait this long for an answer."`
	Grants   string        `placeholder:"DIR" help:"With --wait, write requests to this folder, and import the grants that appear in it."`
	signingFlags
	formatFlag
}

func (runCmd) Help() string {
	return `A worker is one of ` + strings.Join(runtimes.Clients(), ", ") + `, with any arguments of its own, or else
a command line, which reads the prompt on standard input and prints its answer. The work is committed before closure.
Ctrl-C pauses the cycle, and the same command resumes it. Exit codes: 0 closed, 1 blocked or failed, 2 paused or could not run.

Examples:

  uah run --producer claude --reviewer codex --fallback gemini
  uah run --producer 'claude --model opus' --reviewer ./review.sh
  uah run --producer claude --wait 30m --grants ../grants`
}

func (c runCmd) Validate() error {
	if c.Timeout <= 0 || c.MaxTurns <= 0 || c.MaxSteps <= 0 {
		return errors.New("--timeout, --max-turns and --max-steps must be above zero")
	}
	if c.Wait < 0 || c.Grants != "" && c.Wait == 0 {
		return errors.New("--wait must be above zero, and --grants needs it")
	}
	return nil
}

func (c runCmd) Run(in *invocation) error {
	w, err := in.worktree()
	if err != nil {
		return err
	}
	signing, err := c.signing(in)
	if err != nil {
		return err
	}
	result, err := runner.Run(in.ctx, w, runner.Options{
		Producers: append([]string{c.Producer}, c.Fallback...), Reviewer: c.Reviewer,
		Timeout: c.Timeout, MaxTurns: c.MaxTurns, MaxSteps: c.MaxSteps, Seal: w.Seal(signing),
		Began: in.err.TurnBegan, Ended: in.err.TurnEnded, Moved: in.err.RunMoved, Stopped: in.err.CallsRefused,
		Wait: c.Wait, Grants: c.Grants, Waits: in.err.RunWaits, Heard: in.err.RunHeard,
	})
	switch {
	case err != nil:
		return c.failed(in, err)
	case c.json():
		err = in.out.JSON(result)
	case len(result.Refused) == 0:
		in.out.Ran(result)
	}
	switch {
	case err != nil:
		return err
	case len(result.Refused) > 0:
		in.err.Refused("uah run", policies.Decision{Deny: result.Refused}, result.Next.Command)
		return term.Refused
	case result.State == "archived":
		return nil
	case result.State == "blocked", result.State == "failed":
		return term.Refused
	}
	return term.Failed
}
