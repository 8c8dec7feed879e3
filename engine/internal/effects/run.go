package effects

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/universal-agent-harness/uah/engine/internal/effects/places"
	"github.com/universal-agent-harness/uah/engine/internal/effects/programs"
)

// A command is one program's run under analysis.
type command struct {
	*programs.Use
	program string
	args    []string
	stdin   string
	// input is the contents of the files that it reads.
	input   string
	readAny bool
	// out is what it prints, if printed is set; otherwise that is inferred.
	out     string
	printed bool
	hosts   []string
	worker  string
	// path is the executable as it was typed, and verb and packages are as in a [Run].
	path, verb string
	packages   []string
	// dropsValues is set if it prints the names of NAME=VALUE lines, and no value.
	dropsValues bool
}

func (c *command) print(text string) { c.out, c.printed = c.out+text, true }

// call follows a simple command: assignments, then a function or a program.
func (a *Analysis) call(call *syntax.CallExpr, stdin string) string {
	argv := a.fields(call.Args...)
	if len(argv) == 0 {
		for _, as := range call.Assigns {
			a.assignPrivately(as)
		}
		return ""
	}
	for _, as := range call.Assigns { // These last only as long as the command.
		name := as.Name.Value
		before, had := a.vars[name]
		private := a.private[name]
		defer func() {
			if delete(a.vars, name); had {
				a.set(name, before...)
			}
			setAttribute(&a.private, name, private)
		}()
		delete(a.private, name)
		a.assign(as)
	}
	if body := a.functions[argv[0]]; body != nil {
		out := a.callFunction(body, argv[1:], stdin)
		if _, listed := programs.Name(argv[0]); !listed || a.doubtful[argv[0]] != body {
			return out
		}
	}
	if alias, ok := a.aliases[argv[0]]; ok {
		delete(a.aliases, argv[0])
		defer func() { a.aliases[argv[0]] = alias }()
		out := a.source(alias+" "+quote(argv[1:]), stdin)
		if _, listed := programs.Name(argv[0]); !listed { // Only some shells expand aliases in a script.
			return out
		}
	}
	return a.run(argv, stdin)
}

// quote writes words as a shell command line.
func quote(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return strings.Join(quoted, " ")
}

// wrapped runs f as the child of a wrapper such as sudo or xargs.
func (a *Analysis) wrapped(wrapper string, f func() string) string {
	return a.nested(func() string {
		return a.subshell(func() string {
			a.wrappers = append(slices.Clip(a.wrappers), wrapper)
			return f()
		})
	})
}

// shell follows code in a shell of its own.
func (a *Analysis) shell(code, runner, stdin string, params ...string) string {
	if a.foreign(code, runner) {
		return ""
	}
	return a.wrapped(runner, func() string {
		a.params = append([]string{}, params...)
		return a.source(code, stdin)
	})
}

func (a *Analysis) run(argv []string, stdin string) string {
	if len(argv) == 0 || a.exhausted() {
		return ""
	}
	executable := argv[0]
	if a.foreign(executable, "the shell") {
		return ""
	}
	base := path.Base(executable)
	if !known(base) {
		a.unresolved("the program " + executable)
		return a.unknown(executable)
	}
	// Which of a glob's matches the shell puts first depends on its locale.
	if len(argv) > 1 && places.IsAbs(executable) && path.Dir(argv[1]) == path.Dir(executable) && slices.Contains(a.firstOfSeveral, executable) {
		a.unresolved("which program a glob in " + path.Dir(executable) + " names")
	}
	name, listed := a.env.Table.Name(base)
	if a.typed && !strings.HasPrefix(base, name) { // "Make sure…" is a sentence.
		name, listed = base, false
	}
	if !listed {
		if meant := a.meant(argv); meant != "" {
			name, listed = meant, true
		}
	}
	if subcommand, ok := strings.CutPrefix(base, "cargo-"); ok && !listed && base == executable {
		return a.run(append([]string{"cargo", subcommand}, argv[1:]...), stdin)
	}
	c := &command{Use: a.env.Table.Read(name, argv[1:]), program: name, args: argv[1:], stdin: stdin}
	if strings.Contains(executable, "/") {
		if c.path = executable; !listed || a.madeHere(executable) {
			c.Use = &programs.Use{Command: name, Known: true, Reader: "file", Args: []programs.Arg{{Role: "file", Text: executable}}}
		}
	}
	if i := slices.Index(argv, ";"); i > 0 && c.Is("chains") { // tmux takes several commands at once.
		return a.run(argv[:i], stdin) + a.run(append([]string{executable}, argv[i+1:]...), stdin)
	}
	a.readVariables(c)
	a.apply(c)
	return a.output(c)
}

// madeHere reports whether a program is a file that this call wrote, whatever it is called.
func (a *Analysis) madeHere(executable string) bool {
	resolved := a.absolute(executable)
	_, made := a.contents[resolved]
	return made || a.inherited(resolved).downloaded
}

// apply records everything that a command does.
func (a *Analysis) apply(c *command) {
	index := a.record(c)
	a.commands = append(a.commands, c)
	a.markSecrets(c)
	a.capture(c)
	if dirs := c.All("dir"); len(dirs) > 0 {
		saved := a.dir
		defer func() { a.dir = saved }()
		for _, dir := range dirs {
			a.dir = a.absolute(dir)
		}
	}
	if !c.Known {
		a.unlisted(c)
	}
	a.special(c)
	if mayBeHanded(c) {
		a.handedPlainly(c)
	}
	a.roles(c)
	if c.Is("network") {
		a.outgoing(c)
	}
	a.qualify(c)
	a.inheritCaptured(c)
	a.noteDiscard(c)
	target := a.targetOf(c)
	for _, fact := range c.Facts {
		a.Fact(fact.Kind, fact.Subject)
	}
	if index >= 0 {
		run := &a.effects.Runs[index]
		run.worksIn = a.dir
		for _, fact := range c.Facts {
			run.Does = append(run.Does, fact.Kind)
		}
		run.Does, run.Worker, run.Verb, run.Target = sorted(run.Does), a.spell(c.worker), c.verb, target
		if len(c.packages) > 0 {
			run.Packages = a.spellAll(c.packages)
		}
	}
}

// record lists a run and returns its index, or -1 if the same one is listed already.
func (a *Analysis) record(c *command) int {
	words := slices.Concat([]string{c.program, a.dir, a.remote}, a.wrappers, a.vars["UAH_WORKER"], a.spellAll(c.args))
	key := strings.Join(append(words, a.surroundings(c)...), "\x00")
	if a.listed[key] {
		return -1
	}
	if a.runBytes += len(key); a.runBytes > maxRunBytes {
		a.giveUp("commands with this many words")
		return -1
	}
	a.listed[key] = true
	e := &a.effects
	e.Programs, e.Commands = append(e.Programs, c.program), append(e.Commands, a.spell(c.Command))
	dir := a.spell(a.dir)
	if places.Within(a.places.Root, dir) {
		dir = path.Clean("./" + dir[len(a.places.Root):])
	}
	e.Runs = append(e.Runs, Run{
		Program: c.program, Command: a.spell(c.Command), Args: a.spellAll(c.args), Flags: a.spellAll(c.Flags),
		Wrappers: a.spellAll(a.wrappers), Dir: dir, Remote: a.remote, DryRun: c.DryRun, HasDryRun: c.HasDryRun,
		Path: a.spell(c.path),
	})
	return len(e.Runs) - 1
}

// output infers what a command prints.
func (a *Analysis) output(c *command) string {
	input := c.input
	if !c.readAny {
		input = c.stdin
	}
	h := hole{label: "$(" + c.Command + ")"}
	switch {
	case c.printed:
		return c.out
	case c.Is("silent"):
		return ""
	case c.Is("name"):
		return someName + "\n"
	case c.Is("number"):
		return someNumber + "\n"
	case c.Is("filter") && !c.Is("rewrites"):
		return input
	case c.Does("read") || c.Is("decodes"):
		h.taint, h.source = a.taintOf(input), a.fill(c.stdin, func(h *hole) string { return h.source })
	}
	h.origin = a.originOfOutput(c, input)
	h.decoded = h.decoded || c.Is("decodes")
	h.downloaded = h.downloaded || c.Is("network") || c.Does("query")
	h.harness = h.harness || namesHarness(c)
	h.committed = h.committed || c.Is("committed")
	if c.Does("reveal-secret") {
		h.secret = c.Command
	}
	return a.hole(h)
}
