package main

import (
	"github.com/universal-agent-harness/uah/cmd/internal/install"
	"github.com/universal-agent-harness/uah/cmd/internal/term"
)

func init() {
	register("verify", forCI, "Fail if the files that init wrote differ from their source.", &verifyCmd{})
}

type verifyCmd struct{ formatFlag }

func (verifyCmd) Help() string {
	return `It reads only committed files, and ignores your own text around uah's. For evidence, see "uah evidence verify".`
}

func (c verifyCmd) Run(in *invocation) error {
	w, err := in.worktree()
	if err != nil {
		return err
	}
	drift, err := install.Drift(in.ctx, w)
	if err != nil {
		return err
	}
	err = c.print(in, term.Drift{Matches: len(drift) == 0, Drift: drift})
	if err != nil || len(drift) == 0 {
		return err
	}
	return term.Refusal{What: "rendered files have drifted from their source", Next: "to apply the diff, run: uah init --force"}
}
