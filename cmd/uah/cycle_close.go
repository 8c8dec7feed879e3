package main

import (
	"cmp"

	"github.com/universal-agent-harness/uah/evidence/journal"
)

type cycleCloseCmd struct {
	moveFlags
	noteFlags
	signingFlags
}

func (cycleCloseCmd) Help() string {
	return `The gates run again if the files have changed since they last passed. If a closure is
interrupted, the same command finishes it. The signed bundle goes into the cycle's
archive; --bundle puts a copy elsewhere too.

Example:

  uah cycle close --worker producer --key ~/keys/release.key`
}

func (c cycleCloseCmd) Run(in *invocation) error {
	move, err := c.move(in, journal.ActionClose)
	if err != nil {
		return err
	}
	w, err := in.worktree()
	if err != nil {
		return c.failed(in, err)
	}
	signing, err := c.signing(in)
	if err != nil {
		return c.failed(in, err)
	}
	move.Seal = w.Seal(signing)
	if err := c.take(in, move); err != nil {
		return err
	}
	status, err := w.Status(in.ctx, "")
	if err == nil && !c.json() {
		in.out.Printf("To verify it: %s\n", c.verifyCommand(cmp.Or(c.Bundle, status.Bundle)))
	}
	return err
}
