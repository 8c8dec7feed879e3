// Package runtimes describes each agent runtime: its hook protocol, what "uah init"
// writes for it, and how it runs headless. The rest of the program names none of them.
//
// Most runtimes let a call through unless they are answered in exactly their own
// way, so every reply is written here. The package uses only the standard library,
// and its tables need no work at start-up, so that uah-hook starts fast and can block unaided.
package runtimes

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/internal/encoded"
)

// Runtime is all that uah knows of one agent. Each is described in a file of its own, and listed in [all].
type Runtime struct {
	Name string
	// marks are the environment variables, separated by spaces, that it sets for the commands it runs.
	marks string
	// sessionMark is the variable that holds its session's id.
	sessionMark string

	// parse reads a payload, which may come from a runtime that borrows this one's settings.
	parse func(object) (Event, error)
	reply func(Event, Answer) Reply
	// fail blocks an event that could not be decided. The default is exit 2 with the text on stderr.
	fail func(text string) Reply

	route route

	// ChildSessions is true if each subagent has a session of its own.
	ChildSessions bool
	Transcript    Transcript

	Setup    Setup
	Headless Headless
}

const (
	// maxName is the longest path that Linux takes. It also bounds the names that are stored as they come.
	maxName  = 4096
	maxPaths = 1000
	maxDepth = 128
)

// all is in the order in which [Enclosing] believes their marks, since one agent can start another.
var all = []*Runtime{&codex, &gemini, &cursor, &copilot, &opencode, &hermes, &claude, &universal}

// All lists the runtimes by name.
func All() (sorted []Runtime) {
	for _, r := range all {
		sorted = append(sorted, *r)
	}
	slices.SortFunc(sorted, func(a, b Runtime) int { return strings.Compare(a.Name, b.Name) })
	return sorted
}

// Names lists the runtimes' names.
func Names() (names []string) {
	for _, r := range All() {
		names = append(names, r.Name)
	}
	return names
}

// Clients names the runtimes that can run headless.
func Clients() (names []string) {
	for _, r := range All() {
		if r.Headless.Command != "" {
			names = append(names, r.Name)
		}
	}
	return names
}

// Enclosing names the runtime whose agent started this process, if the environment shows one.
func Enclosing(getenv func(string) string) string {
	for _, r := range all {
		if slices.ContainsFunc(strings.Fields(r.marks), func(mark string) bool { return getenv(mark) != "" }) {
			return r.Name
		}
	}
	return ""
}

// EnclosingSession is the id of that agent's session, if the environment shows it.
func EnclosingSession(getenv func(string) string) string {
	r, _ := Named(Enclosing(getenv))
	return r.Session(getenv)
}

// Session is the id of the runtime's session, if the environment of a command that it runs shows one.
func (r Runtime) Session(getenv func(string) string) string { return getenv(r.sessionMark) }

// Named returns a runtime. With an error, the runtime is still good for [Runtime.Fail].
func Named(name string) (Runtime, error) {
	if i := slices.IndexFunc(all, func(r *Runtime) bool { return r.Name == name }); i >= 0 {
		return *all[i], nil
	}
	return Runtime{}, fmt.Errorf("%q is not a runtime: use one of %s", name, strings.Join(Names(), ", "))
}

// Parse reads one hook payload. With an error, the event holds what could still be told of who sent it.
func (r Runtime) Parse(payload []byte) (Event, error) {
	e, err := r.read(payload)
	if err == nil {
		return e, nil
	}
	e, complete := r.outline(payload, MaxPayload)
	// What makes a later event too large is a tool's output or the agent's answer, and neither is needed.
	if complete && len(payload) > MaxPayload && e.Stage != PreTool {
		return e, nil
	}
	e.unreadable = true
	return e, fmt.Errorf("read the %s hook's input: %w\nnext: a person can check the hook's settings with: uah doctor", r.Name, err)
}

func (r Runtime) read(payload []byte) (Event, error) {
	if r.parse == nil {
		return Event{}, errors.New("there is no such runtime")
	}
	fields, err := decodePayload(payload)
	if err != nil {
		return Event{}, err
	}
	return r.interpret(fields)
}

// maxModel is longer than any model's name.
const maxModel = 200

func (r Runtime) interpret(fields object) (Event, error) {
	e, err := r.parse(fields)
	if e.Runtime = cmp.Or(e.Runtime, r.Name); e.doubles {
		e.Via = r.Name + "/" + e.name
	}
	if model := fields.text("model"); len(model) <= maxModel {
		e.Model = model
	}
	names := slices.Concat([]string{e.Session, e.Agent, e.Parent, e.Runtime, e.Dir, e.Project, e.Call.Tool, e.Call.Dir, e.Call.Glob}, e.Call.Paths, e.Roots)
	if err == nil && (len(e.Call.Paths) > maxPaths || slices.ContainsFunc(names, func(name string) bool { return len(name) > maxName })) {
		err = fmt.Errorf("it is over the limit of %d paths, or of %d bytes for a path or a name", maxPaths, maxName)
	}
	return e, err
}

// Reply words an answer to an event that [Runtime.Parse] returned.
func (r Runtime) Reply(e Event, a Answer) Reply {
	if a.Verdict == Ask && !e.Asks {
		a.Verdict = Deny
	}
	if a.Verdict == Approve && !e.Asks {
		a = Answer{Verdict: Pass, Request: a.Request, Line: a.Line} // Codex would count "allow" as a hook that failed
	}
	if a.Verdict < Pass {
		// Codex runs a call that is denied with no reason.
		a.Text = cmp.Or(a.Text, "uah: refused")
	}
	if a.Line != "" && a.Verdict != Deny {
		return r.withLine(r.reply(e, a), e, a.Line)
	}
	return r.reply(e, a)
}

// FailUnread is [Runtime.Fail] for a payload that has not been parsed. It takes no time, whatever the size.
func (r Runtime) FailUnread(payload []byte, cause error) Reply {
	e, complete := r.outline(payload, quickOutline)
	e.unreadable = !complete || len(payload) <= quickOutline && !json.Valid(encoded.Decode(payload))
	return r.Fail(e, cause)
}

// Fail words the reply to an event that could not be decided. A tool call, or
// what may be one, is blocked. No other event is held up more than once, because
// some runtimes would try to stop without end.
func (r Runtime) Fail(e Event, cause error) Reply {
	text := "uah: error: " + cause.Error()
	switch {
	case e.MayBeCall():
		text = "uah: blocked, because the call could not be checked: " + cause.Error() +
			"\nA person can lift the checks for a while with: uah pause"
		if r.fail != nil {
			return r.fail(text)
		}
		return Reply{Stderr: text + "\n", Code: blockCode}
	case e.Stage == Stop && e.Refusable && !e.Again:
		return r.Reply(e, Answer{Verdict: Deny, Text: text})
	case e.Stage == Start:
		return r.Reply(e, Answer{Verdict: Pass, Text: text})
	}
	reply := r.Reply(e, Answer{Verdict: Pass})
	reply.Stderr = text + "\n"
	return reply
}
