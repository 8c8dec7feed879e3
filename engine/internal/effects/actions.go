package effects

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/engine/internal/effects/inline"
	"github.com/universal-agent-harness/uah/engine/internal/effects/programs"
)

// perform records the actions that inline code would take.
func (a *Analysis) perform(c *command, actions []inline.Action) {
	// Nothing is known of how values flow inside the code, so whatever it reads may reach whatever it does.
	var learnt []string
	var hosts, addresses []string
	var evaluates bool
	for _, action := range actions {
		args := make([]string, len(action.Args))
		for i, arg := range action.Args {
			args[i] = a.inlineValue(arg, c.program)
		}
		switch action.Verb {
		case "contact", "upload":
			for _, url := range args {
				hosts = append(hosts, a.contact(url))
			}
			addresses = append(addresses, args...)
			if action.Verb == "upload" {
				a.request("POST", hosts)
			}
			learnt = append(learnt, a.hole(hole{label: "a download", taint: taint{downloaded: true}}))
		case "decode":
			learnt = append(learnt, a.hole(hole{label: "decoded text", taint: taint{decoded: true}}))
		case "evaluate":
			evaluates = true
		default:
			learnt = append(learnt, a.act(c, action.Verb, args))
		}
	}
	if len(hosts) > 0 {
		a.noteInline(hosts, addresses, append([]string{c.stdin}, learnt...))
	}
	held := c.stdin + strings.Join(learnt, "")
	if evaluates && !a.foreign(held, c.program) {
		a.unresolved("the code that " + c.program + " builds and runs")
	}
	t := a.taintOf(held)
	if slices.ContainsFunc(hosts, func(host string) bool { return !isLocalHost(host) }) && (t.secret != "" || !ownsCredential(t.variable, hosts)) {
		a.sent(c.program, t)
	}
	if held != c.stdin {
		c.print(a.unknown("$("+c.program+")", held))
	}
}

// act records one action on this machine, and returns what the code learns from it.
func (a *Analysis) act(c *command, verb string, args []string) (learnt string) {
	switch verb {
	case "shell":
		return a.shell(strings.Join(args, " "), c.program, "")
	case "run":
		return a.wrapped(c.program, func() string { return a.run(args, "") })
	case "environment":
		return a.environment(args)
	case "sql":
		a.statements(c, strings.Join(args, ";"), true)
		return ""
	case "listen":
		a.listen(c, args[0], "", true)
		return ""
	case "chdir":
		a.dir = a.absolute(args[0])
		return ""
	}
	for _, name := range args {
		switch verb {
		case "read":
			if files, _ := a.selectionIn(name); known(name) || files != nil {
				learnt += a.readTree(name)
			}
		case "mention":
			learnt += a.mention(name)
		case "write", "delete", "move", "mkdir", "tree":
			a.changeRole(c, programs.Arg{Role: verb, Text: name})
		default:
			a.Fact(verb, c.program+" calling "+name)
		}
	}
	return learnt
}

// inlineValue turns the markers in a value from inline code into this machine's terms.
func (a *Analysis) inlineValue(value, runner string) string {
	value = strings.NewReplacer(inline.Home, a.value("HOME"), inline.Temp, a.value("TMPDIR")).Replace(value)
	if home, rest := a.tilde(value); strings.HasPrefix(value, "~/") || value == "~" {
		value = home + rest
	}
	if strings.Contains(value, inline.Unknown) {
		return strings.ReplaceAll(value, inline.Unknown, a.unknown("(a value computed by "+runner+")"))
	}
	if pattern, ok := strings.CutPrefix(value, inline.Glob); ok {
		dir, name := path.Split(pattern)
		dir, _, deep := strings.Cut(dir, "*")
		files := a.under(cmp.Or(dir, "."))
		files.minDepth, files.keep = 1, func(file string, _ bool) bool { return matches(name, path.Base(file)) }
		if !deep {
			files.maxDepth = 1
		}
		return a.anyOf(pattern, files)
	}
	return value
}
