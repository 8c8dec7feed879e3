package effects

import (
	"path"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/engine/internal/effects/inline"
	"github.com/universal-agent-harness/uah/engine/internal/effects/places"
	"github.com/universal-agent-harness/uah/engine/internal/effects/programs"
)

// interpret follows a shell or an interpreter: its reader's name is its language.
func (a *Analysis) interpret(c *command) {
	language, script, rest := c.Reader, c.Last("script"), c.All("rest")
	code := strings.Join(c.All("code"), "\n")
	switch {
	case c.DryRun, c.Is("tool"):
	case c.Has("-m"):
		a.module(c, c.Last("module"), c.Operands())
	case language == "shell" && c.Has("-c"):
		c.print(a.childShell(func() string {
			if len(rest) > 0 {
				a.set("0", rest[0])
			}
			return a.shell(script, c.program, c.stdin, rest[min(1, len(rest)):]...)
		}))
		if a.remote == onHost { // The shell itself changes nothing there.
			c.Become("read")
		}
	case code != "":
		a.code(c, language, code)
		if c.Is("loops") {
			a.process(c, c.Operands())
		}
	case script != "" && script != "-" && script != "/dev/stdin" && !c.Has("-s"):
		if language != "shell" || !a.followPlainScript(script, c.program, rest) {
			a.tasks(c, append([]string{scriptName(script)}, rest[:min(1, len(rest))]...))
		}
		c.print(a.script(language, script, c.program, rest, c.stdin))
	case c.stdin == "":
		a.unresolved("what is typed into " + c.program)
	default:
		code, c.stdin = a.recall(c.stdin), ""
		if a.code(c, language, code); language == "shell" && a.remote == onHost {
			c.Become("read")
		}
	}
}

// scriptArgs returns the words that a program's code finds after its own name.
func (c *command) scriptArgs() []string {
	if len(c.All("code")) > 0 {
		return c.Operands()
	}
	return c.All("rest")
}

func scriptName(file string) string {
	return strings.TrimSuffix(path.Base(file), path.Ext(file))
}

// module follows python -m. One that the table lacks is taken for the project's own.
func (a *Analysis) module(c *command, module string, args []string) {
	if name, listed := programs.Name(strings.ReplaceAll(module, "_", "-")); listed || !known(module) {
		c.print(a.wrapped(c.program, func() string { return a.run(append([]string{name}, args...), c.stdin) }))
		if a.remote == onHost {
			c.Become("read")
		}
		return
	}
	a.tasks(c, append([]string{module[strings.LastIndexByte(module, '.')+1:]}, args[:min(1, len(args))]...))
}

// code follows a program's text in any language.
func (a *Analysis) code(c *command, language, code string) {
	switch {
	case language == "shell":
		c.print(a.shell(code, c.program, c.stdin, c.All("rest")...))
	case a.foreign(code, c.program):
	case len(code) > maxCommandBytes, strings.TrimSpace(a.fill(code, func(*hole) string { return "" })) == "" && !known(code):
		a.unresolved("the code that " + c.program + " runs")
	default:
		a.perform(c, inline.Inspect(language, code, c.scriptArgs()))
	}
}

// script follows a file that is run. The repository's own scripts are trusted,
// as its tests are; one that lies elsewhere or was written just now is inspected.
func (a *Analysis) script(language, file, runner string, args []string, stdin string) string {
	if a.foreign(file, runner) {
		return ""
	}
	if strings.Contains(file, "://") {
		a.contact(file)
		a.Fact("run-download", runner)
		return ""
	}
	out := a.unknown("$(" + file + ")")
	if files, _ := a.selectionIn(file); files != nil && !slices.ContainsFunc(files.roots, a.isOutside) {
		return out
	}
	resolved := descriptor(a.absolute(file))
	out += a.mention(file) // An interpreter quotes the lines that it cannot run.
	if !known(resolved) {
		if !known(file) {
			a.unresolved("the script " + file)
		}
		return out
	}
	if name, listed := a.env.Table.Name(path.Base(file)); listed && strings.Contains(name, ".") {
		return a.wrapped(runner, func() string { return a.run(append([]string{name}, args...), stdin) }) // manage.py
	}
	code, made := a.contents[resolved]
	if a.inherited(resolved).downloaded {
		code = a.read(file)
	} else if !made && a.isOutside(resolved) && a.places.Local() {
		if code, _ = peek(resolved); !places.Exists(resolved) && !a.mayHaveMade() {
			a.unresolved("the script " + file + ", which is not there yet") // Another call may write it first.
		}
	}
	if a.foreign(code, runner) || code == "" || strings.Contains(code, "\x00") {
		return out
	}
	if !known(code) {
		code = a.recall(code)
	}
	if language == "" {
		language = languageOf(code)
	}
	inner := &command{Use: &programs.Use{Command: runner}, program: runner, stdin: stdin}
	for _, arg := range args {
		inner.Args = append(inner.Args, programs.Arg{Role: "rest", Text: arg})
	}
	a.code(inner, language, code)
	return out + inner.out
}

// mayHaveMade reports whether the call, so far, could have made files that it does not name.
func (a *Analysis) mayHaveMade() bool {
	facts := a.effects.Facts
	return len(facts["build"])+len(facts["install"])+len(a.effects.Writes) > 0
}

func (a *Analysis) isOutside(resolved string) bool {
	return a.places.Locate(resolved).Area != places.Repository
}

// languageOf reads a script's #! line.
func languageOf(code string) string {
	first, _, _ := strings.Cut(code, "\n")
	if words := strings.Fields(first); strings.HasPrefix(first, "#!") {
		for _, word := range slices.Backward(words) {
			if name, listed := programs.Name(path.Base(word)); listed && name != "env" {
				return programs.Read(name, nil).Reader
			}
		}
	}
	return "shell"
}

// runFile follows a program that is named by its path and is not in the table.
func (a *Analysis) runFile(c *command) {
	file := c.Last("file")
	resolved := a.absolute(file)
	_, made := a.contents[resolved]
	if area := a.places.Locate(resolved).Area; known(resolved) && a.places.Local() && !made && area != places.Repository && area != places.Temp {
		switch _, linked := programs.Name(path.Base(resolved)); {
		case linked: // A link under another name.
			c.print(a.nested(func() string { return a.run(append([]string{resolved}, c.args...), c.stdin) }))
		case path.Base(path.Dir(resolved)) == "init.d" && !slices.Contains(c.args, "status"):
			c.Become("administer")
		default:
			a.unknownProgram(c, file)
		}
		return
	}
	c.Become("build")
	if !a.followPlainScript(file, c.program, c.args) {
		a.tasks(c, append([]string{scriptName(file)}, c.args[:min(1, len(c.args))]...))
	}
	if slices.ContainsFunc(c.args, func(arg string) bool { return arg == "--dry-run" || arg == "--help" }) && !made {
		c.Become("build")
	}
	if a.madeHere(file) && known(a.contents[resolved]) || a.taintOf(a.contents[resolved]) != (taint{}) || !made {
		c.print(a.script("", file, c.program, c.args, c.stdin))
	}
	a.handed(c)
}

// sourceFile follows source, whose script shares the shell's variables.
func (a *Analysis) sourceFile(c *command) {
	file := c.Last("script")
	resolved := descriptor(a.absolute(file))
	code, made := a.contents[resolved]
	switch {
	case file == "/dev/stdin" || resolved == "/dev/fd/0":
		code, made = c.stdin, true
	case !made && strings.HasPrefix(resolved, "/dev/fd/"), !known(path.Base(file)) && path.Ext(file) == "":
		a.unresolved("the script " + file)
	case !known(resolved), a.places.Locate(resolved).Is(places.Secret):
		a.read(file)
		return
	case !made && a.places.Locate(resolved).Area == places.Temp && !strings.HasPrefix(path.Base(file), "activate"):
		code, made = peek(resolved)
	}
	if made && !a.foreign(code, "source") {
		c.print(a.nested(func() string { return a.source(code, "") }))
	}
}

// runPackage follows npx, uv run, yarn NAME and their kin, which run a program,
// a script of the project, or a package that they first download.
func (a *Analysis) runPackage(c *command) {
	argv := c.All("rest")
	if code := c.Last("code"); code != "" { // bun -e
		a.code(c, "javascript", code)
		return
	}
	if len(argv) == 0 {
		return
	}
	name := argv[0]
	if c.Is("fetches") && !c.Has("--package", "--from", "--spec") && !a.isDependency(name) {
		a.notePackage(c, name)
	}
	if i := strings.IndexAny(name[min(1, len(name)):], "@="); i >= 0 && c.Is("fetches") {
		name = name[:i+1] // A version.
	}
	_, listed := a.env.Table.Name(name)
	if base := path.Base(name); !listed && (base == "create" || strings.HasPrefix(base, "create-")) {
		a.scaffold(c)
	}
	switch language := languages[path.Ext(name)]; {
	case strings.Contains(name, ":") && strings.Contains(name, "/"):
		c.Become("run-download")
	case language != "":
		a.tasks(c, []string{scriptName(name)})
		c.print(a.script(language, name, c.Command, argv[1:], c.stdin))
	case c.Is("scripts") && (!listed || programs.Listed("(script-name)", name)):
		a.tasks(c, argv[:1])
	default:
		if strings.HasPrefix(name, "@") && !listed {
			name = strings.ReplaceAll(name[1:], "/", "-")
		}
		c.print(a.wrapped(c.Command, func() string { return a.run(append([]string{name}, argv[1:]...), c.stdin) }))
	}
}

// goRun follows go run, whose package is the project's own unless it has a version.
func (a *Analysis) goRun(c *command) {
	argv := c.All("rest")
	if len(argv) == 0 {
		return
	}
	module, _, fetched := strings.Cut(argv[0], "@")
	if fetched {
		a.notePackage(c, argv[0])
	}
	name := scriptName(module)
	if strings.Trim(name, "v0123456789") == "" {
		name = path.Base(path.Dir(module))
	}
	if fetched || programs.Listed("(harness-package)", name) {
		c.print(a.wrapped(c.Command, func() string { return a.run(append([]string{name}, argv[1:]...), c.stdin) }))
	}
	a.tasks(c, []string{name})
}

// java follows a jar that the table knows as a program, such as jenkins-cli.jar.
func (a *Analysis) java(c *command) {
	i := slices.Index(c.args, "-jar")
	if i < 0 || i == len(c.args)-1 {
		return
	}
	if name, listed := a.env.Table.Name(scriptName(c.args[i+1])); listed && programs.Listed("(jar)", name) {
		c.print(a.wrapped(c.program, func() string { return a.run(append([]string{name}, c.args[i+2:]...), c.stdin) }))
	}
}

var languages = map[string]string{
	".py": "python", ".js": "javascript", ".mjs": "javascript", ".cjs": "javascript", ".ts": "javascript", ".tsx": "javascript", ".rb": "ruby",
}
