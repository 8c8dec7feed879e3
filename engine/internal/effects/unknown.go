package effects

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/engine/internal/effects/places"
	"github.com/universal-agent-harness/uah/engine/internal/effects/programs"
)

// unlisted classifies a command that the table lacks.
func (a *Analysis) unlisted(c *command) {
	switch {
	case !known(c.Command):
		a.unresolved("the command " + c.Command)
	case c.Command == c.program && a.isDependency(c.program):
		c.Become("build")
		a.tasks(c, c.Operands())
		a.handed(c)
	default:
		a.unknownProgram(c, c.program)
	}
}

// unknownProgram records a program of which nothing is known but its words.
func (a *Analysis) unknownProgram(c *command, executable string) {
	c.verb = graveVerb(append(splitWords(c.program), c.args...))
	if a.typed && a.isMissing(executable) && graveVerb(c.args[:min(1, len(c.args))]) == "" {
		c.Become("read") // Prose, typed to a program that is not a shell.
		c.verb = ""
		return
	}
	c.Become("unknown-program")
	a.guessSecrets(c)
	a.handed(c)
}

// graveVerb returns the word among a command's first ones that says it destroys or releases something.
func graveVerb(words []string) string {
	const deepest = 5
	depth := 0
	for _, word := range words {
		switch {
		case word == "--dry-run", programs.Listed("(reading-verb)", word):
			return ""
		case !programs.IsPlainWord(word):
			continue
		}
		for part := range strings.FieldsFuncSeq(word, func(r rune) bool { return r == '-' || r == ':' }) {
			if programs.Listed("(grave-verb)", part) && !slices.Contains(words, "--dry-run") {
				return part
			}
		}
		if depth++; depth == deepest {
			break
		}
	}
	return ""
}

// isDependency reports whether the project has installed a program for its own use.
func (a *Analysis) isDependency(program string) bool {
	for _, dir := range []string{a.dir, a.root()} {
		for _, bin := range []string{"/node_modules/.bin/", "/.venv/bin/", "/venv/bin/", "/vendor/bin/"} {
			if a.places.Local() && places.Exists(dir+bin+program) {
				return true
			}
		}
	}
	return false
}

// isMissing reports whether a program is surely not on the agent's PATH.
func (a *Analysis) isMissing(executable string) bool {
	search := a.inherit("PATH")
	if search == "" || a.vars["PATH"] != nil || len(a.effects.Facts["install"]) > 0 || a.isDependency(executable) {
		return false
	}
	if strings.Contains(executable, "/") {
		return !places.Exists(a.absolute(executable))
	}
	return !slices.ContainsFunc(filepath.SplitList(search), func(dir string) bool {
		file := a.absolute(path.Join(filepath.ToSlash(dir), executable))
		_, made := a.contents[file]
		return made || places.Exists(file) || places.Exists(file+".exe") || places.Exists(file+".cmd")
	})
}

// meant returns the program that a mistyped name stands for. Such a call only
// fails, unless the user has an alias for the slip, so it is judged as that program.
func (a *Analysis) meant(argv []string) string {
	if len(a.wrappers) > 0 || strings.Contains(argv[0], "/") { // A wrapper such as npx may fetch the program.
		return ""
	}
	if meant := programs.Meant(argv[0]); meant != "" && a.isMissing(argv[0]) && graveVerb(argv[1:]) == "" {
		return meant
	}
	return ""
}
