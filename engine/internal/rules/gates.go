package rules

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/gates"
)

// Source says where the rules of a check come from. The zero value is the worktree's files.
type Source struct {
	// Base names the commit whose rules apply, unless AcceptRules lets the change bring its own.
	Base        string
	AcceptRules bool
	// Goal names a goal's file, and Floor one more floor's.
	Goal, Floor string
}

// AsGateRules returns rules that are already loaded in the form that a check takes.
func (l *Loader) AsGateRules(rules *Rules) gates.Rules {
	return gates.Rules{Profile: rules.Profile, Policies: rules.Policies, Files: l.Files()}
}

// ForGates loads the rules of a check. It first pulls the policy sources that are due.
func (l *Loader) ForGates(ctx context.Context, source Source) (gates.Rules, error) {
	own := l.Files()
	rules := gates.Rules{Files: own, GoalFile: source.Goal}
	var fromBase bool
	if source.Base != "" {
		commit, err := l.home.Repo.Resolve(ctx, source.Base)
		if err != nil {
			return rules, err
		}
		base := l.home.Repo.FS(ctx, commit)
		if _, err = fs.Stat(base, cue.Dir); errors.Is(err, fs.ErrNotExist) {
			rules.First = true
		} else if !source.AcceptRules {
			rules.Files, fromBase = baseFiles{base, own}, true
		}
		if !fromBase {
			rules.BaseProfile = l.profileIn(baseFiles{base, own}, source.Floor)
		}
	}
	for _, pulled := range l.pullDue(ctx, rules.Files, source.Floor) {
		if pulled.Reason != "" {
			rules.Notes = append(rules.Notes, pulled.String())
		}
	}
	read, err := l.load(rules.Files, source.Floor)
	if err != nil && fromBase {
		return rules, fmt.Errorf("in the rules of %s (a change that mends them needs --accept-rules):\n%w", source.Base, err)
	}
	if err != nil {
		return rules, err
	}
	rules.Profile, rules.Policies = read.Profile, read.Policies
	rules.Notes = append(rules.Notes, read.waived...)
	return rules, l.addGoal(&rules, source)
}

// profileIn is empty for rules that do not load, which then vouch for nobody.
func (l *Loader) profileIn(files fs.FS, floor string) cue.Profile {
	read, err := l.load(files, floor)
	if err != nil {
		return cue.Profile{}
	}
	return read.Profile
}

// addGoal loads the goal that a check names. Outside CI, the worktree's own goal stands in, for its forbidden phrases only.
func (l *Loader) addGoal(rules *gates.Rules, source Source) (err error) {
	if source.Goal != "" {
		if rules.Goal, err = cue.LoadGoal(l.Files(), filepath.ToSlash(source.Goal), rules.Profile); err != nil {
			return err
		}
		return forbidPhrases(&rules.Profile, rules.Goal)
	}
	file, _ := l.GoalFile()
	if source.Base != "" || file == "" {
		return nil
	}
	goal, err := cue.LoadGoal(l.Files(), file, rules.Profile)
	if err != nil {
		rules.Notes = append(rules.Notes, "The goal cannot be read, so its forbidden phrases were not looked for: uah goal check")
	}
	return forbidPhrases(&rules.Profile, goal)
}

// baseFiles is a commit's files, and those outside the repository, such as a
// company's profile on the runner, which are as far from a change's reach.
type baseFiles struct{ commit, disk fs.FS }

func (b baseFiles) Open(name string) (fs.File, error) {
	if fs.ValidPath(name) && !filepath.IsAbs(name) {
		return b.commit.Open(name)
	}
	return b.disk.Open(name)
}
