package runtimes

import "cmp"

var cursor = Runtime{
	Name: "cursor", marks: "CURSOR_AGENT",
	parse: parseCursor, reply: replyCursor,
	Setup: Setup{
		Programs: []string{"cursor", "cursor-agent"}, Traces: []string{".cursor", ".cursorrules"},
		Skills: sharedSkills, Shared: cursorParts,
		Guard: cursorGuard, Probe: cursorProbe, Obstacles: cursorObstacles,
		Can: Abilities{Stop: true, Timeout: true, Gap: "with --print it runs no stop hook"},
	},
	Headless: Headless{Command: "cursor-agent -p --force --trust --output-format json " + PromptArgument, read: readCursor},
}

var cursorStages = stages{
	{Start, "sessionStart"}, {PreTool, "preToolUse beforeShellExecution beforeMCPExecution beforeReadFile"},
	{PostTool, "postToolUse"}, {ToolFailure, "postToolUseFailure"}, {Stop, "stop"}, {End, "sessionEnd"},
	{Ignored, `beforeSubmitPrompt afterShellExecution afterMCPExecution afterFileEdit afterAgentResponse afterAgentThought
		subagentStart subagentStop preCompact`},
}

var cursorTools = tools{
	{names: "Shell", kind: shell, command: "command", dir: "working_directory cwd"},
	{names: "Read", kind: read, paths: "file_path path"},
	{names: "Grep", kind: search, paths: "file_path path", pattern: "pattern", glob: "glob"},
	{names: "Glob LS List", kind: list, paths: "target_directory file_path path", glob: "glob_pattern pattern"},
	{names: "Write", kind: write, paths: "file_path path", content: "content contents"},
	{names: "Edit StrReplace", kind: edit, paths: "file_path path", content: "new_string"},
	{names: "EditNotebook", kind: edit, paths: "target_notebook", content: "new_string"},
	{names: "Delete", kind: remove, paths: "file_path path"},
	{names: "WebFetch", kind: fetch, urls: "url"},
	{names: "WebSearch", kind: fetch, content: "search_term query"},
	{names: "FetchMcpResource", when: "downloadPath", kind: write, paths: "downloadPath"},
	{names: "FetchMcpResource", kind: mcp},
	{names: "Task", kind: bookkeeping, delegates: true},
	{names: "AskQuestion Await AwaitShell CreatePlan ListMcpResources ReadLints SemanticSearch SwitchMode TodoWrite", kind: bookkeeping},
}

func parseCursor(p object) (Event, error) {
	e, err := cursorStages.event(p.text("hook_event_name"))
	e.Runtime, e.doubles = "cursor", true
	e.Session, e.Error = p.text("conversation_id", "session_id"), p.text("error_message")
	if e.Roots = p.texts("workspace_roots"); len(e.Roots) > 0 {
		e.Project = e.Roots[0]
	}
	e.Dir, e.Again = cmp.Or(p.text("cwd"), e.Project), p.nonZero("loop_count")
	// A person who interrupts the agent wants it to stop.
	e.Refusable = p.text("status") != "aborted" && p.text("status") != "error"
	if e.hasCall() {
		e.Call, err = cursorCall(e.name, p)
		e.Call.ID = p.text("tool_use_id")
	}
	// Its shell keeps its folder from one command to the next, and the payload may leave that out.
	if e.Call.Kind == shell && e.Call.Dir == "" && p.text("cwd") == "" {
		e.Terminal = Terminal{Follows: true, Moves: true, Finished: e.Stage == PostTool}
	}
	return e, err
}

func cursorCall(event string, p object) (Call, error) {
	switch event {
	case "beforeShellExecution":
		return cursorTools.call("Shell", map[string]any(p))
	case "beforeReadFile":
		return cursorTools.call("Read", map[string]any(p))
	case "beforeMCPExecution":
		call, err := tools{}.call(p.text("tool_name"), p["tool_input"])
		call.Kind, call.Server, call.ServerTool = mcp, p.text("mcp_server_name", "server"), call.Tool
		return call, err
	}
	call, err := cursorTools.call(p.text("tool_name"), p["tool_input"])
	call.asJoinedMCP("MCP:", "")
	return call, err
}

// Under failClosed, Cursor takes silence before a tool call for a failure.
func replyCursor(e Event, a Answer) Reply {
	switch {
	case e.Stage == Stop && a.Verdict < Pass:
		return jsonReply(object{"followup_message": a.Text})
	case a.Verdict < Pass:
		return jsonReply(object{"permission": "deny", "user_message": a.Text, "agent_message": a.Text})
	case e.Stage == PreTool:
		return jsonReply(object{"permission": "allow"})
	case a.Text != "":
		return jsonReply(object{"additional_context": a.Text})
	}
	return Reply{}
}

func readCursor(r *Report, d object) {
	readClaude(r, d)
	d.add(&r.InputTokens, "usage.inputTokens")
	d.add(&r.OutputTokens, "usage.outputTokens")
}
