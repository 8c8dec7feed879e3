package cue

import (
	"io/fs"
	"maps"
	"slices"
)

// Goal is one worktree's current task. schema/goal.cue explains each field.
type Goal struct {
	Version    int         `json:"version"`
	ID         string      `json:"id"`
	Outcome    string      `json:"outcome"`
	Scope      Scope       `json:"scope"`
	Acceptance []Criterion `json:"acceptance"`
	Frozen     Globs       `json:"frozen"`
	Risks      []struct {
		ID       string   `json:"id"`
		Paths    Globs    `json:"paths"`
		Commands []string `json:"commands"`
	} `json:"risks"`
	Claims struct {
		Forbidden []string `json:"forbidden"`
	} `json:"claims"`
	Constraints []string `json:"constraints"`
	Capitalise  []string `json:"capitalise"`
	Limits      struct {
		Corrections  int `json:"corrections"`
		RemovedTests int `json:"removed_tests"`
		SkippedTests int `json:"skipped_tests"`
	} `json:"limits"`
}

// Scope is the files that a goal's work may change.
type Scope struct {
	Include Globs `json:"include"`
	Exclude Globs `json:"exclude"`
}

// Criterion is one thing that closure demands: a gate's pass, or the reviewer's word on a statement.
type Criterion struct {
	ID     string `json:"id"`
	Gate   string `json:"gate,omitempty"`
	Review string `json:"review,omitempty"`
}

// LoadGoal reads the goal in file, whose criteria may name the profile's gates.
func LoadGoal(fsys fs.FS, file string, profile Profile) (*Goal, error) {
	s, err := loadSchema("#Goal")
	if err != nil {
		return nil, err
	}
	written, err := readSource(s.ctx, fsys, file)
	if err != nil {
		return nil, err
	}
	var goal Goal
	if _, err := s.decode(sources{written}, &goal); err != nil {
		return nil, err
	}
	faults := goal.check(sources{written}, slices.Collect(maps.Keys(profile.Gates)))
	if err := join(append(faults, goal.checkPatterns(fsys, sources{written})...)); err != nil {
		return nil, err
	}
	return &goal, nil
}

const criterionHint = `such as {id: "tests-pass", gate: "tests"} or {id: "documented", review: "the README covers it"}`

// check finds what a schema cannot say well: references, and fields that depend on each other.
func (g Goal) check(files sources, gates []string) []Error {
	var faults []Error
	add := func(p place, format string, args ...any) { faults = append(faults, files.fault(p, format, args...)) }
	if len(g.Acceptance) == 0 {
		add(place{"acceptance"}, "nothing would show that this goal is met: add an acceptance criterion, %s", criterionHint)
	}
	seen := map[string]bool{}
	for i, c := range g.Acceptance {
		switch p := (place{"acceptance", i}); {
		case seen[c.ID]:
			add(p.then("id"), "there are two acceptance criteria called %q: rename one", c.ID)
		case (c.Gate == "") == (c.Review == ""):
			add(p, "acceptance criterion %q needs either a gate or a review to measure it, %s", c.ID, criterionHint)
		case c.Gate != "" && !slices.Contains(gates, c.Gate):
			add(p.then("gate"), "the profile has no gate %q: %s", c.Gate, Suggest(c.Gate, gates))
		}
		seen[c.ID] = true
	}
	for i, risk := range g.Risks {
		if len(risk.Paths)+len(risk.Commands) == 0 {
			add(place{"risks", i}, "risk %q would never apply: give it paths or commands", risk.ID)
		}
	}
	return faults
}
