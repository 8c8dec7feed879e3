package main

import (
	"errors"
	"os"
	"os/user"
	"strings"
	"time"

	xterm "golang.org/x/term"

	"github.com/universal-agent-harness/uah/cmd/internal/runtimes"
	"github.com/universal-agent-harness/uah/cmd/internal/term"
	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/internal/own"
)

func init() {
	register("pause", forDevelopers, "Lift the hooks' checks for a while. Only a person can.", &pauseCmd{})
}

type pauseCmd struct {
	For    time.Duration `default:"15m" placeholder:"TIME" help:"How long. The default is 15m, and the most is 4h."`
	Reason string        `placeholder:"TEXT" help:"Why, for the journal."`
	End    bool          `help:"End the pause now."`
	formatFlag
}

func (pauseCmd) Help() string {
	return `Every call in this worktree passes unjudged until the time is up, and is journalled as such.
It works when the profile, a policy or the journal is broken. Type it in a terminal of your own.
A floor can forbid it, or cap its total in any 24 hours.

Examples:

  uah pause --for 10m --reason 'mending the profile'
  uah pause --end`
}

func (c pauseCmd) Run(in *invocation) error {
	w, err := in.worktree()
	if err != nil {
		return err
	}
	if c.End {
		c.For = 0
	} else if c.For < time.Second || c.For > engine.MaxPause {
		return errors.New("a pause lasts from 1s to 4h\nnext: uah pause --for 15m")
	} else if err := w.Own(own.Key{}).MayPause(c.For); err != nil {
		what, next, _ := strings.Cut(err.Error(), "\nnext: ")
		return term.Refusal{What: what, Next: next}
	} else if err := in.confirmPause(c.For); err != nil {
		return err
	}
	var by string
	if person, err := user.Current(); err == nil {
		by = person.Username
	}
	until, err := w.Pause(in.ctx, c.For, by, c.Reason)
	if errors.Is(err, engine.ErrNotJournalled) {
		in.err.Printf("uah: %s: %s\n", term.Notice.Of("warning"), err)
	} else if err != nil {
		return err
	}
	return c.print(in, term.Pause{Paused: !c.End, Until: until})
}

// confirmPause backs up the rule that denies this command, which cannot see into a script.
func (in *invocation) confirmPause(length time.Duration) error {
	refusal := term.Refusal{What: "only a person can pause the checks", Next: "ask a person to run, in a terminal of their own: uah pause"}
	if runtimes.Enclosing(os.Getenv) != "" || !xterm.IsTerminal(int(os.Stdin.Fd())) {
		return refusal
	}
	in.err.Printf("For %s, no call in this worktree will be checked. Type %s to go on: ", length, term.Strong.Of("pause"))
	if line, _ := in.readLine(); line != "pause" { // a line that could not be read confirms nothing
		return term.Refusal{What: "the pause was not confirmed"}
	}
	return nil
}
