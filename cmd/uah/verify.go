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
	switch {
	case err != nil:
		return err
	case c.json():
		err = in.out.JSON(map[string]any{"version": 1, "matches": len(drift) == 0, "drift": drift})
	case len(drift) == 0:
		in.out.Printf("The rendered files %s their source.\n", term.Good.Of("match"))
	default:
		in.out.Diffs(drift)
	}
	if err != nil || len(drift) == 0 {
		return err
	}
	return term.Refusal{What: "rendered files have drifted from their source", Next: "to apply the diff, run: uah init --force"}
}
