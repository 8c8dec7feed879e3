// Package rules loads all that governs a piece of work: the goal, the profile and the policies. They come from
// the worktree's files, from a base commit, or from the journal where a cycle froze them, and always over the floors.
package rules

import (
	"context"
	"io/fs"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/engine/internal/home"
	"github.com/universal-agent-harness/uah/internal/own"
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

// loaded is rules, with what reading them under an organisation's showed.
type loaded struct {
	Rules
	// until, if set, is when time alone may change them.
	until time.Time
	// waived words each waiver of a floor that the profile relies on.
	waived []string
}

func (l *loaded) expired() bool { return !l.until.IsZero() && !time.Now().Before(l.until) }

// Loader reads one worktree's rules, and keeps them until their files change. It is safe for concurrent use.
type Loader struct {
	home *home.Home

	mu      sync.Mutex
	current *loaded
	watched *watchedFiles

	// standing is kept apart, since it is read when the rules cannot be.
	standing keptStanding

	frozen atomic.Pointer[frozenRules]
}

// NewLoader reads nothing yet.
func NewLoader(h *home.Home) *Loader { return &Loader{home: h} }

// Files returns the worktree's files, as rules are read from them.
func (l *Loader) Files() fs.FS { return &watchedFiles{repo: l.home.Repo} }

// Current returns the rules as the worktree's files give them now.
func (l *Loader) Current() (*Rules, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.current != nil && !l.current.expired() && l.watched.unchanged() {
		return &l.current.Rules, nil
	}
	previous := l.current
	l.current, l.watched = nil, &watchedFiles{repo: l.home.Repo}
	rules, err := l.loadWithGoal(l.watched)
	if err != nil {
		return nil, err
	}
	if previous != nil && previous.Policies.Digest() == rules.Policies.Digest() {
		rules.Policies = previous.Policies // already compiled
	}
	l.current = rules
	return &rules.Rules, nil
}

// Profile returns the worktree's profile, whether or not its goal is valid.
func (l *Loader) Profile() (cue.Profile, error) {
	rules, err := l.load(l.Files(), "")
	if err != nil {
		return cue.Profile{}, err
	}
	return rules.Profile, nil
}

// load reads the profile and the policies of a worktree or a commit, under
// the organisation's. floor may name one more floor's file.
func (l *Loader) load(files fs.FS, floor string) (*loaded, error) {
	member, err := l.member(files, floor)
	if err != nil {
		return nil, err
	}
	repository, err := policies.ReadLayer(repositoryLayer, files, PoliciesDir)
	if err != nil {
		return nil, err
	}
	member.Tables = repository.Tables(own.Key{})
	governance, err := member.Govern(context.Background()) // it reads only files
	if err != nil {
		return nil, err
	}
	packs, err := packLayers(governance.Profile.Policies.Packs)
	if err != nil {
		return nil, err
	}
	rules := Rules{Profile: governance.Profile, Policies: policies.New(slices.Concat(packs, governance.Layers, []policies.Layer{repository})...)}
	if _, err := Programs(rules.Policies); err != nil {
		return nil, err
	}
	register, err := cue.Find(files, "claims")
	if register != "" {
		err = addClaimsGate(&rules.Profile, nil)
	}
	return &loaded{Rules: rules, until: governance.Until, waived: governance.Waived}, err
}

func packLayers(names []string) (layers []policies.Layer, err error) {
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		layer, err := policies.Pack(name, own.Key{})
		if err != nil {
			return nil, err
		}
		layers = append(layers, layer)
	}
	return layers, nil
}

func (l *Loader) loadWithGoal(files fs.FS) (*loaded, error) {
	rules, err := l.load(files, "")
	if err != nil {
		return nil, err
	}
	file, err := cue.Find(files, "goal")
	if err != nil || file == "" {
		return rules, err
	}
	if rules.Goal, err = cue.LoadGoal(files, file, rules.Profile); err != nil {
		return nil, err
	}
	return rules, forbidPhrases(&rules.Profile, rules.Goal)
}
