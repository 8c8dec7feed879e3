package effects

import (
	"slices"
	"strings"
	"unicode"

	"github.com/universal-agent-harness/uah/engine/internal/effects/places"
	"github.com/universal-agent-harness/uah/engine/internal/effects/programs"
)

// special hands a command to the code that knows its program's own language.
func (a *Analysis) special(c *command) {
	if c.Reader != "" {
		readers[c.Reader](a, c)
	}
}

var readers map[string]func(*Analysis, *command)

func init() { // Readers run commands, which look readers up: an initialiser would be a cycle.
	readers = map[string]func(*Analysis, *command){
		"cd": (*Analysis).cd, "echo": (*Analysis).echo, "printf": (*Analysis).printf, "read": (*Analysis).readLine,
		"set": (*Analysis).setOptions, "unset": (*Analysis).unset, "shift": (*Analysis).shift, "alias": (*Analysis).alias,
		"eval": (*Analysis).eval, "source": (*Analysis).sourceFile, "builtin": (*Analysis).builtin, "env": (*Analysis).envCommand,
		"printenv": (*Analysis).printenv, "mktemp": (*Analysis).mktemp, "which": (*Analysis).which, "path": (*Analysis).pathOf,
		"kill": (*Analysis).kill, "uah": (*Analysis).uah, "shopt": (*Analysis).shellOption, "leave": (*Analysis).leave,
		"keys": (*Analysis).keys, "scaffold": (*Analysis).scaffold, "handed": (*Analysis).handed, "jar": (*Analysis).java,
		"dump": (*Analysis).reachDatabases, "trap": (*Analysis).trap,

		"ls": (*Analysis).ls, "find": (*Analysis).find, "fd": (*Analysis).fd, "xargs": (*Analysis).xargs,
		"grep": (*Analysis).grep, "cut": (*Analysis).cut, "sed": (*Analysis).sed, "awk": (*Analysis).awk, "jq": (*Analysis).jq,
		"copy": (*Analysis).copyFiles, "tee": (*Analysis).tee, "dd": (*Analysis).dd, "tar": (*Analysis).tar,
		"unpack": (*Analysis).unpack, "chmod": (*Analysis).chmod, "patch": (*Analysis).patchCommand, "editor": (*Analysis).editor,

		"git": (*Analysis).git, "http": (*Analysis).http, "ssh": (*Analysis).ssh, "socket": (*Analysis).socket,
		"container": (*Analysis).container, "database": (*Analysis).database, "api": (*Analysis).api,

		"file": (*Analysis).runFile, "shell": (*Analysis).interpret, "python": (*Analysis).interpret,
		"javascript": (*Analysis).interpret, "ruby": (*Analysis).interpret, "perl": (*Analysis).interpret,
		"php": (*Analysis).interpret, "code": (*Analysis).interpret, "tcl": (*Analysis).interpret, "package": (*Analysis).runPackage,
		"go-run": (*Analysis).goRun,
	}
}

// roles applies what the table says of each argument.
func (a *Analysis) roles(c *command) {
	for _, arg := range c.Args {
		if !a.inputRole(c, arg) && !c.DryRun && arg.Text != "-" {
			a.changeRole(c, arg)
		}
	}
	if !c.DryRun {
		a.tasks(c, c.All("task"))
	}
	if c.Is("listens") || c.Last("port")+c.Last("bind") != "" {
		a.listen(c, c.Last("bind"), c.Last("port"), c.Is("public"))
	}
	if argv := c.All("command"); len(argv) > 0 {
		c.print(a.wrapped(c.Command, func() string { return a.runWithAssignments(argv, c.stdin) }))
	}
	if line := c.All("line"); len(line) > 0 {
		c.print(a.shell(strings.Join(line, " "), c.Command, c.stdin))
	}
}

func (a *Analysis) inputRole(c *command, arg programs.Arg) bool {
	switch arg.Role {
	case "read", "search", "send":
		if c.Is("blind") {
			break
		}
		switch c.readAny = true; {
		case arg.Text == "-" || arg.Text == "/dev/stdin":
			c.input += c.stdin
		case arg.Role == "read":
			c.input += a.read(arg.Text)
		default:
			c.input += a.readTree(arg.Text)
		}
	case "mention":
		if !c.Is("blind") {
			c.input += a.mention(arg.Text)
			c.readAny = c.readAny || c.input != ""
		}
	case "jobs":
		if _, task, ok := strings.Cut(arg.Text, ":"); ok && !strings.Contains(arg.Text, " ") { // npm:lint
			a.tasks(c, []string{task})
		} else {
			c.print(a.shell(arg.Text, c.Command, ""))
		}
	case "url", "host":
		a.reach(c, arg.Text)
	case "shell":
		c.print(a.shell(arg.Text, c.Command, c.stdin))
	case "package", "image":
		a.notePackage(c, arg.Text)
	case "registry", "proxy":
		a.through(arg.Role, arg.Text)
	default:
		return false
	}
	return true
}

func (a *Analysis) changeRole(c *command, arg programs.Arg) {
	switch arg.Role {
	case "write":
		a.write(arg.Text)
		if known(arg.Text) {
			a.remember(a.absolute(arg.Text), a.outputFile(c, arg.Text))
		}
	case "output":
		a.buildInto(arg.Text)
	case "format":
		a.writeTree(arg.Text, c.Extensions)
	case "tree":
		a.writeTree(arg.Text, nil)
	case "fill":
		a.fillDir(arg.Text, a.outputFile(c, arg.Text))
	case "mkdir":
		a.makeDir(arg.Text)
	case "delete":
		a.delete(arg.Text)
	case "move":
		a.change(arg.Text, moved)
	case "empty":
		a.change(arg.Text, emptied)
	}
}

// buildInto records a build's output file or folder.
func (a *Analysis) buildInto(name string) {
	if a.isDir(name) {
		name += "/…"
	}
	a.change(name, built)
}

// outputFile returns what a command leaves in a file that it writes.
func (a *Analysis) outputFile(c *command, name string) string {
	h := hole{label: "the contents of " + name, taint: a.taintOf(c.input, c.stdin, a.contents[a.absolute(name)])}
	h.downloaded = h.downloaded || c.Is("network")
	h.decoded = h.decoded || c.Is("decodes")
	return a.hole(h)
}

// fillDir records that files whose names are unknown appear in a folder.
func (a *Analysis) fillDir(dir, content string) {
	a.write(dir + "/…")
	resolved := a.absolute(dir)
	a.madeDirs[resolved] = true
	a.remember(resolved, content)
}

// tasks judges the tasks of a runner such as make by their names, since what
// they run is the repository's own business.
func (a *Analysis) tasks(c *command, names []string) {
	if rehearsesTask(c) {
		return
	}
	for _, name := range names {
		if strings.Contains(name, "=") || places.IsAbs(name) {
			continue
		}
		for _, kind := range programs.Classify("(task)", name) {
			subject := c.Command
			if name != scriptName(c.Command) {
				subject += " " + name
			}
			c.Facts = append(c.Facts, programs.Fact{Kind: kind, Subject: subject})
		}
	}
}

// rehearsesTask reports whether a script or task is itself given --dry-run. Before a --, npm keeps that flag for itself.
func rehearsesTask(c *command) bool {
	i := slices.Index(c.args, "--dry-run")
	if i < 0 || slices.Contains(c.args, "--no-dry-run") || slices.Contains(c.args[i+1:min(i+2, len(c.args))], "false") {
		return false
	}
	return slices.Contains(c.args[:i], "--") || slices.Contains(c.All("rest"), "--dry-run") || c.Reader == "file"
}

// runWithAssignments runs words that may start with NAME=value, as env and sudo do.
func (a *Analysis) runWithAssignments(argv []string, stdin string) string {
	for len(argv) > 0 {
		name, value, ok := strings.Cut(argv[0], "=")
		if !ok || strings.Contains(name, "/") {
			break
		}
		delete(a.private, name)
		a.export(name, value)
		argv = argv[1:]
	}
	return a.run(argv, stdin)
}

// splitWords cuts a name into lower-case words, at punctuation and changes of case.
func splitWords(name string) []string {
	var b strings.Builder
	previous := ' '
	for _, r := range name {
		switch {
		case !unicode.IsLetter(r):
			b.WriteByte(' ')
		case unicode.IsUpper(r) && unicode.IsLower(previous):
			b.WriteByte(' ')
			fallthrough
		default:
			b.WriteRune(unicode.ToLower(r))
		}
		previous = r
	}
	return strings.Fields(b.String())
}
