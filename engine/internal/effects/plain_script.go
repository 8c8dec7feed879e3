package effects

import (
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/engine/internal/effects/programs"
)

// followPlainScript judges one of the repository's shell scripts by its text instead of its name, and reports whether it could.
// A name such as drop.sh is only a hint. It is set aside when every line of the script is understood,
// and does no more than read and edit files that git could bring back.
func (a *Analysis) followPlainScript(file, runner string, args []string) bool {
	resolved := a.absolute(file)
	if a.trial || len(programs.Classify("(task)", scriptName(file))) == 0 {
		return false
	}
	if !known(resolved+a.dir+strings.Join(args, "")) || !a.places.Local() || a.isOutside(resolved) || a.mayHaveChanged(resolved) {
		return false
	}
	code, ok := peek(resolved)
	if !ok || len(code) > maxCommandBytes || strings.Contains(code, "\x00") || languageOf(code) != "shell" {
		return false
	}
	env := a.env
	env.Dir = a.dir
	trial := New(env)
	trial.trial = true
	trial.shell(code, runner, "", args...)
	effects := trial.Effects()
	for kind := range effects.Facts {
		if kind != "read" && kind != "edit" {
			return false
		}
	}
	if len(effects.Runs) == 0 {
		return false
	}
	a.shell(code, runner, "", args...)
	return true
}

// mayHaveChanged reports whether a script may no longer be as it is on the disk when the call comes to run it.
func (a *Analysis) mayHaveChanged(resolved string) bool {
	_, made := a.contents[resolved]
	return made || a.gitMoved || slices.ContainsFunc(a.commands[:len(a.commands)-1], func(c *command) bool {
		return c.program != "chmod" && slices.ContainsFunc(c.Facts, func(fact programs.Fact) bool { return fact.Kind != "read" })
	})
}
