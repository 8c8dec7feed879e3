package runtimes

import "cmp"

var codex = Runtime{
	Name: "codex", marks: "CODEX_THREAD_ID CODEX_SANDBOX CODEX_CI", sessionMark: "CODEX_THREAD_ID",
	parse: parseCodex, reply: replyClaude,
	route:         route{holder: codexHolder, program: hookPath, rewrite: rewriteCodex},
	ChildSessions: true, Transcript: codexTranscript,
	Setup: Setup{
		Programs: []string{"codex"}, Traces: []string{".codex"}, Skills: sharedSkills,
		Detect: detectCodex, Shared: codexParts, User: codexTrust,
		Guard: codexGuard, Probe: claudeProbe, Obstacles: codexObstacles, Holding: codexHolding,
		Can: Abilities{Stop: true, Timeout: true, Subfolder: true, Gap: "its hosted web search has no hook"},
	},
	Headless: Headless{
		Command: "codex exec --json -s workspace-write", ReadOnly: "codex exec --json -s read-only",
		Launched: "codex exec --json -s danger-full-access", Sandboxed: "codex exec --json",
		read: readCodex,
	},
}

var codexTools = tools{
	{names: "Bash shell shell_command local_shell", kind: shell, command: "command", dir: "workdir"},
	{names: "exec_command", kind: shell, command: "cmd", dir: "workdir"},
	{names: "apply_patch", kind: patch, patch: "command input"},
	{names: "view_image", kind: read, paths: "path"},
	{names: "web_search", kind: fetch, content: "query"},
	{names: "write_stdin", when: "chars", kind: shell, command: "chars"},
	{names: "read_mcp_resource", kind: mcp},
	{names: "Agent spawn_agent collaborationspawn_agent", kind: bookkeeping, delegates: true},
	{kind: bookkeeping, names: `close_agent create_goal followup_task get_context_remaining get_goal interrupt_agent
		list_agent_models list_agents list_available_plugins_to_install list_mcp_resource_templates list_mcp_resources new_context
		report_agent_job_result request_user_input request_user_input_async resume_agent send_input send_message
		send_message_to_user_async sleep tool_search update_goal update_plan wait wait_agent write_stdin`},
	// A hook gets the name of a tool's group and its own as one word.
	{kind: bookkeeping, names: `clockcurr_time clocksleep collaborationclose_agent collaborationfollowup_task
		collaborationinterrupt_agent collaborationlist_agent_models collaborationlist_agents collaborationsend_message
		collaborationwait_agent`},
}

func parseCodex(p object) (Event, error) {
	e, err := parseClaudeStyle(p, claudeStages, codexTools)
	e.Project = p.text("workspace_cwd")
	if e.Agent != "" { // A subagent's commands know only its own id.
		e.Session, e.Parent = e.Agent, e.Session
	}
	return e, err
}

func readCodex(r *Report, d object) {
	switch d.text("type") {
	case "item.completed":
		if d.textAt("item.type") == "agent_message" {
			r.Answer = d.textAt("item.text")
		}
	case "turn.completed":
		d.add(&r.InputTokens, "usage.input_tokens")
		d.add(&r.OutputTokens, "usage.output_tokens")
	case "turn.failed":
		r.Failure = cmp.Or(d.textAt("error.message"), jsonReply(d).Stdout)
	}
}
