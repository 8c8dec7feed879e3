package server

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/universal-agent-harness/uah/cmd/internal/runtimes"
	"github.com/universal-agent-harness/uah/cmd/internal/server/wire"
	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/internal/confine"
)

// routing is how one shell call comes to be confined.
type routing struct {
	holder runtimes.Holder
	// line replaces the call's own, if the client must be told to hand the call over.
	line string
	// rewritten is true if the call runs under such a line, whichever hook wrote it.
	rewritten bool
}

// routeOf works out what will hold the event's call. It gives a call that has been rewritten its own line back.
func routeOf(w *engine.Worktree, inForce func() (*engine.Rules, error), request wire.Request, e *runtimes.Event) routing {
	// The agent may be another than the one whose hook this is.
	agent, err := runtimes.Named(e.Runtime)
	if err != nil || !e.Call.IsCommandLine() {
		return routing{}
	}
	around := runtimes.Surroundings{Root: w.Repo.Root, Getenv: request.Getenv, PID: request.PID}
	if agent.Rewrites() {
		around.Hook = runtimes.FindProgram(runtimes.HookProgram, request.Getenv("PATH"))
	}
	line, rewritten := agent.Original(e.Call.Command, around)
	if e.Call.Command = line; rewritten && e.NotRun {
		return routing{}
	} else if rewritten {
		return routing{holder: runtimes.Launcher, rewritten: true}
	}
	// Rules that cannot be read block the call in any case.
	rules, err := inForce()
	if err != nil || !rules.Profile.Confines() {
		return routing{}
	}
	holder := agent.Holder(*e, around)
	if holder != runtimes.LauncherIfRewritten {
		return routing{holder: holder}
	}
	if around.Hook == "" || confine.Available() == confine.None || !isWhole(line) {
		return routing{}
	}
	if e.Stage != runtimes.PreTool || agent.Name != request.Runtime {
		return routing{holder: runtimes.Launcher, rewritten: true}
	}
	return routing{holder: runtimes.Launcher, line: agent.Rewrite(line, around), rewritten: true}
}

// isWhole is false for a line that does not parse, which could close the brackets that a client puts round it.
// Such a line is judged as one that nothing confines, and asks.
func isWhole(line string) bool {
	const maxBrackets = 10_000 // the parser recurses
	if strings.Count(line, "(")+strings.Count(line, "{") > maxBrackets {
		return false
	}
	_, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	return err == nil
}

// borrowsRule is true of a line to be rewritten that itself runs uah-hook. The rule which lets
// a client run rewritten lines unasked would then let it run anything.
func (r routing) borrowsRule(line string) bool {
	unquoted := strings.NewReplacer(`'`, "", `"`, "", `\`, "").Replace(line)
	words := strings.Join(strings.Fields(unquoted), " ")
	return r.rewritten && (strings.Contains(words, runtimes.HookProgram+" exec") || strings.Contains(words, runtimes.HookProgram+" "+runtimes.ShellVerb))
}

var refusalToLend = runtimes.Answer{
	Verdict: runtimes.Deny,
	Text:    "uah: refused: only uah's hook may put uah-hook before a command.\nnext: run the command by itself",
}
