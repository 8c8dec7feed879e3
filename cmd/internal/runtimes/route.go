package runtimes

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// ShellVerb is the argument by which a client hands a command line to uah-hook: "uah-hook shell RUNTIME LINE".
const ShellVerb = "shell"

// ProjectVariable names the worktree where a session began, for a client that tells its commands no session.
const ProjectVariable = "UAH_PROJECT"

// Holder is what keeps a shell call to its plan.
type Holder uint8

// The holders. The zero value promises nothing.
const (
	Nothing Holder = iota
	// Launcher is uah's own, which the client hands the command to.
	Launcher
	// LauncherIfRewritten is the same, for a client that hands the command over only if the hook changes its line.
	LauncherIfRewritten
	// Sandbox is the client's own, with the plan in its settings.
	Sandbox
)

// Surroundings are what a hook can tell of the client that started it.
type Surroundings struct {
	// Root is the worktree's.
	Root string
	// Hook is the absolute path of uah-hook.
	Hook   string
	Getenv func(string) string
	// PID is the hook's process.
	PID int
}

// route is how a runtime's shell calls come to be confined. The zero value has no way.
type route struct {
	// holder says what will hold a shell call.
	holder func(Event, Surroundings) Holder

	// program and rewrite are for a runtime whose hook must change the call's line. The program is
	// how the new line names uah-hook, and rewrite adds the call's new arguments to the reply.
	program func(Surroundings) string
	rewrite func(reply, arguments object)

	// unwrap reads what the client hands to uah-hook.
	unwrap func(text string) Command
}

// Command is a shell call as it reaches the launcher.
type Command struct {
	// Line is the text that the hook judged. The Shell runs Before, then what the launcher adds, then After.
	Line, Shell, Before, After string
	// Write lists the files that the client's own part of the text writes.
	Write []string
	// Sandboxed is true inside the client's own sandbox, where the launcher has no part.
	Sandboxed bool
}

// Unwrap reads the text that a client hands to "uah-hook shell".
func (r Runtime) Unwrap(text string) Command {
	if r.route.unwrap != nil {
		return r.route.unwrap(text)
	}
	// A rewritten line is run by the shell that the client chose for the call.
	parent, _ := os.Readlink("/proc/" + strconv.Itoa(os.Getppid()) + "/exe")
	return Command{Line: text, Shell: posixShell(parent), After: text}
}

// posixShell returns the shell if it is one that agents write for, and otherwise bash.
func posixShell(shell string) string {
	if lists("bash zsh sh dash ksh", filepath.Base(shell)) {
		return shell
	}
	return "bash"
}

// Rewrites is true of a runtime whose hook may change the line of a shell call.
func (r Runtime) Rewrites() bool { return r.route.rewrite != nil }

// Holder says what will hold the event's shell call.
func (r Runtime) Holder(e Event, s Surroundings) Holder {
	if r.route.holder == nil || !e.Call.IsCommandLine() || e.NotRun {
		return Nothing
	}
	return r.route.holder(e, s)
}

// Rewrite returns the line that hands a call's own line to the launcher.
//
// A client applies the user's rules to the new line. So the call's own line follows, where it is never
// reached, and the client allows, refuses or asks about each of its commands as it would have.
func (r Runtime) Rewrite(line string, s Surroundings) string {
	// Codex does not look into a line whose words hold a backslash outside quotes.
	quoted := "'" + strings.ReplaceAll(line, "'", `'"'"'`) + "'"
	return r.rewritePrefix(s) + quoted + "; exit\n" + line
}

func (r Runtime) rewritePrefix(s Surroundings) string {
	return shellWord(r.route.program(s)) + " " + ShellVerb + " " + r.Name + " "
}

// Original undoes [Runtime.Rewrite]. A result reports the new line, and a model may copy it.
func (r Runtime) Original(line string, s Surroundings) (original string, rewritten bool) {
	if !r.Rewrites() || !strings.Contains(line, HookProgram) {
		return line, false
	}
	original, _ = unquoteWord(strings.TrimPrefix(line, r.rewritePrefix(s)))
	if r.Rewrite(original, s) != line {
		return line, false
	}
	return original, true
}

// unquoteWord reads the quoted parts that text starts with, as one word of a shell.
func unquoteWord(text string) (word, rest string) {
	var parts strings.Builder
	for len(text) > 1 {
		switch quote := text[:1]; quote {
		case `\`:
			parts.WriteString(text[1:2])
			text = text[2:]
		case "'", `"`:
			part, after, closed := strings.Cut(text[1:], quote)
			if !closed || quote == `"` && strings.ContainsAny(part, "$`\\") {
				return parts.String(), text
			}
			parts.WriteString(part)
			text = after
		default:
			return parts.String(), text
		}
	}
	return parts.String(), text
}

// withLine adds a shell call's new line to a reply that lets the call go on.
func (r Runtime) withLine(reply Reply, e Event, line string) Reply {
	fields, err := decodePayload([]byte(reply.Stdout))
	if err != nil {
		fields = object{} // no objection is silence
	}
	arguments := object{}
	maps.Copy(arguments, e.Call.input)
	arguments["command"] = line
	r.route.rewrite(fields, arguments)
	return jsonReply(fields)
}

// startedWith reports whether the client above a hook was started with one of the arguments. Only Linux tells.
func (s Surroundings) startedWith(client string, arguments ...string) bool {
	// A hook's parent is a shell, or the client itself.
	pid := strconv.Itoa(s.PID)
	for range 3 {
		stat, _ := os.ReadFile("/proc/" + pid + "/stat")
		afterName := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
		if len(afterName) < 2 {
			return false
		}
		pid = afterName[1]
		text, _ := os.ReadFile("/proc/" + pid + "/cmdline")
		words := strings.Split(string(text), "\x00")
		program := slices.IndexFunc(words, func(word string) bool {
			return strings.HasPrefix(filepath.Base(word), client) && !strings.Contains(word, " ")
		})
		if program >= 0 {
			return slices.ContainsFunc(words[program:], func(word string) bool { return slices.Contains(arguments, word) })
		}
	}
	return false
}

// userFile is as [Project.userFile], for the hook's own environment.
func (s Surroundings) userFile(variable, folder, name string) string {
	return fileIn(s.Getenv(variable), s.Getenv("HOME"), folder, name)
}

// readJSON returns nil for a file that is missing, or that is not strict JSON.
func readJSON(path string) object {
	data, _ := os.ReadFile(path)
	fields, _ := decodePayload(data)
	return fields
}

func hookPath(s Surroundings) string { return s.Hook }
