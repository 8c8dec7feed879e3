package main

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/universal-agent-harness/uah/cmd/internal/term"
	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/internal/own"
)

func init() {
	register("goal", forDevelopers, "Draft, check and retire this worktree's task.", &goalCmd{})
}

type goalCmd struct {
	New   goalNewCmd   `cmd:"" help:"Write .uah/goal.cue."`
	Check goalCheckCmd `cmd:"" help:"Validate the goal, and show what it asks for."`
	Done  goalDoneCmd  `cmd:"" help:"Retire the goal to the archive."`
}

type goalNewCmd struct {
	ID      string   `arg:"" optional:"" help:"A short name for the task. The default is the branch's."`
	Outcome string   `help:"What is true once the work is done."`
	Include []string `sep:"none" placeholder:"GLOB" help:"Files that the work may change. Repeatable; the default is all."`
	Exclude []string `sep:"none" placeholder:"GLOB" help:"Files that it may not. Repeatable."`
	Gate    []string `default:"tests" placeholder:"NAME" help:"A gate that must pass. Repeatable; the default is tests."`
	Review  []string `sep:"none" placeholder:"TEXT" help:"A statement that the reviewer must confirm. Repeatable."`
	formatFlag
}

func (goalNewCmd) Help() string {
	return `Example:

  uah goal new rate-limit --outcome 'The API answers 429 above the limit.' --include 'src/**'`
}

func (c goalNewCmd) Run(in *invocation) error {
	w, err := in.worktree()
	if err != nil {
		return err
	}
	draft := cue.Draft{ID: c.ID, Outcome: c.Outcome, Include: c.Include, Exclude: c.Exclude, Gates: c.Gate, Reviews: c.Review}
	if draft.ID == "" {
		draft.ID = w.Repo.Branch()
	}
	file, err := w.DraftGoal(in.ctx, draft.Text())
	if err != nil {
		return asRefusal(err)
	}
	return c.print(in, term.GoalDraft{File: file, Unfinished: c.Outcome == ""})
}

type goalCheckCmd struct {
	File string `arg:"" optional:"" help:"A goal file other than the worktree's own."`
	formatFlag
}

func (c goalCheckCmd) Run(in *invocation) error {
	w, err := in.worktree()
	if err != nil {
		return err
	}
	var file string
	if c.File == "" {
		file, err = w.GoalFile()
	} else {
		file, err = fromRoot(w.Repo.Root, c.File)
	}
	if err != nil {
		return err
	}
	goal, err := w.ReadGoal(file)
	view := term.GoalCheck{Valid: err == nil, File: file, Goal: goal, Errors: cue.Faults(err)}
	if view.Valid {
		view.Unmatched = goal.Unmatched(os.DirFS(w.Repo.Root), own.Key{})
	}
	return errors.Join(err, c.print(in, view))
}

// fromRoot names a file that the user typed as the rest of uah does: from the
// worktree's root, or absolutely if it lies outside.
func fromRoot(root, typed string) (string, error) {
	absolute, err := filepath.Abs(typed)
	if err != nil {
		return "", err
	}
	if resolved, err := filepath.EvalSymlinks(absolute); err == nil {
		absolute = resolved
	}
	if relative, ok := strings.CutPrefix(absolute, root+string(filepath.Separator)); ok {
		return filepath.ToSlash(relative), nil
	}
	return absolute, nil
}

type goalDoneCmd struct{ formatFlag }

func (c goalDoneCmd) Run(in *invocation) error {
	w, err := in.worktree()
	if err != nil {
		return err
	}
	file, err := w.RetireGoal(in.ctx)
	if err != nil {
		return asRefusal(err)
	}
	return c.print(in, term.GoalRetired{Archived: file})
}
