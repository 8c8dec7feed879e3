package engine

import (
	"io/fs"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/policies"
)

const (
	policiesDir     = cue.Dir + "/policies"
	repositoryLayer = "repository"
)

// Rules are all that governs a piece of work. They must not be changed once read.
type Rules struct {
	// Goal is nil when there is none.
	Goal     *cue.Goal
	Profile  cue.Profile
	Policies *policies.Set
}

// Rules returns the rules as the worktree's files give them now.
func (w *Worktree) Rules() (*Rules, error) {
	w.rulesMu.Lock()
	defer w.rulesMu.Unlock()
	if w.rules != nil && w.watched.unchanged() {
		return w.rules, nil
	}
	previous := w.rules
	w.rules, w.watched = nil, &watchedFiles{root: w.Repo.Root}
	rules, err := readRules(w.watched)
	if err != nil {
		return nil, err
	}
	if previous != nil && previous.Policies.Digest() == rules.Policies.Digest() {
		rules.Policies = previous.Policies // already compiled
	}
	w.rules = rules
	return rules, nil
}

// Profile returns the worktree's profile, whether or not its goal is valid.
func (w *Worktree) Profile() (cue.Profile, error) {
	return readProfile(&watchedFiles{root: w.Repo.Root})
}

// readRules reads the .uah folder of a worktree or a commit.
func readRules(fsys fs.FS) (*Rules, error) {
	profile, err := readProfile(fsys)
	if err != nil {
		return nil, err
	}
	goal, err := readGoal(fsys, profile)
	if err != nil {
		return nil, err
	}
	set, err := readPolicies(fsys)
	if err != nil {
		return nil, err
	}
	return &Rules{Goal: goal, Profile: profile, Policies: set}, nil
}

func readProfile(fsys fs.FS) (cue.Profile, error) {
	file, err := cue.Find(fsys, "profile")
	if err != nil {
		return cue.Profile{}, err
	}
	return cue.LoadProfile(fsys, file)
}

func readGoal(fsys fs.FS, profile cue.Profile) (*cue.Goal, error) {
	file, err := cue.Find(fsys, "goal")
	if err != nil || file == "" {
		return nil, err
	}
	return cue.LoadGoal(fsys, file, profile)
}

func readPolicies(fsys fs.FS) (*policies.Set, error) {
	layer, err := policies.ReadLayer(repositoryLayer, fsys, policiesDir)
	if err != nil {
		return nil, err
	}
	return policies.New(layer), nil
}
