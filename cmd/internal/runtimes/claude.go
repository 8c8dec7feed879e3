package runtimes

import "cmp"

var claude = Runtime{
	Name: "claude", marks: "CLAUDECODE", sessionMark: "CLAUDE_CODE_SESSION_ID",
	parse: parseClaude, reply: replyClaude,
	route:      route{holder: claudeHolder, unwrap: unwrapClaude},
	Transcript: claudeTranscript,
	Setup: Setup{
		Programs: []string{"claude"}, Traces: []string{".claude", "CLAUDE.md"},
		Skills: ".claude/skills", Uncommitted: []string{claudeLocal},
		Detect: detectClaude, Shared: claudeParts, Clone: claudeCloneParts,
		Guard: claudeGuard, Probe: claudeProbe, Obstacles: claudeObstacles, Holding: claudeHolding,
		Can: Abilities{Ask: true, Stop: true, Timeout: true, Subfolder: true},
	},
	Headless: Headless{
		Command:  "claude -p --output-format json --allowedTools=Bash,Read,Write,Edit,Glob,Grep",
		ReadOnly: "claude -p --output-format json --tools=Read,Grep,Glob",
		read:     readClaude,
	},
}

var claudeStages = stages{
	{Start, "SessionStart"}, {PreTool, "PreToolUse"}, {PostTool, "PostToolUse"}, {ToolFailure, "PostToolUseFailure"},
	{Stop, "Stop"}, {End, "SessionEnd"},
	{Ignored, `UserPromptSubmit PermissionRequest PermissionDenied SubagentStart SubagentStop StopFailure Notification
		PreCompact PostCompact PostToolBatch Setup ConfigChange CwdChanged FileChanged InstructionsLoaded
		TaskCreated TaskCompleted TeammateIdle Elicitation ElicitationResult ErrorOccurred`},
}

// Copilot sends these names with its own arguments, which are listed after Claude's.
var claudeTools = tools{
	{names: "Monitor", when: "command", kind: shell, command: "command"},
	{names: "Monitor", when: "ws", kind: fetch, urls: "ws.url", content: "ws.protocols"},
	{names: "Bash Monitor", kind: shell, command: "command"},
	{names: "ExitWorktree", when: "action=remove discard_changes", kind: shell, line: "git worktree remove --force ."},
	{names: "PowerShell", kind: shell, command: "command", language: "powershell"},
	{names: "Read NotebookRead", kind: read, paths: "file_path notebook_path path"},
	{names: "Grep", kind: search, paths: "path paths", pattern: "pattern", glob: "glob"},
	{names: "Glob LS", kind: list, paths: "path paths", glob: "pattern"},
	{names: "Write", kind: write, paths: "file_path path", content: "content file_text"},
	{names: "Edit MultiEdit", kind: edit, paths: "file_path path", content: "new_string edits new_str", patch: "patch"},
	{names: "NotebookEdit", kind: edit, paths: "notebook_path", content: "new_source"},
	{names: "WebFetch", kind: fetch, urls: "url"},
	{names: "WebSearch", kind: fetch, content: "query"},
	{names: "ReadMcpResourceTool ReadMcpResource ReadMcpResourceDirTool ReadMcpResourceDir", kind: mcp},
	{names: "Workflow", when: "scriptPath", kind: read, paths: "scriptPath", delegates: true},
	{names: "SendUserMessage", when: "attachments", kind: read, paths: "attachments"},
	// What these three do in any other way publishes something, or runs elsewhere, and so asks.
	{names: "Artifact", when: "action=list,list_assets,list_types,read,status,unwatch,watch", kind: bookkeeping},
	{names: "Projects", when: "method=project_info,project_read,project_search,project_memory_list,project_memory_read", kind: bookkeeping},
	{names: "RemoteTrigger", when: "action=get,get_run_log,list,list_runs", kind: bookkeeping},
	{names: "Agent Task Workflow", kind: bookkeeping, delegates: true},
	{kind: bookkeeping, names: `AskUserQuestion BashOutput CronCreate CronDelete CronList EnterPlanMode EnterWorktree
		ExitPlanMode ExitWorktree KillShell LSP ListAgents ListMcpResources ListMcpResourcesTool OfferChromeSetup ProposeGoal
		ProposeSkills PushNotification ReadNotifications RefreshMcpTools ReportFindings ScheduleWakeup SendMessage
		SendUserMessage SetGoal ShowOnboardingRolePicker Skill SlashCommand StructuredOutput TaskCreate TaskGet TaskList
		TaskOutput TaskStop TaskUpdate TodoRead TodoWrite ToolSearch WaitForMcpServers propose_skills`},
}

func parseClaude(p object) (Event, error) {
	switch {
	case p.has("cursor_version"):
		return parseCursor(p)
	case p.has("timestamp") && !p.has("tool_use_id"):
		return parseCopilot(p)
	}
	e, err := parseClaudeStyle(p, claudeStages, claudeTools)
	e.Asks = true
	return e, err
}

// parseClaudeStyle reads the fields that most runtimes took over from Claude Code.
func parseClaudeStyle(p object, known stages, offered tools) (Event, error) {
	e, err := known.event(p.text("hook_event_name"))
	e.Session, e.Dir, e.Error, e.Again = p.text("session_id"), p.text("cwd"), p.text("error"), p.nonZero("stop_hook_active")
	e.Agent, e.transcript = p.text("agent_id"), p.text("transcript_path")
	if e.hasCall() {
		e.Call, err = offered.call(p.text("tool_name"), p["tool_input"])
		e.Call.ID = p.text("tool_use_id")
		e.Call.asMCP("mcp__", "__")
	}
	return e, err
}

var permissions = []string{Deny: "deny", Ask: "ask", Pass: "allow", Approve: "allow"}

func replyClaude(e Event, a Answer) Reply {
	switch {
	case e.Stage == Stop && a.Verdict < Pass:
		return jsonReply(object{"decision": "block", "reason": a.Text})
	case a.Verdict != Pass:
		return jsonReply(object{"hookSpecificOutput": object{
			"hookEventName": "PreToolUse", "permissionDecision": permissions[a.Verdict], "permissionDecisionReason": a.Text,
		}})
	case a.Text != "":
		return jsonReply(object{"hookSpecificOutput": object{"hookEventName": e.name, "additionalContext": a.Text}})
	}
	return Reply{}
}

func readClaude(r *Report, d object) {
	if r.Answer = d.text("result"); d.nonZero("is_error") {
		r.Failure = d.textAt("api_error_status") + " " + cmp.Or(r.Answer, d.text("subtype"))
	}
	d.add(&r.InputTokens, "usage.input_tokens", "usage.cache_creation_input_tokens", "usage.cache_read_input_tokens")
	d.add(&r.OutputTokens, "usage.output_tokens")
	d.add(&r.CostUSD, "total_cost_usd")
}
