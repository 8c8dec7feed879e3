package runtimes

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// copilotApprovals is where Copilot keeps what a person has allowed for good, by repository.
const copilotApprovals = "permissions-config.json"

// copilotRule allows the two commands that a rewritten line adds.
func copilotRule(p Project) Part {
	approval := object{"kind": "commands", "commandIdentifiers": []string{HookProgram, "exit"}}
	return listed(copilotFile(p, copilotApprovals), approval, "locations", p.Root, "tool_approvals")
}

func copilotHolding(p Project) Holding {
	switch {
	case !p.launches():
		return Holding{}
	case p.lacks(copilotRule(p)):
		return Holding{Detail: "its commands are confined only while its own prompts are off", Next: UserStep}
	}
	return Holding{Holder: Launcher}
}

// copilotProgram is a bare name where that will be found, because Copilot asks about any path outside the repository.
func copilotProgram(s Surroundings) string {
	// The hook's own line may have added to the client's PATH, from this folder on.
	for _, dir := range filepath.SplitList(s.Getenv("PATH")) {
		if strings.HasSuffix(dir, "/"+Launchers) {
			break
		}
		if filepath.Join(dir, HookProgram) == s.Hook {
			return HookProgram
		}
	}
	return s.Hook
}

func copilotHolder(_ Event, s Surroundings) Holder {
	// Copilot also runs Claude Code's hooks, which do not rewrite for it.
	if _, err := os.Stat(filepath.Join(s.Root, copilotHooks.path)); err != nil {
		return Nothing
	}
	approvals := readJSON(s.userFile("COPILOT_HOME", ".copilot", copilotApprovals)).object("locations").object(s.Root).texts("tool_approvals")
	approved := slices.Contains(approvals, HookProgram) && slices.Contains(approvals, "exit")
	if copilotProgram(s) == HookProgram && (approved || s.startedWith("copilot", "--allow-all-tools")) || s.startedWith("copilot", "--allow-all", "--yolo") {
		return LauncherIfRewritten
	}
	return Nothing
}

func rewriteCopilot(reply, arguments object) { reply["modifiedArgs"] = arguments }
