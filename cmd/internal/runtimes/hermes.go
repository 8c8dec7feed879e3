package runtimes

import "strings"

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
	{names: "process process_manage", when: "data", kind: shell, command: "data"}, // typed into a running process
	{names: "execute_code", kind: code, content: "code", language: "python"},
	{names: "read_file", kind: read, paths: "path"},
	{names: "search_files", kind: search, paths: "path", pattern: "pattern", glob: "file_glob"},
	{names: "write_file", kind: write, paths: "path", content: "content"},
	{names: "patch", kind: edit, paths: "path", content: "new_string", patch: "patch"},
	{names: "web_extract browser_navigate kanban_attach_url", kind: fetch, urls: "urls url"},
	{names: "web_search x_search", kind: fetch, content: "query"},
	{names: "vision_analyze", when: "image_url=http://*,https://*", kind: fetch, urls: "image_url"},
	{names: "vision_analyze", when: "image_url=data:*", kind: bookkeeping},
	{names: "video_analyze", when: "video_url=http://*,https://*", kind: fetch, urls: "video_url"},
	{names: "vision_analyze video_analyze", kind: read, paths: "image_url video_url"},
	{names: "kanban_complete", when: "artifacts", kind: read, paths: "artifacts"},
	{names: "browser_console", when: "expression"}, // it runs in the page, where it cannot be followed
	{names: "cronjob cronjob_manage", when: "action=list", kind: bookkeeping},
	{names: "delegate_task", kind: bookkeeping, delegates: true},
	{kind: bookkeeping, names: `browser_back browser_close browser_console browser_get_images browser_scroll browser_snapshot
		browser_vision clarify focus_pane ha_get_state ha_list_entities ha_list_services kanban_attachments
		kanban_block kanban_comment kanban_complete kanban_create kanban_heartbeat kanban_link kanban_list
		kanban_request_changes kanban_request_review kanban_show kanban_unblock memory process process_manage project_list
		react_to_message read_terminal session_search show_tip skill_view skills_list todo todo_list tool_describe tool_search`},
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
	if e.Call.Tool == "patch" && p.object("tool_input").text("mode") == "patch" {
		e.Call.Kind = patch // whatever path is given beside it
	}
	for i, path := range e.Call.Paths {
		if strings.HasSuffix(e.Call.Tool, "_analyze") {
			e.Call.Paths[i] = strings.TrimPrefix(path, "file://")
		}
	}
	// The payload's folder is that of Hermes's own process.
	e.Project, e.Terminal = e.Dir, hermesTerminal(e, p)
	return e, err
}

// Hermes's file tools follow its terminal. A command with a folder of its own, or in the background, does not move it.
func hermesTerminal(e Event, p object) Terminal {
	t := Terminal{Follows: true, Start: "TERMINAL_CWD"}
	extra := p.object("extra")
	if e.Call.Tool != "terminal" || e.Call.Dir != "" || p.object("tool_input").nonZero("background") || extra.text("status") == "blocked" {
		return t
	}
	result := extra.object("result")
	if result == nil {
		result, _ = decodePayload([]byte(extra.text("result"))) // there is none before the call
	}
	t.Moves, t.Reported = true, result.text("cwd")
	t.Succeeded = e.Stage == PostTool && !result.nonZero("exit_code")
	// These codes stand for a command that could not start, ran out of time, or was interrupted.
	t.Finished = t.Succeeded || result.has("exit_code") && !lists("-1 124 130", result.textAt("exit_code"))
	return t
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
