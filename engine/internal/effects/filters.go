package effects

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/universal-agent-harness/uah/engine/internal/effects/inline"
	"github.com/universal-agent-harness/uah/engine/internal/effects/programs"
)

func lazyRegexp(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

// dropValues knows the usual ways to list the environment's names without their values.
func (a *Analysis) dropValues(c *command) {
	if c.dropsValues = true; a.taintOf(c.stdin).secret == "" {
		c.stdin = a.unknown("$(" + c.program + ")")
	}
}

func (a *Analysis) cut(c *command) {
	if c.Last("delimiter") == "=" && c.Last("fields") == "1" && !c.Has("--complement") {
		a.dropValues(c)
	}
}

// masksValues matches a sed script that replaces all from the first = on, as s/=.*/=***/ and s/^([^=]+)=.*/\1/ do.
var masksValues = lazyRegexp(`^s[/|#](?:=\.(?:\*|\\?\+)\$?[/|#][^&\\/|#;\n]*|\^?\\?\((?:\[\^=\]|\[[\w-]+\]|\w)*(?:\*|\\?\+)?=?\\?\)=?\.[*+]\$?[/|#]\\1[^&\\/|#;\n]*)[/|#][gp]*$`)

// printsNames matches an awk program that prints the first field of some lines, and fixed text.
var printsNames = lazyRegexp(`^\s*(?:!?/[^/]*/\s*)?\{\s*print\s*\$1(?:[\s,]*(?:"[^"\\]*"|length\(\$2\)))*\s*;?\s*\}\s*$`)

func (a *Analysis) sed(c *command) {
	scripts, files := c.All("program"), c.Operands()
	if c.Is("in-place") && len(files) > 0 && (files[0] == "" || files[0] == ".bak") {
		files = files[1:] // BSD sed takes the backup's suffix as a word of its own.
	}
	if len(scripts) == 0 && !c.Has("--file") && len(files) > 0 {
		scripts, files = files[:1], files[1:]
	}
	for _, script := range scripts {
		a.perform(c, inline.Sed(script))
	}
	if len(scripts) == 1 && masksValues().MatchString(scripts[0]) && !c.Is("in-place") {
		a.dropValues(c)
	}
	a.noteSed(c, scripts, files)
	a.process(c, files)
}

// process reads files, or rewrites them if the command works in place.
func (a *Analysis) process(c *command, files []string) {
	role := "read"
	if c.Is("in-place") {
		role = "write"
		c.Become("edit")
	}
	for _, name := range files {
		c.Args = append(c.Args, programs.Arg{Role: role, Text: name, Flag: "-"})
	}
}

func (a *Analysis) awk(c *command) {
	program, files := c.Last("program"), c.Operands()
	if program == "" && !c.Has("--file") && len(files) > 0 {
		program, files = files[0], files[1:]
	}
	a.perform(c, inline.Awk(program))
	if c.Last("separator") == "=" && printsNames().MatchString(program) {
		a.dropValues(c)
	}
	a.process(c, slices.DeleteFunc(files, func(name string) bool { return strings.Contains(name, "=") }))
}

// jqEnvironment matches jq's ways to read the environment, with the variable's name if there is one.
var jqEnvironment = lazyRegexp(`(?:^|[^.\w$"])(?:env|\$ENV)\b(?:\.(\w+))?\s*($|[^\s:(])`)

// jq also follows yq. Their --arg flags take two words.
func (a *Analysis) jq(c *command) {
	operands := c.Operands()
	for i, arg := range c.args[:max(len(c.args)-2, 0)] {
		if at := slices.Index(operands, c.args[i+2]); at >= 0 && (arg == "--arg" || arg == "--argjson") {
			c.stdin += a.unknown("$(jq)", operands[at])
			operands = slices.Delete(operands, at, at+1)
		} else if at >= 0 && (arg == "--rawfile" || arg == "--slurpfile") {
			c.stdin += a.unknown("$(jq)", a.read(operands[at]))
			operands = slices.Delete(operands, at, at+1)
		}
	}
	if len(operands) > 1 && slices.Contains([]string{"e", "eval", "ea", "eval-all"}, operands[0]) {
		operands = operands[1:]
	}
	if len(operands) > 0 && !c.Has("--from-file") && (len(operands) > 1 || c.stdin != "" || c.program == "jq") {
		if strings.Contains(strings.ToLower(operands[0]), "env") {
			if m := jqEnvironment().FindStringSubmatch(operands[0]); m != nil {
				c.stdin += a.environment(strings.Fields(m[1]))
			}
		}
		operands = operands[1:]
	}
	if !c.Has("--args") {
		a.process(c, operands)
	}
}
