package runtimes

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Stage is a moment in an agent's session. The names are those of the universal protocol.
type Stage string

// The stages.
const (
	Start       Stage = "start"
	PreTool     Stage = "pre_tool"
	PostTool    Stage = "post_tool"
	ToolFailure Stage = "tool_failure"
	Stop        Stage = "stop"
	End         Stage = "end"
	// Ignored is an event that a runtime is known to send, and that needs no answer.
	Ignored Stage = "ignored"
)

// Event is a hook payload in terms that no runtime owns.
type Event struct {
	Stage Stage
	// Runtime is the agent that sent it. Via is the hook that it came through,
	// if that runtime may send the same event through another.
	Runtime, Via string
	Session      string
	// Agent is the runtime's id for the subagent that calls. Where a subagent has a session of its own, Parent names the one that started it.
	Agent, Parent string
	// Spend is set by a runtime whose payloads say what the session has used.
	Spend Spend
	// Model is the name that the runtime gives its model, if it gives one.
	Model string
	// Dir is the agent's working directory, and Project where it was started. Either may be empty.
	Dir, Project string
	// DirUnknown says that Dir is only where the agent was last known to be.
	DirUnknown bool
	// Roots are the folders of a workspace that a person has put together from several.
	Roots    []string
	Call     Call
	Terminal Terminal
	// Error says why a tool failed.
	Error string
	// NotRun is true of a result that says that the client turned the call down itself.
	NotRun bool
	// Refusable is true of a stop that the runtime can be sent back from, and
	// Again of one that follows such a refusal.
	Refusable, Again bool
	// Asks is true if the runtime can put a question to its user.
	Asks bool

	name       string // as the runtime spells it
	doubles    bool   // whether the runtime may send the event through a second hook
	transcript string // the path of the session's record
	routed     bool   // whether the sender says that its shell is uah's
	unreadable bool   // whether the rest is only what could be told from a broken payload
}

// Terminal is for a runtime whose shell stays where the last command left it, while its payloads do not say where.
type Terminal struct {
	// Follows is true if the call's relative paths start from that folder, and Moves if the call can change it.
	Follows, Moves bool
	// Start is a variable that may name the folder where the shell starts.
	Start string
	// The rest is known after the call. Finished is false for a command that was cut short.
	Finished, Succeeded bool
	// Reported is where the command ended, if the runtime says so.
	Reported string
}

// MayBeCall is true of a tool call that is about to run, and of an event that cannot be told from one.
func (e Event) MayBeCall() bool { return e.Stage == PreTool || e.Stage == "" || e.unreadable }

func (e Event) hasCall() bool {
	return e.Stage == PreTool || e.Stage == PostTool || e.Stage == ToolFailure
}

// Call is a tool call. The engine's type of the same name explains the fields.
type Call struct {
	ID, Tool, Kind string
	// Dir may be relative to the event's.
	Dir                     string
	Command, Content, Patch string
	Glob, Pattern, Language string
	Paths, URLs             []string
	Server, ServerTool      string
	Arguments               json.RawMessage
	Replacements            []Replacement
	Delegates               bool

	// input holds a shell tool's arguments, if its "command" is a line that a POSIX shell will be started for.
	input object
}

// IsCommandLine is true of a call for which the client starts a shell, and so one that can be confined.
func (c Call) IsCommandLine() bool { return c.input != nil }

// Verdict is what a runtime is told to do. The zero value blocks.
type Verdict uint8

// Verdicts, strictest first.
const (
	Deny Verdict = iota
	Ask
	// Pass is "no objection": the runtime's own permission check still runs.
	Pass
	// Approve also skips that check, where a runtime allows it.
	Approve
)

// Answer is uah's answer to an event.
type Answer struct {
	Verdict Verdict
	// Text is the reason for a refusal, or else context for the model.
	Text string
	// Request names the call for "uah approve", and Rules lists the rules that fired.
	Request string
	Rules   []string
	// Line replaces that of a shell call which may go ahead. See [Runtime.Rewrite].
	Line string
}

// stages lists a runtime's names for each stage, separated by spaces.
type stages []struct {
	stage Stage
	names string
}

// event starts the event that a payload names. An unknown name may be a tool call, so it is an error.
func (s stages) event(name string) (Event, error) {
	for _, known := range s {
		if lists(known.names, name) {
			return Event{Stage: known.stage, name: name, Refusable: true}, nil
		}
	}
	if name == "" {
		return Event{}, errors.New("it names no event")
	}
	return Event{}, fmt.Errorf("%.60q is not a known event", name)
}

func lists(names, name string) bool { return slices.Contains(strings.Fields(names), name) }
