package effects

import (
	"path"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/engine/internal/effects/places"
	"github.com/universal-agent-harness/uah/engine/internal/effects/programs"
)

// maxLeadingWords is how far into a program's words another command is looked for.
const maxLeadingWords = 64

// handed follows a command line among the words of a program that the table
// cannot see into, as in "rtk git push --force" or "retry -c 'make deploy'".
func (a *Analysis) handed(c *command) {
	follow := func(f func() string) { c.print(a.unknown("$("+c.program+")", f())) }
	reads := false
	for i, word := range c.args[:min(len(c.args), maxLeadingWords)] {
		before := ""
		if i > 0 {
			before = c.args[i-1]
		}
		if flag, value, attached := strings.Cut(word, "="); attached && programs.Listed("(runner-word)", flag) {
			before, word = flag, value
		}
		introduced := before == "--" || programs.Listed("(runner-word)", before)
		switch words := strings.Fields(word); {
		case reads && before != "--":
		case len(words) > 1:
			if (introduced || i == 0) && a.startsLine(word, words) {
				follow(func() string { return a.shell(word, c.program, c.stdin) })
			}
		case a.startsCommand(c.args[i:], before, introduced || i == 0):
			follow(func() string { return a.wrapped(c.program, func() string { return a.run(c.args[i:], c.stdin) }) })
			return
		default:
			reads = programs.Listed("(reading-verb)", word)
		}
	}
}

// mayBeHanded reports whether the table knows a program but not its operands, which may be a command, as in "nvm exec 20 git push".
func mayBeHanded(c *command) bool {
	if !c.Known || c.Reader != "" || !c.Does("build") && !c.Does("install") || strings.Contains(c.Command, " install") || strings.Contains(c.Command, " add") {
		return false
	}
	return !slices.ContainsFunc(c.Args, func(arg programs.Arg) bool { return arg.Flag == "" && arg.Role != "" && arg.Role != "task" })
}

// handedPlainly is like handed, for a program whose operands are usually something else, such as the names of
// tests. Only a program with one of its own subcommands, or an interpreter with its code, starts a command there.
func (a *Analysis) handedPlainly(c *command) {
	for i := range min(len(c.args)-1, maxLeadingWords) {
		name, listed := a.env.Table.Name(c.args[i])
		if !listed || !strings.HasPrefix(c.args[i], name) || programs.Listed("(verb-like)", name) && name != "rm" || strings.Contains(c.Command, " "+name) {
			continue
		}
		use := a.env.Table.Read(name, c.args[i+1:])
		if use.Known && use.Command != name || use.Last("code") != "" || use.Reader == "shell" && use.Has("-c") || name == "rm" && use.Has("--recursive") {
			a.wrapped(c.Command, func() string { return a.run(c.args[i:], c.stdin) })
			return
		}
	}
}

// startsLine reports whether text is shell code that starts a program of the table, rather than a sentence.
func (a *Analysis) startsLine(text string, words []string) bool {
	for len(words) > 1 && strings.Contains(words[0], "=") {
		words = words[1:]
	}
	return parses(text) && (a.startsCommand(words, "", true) || strings.Contains(text, "&&") && a.startsCommand(words, "--", true))
}

// startsCommand reports whether words are a command of the table. Where no command is
// expected, a program's name may be a label or a topic, so its own words must bear it out.
func (a *Analysis) startsCommand(words []string, before string, expected bool) bool {
	base := path.Base(words[0])
	name, listed := a.env.Table.Name(base)
	if !listed || base != words[0] && !places.IsAbs(words[0]) || !strings.HasPrefix(base, name) {
		return false
	}
	if before == "--" && !programs.Listed("(verb-like)", name) {
		return true
	}
	use := a.env.Table.Read(name, words[1:])
	switch kinds := programs.Classify("(verb-like)", name); {
	case slices.Contains(kinds, "on-files"):
		return slices.ContainsFunc(use.Operands(), a.isPath)
	case len(kinds) > 0 && before != "--", !use.Known, len(words) == 1:
		return false
	}
	isValue := strings.HasPrefix(before, "-") && !strings.Contains(before, "=")
	return expected || use.Command != name || !isValue && len(use.Args) > 0 || use.Reader == "shell" && use.Has("-c")
}

func (a *Analysis) isPath(word string) bool {
	return places.IsAbs(word) || strings.HasPrefix(word, "~") || !known(word) || places.Exists(a.absolute(word))
}
