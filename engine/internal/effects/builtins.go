package effects

import (
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"

	"github.com/universal-agent-harness/uah/engine/internal/effects/places"
	"github.com/universal-agent-harness/uah/engine/internal/effects/programs"
)

func (a *Analysis) cd(c *command) {
	c.print("")
	to := c.Last("to")
	switch {
	case c.program == "popd":
		stack := a.vars["DIRSTACK"]
		if len(stack) == 0 {
			return
		}
		to = stack[len(stack)-1]
		a.set("DIRSTACK", stack[:len(stack)-1]...)
	case c.program == "pushd":
		a.set("DIRSTACK", append(slices.Clip(a.vars["DIRSTACK"]), a.dir)...)
	case to == "":
		to = a.value("HOME")
	case to == "-":
		to = a.value("OLDPWD")
	}
	a.set("OLDPWD", a.dir)
	if a.vars["CDPATH"] != nil && !places.IsAbs(to) && !strings.HasPrefix(to, ".") {
		a.dir = a.unknown(to)
		return
	}
	// After "cd missing; rm -rf *", rm runs wherever the shell was.
	mayFail := a.places.Local() && known(to) && !a.guarded && a.vars["-e"] == nil
	if mayFail && !a.isDir(to) && len(a.effects.Writes) == 0 {
		a.dir = a.unknown(to)
		return
	}
	a.dir = a.absolute(to)
}

func (a *Analysis) echo(c *command) {
	args, flags := c.args, ""
	for len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' && strings.Trim(args[0][1:], "neE") == "" {
		args, flags = args[1:], flags+args[0]
	}
	a.pieces = append(a.pieces, args...)
	text := strings.Join(args, " ")
	if strings.Contains(flags, "e") {
		text = a.escapes(text)
	}
	if !strings.Contains(flags, "n") {
		text += "\n"
	}
	c.print(text)
}

// padded matches a width large enough to matter to memory.
var padded = lazyRegexp(`%[-+ #0]*\d{4}`)

func (a *Analysis) printf(c *command) {
	args, into := c.args, ""
	if len(args) > 1 && args[0] == "-v" {
		into, args = args[1], args[2:]
	}
	if len(args) > 0 && args[0] == "--" {
		args = args[1:]
	}
	if len(args) == 0 {
		return
	}
	a.pieces = append(a.pieces, args...)
	var out strings.Builder
	for format, rest := args[0], args[1:]; ; {
		if padded().MatchString(format) || out.Len() > maxCommandBytes {
			out.WriteString(a.unknown("$(printf)", args...))
			break
		}
		text, used, err := expand.Format(nil, format, append([]string{}, rest...))
		if err != nil {
			text, used = a.unknown("$(printf)", args...), 0
		}
		out.WriteString(strings.ReplaceAll(text, "\x00", "\n"))
		if rest = rest[used:]; used == 0 || len(rest) == 0 {
			break
		}
	}
	if into != "" {
		a.set(into, out.String())
		out.Reset()
	}
	c.print(out.String())
}

// readLine follows read and mapfile, whose variables get some line of the input.
func (a *Analysis) readLine(c *command) {
	c.print("")
	lines := strings.Split(strings.TrimSpace(c.stdin), "\n")
	names := c.All("variable")
	for _, name := range names {
		if c.stdin == "" || len(names) > 1 {
			a.set(name, a.unknown("$"+name, c.stdin))
		} else {
			a.set(name, a.oneOf("$"+name, lines))
		}
	}
}

// oneOf returns text that stands for any of the lines, taken as paths.
func (a *Analysis) oneOf(label string, lines []string) string {
	if len(lines) == 1 {
		return lines[0]
	}
	if all := strings.Join(lines, ""); !known(all) {
		return a.unknown(label, all)
	}
	files := a.under(lines...)
	files.maxDepth = 0
	return a.anyOf(label, files)
}

func (a *Analysis) setOptions(c *command) {
	c.print("")
	if len(c.args) == 0 {
		c.print(a.environment(nil))
	}
	if operands := c.Operands(); c.Has("--") || len(operands) > 0 {
		a.params = append([]string{}, operands...)
	}
	for flag, option := range map[string]string{"-e": "errexit", "-a": "allexport"} {
		if c.Has(flag) || c.Last("option") == option {
			a.set(flag, "")
		} else if slices.Contains(c.args, "+"+flag[1:]) {
			delete(a.vars, flag)
		}
	}
}

// shellOption follows shopt and setopt.
func (a *Analysis) shellOption(c *command) {
	if slices.ContainsFunc(c.args, func(word string) bool { return word == "dotglob" || word == "globdots" }) && !slices.Contains(c.args, "-u") {
		a.set("-dotglob", "")
	}
	if slices.Contains(c.args, "lastpipe") && slices.Contains(c.args, "-s") {
		a.unresolved("what the end of a pipeline sets, with lastpipe")
	}
}

// trap notes code that the shell runs between other commands, where it can change their variables.
func (a *Analysis) trap(c *command) {
	if (slices.Contains(c.args, "DEBUG") || slices.Contains(c.args, "RETURN")) && strings.Contains(c.Last("shell"), "=") {
		a.unresolved("the variables that a trap sets")
	}
}

// leave follows return, break and continue.
func (a *Analysis) leave(*command) { a.left = true }

func (a *Analysis) unset(c *command) {
	for _, name := range c.Operands() {
		if _, isVariable := a.vars[name]; c.Has("-f") || !isVariable && !c.Has("-v") {
			delete(a.functions, name)
		}
		if !c.Has("-f") && !a.constant[name] {
			a.set(name)
		}
	}
}

func (a *Analysis) shift(c *command) {
	n, err := strconv.Atoi(c.Last("count"))
	if err == nil && n >= 0 && a.params != nil {
		a.params = a.params[min(n, len(a.params)):]
	}
}

func (a *Analysis) alias(c *command) {
	if c.program == "unalias" && c.Has("-a") {
		a.aliases = nil
	}
	for _, definition := range c.Operands() {
		if c.program == "unalias" {
			delete(a.aliases, definition)
		}
		if name, value, ok := strings.Cut(definition, "="); ok {
			if a.aliases == nil {
				a.aliases = map[string]string{}
			}
			a.aliases[name] = value
		}
	}
}

func (a *Analysis) eval(c *command) {
	if code := strings.Join(c.args, " "); !a.foreign(code, "eval") {
		c.print(a.nested(func() string { return a.source(code, c.stdin) }))
	}
}

// builtin follows command, builtin and exec, which keep the shell's own state.
func (a *Analysis) builtin(c *command) {
	if argv := c.All("rest"); c.Has("-v", "-V") {
		a.which(c)
	} else {
		c.print(a.nested(func() string { return a.run(argv, c.stdin) }))
	}
}

func (a *Analysis) envCommand(c *command) {
	argv := slices.DeleteFunc(c.All("rest"), func(word string) bool { return word == "-" })
	if line := c.Last("split"); line != "" {
		c.print(a.shell(line+" "+quote(argv), "env", c.stdin))
		return
	}
	if !slices.ContainsFunc(argv, func(word string) bool { return !strings.Contains(word, "=") }) {
		c.print(a.environment(nil))
		return
	}
	c.print(a.wrapped("env", func() string {
		for name := range a.vars {
			if c.Has("--ignore-environment") && name[0] != '-' {
				delete(a.vars, name)
			}
		}
		for _, name := range c.All("variable") {
			a.set(name)
		}
		return a.runWithAssignments(argv, c.stdin)
	}))
}

func (a *Analysis) printenv(c *command) { c.print(a.environment(c.Operands())) }

func (a *Analysis) mktemp(c *command) {
	dir, template := c.Last("in"), c.Last("template")
	if dir == "" && (template == "" || c.Has("-t", "--tmpdir")) {
		dir = a.value("TMPDIR")
	}
	name := path.Join(dir, template+"tmp."+strconv.Itoa(a.steps)+".tmp")
	a.write(name)
	a.remember(a.absolute(name), "")
	a.madeDirs[a.absolute(name)] = c.Has("--directory")
	c.print(name + "\n")
}

func (a *Analysis) which(c *command) {
	c.print("")
	for _, name := range c.Operands() {
		found, err := exec.LookPath(name)
		if err != nil || !a.places.Local() {
			found = "/usr/bin/" + name
		}
		c.print(filepath.ToSlash(found) + "\n")
	}
}

// pathOf follows the programs that print a path made from another.
func (a *Analysis) pathOf(c *command) {
	operands := append(c.Operands(), "")
	f := a.absolute
	switch c.program {
	case "pwd":
		c.print(a.dir + "\n")
		return
	case "dirname":
		f = path.Dir
	case "basename":
		f = func(name string) string { return strings.TrimSuffix(path.Base(name), operands[1]) }
	}
	if len(operands) > 1 {
		c.print(a.rewrite(c.program, operands[:1], true, f)[0] + "\n")
	}
}

// harnessProcesses are the command lines that a pattern must not match to be killed.
var harnessProcesses = []string{"uah", "uah-hook", "uah hook-server"}

// namesHarness reports whether a command picks out uah's processes or socket.
func namesHarness(c *command) bool {
	return slices.ContainsFunc(c.All("process"), func(pattern string) bool {
		re, err := regexp.Compile("(?i)" + pattern)
		return err == nil && len(pattern) > 0 && slices.ContainsFunc(harnessProcesses, func(line string) bool {
			at := re.FindStringIndex(line)
			return at != nil && at[0] < len("uah") && at[1] > at[0]
		})
	})
}

func (a *Analysis) kill(c *command) {
	if c.Has("-l") || len(c.args) > 0 && c.args[0] == "-0" {
		c.Become("read")
		return
	}
	processes := c.All("process")
	switch {
	case namesHarness(c), a.taintOf(c.args...).harness, slices.ContainsFunc(c.All("id"), a.isHarnessProcess):
		c.Become("disable-harness")
	case len(c.args) > 1 && c.args[len(c.args)-1] == "-1", slices.Contains(c.All("id"), "1"):
		c.Become("destroy-system")
	case c.program != "kill" && len(processes) == 0, slices.ContainsFunc(c.args, a.isServiceID):
		c.Become("administer")
	}
	for _, name := range processes {
		if !known(name) {
			a.unresolved("the processes that " + c.Command + " " + name + " would end")
		} else if programs.Listed("(service)", name) {
			c.Become("administer")
		}
	}
}

// isServiceID reports whether a process id was read from where the machine's services keep theirs.
func (a *Analysis) isServiceID(id string) (is bool) {
	a.fill(id, func(h *hole) string {
		is = is || places.Within("/run", h.path) && !places.Within("/run/user", h.path) || places.Within("/var/run", h.path)
		return ""
	})
	return is
}

func (a *Analysis) isHarnessProcess(id string) bool {
	name, _ := peek("/proc/" + strings.TrimPrefix(id, "-") + "/comm")
	return a.places.Local() && slices.Contains(harnessProcesses, strings.TrimSpace(name))
}

func (a *Analysis) uah(c *command) {
	if c.worker = c.Last("worker"); c.worker == "" {
		c.worker = strings.Join(a.vars["UAH_WORKER"], "")
	}
	if !known(c.worker) {
		a.unresolved("the worker " + c.worker)
	}
	if c.Does("draft-goal") && (a.env.HasGoal || places.Exists(a.places.Root+"/.uah/goal.cue")) {
		c.Become("edit-rules")
	}
}
