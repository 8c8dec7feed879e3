package main

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/universal-agent-harness/uah/cmd/internal/agreements"
	"github.com/universal-agent-harness/uah/cmd/internal/runtimes"
	"github.com/universal-agent-harness/uah/cmd/internal/term"
	"github.com/universal-agent-harness/uah/internal/consent"
	"github.com/universal-agent-harness/uah/internal/launch"
)

func init() {
	register("agree", forDevelopers, "Let this repository's rules run a command or post somewhere. Only a person can.", &agreeCmd{})
}

type agreeCmd struct {
	Fields []string `arg:"" optional:"" name:"field" help:"Only these settings, such as notify.team."`
	List   bool     `xor:"how" help:"Only show the settings, and which are agreed."`
	Revoke bool     `xor:"how" help:"Take your agreement back."`
	formatFlag
}

func (agreeCmd) Help() string {
	return `It shows each setting that you have not agreed to, and asks. Type it in a terminal of your own.
An agreement holds in this clone until the setting, or a file of the repository that it names, changes.

Examples:

  uah agree
  uah agree notify.team --revoke`
}

func (c agreeCmd) Run(in *invocation) error {
	settings, err := c.settings(in)
	switch {
	case err != nil:
		return c.failed(in, err)
	case c.Revoke:
		for _, setting := range settings {
			err = errors.Join(err, setting.Revoke())
		}
	case !c.List:
		err = in.askToAgree(slices.DeleteFunc(slices.Clone(settings), isAgreed))
	}
	if err == nil && !c.List {
		settings, err = c.settings(in)
	}
	if err != nil {
		return err
	}
	declined := !c.List && !c.Revoke && slices.ContainsFunc(settings, func(s consent.State) bool { return !isAgreed(s) })
	return refusedIf(declined, c.print(in, term.Agreements{Settings: settings}))
}

func isAgreed(setting consent.State) bool { return setting.Status == consent.Agreed }

func (c agreeCmd) settings(in *invocation) ([]consent.State, error) {
	w, err := in.worktree()
	if err != nil {
		return nil, err
	}
	all, err := agreements.Of(w)
	if err != nil || len(c.Fields) == 0 {
		return all, err
	}
	for _, field := range c.Fields {
		if !slices.ContainsFunc(all, func(s consent.State) bool { return s.Field == field }) {
			return nil, fmt.Errorf("no setting called %s needs your agreement\nnext: uah agree --list", field)
		}
	}
	return slices.DeleteFunc(all, func(s consent.State) bool { return !slices.Contains(c.Fields, s.Field) }), nil
}

// askToAgree backs up the rule that denies this command, which cannot see into a script.
func (in *invocation) askToAgree(settings []consent.State) error {
	byAgent := runtimes.Enclosing(os.Getenv) != "" || os.Getenv(launch.ChannelVariable) != "" || os.Getenv("UAH_ROLE") != ""
	if len(settings) > 0 && (byAgent || in.prompt() == nil) {
		return term.Refusal{What: "only a person can agree", Next: "ask a person to run, in a terminal of their own: uah agree"}
	}
	for _, setting := range settings {
		in.err.Agreement(setting)
		answer, err := in.answer("Anyone who can change this repository may have written that. Type agree to allow it: ")
		if err == nil && answer == "agree" {
			err = setting.Agree()
		}
		if err != nil {
			return err
		}
	}
	return nil
}
