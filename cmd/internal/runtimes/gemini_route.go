package runtimes

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Gemini CLI runs each command in a new bash, which first reads the script that BASH_ENV names.
// The call itself stays as it is, and so do the user's rules and prompts.
const (
	geminiScript    = "gemini-shell"
	geminiVariables = ".gemini/.env"
)

// These stand round a tool's line in what Gemini CLI gives to bash.
const (
	geminiJobsFile = "; _bgpids_file="
	geminiOpening  = "\n(\n  trap 'jobs -p > \"$_bgpids_file\"' EXIT\n"
	geminiClosing  = "\n)\n__code=$?\nexit $__code"
)

func geminiRouteParts(p Project) []Part {
	if !p.launches() || geminiOwnVariables(p) != "" {
		return nil
	}
	script := p.script(geminiScript, `# Each bash that Gemini CLI starts reads this. A tool's command is confined, and any other runs as it is.
case ${BASH_EXECUTION_STRING-} in shopt*'`+geminiJobsFile+`'*)
	unset BASH_ENV
	`+ProjectVariable+`=`+ShellQuote(p.Root)+` exec `+ShellQuote(p.Hook)+` `+ShellVerb+` gemini "$BASH_EXECUTION_STRING" ;;
esac
`)
	return []Part{script, {Kind: Section, Path: geminiVariables, Text: "BASH_ENV='" + script.Path + "'\n"}}
}

// geminiOwnVariables says why uah cannot set its variable. Gemini CLI reads only the nearest
// file of variables, so a new one must not hide a file that holds the user's own settings for it.
func geminiOwnVariables(p Project) string {
	if own := os.Getenv("BASH_ENV"); own != "" && filepath.Base(own) != geminiScript {
		return "BASH_ENV is set already"
	}
	if p.Tracks(geminiVariables) {
		return geminiVariables + " is committed"
	}
	files := []string{filepath.Join(p.Root, geminiVariables), filepath.Join(p.Root, ".env")}
	for dir := p.Root; dir != filepath.Dir(dir); {
		dir = filepath.Dir(dir)
		files = append(files, filepath.Join(dir, geminiVariables), filepath.Join(dir, ".env"))
	}
	files = append(files, geminiFile(p, ".env"), filepath.Join(p.Home, ".env"))
	nearest := slices.IndexFunc(files, func(path string) bool { return p.Read(path) != nil })
	if nearest <= 0 {
		return ""
	}
	// A project's own .env is for its programs, unless it names Gemini CLI's variables.
	text := strings.ToUpper(string(p.Read(files[nearest])))
	if nearest == 1 && !slices.ContainsFunc([]string{"GEMINI_", "GOOGLE_", "_PROXY"}, func(name string) bool { return strings.Contains(text, name) }) {
		return ""
	}
	return geminiVariables + " would hide " + p.Show(files[nearest])
}

func geminiHolding(p Project) Holding {
	const partly = "its commands are confined only with --yolo, because "
	switch {
	case !p.launches():
		return Holding{}
	case geminiOwnVariables(p) != "":
		return Holding{Detail: partly + geminiOwnVariables(p), Next: "put Gemini CLI's variables in an uncommitted " + geminiVariables + ", then: uah init"}
	case slices.ContainsFunc(geminiRouteParts(p), p.lacks):
		return Holding{Detail: partly + "this clone lacks " + geminiVariables, Next: "uah init"}
	}
	return Holding{Holder: Launcher}
}

// A rewritten line would change what Gemini CLI prompts for, so that way is only for when it prompts for nothing.
func geminiHolder(_ Event, s Surroundings) Holder {
	script := s.Getenv("BASH_ENV")
	if _, err := os.Stat(script); err == nil && filepath.Base(script) == geminiScript {
		return Launcher
	}
	if s.startedWith("gemini", "--yolo", "-y", "yolo", "--approval-mode=yolo") {
		return LauncherIfRewritten
	}
	return Nothing
}

func rewriteGemini(reply, arguments object) {
	reply["hookSpecificOutput"] = object{"hookEventName": "BeforeTool", "tool_input": arguments}
}

func unwrapGemini(text string) Command {
	head, rest, opened := strings.Cut(text, geminiOpening)
	line, closed := strings.CutSuffix(rest, geminiClosing)
	_, jobsFile, wrapped := strings.Cut(head, geminiJobsFile)
	if !opened || !closed || !wrapped || strings.Contains(head, "\n") {
		return Command{Line: geminiLine(text), Shell: "bash", After: text}
	}
	if unquoted, rest := unquoteWord(jobsFile); rest == "" {
		jobsFile = unquoted
	}
	return Command{Line: geminiLine(line), Shell: "bash", Before: head + geminiOpening, After: rest, Write: []string{jobsFile}}
}

// geminiLine is what Gemini CLI runs of a line: it drops the space round it, and an outer "bash -c".
func geminiLine(line string) string {
	for {
		line = strings.TrimSpace(line)
		shell, argument, _ := strings.Cut(line, " -c ")
		inner, rest := unquoteWord(argument)
		if !lists("sh bash zsh /bin/sh /bin/bash /bin/zsh /usr/bin/bash", shell) || inner == "" || rest != "" {
			return line
		}
		line = inner
	}
}
