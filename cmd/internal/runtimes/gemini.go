package runtimes

import (
	"path"
	"strings"
)

var gemini = Runtime{
	Name: "gemini", marks: "GEMINI_CLI",
	parse: parseGemini, reply: replyGemini,
	route:      route{holder: geminiHolder, program: hookPath, rewrite: rewriteGemini, unwrap: unwrapGemini},
	Transcript: geminiTranscript,
	Setup: Setup{
		Programs: []string{"gemini"}, Traces: []string{".gemini", "GEMINI.md"},
		Skills: sharedSkills, Shared: geminiParts, Clone: geminiRouteParts, User: geminiUserParts,
		Guard: geminiGuard, Probe: geminiProbe, Obstacles: geminiObstacles, Holding: geminiHolding,
		Can: Abilities{Stop: true, Gap: "in a subfolder it runs only the user's own hooks, which uah init --user adds"},
	},
	Headless: Headless{Command: "gemini -o json --yolo", read: readGemini},
}

var geminiStages = stages{
	{Start, "SessionStart"}, {PreTool, "BeforeTool"}, {PostTool, "AfterTool"}, {Stop, "AfterAgent"}, {End, "SessionEnd"},
	{Ignored, "BeforeAgent BeforeModel AfterModel BeforeToolSelection Notification PreCompress"},
}

var geminiTools = tools{
	{names: "run_shell_command", kind: shell, command: "command", dir: "dir_path directory"},
	{names: "read_file", kind: read, paths: "file_path absolute_path"},
	{names: "read_many_files", kind: read, paths: "include paths"},
	{names: "grep_search search_file_content", kind: search, paths: "dir_path path", pattern: "pattern", glob: "include_pattern include"},
	{names: "glob list_directory", kind: list, paths: "dir_path path", glob: "pattern"},
	{names: "write_file", kind: write, paths: "file_path", content: "content"},
	{names: "replace", kind: edit, paths: "file_path", content: "new_string"},
	{names: "web_fetch", kind: fetch, urls: "url", content: "prompt"},
	{names: "google_web_search", kind: fetch, content: "query"},
	{names: "read_mcp_resource", kind: mcp},
	{names: "invoke_agent cli_help codebase_investigator", kind: bookkeeping, delegates: true},
	{kind: bookkeeping, names: `activate_skill ask_user complete_task enter_plan_mode exit_plan_mode
		get_internal_docs list_background_processes list_mcp_resources read_background_output save_memory
		tracker_add_dependency tracker_create_task tracker_get_task tracker_list_tasks tracker_update_task tracker_visualize
		update_topic write_todos`},
}

func parseGemini(p object) (Event, error) {
	e, err := parseClaudeStyle(p, geminiStages, geminiTools)
	e.doubles = true // it runs the project's hook and the user's
	if server := p.object("mcp_context"); server != nil && e.Call.Arguments != nil {
		e.Call.Kind, e.Call.Server, e.Call.ServerTool = mcp, server.text("server_name"), server.text("tool_name")
	}
	e.Call.asJoinedMCP("mcp_", "_")
	if e.Call.Tool == "web_fetch" {
		e.Call.URLs = append(e.Call.URLs, urlsIn(e.Call.Content)...)
	}
	if e.Call.Tool == "read_many_files" {
		e.Call.searchByPatterns()
	}
	if e.Call.IsCommandLine() {
		e.Call.Command = geminiLine(e.Call.Command)
	}
	// What a command prints comes inside marks of Gemini CLI's own.
	said := p.object("tool_response").text("llmContent")
	e.NotRun = p.object("tool_response").has("error") || strings.HasPrefix(said, "Command injection detected") || strings.HasPrefix(said, "Command was cancelled by user before")
	if response := p.object("tool_response"); e.Stage == PostTool && response.has("error") {
		e.Stage, e.Error = ToolFailure, response.object("error").text("message")
	} else if failure, failed := exitCode(response.text("llmContent"), "\nExit Code: "); e.Stage == PostTool && e.Call.Kind == shell && failed {
		e.Stage, e.Error = ToolFailure, failure
	}
	return e, err
}

// searchByPatterns turns the reading of files that are named by patterns into a search of their folders.
func (c *Call) searchByPatterns() {
	var names []string
	for i, pattern := range c.Paths {
		wildcard := strings.IndexAny(pattern, "*?{")
		if wildcard < 0 {
			continue
		}
		c.Kind, c.Pattern, c.Paths[i] = search, ".", path.Dir(pattern[:wildcard+1])
		if name := path.Base(pattern); strings.Trim(name, "*") != "" {
			names = append(names, name)
		}
	}
	if c.Glob = strings.Join(names, ","); len(names) > 1 {
		c.Glob = "{" + c.Glob + "}"
	}
}

// urlsIn finds the addresses in prose.
func urlsIn(prompt string) []string {
	var urls []string
	for word := range strings.FieldsSeq(prompt) {
		if scheme, rest, ok := strings.Cut(word, "://"); ok {
			start := strings.LastIndexAny(scheme, "\"'`(<[=:,") + 1
			urls = append(urls, scheme[start:]+"://"+strings.TrimRight(rest, "\"'`)>.,;"))
		}
	}
	return urls
}

func replyGemini(e Event, a Answer) Reply {
	switch {
	case e.Stage != PreTool:
		return replyClaude(e, a)
	case a.Verdict < Pass:
		return jsonReply(object{"decision": "deny", "reason": a.Text})
	}
	return Reply{}
}

func readGemini(r *Report, d object) {
	r.Answer, r.Failure = d.text("response"), d.textAt("error.message")
	models := d.object("stats").object("models")
	for name := range models {
		models.object(name).add(&r.InputTokens, "tokens.input", "tokens.cached")
		models.object(name).add(&r.OutputTokens, "tokens.candidates", "tokens.thoughts")
	}
}
