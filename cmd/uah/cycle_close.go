package main

import (
	"context"
	"errors"

	"github.com/universal-agent-harness/uah/evidence/journal"
)

type cycleCloseCmd struct {
	moveFlags
	noteFlags
}

func (cycleCloseCmd) Help() string {
	return `The gates run again if the files have changed since they last passed. If a closure is
interrupted, the same command finishes it.

Example:

  uah cycle close --worker ana`
}

func (c cycleCloseCmd) Run(in *invocation) error {
	move, err := c.move(in, journal.ActionClose)
	if err != nil {
		return err
	}
	move.Seal = func(context.Context, string, string) error { return errors.New("this build cannot write a bundle") }
	return c.take(in, move)
}
