package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/universal-agent-harness/uah/cmd/internal/notify"
	"github.com/universal-agent-harness/uah/cmd/internal/term"
)

func init() {
	register("notify", forDevelopers, "Try the places that are told when a person is needed.", &notifyCmd{})
}

type notifyCmd struct {
	Test notifyTestCmd `cmd:"" help:"Send a test message to each destination, and say how that went."`
	Send notifySendCmd `cmd:"" hidden:"" help:"Tell each destination of some events. uah starts this by itself."`
}

type notifyTestCmd struct {
	Name string `arg:"" optional:"" help:"Only the destination of this name."`
	formatFlag
}

func (notifyTestCmd) Help() string {
	return `Destinations come from "notify" in your own config.cue, in the machine's floor and in the profile.
It exits 1 if any was not reached.

Example:

  uah notify test`
}

func (c notifyTestCmd) Run(in *invocation) error {
	w, _ := in.worktree() // outside a repository there are still the user's own
	all, broken := notify.Destinations(w)
	all = slices.DeleteFunc(all, func(d notify.Destination) bool { return c.Name != "" && d.Name != c.Name })
	switch {
	case len(all) > 0:
	case broken != nil:
		return c.failed(in, broken)
	case c.Name != "":
		return c.failed(in, fmt.Errorf("there is no destination called %s\nnext: uah doctor", c.Name))
	default:
		return c.failed(in, errors.New("no destination is set\nnext: put this in "+notify.SettingsFile()+`: notify: me: to: "desktop"`))
	}
	var view term.NotifyTest
	failed := false
	for _, d := range all {
		result := term.Delivery{Name: d.Name, From: d.From, To: d.To, Delivered: true}
		if err := d.Test(in.ctx, w); err != nil {
			result.Delivered, result.Error, failed = false, err.Error(), true
		}
		view.Destinations = append(view.Destinations, result)
	}
	return refusedIf(failed, errors.Join(c.print(in, view), broken))
}

type notifySendCmd struct {
	Events []int64 `arg:"" help:"Their numbers in the journal."`
}

func (c notifySendCmd) Run(in *invocation) error {
	w, err := in.worktree()
	if err != nil {
		return err
	}
	return notify.Send(in.ctx, w, c.Events)
}
