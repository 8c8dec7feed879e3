package watch

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"github.com/universal-agent-harness/uah/cmd/internal/term"
	"github.com/universal-agent-harness/uah/internal/watched"
)

const (
	// activeFor is how long after its last event a session is said to be working, and liveFor how long it is listed unasked.
	activeFor = 2 * time.Minute
	liveFor   = time.Hour
	// shownSubjects bounds each effect's list. The call itself is never cut.
	shownSubjects = 20
	idLetters     = 8
)

func age(since, now time.Time) string {
	switch past := now.Sub(since); {
	case past < time.Minute:
		return "now"
	case past < time.Hour:
		return fmt.Sprintf("%dm", int(past.Minutes()))
	default:
		return fmt.Sprintf("%dh", int(past.Hours()))
	}
}

func counted(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}

func shortID(id string) string { return fmt.Sprintf("%.*s", idLetters, id) }

func asker(request watched.Request) string {
	return strings.TrimSpace(cmp.Or(request.Worker, request.Runtime, "someone") + " " + shortID(request.Session))
}

// stateOf says in a word what a session is doing.
func stateOf(session watched.Session, requests []watched.Request, now time.Time) span {
	active := now.Sub(session.Last) < activeFor
	// An agent may go on with other work while its request waits.
	holdsUp := func(r watched.Request) bool {
		return r.Session == session.ID && (!active || !r.Time.Before(session.LastCall.Time))
	}
	switch {
	case session.Halt != nil:
		return styled(term.Bad, "halted")
	case session.Ended:
		return styled(term.Faint, "ended")
	case slices.ContainsFunc(requests, holdsUp):
		return styled(term.Notice, "waiting")
	case active:
		return styled(term.Good, "working")
	}
	return styled(term.Faint, "idle")
}

// worstGate is the gates' verdicts in a word.
func worstGate(gates map[string]string) span {
	verdicts := slices.Collect(maps.Values(gates))
	for _, verdict := range []string{"fail", "error"} {
		if slices.Contains(verdicts, verdict) {
			return styled(term.Bad, verdict)
		}
	}
	if slices.Contains(verdicts, "pass") {
		return styled(term.Good, "pass")
	}
	return styled(term.Faint, "-")
}

// gateList names each gate, and those that did not pass first.
func gateList(gates map[string]string) string {
	var red, rest []string
	for _, name := range slices.Sorted(maps.Keys(gates)) {
		if verdict := gates[name]; verdict == "pass" || verdict == "skipped" {
			rest = append(rest, name+" "+verdict)
		} else {
			red = append(red, name+" "+verdict)
		}
	}
	return cmp.Or(strings.Join(slices.Concat(red, rest), ", "), "not run")
}

// spendOf gives the cost if the runtime reports one, or else the tokens.
func spendOf(spend watched.Spend) string {
	switch {
	case spend.CostUSD > 0:
		return fmt.Sprintf("$%.2f", spend.CostUSD)
	case spend.Tokens >= 1e6:
		return fmt.Sprintf("%.1fM", float64(spend.Tokens)/1e6)
	case spend.Tokens >= 1e3:
		return fmt.Sprintf("%dk", spend.Tokens/1e3)
	case spend.Tokens > 0:
		return fmt.Sprint(spend.Tokens)
	}
	return "-"
}

func lastCall(call watched.Call) string {
	text := strings.TrimSpace(call.Tool + " " + call.Summary)
	switch call.Outcome {
	case "deny":
		return "refused: " + text
	case "ask":
		return "asked: " + text
	}
	return cmp.Or(text, "-")
}

func haltOf(halt watched.Halt) string {
	return strings.TrimSuffix("halted by "+halt.By+": "+halt.Reason, ": ")
}

func ruleOf(reason watched.Reason) string {
	rule := strings.TrimSpace(reason.Layer + " rule " + reason.Rule)
	if reason.Level > 0 {
		rule += fmt.Sprintf(", level %d", reason.Level)
	}
	if reason.Approvers > 1 {
		rule += fmt.Sprintf(", %d approvers", reason.Approvers)
	}
	return rule
}

// ruleNames names each rule once.
func ruleNames(reasons []watched.Reason) string {
	var names []string
	for _, reason := range reasons {
		if !slices.Contains(names, reason.Rule) {
			names = append(names, reason.Rule)
		}
	}
	if len(names) == 1 {
		return ruleOf(reasons[0])
	}
	return strings.Join(names, ", ")
}

func subjectsOf(effect watched.Effect) string {
	text := strings.Join(effect.Subjects[:min(len(effect.Subjects), shownSubjects)], ", ")
	if more := len(effect.Subjects) - shownSubjects; more > 0 {
		return fmt.Sprintf("%s and %d more", text, more)
	}
	return text
}

// problemOf says why a worktree's agents are not being checked or cannot be seen. It is empty if they are and can.
func problemOf(worktree watched.Worktree, now time.Time) string {
	if worktree.Fault == "" && now.Before(worktree.PausedUntil) {
		return "the checks are paused until " + worktree.PausedUntil.Local().Format(time.TimeOnly)
	}
	return strings.ReplaceAll(worktree.Fault, "\n", "; ")
}

// commandIn starts a uah command that can be pasted in any folder.
func commandIn(root string) string {
	quoted, _ := syntax.Quote(root, syntax.LangBash) // only a NUL cannot be quoted, and no path holds one
	return "uah -C " + quoted
}
