package main

import (
	"fmt"
	"os"

	"github.com/universal-agent-harness/uah/cmd/internal/term"
	"github.com/universal-agent-harness/uah/evidence"
	"github.com/universal-agent-harness/uah/evidence/sign"
	"github.com/universal-agent-harness/uah/internal/git"
	"github.com/universal-agent-harness/uah/internal/own"
	"github.com/universal-agent-harness/uah/internal/provenance"
)

func init() {
	register("blame", forAuditors, "Show which lines of a file an agent wrote.", &blameCmd{})
}

type blameCmd struct {
	File  string   `arg:"" help:"A file that git tracks."`
	Key   []string `sep:"none" placeholder:"KEY" help:"Trust the records of this public key. Repeatable."`
	Trust []string `sep:"none" placeholder:"FILE" help:"Trust those of a list of keys. With neither flag, only your own key is trusted."`
	formatFlag
}

func (blameCmd) Help() string {
	return `A line is "agent" if a verified record covers it, "declared" if only its commit's message names an agent,
and otherwise "unknown", which does not mean that a person wrote it.

Example:

  uah blame src/app.py`
}

func (c blameCmd) Run(in *invocation) error {
	view, err := c.blame(in)
	if err != nil {
		return c.failed(in, err)
	}
	return c.print(in, view)
}

func (c blameCmd) blame(in *invocation) (view term.Blame, err error) {
	w, err := in.worktree()
	if err != nil {
		return view, err
	}
	paths, err := worktreePaths(w.Repo.Root, []string{c.File})
	if info, missing := os.Lstat(c.File); err != nil || missing != nil || info.IsDir() {
		return view, fmt.Errorf("%s is not a file in this worktree", c.File)
	}
	if tracked, _ := (git.Git{Root: w.Repo.Root}).Line(in.ctx, "ls-files", "--", ":(literal)"+paths[0]); tracked == "" {
		return view, fmt.Errorf("git does not track %s, so no record can cover it\nnext: commit it", c.File)
	}
	in.awaitRecords()
	trust, err := c.trust(in)
	if err != nil {
		return view, err
	}
	lines, history, err := provenance.Blame(in.ctx, w.Repo.Root, trust.VerifyMessage, paths[0])
	return term.NewBlame(paths[0], lines, history, len(c.Key)+len(c.Trust) == 0), err
}

func (c blameCmd) trust(in *invocation) (_ sign.Trust, err error) {
	if len(c.Key)+len(c.Trust) == 0 {
		return sign.OwnTrust(in.ctx, own.Key{})
	}
	var options evidence.Options
	if options.Trust, err = (trustFlags{Key: c.Key}).trust(in); err != nil {
		return sign.Trust{}, err
	}
	for _, file := range c.Trust {
		if err := options.AddTrust(in.ctx, file); err != nil {
			return sign.Trust{}, err
		}
	}
	return options.Trust, nil
}
