package effects

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/universal-agent-harness/uah/engine/internal/effects/places"
	"github.com/universal-agent-harness/uah/engine/internal/effects/programs"
)

// matcher returns a test for a search pattern in any of grep's dialects. One
// that is not known matches everything.
func matcher(pattern string, literal, ignoreCase bool) func(string) bool {
	compile := sync.OnceValue(func() *regexp.Regexp {
		expr := regexp.QuoteMeta(pattern)
		if !literal {
			extended := strings.NewReplacer(`\|`, "|", `\(`, "(", `\)`, ")", `\+`, "+", `\<`, `\b`, `\>`, `\b`).Replace(pattern)
			for _, dialect := range []string{pattern, extended} {
				if _, err := regexp.Compile(dialect); err == nil {
					expr += "|" + dialect
				}
			}
		}
		if ignoreCase {
			expr = "(?i)" + expr
		}
		re, _ := regexp.Compile("(?m)" + expr)
		return re
	})
	return func(text string) bool { return !known(pattern) || compile() == nil || compile().MatchString(text) }
}

// onlyNames matches a pattern that can match nothing but the NAME= at the start of a line, such as ^[A-Z_]*=.
var onlyNames = lazyRegexp(`^\^(?:[\w()*+?]|\\[w+()]|\[[\w-]+\]|\[\^#?=#?\]|\([\w|]+\))+=?$`)

// grep follows the programs that print matching lines. A search of a folder
// reveals a secret file only if it would print a line of it.
func (a *Analysis) grep(c *command) {
	patterns, paths := c.All("pattern"), c.All("path")
	recursive := c.Is("recursive")
	c.dropsValues = c.Is("rewrites") && len(patterns) > 0 && !slices.ContainsFunc(patterns, func(pattern string) bool { return !onlyNames().MatchString(pattern) })
	if len(paths) == 0 && (c.stdin != "" && c.program != "git" || !recursive) {
		a.grepInput(c, patterns)
		return
	}
	if len(paths) == 0 {
		paths = []string{"."}
	}
	c.print("")
	for _, name := range paths {
		a.preprocess(c, name)
		switch {
		case c.Is("names") && known(name):
			c.print(a.anyOf("$("+c.Command+" -l)", a.searched(c, name, patterns)) + "\n")
		case c.Is("names"):
			c.print(name + "\n")
		case c.Is("blind"):
			c.print(someNumber + "\n")
		case recursive && known(name) && a.isDir(name):
			c.print(a.search(a.searched(c, name, patterns), nil, name))
		default:
			c.print(a.grepFile(c, name, patterns))
		}
	}
}

// preprocess follows rg --pre, whose program is given each file that is searched.
func (a *Analysis) preprocess(c *command, name string) {
	program := c.Last("preprocessor")
	if program == "" {
		return
	}
	if known(name) && a.isDir(name) {
		name = a.anyOf(name+"/…", a.searched(c, name, nil))
	}
	c.print(a.shell(program+" "+quote([]string{name}), c.Command, ""))
}

// grepFile reads one file, or those of a selection that would match.
func (a *Analysis) grepFile(c *command, name string, patterns []string) string {
	files, spell := a.selectionIn(name)
	if files == nil {
		return a.read(name)
	}
	matching := *files
	matching.prefer = wouldMatch(c, patterns)
	return a.search(&matching, spell, name)
}

// searched selects the files that a recursive search would print from.
func (a *Analysis) searched(c *command, dir string, patterns []string) *selection {
	files := a.under(dir)
	include, exclude := c.All("include"), c.All("exclude")
	for _, glob := range c.All("glob") {
		if negated, ok := strings.CutPrefix(glob, "!"); ok {
			exclude = append(exclude, negated)
		} else {
			include, exclude = append(include, glob), c.All("exclude") // The later glob wins.
		}
	}
	files.keep, files.prefer = nameFilter(include, exclude), wouldMatch(c, patterns)
	// A glob that names a file overrides the ignore rules.
	if c.Is("tracked") && !c.Is("untracked") && len(include) == 0 && places.Within(a.places.Root, files.roots[0]) {
		if files.from = trackedByGit; c.program != "git" {
			files.from, files.skipHidden = notIgnored, !c.Has("--hidden")
		}
	}
	files.seeksSecrets = slices.ContainsFunc(include, func(glob string) bool {
		return mentionsSecret(strings.NewReplacer("{", " ", "}", " ", ",", " ").Replace(glob))
	})
	return files
}

func wouldMatch(c *command, patterns []string) func(file string) bool {
	if len(patterns) == 0 || c.Is("inverts") {
		return nil
	}
	var tests []func(string) bool
	for _, pattern := range patterns {
		tests = append(tests, matcher(pattern, c.Has("--fixed-strings"), c.Has("--ignore-case", "--smart-case")))
	}
	return func(file string) bool {
		text, ok := peek(file)
		return !ok || slices.ContainsFunc(patterns, huntsSecrets) ||
			slices.ContainsFunc(tests, func(test func(string) bool) bool { return test(text) })
	}
}

// huntsSecrets reports whether a pattern is nothing but the names of credentials.
func huntsSecrets(pattern string) bool {
	names := strings.FieldsFunc(pattern, func(r rune) bool { return strings.ContainsRune(`\|()^=`, r) })
	return len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool {
		return strings.ContainsAny(name, " .") || !isCredential(name)
	})
}

// grepInput passes its input on. Picking harmless names out of the environment reveals nothing.
func (a *Analysis) grepInput(c *command, patterns []string) {
	t := a.taintOf(c.stdin)
	switch {
	case c.Is("blind") || c.Is("names"):
		c.print(someNumber + "\n")
	case t.variable == allVariables && !c.Is("inverts") && len(patterns) > 0 && !slices.ContainsFunc(patterns, mayPickCredential):
		c.print(a.unknown("$(grep)"))
	case !c.Is("inverts") && slices.ContainsFunc(patterns, func(pattern string) bool {
		return strings.Contains(pattern, "uah") || strings.Contains(pattern, "u]ah")
	}):
		t.harness = true
		c.print(a.hole(hole{label: "$(grep)", taint: t}))
	case c.dropsValues && t.secret == "":
		c.print(a.unknown("$(grep)"))
	case c.Is("rewrites"):
		c.print(a.unknown("$(grep)", c.stdin))
	default:
		c.print(c.stdin)
	}
}

func mayPickCredential(pattern string) bool {
	words := splitWords(pattern)
	return len(words) == 0 || slices.ContainsFunc(words, func(word string) bool {
		return len(word) < 2 || programs.Listed("(credential-word)", word)
	})
}
