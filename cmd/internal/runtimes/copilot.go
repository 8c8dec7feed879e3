package runtimes

import (
	"cmp"
	"slices"
)

var copilot = Runtime{
	Name: "copilot", marks: "COPILOT_CLI", sessionMark: "COPILOT_AGENT_SESSION_ID",
	parse: parseCopilot, reply: replyCopilot, fail: failCopilot,
	route:         route{holder: copilotHolder, program: copilotProgram, rewrite: rewriteCopilot},
	ChildSessions: true, Transcript: copilotTranscript,
	Setup: Setup{
		Programs: []string{"copilot"}, Traces: []string{".github/copilot-instructions.md", ".github/copilot", ".github/hooks"},
		Skills: sharedSkills, Shared: copilotParts, User: copilotTrust,
		Guard: copilotGuard, Probe: copilotProbe, Obstacles: copilotObstacles, Holding: copilotHolding,
		Can: Abilities{Ask: true, Stop: true, Subfolder: true},
	},
	Headless: Headless{Command: "copilot --output-format json --allow-all-tools", read: readCopilot},
}

var copilotTools = tools{
	{names: "bash", kind: shell, command: "command"},
	{names: "write_bash", kind: shell, command: "input"},
	{names: "powershell", kind: shell, command: "command", language: "powershell"},
	{names: "write_powershell", kind: shell, command: "input", language: "powershell"},
	{names: "str_replace_editor", when: "command=view", kind: read, paths: "path"},
	{names: "str_replace_editor", kind: edit, paths: "path", content: "file_text new_str"},
	{names: "view", kind: read, paths: "path"},
	{names: "grep rg", kind: search, paths: "paths path", pattern: "pattern", glob: "glob"},
	{names: "glob", kind: list, paths: "paths path", glob: "pattern"},
	{names: "create", kind: write, paths: "path", content: "file_text"},
	{names: "edit", kind: edit, paths: "path", content: "new_str"},
	{names: "apply_patch", kind: patch, patch: "input patch"},
	{names: "web_fetch", kind: fetch, urls: "url"},
	{names: "web_search", kind: fetch, content: "query"},
	{names: "task execution_subagent search_code_subagent", kind: bookkeeping, delegates: true},
	{kind: bookkeeping, names: `ask_user catalog_search context_board exit_plan_mode fetch_copilot_cli_documentation
		get_context_remaining list_agents list_bash list_canvas_capabilities list_powershell manage_schedule new_context read_agent
		read_bash read_inbox read_memories read_powershell report_intent send_inbox session_history
		session_store_sql skill sql stop_bash stop_powershell store_memory task_complete tool_search_tool
		tool_search_tool_regex update_todo vote_memory write_agent`},
	{names: "lsp", when: "operation=find*,goTo*,hover,documentSymbol,workspaceSymbol,incomingCalls,outgoingCalls", kind: bookkeeping},
}

// Copilot's own payloads name no event. The first of these fields that is present tells it.
var copilotMarks = stages{
	{PostTool, "toolResult"}, {Ignored, "errorContext"}, {ToolFailure, "error"}, {PreTool, "toolName"}, {PreTool, "toolArgs"},
	{Ignored, "agentName"}, {Stop, "stopReason"}, {Start, "source"}, {Ignored, "prompt"}, {End, "reason"},
}

func parseCopilot(p object) (e Event, err error) {
	if p.has("hook_event_name") {
		e, err = parseClaudeStyle(p, claudeStages, slices.Concat(claudeTools, copilotTools))
	} else {
		e, err = parseCopilotOwn(p)
	}
	e.Runtime, e.Asks, e.doubles = "copilot", true, true
	e.Parent = p.text("parentAgentId", "parent_agent_id")
	e.Call.asJoinedMCP("", "-")
	output := p.object("toolResult").text("textResultForLlm") + p.object("tool_result").text("text_result_for_llm")
	e.NotRun = e.Stage == ToolFailure // a command that fails is reported as a result
	if failure, failed := exitCode(output, " with exit code "); e.Stage == PostTool && e.Call.Kind == shell && failed {
		e.Stage, e.Error = ToolFailure, failure
	}
	return e, err
}

func parseCopilotOwn(p object) (Event, error) {
	var mark string
	for _, known := range copilotMarks {
		if mark == "" && p.has(known.names) {
			mark = known.names
		}
	}
	e, err := copilotMarks.event(mark)
	e.name = string(e.Stage)
	e.Session, e.Dir, e.Error, e.Again = p.text("sessionId"), p.text("cwd"), p.text("error"), p.nonZero("stop_hook_active")
	if e.hasCall() {
		e.Call, err = copilotTools.call(p.text("toolName"), p["toolArgs"])
	}
	return e, err
}

func replyCopilot(e Event, a Answer) Reply {
	switch {
	case e.Stage == Stop:
		return replyClaude(e, a)
	case a.Verdict != Pass:
		return jsonReply(object{"permissionDecision": permissions[a.Verdict], "permissionDecisionReason": a.Text})
	case a.Text != "":
		return jsonReply(object{"additionalContext": a.Text})
	}
	return Reply{}
}

// Copilot drops stderr, so exit 2 would block without saying why.
func failCopilot(text string) Reply {
	return replyCopilot(Event{Stage: PreTool}, Answer{Verdict: Deny, Text: text})
}

func readCopilot(r *Report, d object) {
	switch d.text("type") {
	case "assistant.message":
		r.Answer = cmp.Or(d.textAt("data.content"), r.Answer)
	case "session.error":
		r.Failure = d.textAt("data.statusCode") + " " + d.textAt("data.message")
	}
}
