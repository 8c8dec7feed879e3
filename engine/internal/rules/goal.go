package rules

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"time"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/internal/paths"
)

// ErrNoGoal is returned by what needs a goal when the worktree has none.
var ErrNoGoal = errors.New("this worktree has no goal: draft one with: uah goal new")

// GoalFile returns the path of the worktree's goal, from its root, or [ErrNoGoal].
func (l *Loader) GoalFile() (string, error) {
	file, err := cue.Find(os.DirFS(l.home.Repo.Root), "goal")
	if err == nil && file == "" {
		err = ErrNoGoal
	}
	return file, err
}

// ReadGoal reads the goal in file, which is absolute or from the worktree's root, against the worktree's profile.
func (l *Loader) ReadGoal(file string) (*cue.Goal, error) {
	profile, err := l.Profile()
	if err != nil {
		return nil, err
	}
	return cue.LoadGoal(l.Files(), filepath.ToSlash(file), profile)
}

// DraftGoal makes text, in CUE, the worktree's goal. It leaves nothing behind
// if the text is not a valid goal, and never replaces one.
func (l *Loader) DraftGoal(text []byte) (string, error) {
	if file, err := l.GoalFile(); err == nil {
		return "", fmt.Errorf("%s already holds a goal: edit it, or retire it with: uah goal done", file)
	} else if !errors.Is(err, ErrNoGoal) {
		return "", err
	}
	const file = cue.Dir + "/goal.cue"
	onDisk := filepath.Join(l.home.Repo.Root, file)
	err := os.MkdirAll(filepath.Dir(onDisk), 0o755)
	if err == nil {
		err = os.WriteFile(onDisk, text, 0o644)
	}
	if err != nil {
		return "", fmt.Errorf("write the goal: %w", err)
	}
	if _, err := l.ReadGoal(file); err != nil {
		return "", errors.Join(err, os.Remove(onDisk))
	}
	return file, nil
}

// RetireGoal moves the goal to the archive, and returns its new path from the worktree's root.
func (l *Loader) RetireGoal() (string, error) {
	file, err := l.GoalFile()
	if err != nil {
		return "", err
	}
	dir := l.home.Path(paths.Archive, "goals")
	if err := errors.Join(l.home.Create(), os.MkdirAll(dir, fs.ModePerm)); err != nil {
		return "", err
	}
	name := time.Now().UTC().Format("20060102T150405.000Z") + filepath.Ext(file)
	if err := os.Rename(filepath.Join(l.home.Repo.Root, file), filepath.Join(dir, name)); err != nil {
		return "", fmt.Errorf("retire the goal: %w", err)
	}
	return path.Join(paths.State, paths.Archive, "goals", name), nil
}
