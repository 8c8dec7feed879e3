package runtimes

var hermes = Runtime{
	Name: "hermes", marks: "HERMES_SESSION_ID", sessionMark: "HERMES_SESSION_ID",
	parse: parseHermes, reply: replyHermes,
	Setup: Setup{
		Programs: []string{"hermes"}, Traces: []string{".hermes.md"}, Skills: sharedSkills, UserHooksOnly: true,
		Detect: detectHermes, Shared: hermesParts, User: hermesUserParts,
		Guard: hermesGuard, Probe: hermesProbe, Obstacles: hermesObstacles,
		Can: Abilities{Stop: true, Timeout: true, Subfolder: true, Gap: "it can be sent back only after an edit"},
	},
	Headless: Headless{Command: "hermes --yolo --usage-file " + UsageArgument + " -z " + PromptArgument, read: readHermes},
}

// Only pre_llm_call can add context, so the first one stands for the start.
var hermesStages = stages{
	{Start, "pre_llm_call"}, {PreTool, "pre_tool_call"}, {PostTool, "post_tool_call"}, {Stop, "pre_verify"}, {End, "on_session_finalize"},
	{Ignored, "on_session_start on_session_end on_session_reset post_llm_call subagent_start subagent_stop"},
}

var hermesTools = tools{
	{names: "terminal", kind: shell, command: "command", dir: "workdir"},
	{names: "process process_manage", kind: bookkeeping, command: "data"},
	{names: "execute_code", kind: code, content: "code", language: "python"},
	{names: "read_file", kind: read, paths: "path"},
	{names: "search_files", kind: search, paths: "path", pattern: "pattern", glob: "file_glob"},
	{names: "write_file", kind: write, paths: "path", content: "content"},
	{names: "patch", kind: edit, paths: "path", content: "new_string", patch: "patch"},
	{names: "web_extract browser_navigate", kind: fetch, urls: "urls url"},
	{names: "web_search", kind: fetch, content: "query"},
	{names: `browser_back browser_get_images browser_scroll browser_snapshot browser_vision clarify delegate_task memory session_search
		skill_view skills_list todo todo_list`, kind: bookkeeping},
}

func parseHermes(p object) (Event, error) {
	e, err := parseClaudeStyle(p, hermesStages, hermesTools)
	extra := p.object("extra")
	e.Call.ID, e.Again = extra.text("tool_call_id"), extra.nonZero("attempt")
	e.Call.asJoinedMCP("mcp_", "_")
	switch {
	case e.Stage == Start && extra["is_first_turn"] == false:
		e.Stage = Ignored
	case e.Stage == PostTool && !lists("ok success", extra.text("status")) && extra.has("status"):
		e.Stage, e.Error = ToolFailure, extra.text("error_message", "status")
	}
	switch call := &e.Call; {
	case call.Kind == bookkeeping && call.Command != "":
		call.Kind = shell // typed into a running process
	case call.Tool == "patch" && p.object("tool_input").text("mode") == "patch":
		call.Kind = patch // whatever path is given beside it
	}
	return e, err
}

func replyHermes(e Event, a Answer) Reply {
	switch {
	case e.Stage == Stop && a.Verdict < Pass:
		return jsonReply(object{"action": "continue", "message": a.Text})
	case a.Verdict < Pass:
		return jsonReply(object{"action": "block", "message": a.Text})
	case e.Stage == Start && a.Text != "":
		return jsonReply(object{"context": a.Text})
	}
	return Reply{}
}

// readHermes reads the usage file. The answer is plain text on standard output.
func readHermes(r *Report, d object) {
	d.add(&r.InputTokens, "input_tokens")
	d.add(&r.OutputTokens, "output_tokens")
	d.add(&r.CostUSD, "estimated_cost_usd")
	if d.nonZero("failed") {
		r.Failure = "it reports that the run failed"
	}
}
