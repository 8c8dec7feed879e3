package engine

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/engine/internal/cycle"
)

// ErrNoGoal is returned by what needs a goal when the worktree has none.
var ErrNoGoal = errors.New("this worktree has no goal: draft one with: uah goal new")

// ErrLiveCycle is returned by what would replace or retire the goal of a cycle that has not ended.
var ErrLiveCycle = errors.New("a cycle is working on the goal, which changes only by uah cycle amend, and ends by uah cycle close or abort")

func (w *Worktree) outsideCycle(ctx context.Context) error {
	state, err := w.machine().State(ctx)
	if err == nil && (state.Live() || state.Name == cycle.Closed) {
		return ErrLiveCycle
	}
	return err
}

// GoalFile returns the path of the worktree's goal, from its root, or [ErrNoGoal].
func (w *Worktree) GoalFile() (string, error) {
	file, err := cue.Find(os.DirFS(w.Repo.Root), "goal")
	if err == nil && file == "" {
		err = ErrNoGoal
	}
	return file, err
}

// ReadGoal reads the goal in file, which is absolute or from the worktree's root, against the worktree's profile.
func (w *Worktree) ReadGoal(file string) (*cue.Goal, error) {
	profile, err := w.Profile()
	if err != nil {
		return nil, err
	}
	return cue.LoadGoal(&watchedFiles{root: w.Repo.Root}, filepath.ToSlash(file), profile)
}

// DraftGoal makes text, in CUE, the worktree's goal. It leaves nothing behind
// if the text is not a valid goal, and never replaces one.
func (w *Worktree) DraftGoal(ctx context.Context, text []byte) (string, error) {
	if err := w.outsideCycle(ctx); err != nil {
		return "", err
	}
	if file, err := w.GoalFile(); err == nil {
		return "", fmt.Errorf("%s already holds a goal: edit it, or retire it with: uah goal done", file)
	} else if !errors.Is(err, ErrNoGoal) {
		return "", err
	}
	const file = cue.Dir + "/goal.cue"
	path := filepath.Join(w.Repo.Root, file)
	err := os.MkdirAll(filepath.Dir(path), 0o755)
	if err == nil {
		err = os.WriteFile(path, text, 0o644)
	}
	if err != nil {
		return "", fmt.Errorf("write the goal: %w", err)
	}
	if _, err := w.ReadGoal(file); err != nil {
		return "", errors.Join(err, os.Remove(path))
	}
	return file, nil
}

// RetireGoal moves the goal to the archive, and returns its new path from the worktree's root.
func (w *Worktree) RetireGoal(ctx context.Context) (string, error) {
	if err := w.outsideCycle(ctx); err != nil {
		return "", err
	}
	file, err := w.GoalFile()
	if err != nil {
		return "", err
	}
	dir := w.statePath("archive", "goals")
	if err := errors.Join(w.makeStateDir(), os.MkdirAll(dir, fs.ModePerm)); err != nil {
		return "", err
	}
	name := time.Now().UTC().Format("20060102T150405.000Z") + filepath.Ext(file)
	if err := os.Rename(filepath.Join(w.Repo.Root, file), filepath.Join(dir, name)); err != nil {
		return "", fmt.Errorf("retire the goal: %w", err)
	}
	return stateDir + "/archive/goals/" + name, nil
}
