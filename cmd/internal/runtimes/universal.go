package runtimes

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
)

// The universal protocol is uah's own, for any other agent. docs/hooks.md describes it.
var universal = Runtime{
	Name:  Universal,
	parse: parseUniversal, reply: replyUniversal, fail: failUniversal,
	Setup: Setup{
		Skills: sharedSkills, GitHooks: true, Shared: universalParts, Guard: universalGuard, Probe: universalProbe,
		Can: Abilities{Subfolder: true, Gap: "it sees only commits and pushes, unless the agent calls uah-hook universal"},
	},
}

// Universal names the runtime that stands in where no other is in use.
const Universal = "universal"

const universalVersion json.Number = "1"

var universalStages = stages{
	{Start, "start"}, {PreTool, "pre_tool"}, {PostTool, "post_tool"}, {ToolFailure, "tool_failure"}, {Stop, "stop"}, {End, "end"},
}

// Here a call's kind does the work of a tool's name.
var universalKinds = tools{
	{names: shell, kind: shell, command: "command"},
	{names: read, kind: read, paths: "paths"},
	{names: search, kind: search, paths: "paths", pattern: "pattern", glob: "glob"},
	{names: list, kind: list, paths: "paths", glob: "glob"},
	{names: write, kind: write, paths: "paths", content: "content"},
	{names: edit, kind: edit, paths: "paths", content: "content"},
	{names: patch, kind: patch, patch: "patch"},
	{names: remove, kind: remove, paths: "paths"},
	{names: fetch, kind: fetch, urls: "urls", content: "content"},
	{names: code, kind: code, content: "content"},
	{names: bookkeeping, kind: bookkeeping},
}

const (
	universalFields = "version event runtime session agent tokens cost_usd cwd call error again can_ask"
	callFields      = "id tool kind command paths pattern glob content replaces patch urls language server arguments delegates"
)

func parseUniversal(p object) (Event, error) {
	if version := p["version"]; version != universalVersion {
		return Event{}, fmt.Errorf(`it has "version": %.20v, and this uah knows version %s`, version, universalVersion)
	}
	if err := p.only(universalFields); err != nil {
		return Event{}, err
	}
	e, err := universalStages.event(p.text("event"))
	e.Runtime, e.Session, e.Dir, e.Error = p.text("runtime"), p.text("session"), p.text("cwd"), p.text("error")
	e.Again, e.Asks = p.nonZero("again"), p.nonZero("can_ask")
	e.Agent, e.Spend = p.text("agent"), Spend{p.count("tokens"), p.sum("cost_usd")}
	if e.hasCall() {
		e.Call, err = universalCall(p.object("call"))
	}
	return e, err
}

func universalCall(fields object) (call Call, err error) {
	if err := fields.only(callFields); err != nil {
		return Call{}, err
	}
	switch kind := fields.text("kind"); kind {
	case mcp:
		call, err = tools{}.call(fields.text("tool"), fields["arguments"])
		call.Kind, call.Server, call.ServerTool = mcp, fields.text("server"), call.Tool
	case "":
		call, err = tools{}.call(fields.text("tool"), map[string]any(fields))
	default:
		if call, err = universalKinds.call(kind, map[string]any(fields)); err == nil && call.Kind == "" {
			err = fmt.Errorf("%.60q is not a kind of call", kind)
		}
	}
	call.ID, call.Tool, call.Language = fields.text("id"), fields.text("tool", "kind"), fields.text("language")
	call.Delegates = fields.nonZero("delegates")
	return call, err
}

// only refuses a misspelt field, which would otherwise go unjudged.
func (o object) only(known string) error {
	for _, key := range slices.Sorted(maps.Keys(o)) {
		if !lists(known, key) {
			return fmt.Errorf("%.60q is not one of the fields: %s", key, known)
		}
	}
	return nil
}

func replyUniversal(_ Event, a Answer) Reply {
	fields := object{"version": universalVersion, "decision": permissions[a.Verdict]}
	if a.Text != "" {
		fields["message"] = a.Text
	}
	if len(a.Rules) > 0 {
		fields["rules"] = a.Rules
	}
	if a.Request != "" {
		fields["request"] = a.Request
	}
	reply := jsonReply(fields)
	if a.Verdict < Pass {
		reply.Code = 1
	}
	return reply
}

func failUniversal(text string) Reply {
	reply := replyUniversal(Event{}, Answer{Verdict: Deny, Text: text})
	reply.Stderr, reply.Code = text+"\n", blockCode
	return reply
}

func universalParts(p Project) []Part { return []Part{p.instructions("AGENTS.md")} }

func universalGuard(p Project) (string, error) { return p.HookForm.call(Universal), nil }

func universalProbe(session, dir, command string) any {
	return object{"version": 1, "event": "pre_tool", "session": session, "cwd": dir, "call": object{"kind": shell, "command": command}}
}
