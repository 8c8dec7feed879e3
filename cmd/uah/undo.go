package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	xterm "golang.org/x/term"

	"github.com/universal-agent-harness/uah/cmd/internal/runtimes"
	"github.com/universal-agent-harness/uah/cmd/internal/term"
	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/internal/own"
)

func init() {
	register("undo", forDevelopers, "Take back what an agent's session changed, shell commands included.", &undoCmd{})
}

type undoCmd struct {
	ID        string   `arg:"" optional:"" help:"Undo the session's changes from this point on. The default is its last change."`
	List      bool     `xor:"action" help:"List the points, and change nothing."`
	Path      []string `sep:"none" placeholder:"P" help:"Undo only this file or folder. Repeatable."`
	Session   string   `placeholder:"ID" help:"The session, or the start of its id. The default is the one that changed something last."`
	Overwrite bool     `help:"Go back even where somebody else has changed a file since."`
	Purge     bool     `xor:"action" help:"Remove all of this worktree's snapshots."`
	Yes       bool     `short:"y" help:"Do not ask."`
	formatFlag
}

func (undoCmd) Help() string {
	return `It shows what it will change, and asks. An undo is itself a change, so a second one takes it back.
It exits with 1 if it was not confirmed, or if somebody else's change kept a file from going back.

Examples:

  uah undo
  uah undo --list
  uah undo --path src/app.py --yes`
}

func (c undoCmd) Run(in *invocation) error {
	w, err := in.worktree()
	if err != nil {
		return c.failed(in, err)
	}
	paths, err := worktreePaths(w.Repo.Root, c.Path)
	switch {
	case err != nil:
		return c.failed(in, err)
	case c.ID != "" && c.List:
		return c.failed(in, errors.New("--list takes no point\nnext: uah undo --list"))
	case c.List:
		return c.list(in, w, paths)
	case c.Purge:
		return c.purge(in, w)
	}
	request := engine.UndoRequest{From: c.ID, Session: c.Session, Paths: paths, Overwrite: c.Overwrite, ByAgent: runtimes.Enclosing(os.Getenv) != ""}
	shown := false
	report, err := w.Undo(in.ctx, request, func(planned engine.UndoReport) bool {
		if shown = !c.json(); shown {
			in.out.UndoPlan(planned)
		}
		return c.agrees(in, "Undo this?")
	})
	if err != nil {
		return c.failed(in, err)
	}
	view := term.Undone{UndoReport: report, Shown: shown, Paths: c.Path}
	if err := c.print(in, view); err != nil {
		return err
	}
	switch {
	case report.Refused:
		return term.Refusal{What: "only a person can allow an undo", Next: "ask a person to run: " + view.Command()}
	case !report.Applied && len(report.Changes) > 0:
		if c.Overwrite {
			return term.Refusal{What: "the undo was not confirmed, so nothing was changed", Next: view.Command() + " --overwrite --yes"}
		}
		return term.Refusal{What: "the undo was not confirmed, so nothing was changed", Next: view.Command() + " --yes"}
	}
	return refusedIf(view.Conflicts() > 0, nil)
}

func (c undoCmd) agrees(in *invocation, question string) bool {
	return c.Yes || !c.json() && xterm.IsTerminal(int(os.Stdin.Fd())) && in.confirm(question)
}

func (c undoCmd) list(in *invocation, w *engine.Worktree, paths []string) error {
	points, err := w.UndoPoints(in.ctx, c.Session)
	if err != nil {
		return c.failed(in, err)
	}
	return c.print(in, term.ListUndoPoints(points, paths))
}

func (c undoCmd) purge(in *invocation, w *engine.Worktree) error {
	switch {
	case c.ID != "" || c.Session != "" || len(c.Path) > 0:
		return c.failed(in, errors.New("--purge removes every snapshot of this worktree, so it takes no point, session or path"))
	case runtimes.Enclosing(os.Getenv) != "":
		return c.failed(in, term.Refusal{What: "only a person can purge the snapshots", Next: "ask a person to run: uah undo --purge"})
	case !c.agrees(in, "Nothing done so far could be undone, and a cycle would lose its checkpoints. Purge?"):
		return c.failed(in, term.Refusal{What: "the purge was not confirmed", Next: "uah undo --purge --yes"})
	}
	freed, err := w.Own(own.Key{}).PurgeUndo(in.ctx)
	if err != nil {
		return c.failed(in, err)
	}
	return c.print(in, term.UndoPurged{Freed: freed})
}

// worktreePaths turns typed paths into the worktree's own. They need not exist.
func worktreePaths(root string, typed []string) (names []string, err error) {
	for _, name := range typed {
		absolute, err := filepath.Abs(name)
		if err != nil {
			return nil, err
		}
		relative, err := filepath.Rel(root, resolveFolders(absolute))
		if err != nil || name == "" || !filepath.IsLocal(relative) {
			return nil, fmt.Errorf("--path %q is outside the worktree, where nothing is recorded", name)
		}
		names = append(names, filepath.ToSlash(relative))
	}
	return names, nil
}

// resolveFolders follows the links that lead to a path, as far as they exist, but not the path itself.
func resolveFolders(name string) string {
	dir := filepath.Dir(name)
	if dir == name {
		return name
	}
	resolved, err := filepath.EvalSymlinks(dir)
	if err != nil {
		resolved = resolveFolders(dir)
	}
	return filepath.Join(resolved, filepath.Base(name))
}
