package engine

import (
	"context"
	"io/fs"
	"time"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/policies"
)

const (
	// PoliciesDir holds a repository's own rules, from its root.
	PoliciesDir     = cue.Dir + "/policies"
	repositoryLayer = "repository"
)

// Rules are all that governs a piece of work. They must not be changed once read.
type Rules struct {
	// Goal is nil when there is none.
	Goal     *cue.Goal
	Profile  cue.Profile
	Policies *policies.Set
}

// governed is rules, with what reading them under an organisation's showed.
type governed struct {
	Rules
	// until, if set, is when time alone may change them.
	until time.Time
	// waived words each waiver of a floor that the profile relies on.
	waived []string
}

// Rules returns the rules as the worktree's files give them now.
func (w *Worktree) Rules() (*Rules, error) {
	w.rulesMu.Lock()
	defer w.rulesMu.Unlock()
	if w.rules != nil && (w.rules.until.IsZero() || time.Now().Before(w.rules.until)) && w.watched.unchanged() {
		return &w.rules.Rules, nil
	}
	previous := w.rules
	w.rules, w.watched = nil, &watchedFiles{root: w.Repo.Root}
	rules, err := w.readRules(w.watched)
	if err != nil {
		return nil, err
	}
	if previous != nil && previous.Policies.Digest() == rules.Policies.Digest() {
		rules.Policies = previous.Policies // already compiled
	}
	w.rules = rules
	return &rules.Rules, nil
}

// Profile returns the worktree's profile, whether or not its goal is valid.
func (w *Worktree) Profile() (cue.Profile, error) {
	rules, err := w.govern(&watchedFiles{root: w.Repo.Root}, "")
	if err != nil {
		return cue.Profile{}, err
	}
	return rules.Profile, nil
}

// govern reads the profile and the policies of a worktree or a commit, under
// the organisation's. floor may name one more floor's file.
func (w *Worktree) govern(fsys fs.FS, floor string) (*governed, error) {
	fleet, err := w.fleet(fsys, floor)
	if err != nil {
		return nil, err
	}
	governance, err := fleet.Govern(context.Background()) // it reads only files
	if err != nil {
		return nil, err
	}
	own, err := policies.ReadLayer(repositoryLayer, fsys, PoliciesDir)
	if err != nil {
		return nil, err
	}
	rules := Rules{Profile: governance.Profile, Policies: policies.New(append(governance.Layers, own)...)}
	register, err := cue.Find(fsys, "claims")
	if register != "" {
		err = addClaimsGate(&rules.Profile, nil)
	}
	return &governed{rules, governance.Until, governance.Waived}, err
}

// readRules adds the goal.
func (w *Worktree) readRules(fsys fs.FS) (*governed, error) {
	rules, err := w.govern(fsys, "")
	if err != nil {
		return nil, err
	}
	file, err := cue.Find(fsys, "goal")
	if err != nil || file == "" {
		return rules, err
	}
	if rules.Goal, err = cue.LoadGoal(fsys, file, rules.Profile); err != nil {
		return nil, err
	}
	return rules, forbidPhrases(&rules.Profile, rules.Goal)
}
