package runtimes

var codex = Runtime{name: "codex", marks: "CODEX_THREAD_ID CODEX_SANDBOX CODEX_CI", parse: parseCodex, reply: replyClaude}

var codexTools = tools{
	{names: "Bash shell shell_command local_shell", kind: shell, command: "command", dir: "workdir"},
	{names: "exec_command", kind: shell, command: "cmd", dir: "workdir"},
	{names: "apply_patch", kind: patch, patch: "command input"},
	{names: "view_image", kind: read, paths: "path"},
	{names: "web_search", kind: fetch, content: "query"},
	{kind: bookkeeping, names: `Agent close_agent create_goal get_goal list_agents list_mcp_resource_templates list_mcp_resources
		request_user_input resume_agent send_input send_message spawn_agent tool_search update_goal update_plan wait wait_agent`},
}

func parseCodex(p object) (Event, error) {
	e, err := parseClaudeStyle(p, claudeStages, codexTools)
	e.Project = p.text("workspace_cwd")
	return e, err
}
