package runtimes

import (
	"bytes"
	"encoding/json"

	"github.com/universal-agent-harness/uah/internal/encoded"
)

// quickOutline is how much of a payload is looked at when the time is up.
const quickOutline = 256 << 10

// outline reads the members that are whole in the first bytes of a payload. That usually tells
// the event, the session and the tool of a payload that is too large, or broken further on.
// Complete is true if those members make an event with nothing missing.
func (r Runtime) outline(payload []byte, size int) (e Event, complete bool) {
	fields := object{}
	decoder := json.NewDecoder(bytes.NewReader(encoded.Decode(payload[:min(size, len(payload))])))
	decoder.UseNumber()
	if open, _ := decoder.Token(); open != json.Delim('{') || r.parse == nil {
		return Event{Runtime: r.Name}, false
	}
	for decoder.More() {
		token, _ := decoder.Token()
		key, isKey := token.(string)
		var value any
		if !isKey || decoder.Decode(&value) != nil {
			break
		}
		if within(maxDepth-1, value) {
			fields[key] = value
		}
	}
	e, err := r.interpret(fields)
	if err == nil {
		return e, true
	}
	short := func(text string) string { return text[:min(len(text), maxName)] }
	tool := fields.text("tool_name", "toolName") + fields.object("call").text("tool", "kind") + fields.object("input").text("tool")
	return Event{
		Stage: e.Stage, Runtime: short(e.Runtime), Session: short(e.Session), Dir: short(e.Dir), Project: short(e.Project),
		Call: Call{Tool: short(tool)}, name: e.name,
	}, false
}
