package main

import (
	"github.com/universal-agent-harness/uah/cmd/internal/term"
	"github.com/universal-agent-harness/uah/internal/own"
	"github.com/universal-agent-harness/uah/internal/provenance"
)

func init() {
	register("records", forTeams, "Write, push and fetch the signed records of who wrote each commit.", &recordsCmd{})
}

type recordsCmd struct {
	Write recordsWriteCmd `cmd:"" help:"Record the commits that have no record yet. A git hook does this after each commit."`
	Push  recordsPushCmd  `cmd:"" help:"Give a remote your records of the commits that it has."`
	Fetch recordsFetchCmd `cmd:"" help:"Add a remote's records to this clone's."`
}

func (recordsCmd) Help() string {
	return `Records are git notes in ` + provenance.Ref + `, which git neither pushes nor fetches by itself.

Examples:

  uah records push
  uah records fetch`
}

// awaitRecords comes before reading records, since those of the latest commits are written in the background.
func (in *invocation) awaitRecords() {
	w, err := in.worktree()
	if err == nil {
		_, err = w.Own(own.Key{}).Record(in.ctx)
	}
	if err != nil {
		in.err.Printf("%s %s\n", term.Notice.Of("warning:"), err)
	}
}

type recordsWriteCmd struct{}

func (recordsWriteCmd) Run(in *invocation) error {
	w, err := in.worktree()
	if err != nil {
		return err
	}
	count, err := w.Own(own.Key{}).Record(in.ctx)
	if err == nil {
		in.out.Printf("The records are up to date. Commits recorded just now: %d.\n", count)
	}
	return err
}

type recordsPushCmd struct {
	Remote string `arg:"" optional:"" default:"origin" help:"The remote's name. The default is origin."`
	Await  bool   `help:"Also wait for a git push that is under way, for up to two minutes. This is for a pre-push hook."`
	IfOn   bool   `hidden:"" help:"Do nothing unless the user has turned pushing on."`
}

func (c recordsPushCmd) Run(in *invocation) error {
	w, err := in.worktree()
	if err != nil || c.IfOn && !provenance.PushIsOn(in.ctx, w.Repo.Root) {
		return err
	}
	count, err := w.Own(own.Key{}).PushRecords(in.ctx, c.Remote, c.Await)
	if err == nil {
		in.out.Printf("%s has your records of the commits on its branches. Records sent just now: %d.\n", c.Remote, count)
	}
	return err
}

type recordsFetchCmd struct {
	Remote string `arg:"" optional:"" default:"origin" help:"The remote's name. The default is origin."`
}

func (c recordsFetchCmd) Run(in *invocation) error {
	w, err := in.worktree()
	if err != nil {
		return err
	}
	found, err := w.Own(own.Key{}).FetchRecords(in.ctx, c.Remote)
	if err == nil && found {
		in.out.Printf("This clone has all the records of %s.\n", c.Remote)
	} else if err == nil {
		in.out.Printf("%s has no records.\nnext: whoever made the commits runs: uah records push\n", c.Remote)
	}
	return err
}
