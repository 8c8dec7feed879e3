package call

import (
	"path"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/engine/internal/effects"
	"github.com/universal-agent-harness/uah/engine/internal/effects/places"
	"github.com/universal-agent-harness/uah/engine/internal/effects/programs"
)

// compareWithGoal adds the facts that match a call against the goal's globs.
// They are matched here because Rego's glob.match reads ** differently.
func compareWithGoal(e *effects.Effects, goal *cue.Goal, machine *places.Map) {
	note := func(kind, subject string) { e.Facts[kind] = append(e.Facts[kind], subject) }
	// The globs start at the root of whichever worktree holds the file.
	matches := func(globs cue.Globs, file string) bool {
		root, inner := machine.Split(file)
		return root != "" && globs.Match(inner)
	}
	outside := func(file string) bool { return !matches(goal.Scope.Include, file) || matches(goal.Scope.Exclude, file) }
	// Git is asked only about the files that would otherwise be refused.
	if doubtful := slices.DeleteFunc(slices.Clone(e.Changes), func(file string) bool { return !outside(file) }); len(doubtful) > 0 {
		ignored := machine.Ignored(doubtful)
		e.Changes = slices.DeleteFunc(e.Changes, func(file string) bool { return ignored[file] })
	}
	for i, file := range slices.Concat(e.Changes, e.Reaches) {
		if matches(goal.Scope.Exclude, file) {
			note("excluded-path", file)
		} else if i < len(e.Changes) && outside(file) {
			note("out-of-scope", file)
		}
	}
	for _, file := range slices.Concat(e.Writes, e.Changes, e.Reaches) {
		if _, inner := machine.Split(file); places.IsLeftoverName(inner) {
			continue
		}
		if matches(goal.Frozen, file) {
			note("frozen-file", file)
		}
		for _, risk := range goal.Risks {
			if matches(risk.Paths, file) {
				note("goal-risk", file+" (risk "+risk.ID+")")
			}
		}
	}
	for _, risk := range goal.Risks {
		for _, command := range risk.Commands {
			if slices.ContainsFunc(e.Runs, func(run effects.Run) bool { return startsWith(run, strings.Fields(command)) }) {
				note("goal-risk", command+" (risk "+risk.ID+")")
			}
		}
	}
	for _, kind := range []string{"frozen-file", "goal-risk"} {
		if subjects := e.Facts[kind]; subjects != nil {
			slices.Sort(subjects)
			e.Facts[kind] = slices.Compact(subjects)
		}
	}
}

// startsWith reports whether a run is the given command, whatever flags stand between its words.
func startsWith(run effects.Run, words []string) bool {
	if program, _ := programs.Name(path.Base(words[0])); program != run.Program {
		return false
	}
	rest := run.Args
	for _, word := range words[1:] {
		i := slices.Index(rest, word)
		if i < 0 {
			return false
		}
		rest = rest[i+1:]
	}
	return true
}
