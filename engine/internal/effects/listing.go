package effects

import (
	"path"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/engine/internal/effects/programs"
)

func (a *Analysis) ls(c *command) {
	if c.Has("-l") {
		return
	}
	c.print("")
	for _, name := range c.All("look") {
		if c.Has("-d") || !a.isDir(name) {
			c.print(name + "\n")
			continue
		}
		files := a.under(name)
		files.minDepth, files.maxDepth, files.skipHidden, files.rename = 1, 1, !c.Has("-a", "-A"), path.Base
		c.print(a.anyOf("$(ls "+name+")", files) + "\n")
	}
}

// find reads its own expression, whose words are not flags.
func (a *Analysis) find(c *command) {
	args := slices.DeleteFunc(slices.Clone(c.args), func(arg string) bool { return arg == "-L" || arg == "-H" || arg == "-P" || arg == "-E" })
	n := slices.IndexFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-") || arg == "(" || arg == "!" })
	if n < 0 {
		n = len(args)
	}
	roots := args[:n]
	if n == 0 {
		roots = []string{"."}
	}
	e := &findExpression{words: args[n:], files: a.under(roots...), dir: a.dir, roots: roots}
	test := e.or()
	if len(e.actions) == 0 {
		e.actions = []findAction{{[]string{"-print"}, test}}
	}
	c.print("")
	for _, action := range e.actions {
		files := *e.files
		files.keep = action.when
		a.findAction(c, action.words, a.anyOf("$(find "+strings.Join(roots, " ")+")", &files))
	}
}

func (a *Analysis) findAction(c *command, words []string, found string) {
	switch words[0] {
	case "-delete":
		a.delete(found)
	case "-print", "-print0":
		c.print(found + "\n")
	case "-printf", "-ls":
		c.print(a.unknown("$(find)"))
	case "-fprint", "-fprint0", "-fprintf", "-fls":
		a.write(words[len(words)-1])
	default:
		c.print(a.wrapped("find", func() string { return a.run(substitute(words[1:], "{}", found), "") }))
	}
}

func substitute(words []string, placeholder, with string) []string {
	replaced := make([]string, len(words))
	for i, word := range words {
		replaced[i] = strings.ReplaceAll(word, placeholder, with)
	}
	return replaced
}

func (a *Analysis) fd(c *command) {
	i := slices.IndexFunc(c.args, func(arg string) bool { return arg == "-x" || arg == "-X" || strings.HasPrefix(arg, "--exec") })
	if i >= 0 {
		c.Use = programs.Read(c.program, c.args[:i])
	}
	files := a.under(c.All("look")...)
	files.minDepth, files.skipHidden = 1, !c.Has("--hidden", "--unrestricted")
	pattern, extensions := c.Last("name"), c.All("extension")
	wanted := matcher(pattern, false, true)
	files.keep = func(name string, _ bool) bool {
		if len(extensions) > 0 && !slices.Contains(extensions, strings.TrimPrefix(path.Ext(name), ".")) {
			return false
		}
		return fitsGlob(pattern, path.Base(name)) || wanted(path.Base(name))
	}
	found := a.anyOf("$(fd)", files)
	if i < 0 {
		c.print(found + "\n")
		return
	}
	argv := substitute(c.args[i+1:], "{}", found)
	if slices.Equal(argv, c.args[i+1:]) {
		argv = append(argv, found)
	}
	c.print(a.wrapped("fd", func() string { return a.run(argv, "") }))
}

// xargs also follows parallel.
func (a *Analysis) xargs(c *command) {
	argv, input := c.All("rest"), c.stdin
	if file := c.Last("items"); file != "" {
		input = a.read(file)
	}
	if i := slices.Index(argv, ":::"); i >= 0 {
		argv, input = argv[:i], strings.Join(argv[i+1:], "\n")
	}
	if len(argv) == 0 && c.program == "parallel" {
		c.print(a.shell(input, c.program, ""))
		return
	}
	if len(argv) == 0 {
		argv = []string{"echo"}
	}
	if strings.TrimSpace(input) == "" {
		input = a.unknown("the input of " + c.program)
	}
	run := func(argv []string) {
		if c.program == "parallel" {
			c.print(a.shell(strings.Join(argv, " "), c.program, ""))
		} else {
			c.print(a.wrapped(c.program, func() string { return a.run(argv, "") }))
		}
	}
	placeholder := c.Last("placeholder")
	if placeholder == "" && slices.ContainsFunc(argv, func(word string) bool { return strings.Contains(word, "{}") }) {
		placeholder = "{}"
	}
	if placeholder == "" && c.program == "parallel" {
		argv, placeholder = append(argv, "{}"), "{}"
	}
	if c.Has("--null", "--delimiter") && placeholder == "" { // Blanks do not split these items.
		run(append(argv, strings.Split(strings.TrimSpace(input), "\n")...))
		return
	}
	if placeholder == "" {
		run(append(argv, strings.Fields(strings.NewReplacer(`"`, "", "'", "").Replace(input))...))
		return
	}
	for line := range strings.Lines(input) {
		if line = strings.TrimSpace(line); c.program == "parallel" && argv[0] != placeholder {
			line = quote([]string{line})
		}
		run(substitute(argv, placeholder, line))
	}
}
