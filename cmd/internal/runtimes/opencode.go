package runtimes

import (
	"errors"
	"fmt"
)

// OpenCode has no command hooks. A plugin sends its callback's arguments and "cwd",
// throws stderr when the exit code is not 0, and gives stdout to the model.
var opencode = Runtime{
	Name: "opencode", marks: "OPENCODE", sessionMark: "UAH_SESSION",
	parse: parseOpenCode, reply: replyOpenCode,
	route:         route{holder: openCodeHolder, unwrap: unwrapOpenCode},
	ChildSessions: true,
	Setup: Setup{
		Programs: []string{"opencode"}, Traces: []string{".opencode", "opencode.json", "opencode.jsonc"},
		Skills: sharedSkills, Shared: openCodeParts, Clone: openCodeCloneParts,
		Guard: openCodeGuard, Probe: openCodeProbe, Holding: openCodeHolding,
		Can: Abilities{Timeout: true, Subfolder: true},
	},
	Headless: Headless{Command: "opencode run --format json", read: readOpenCode},
}

var openCodeTools = tools{
	{names: "bash", kind: shell, command: "command", dir: "workdir"},
	{names: "read", kind: read, paths: "filePath"},
	{names: "grep", kind: search, paths: "path", pattern: "pattern", glob: "include"},
	{names: "glob list", kind: list, paths: "path", glob: "pattern"},
	{names: "write", kind: write, paths: "filePath", content: "content"},
	{names: "edit multiedit", kind: edit, paths: "filePath", content: "newString edits"},
	{names: "apply_patch patch", kind: patch, patch: "patchText"},
	{names: "webfetch", kind: fetch, urls: "url"},
	{names: "websearch codesearch", kind: fetch, content: "query"},
	{names: "read_mcp_resource", kind: mcp},
	{names: "task", kind: bookkeeping, delegates: true},
	{kind: bookkeeping, names: `invalid list_mcp_resource_templates list_mcp_resources lsp plan_enter plan_exit question skill
		StructuredOutput todoread todowrite`},
}

func parseOpenCode(p object) (Event, error) {
	if event := p.object("event"); event != nil {
		e, err := parseOpenCodeSession(event, p.text("cwd"))
		e.Spend = openCodeSpend(p)
		return e, err
	}
	input, output := p.object("input"), p.object("output")
	e := Event{Stage: PreTool, name: "tool.execute.before", Dir: p.text("cwd"), Spend: openCodeSpend(p), routed: p.nonZero("routed")}
	arguments := output["args"]
	switch {
	case input == nil: // the arguments merged into one object
		input, arguments = p, p["args"]
	case arguments == nil && input.has("args") && len(output) > 0:
		e.Stage, e.name, arguments = PostTool, "tool.execute.after", input["args"]
	case arguments == nil:
		arguments = input["args"]
	}
	var err error
	e.Call, err = openCodeTools.call(input.text("tool"), arguments)
	e.Call.asJoinedMCP("", "_")
	e.Session, e.Call.ID = input.text("sessionID"), input.text("callID")
	if metadata := output.object("metadata"); e.Stage == PostTool && metadata.nonZero("exit") {
		e.Stage, e.Error = ToolFailure, fmt.Sprint("Exit code ", metadata["exit"])
	}
	return e, err
}

// The event callback gets dozens of types, none of which can block a tool.
func parseOpenCodeSession(event object, dir string) (Event, error) {
	properties := event.object("properties")
	e := Event{
		Stage: Ignored, name: event.text("type"), Session: properties.text("sessionID"),
		Dir: dir, Project: properties.object("info").text("directory"), Parent: properties.object("info").text("parentID"),
	}
	switch e.name {
	case "":
		return e, errors.New("its event has no type")
	case "session.created":
		e.Stage = Start
	case "session.idle":
		e.Stage = Stop
	case "session.deleted":
		e.Stage = End
	}
	return e, nil
}

func replyOpenCode(_ Event, a Answer) Reply {
	if a.Verdict < Pass {
		return Reply{Stderr: a.Text + "\n", Code: blockCode}
	}
	return Reply{Stdout: a.Text}
}

func readOpenCode(r *Report, d object) {
	switch part := d.object("part"); d.text("type") {
	case "text":
		r.Answer = part.text("text")
	case "step_finish":
		part.add(&r.InputTokens, "tokens.input", "tokens.cache.read", "tokens.cache.write")
		part.add(&r.OutputTokens, "tokens.output", "tokens.reasoning")
		part.add(&r.CostUSD, "cost")
	case "error":
		r.Failure = d.textAt("error.data.statusCode") + " " + d.textAt("error.data.message")
	}
}
