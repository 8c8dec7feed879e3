package runtimes

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"
)

// codexProfile names the permission profile that holds the plan in Codex's own sandbox.
const codexProfile = "uah"

// Codex runs the original line unless the new one comes with "allow". It still applies its rules and prompts.
func rewriteCodex(reply, arguments object) {
	output := object{"hookEventName": "PreToolUse", "permissionDecision": "allow", "updatedInput": arguments}
	if context := reply.textAt("hookSpecificOutput.additionalContext"); context != "" {
		output["additionalContext"] = context
	}
	reply["hookSpecificOutput"] = output
}

// uah's launcher cannot work inside Codex's sandbox, and only the transcript tells whether that is on.
func codexHolder(e Event, s Surroundings) Holder {
	switch turn := codexTurn(e.transcript); {
	case turn.textAt("active_permission_profile.id") == codexProfile:
		return Sandbox
	case turn.textAt("sandbox_policy.type") == "danger-full-access":
		return LauncherIfRewritten
	case turn == nil && s.startedWith("codex", "--dangerously-bypass-approvals-and-sandbox", "--yolo", "danger-full-access"):
		return LauncherIfRewritten
	}
	return Nothing
}

// codexTranscripts maps each transcript to how far it has been read, so that a server reads no line twice.
var codexTranscripts sync.Map

type codexReading struct {
	offset int64
	turn   object
}

// codexTurn returns the settings of a transcript's latest turn, or nil.
func codexTurn(path string) object {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	transcript, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer transcript.Close()
	stored, _ := codexTranscripts.Load(path)
	reading, _ := stored.(codexReading)
	if _, err := transcript.Seek(reading.offset, io.SeekStart); err != nil {
		return nil
	}
	for lines := bufio.NewReader(transcript); ; {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			codexTranscripts.Store(path, reading)
			return reading.turn
		}
		reading.offset += int64(len(line))
		if !bytes.Contains(line, []byte(`"turn_context"`)) {
			continue
		}
		if record, _ := decodePayload(line); record.text("type") == "turn_context" {
			reading.turn = record.object("payload")
		}
	}
}

// CodexSandbox is what varies in the permission profile that Codex is given.
type CodexSandbox struct {
	// Hide and ReadOnly start from the worktree's root.
	Hide     []string `json:"hide,omitempty"`
	ReadOnly []string `json:"read_only,omitempty"`
	// Home, if it is set, stands for [Confinement.HomeSecrets].
	Home *[]string `json:"home,omitempty"`
}

// detectCodex decides whether the project's settings are to choose uah's permission profile.
// Once they do, each clone only adds the secret files that it has.
func detectCodex(p Project) {
	if p.Confinement == nil {
		p.CodexSandbox = nil
		return
	}
	if p.CodexSandbox == nil && (codexOwnChoice(p) == "" || p.Setting(codexSettings, "default_permissions") == codexProfile) {
		p.CodexSandbox = &CodexSandbox{}
	}
	if sandbox := p.CodexSandbox; sandbox != nil {
		sandbox.Hide = p.fromRoot(sandbox.Hide, codexPatterns(p.Confinement.Plan.Hide))
		sandbox.ReadOnly = p.fromRoot(sandbox.ReadOnly, p.Confinement.Plan.ReadOnly)
		// Codex does not start if several absent paths would need one placeholder, as in a home folder that it may write.
		sandbox.Home = nil
		if slices.ContainsFunc(p.Confinement.Plan.Write, func(dir string) bool { return strings.HasPrefix(p.Home+"/", dir+"/") }) {
			present := slices.DeleteFunc(slices.Clone(p.Confinement.HomeSecrets), func(path string) bool { return !p.Has(p.Home + path[1:]) })
			sandbox.Home = &present
		}
	}
}

// codexPatterns writes each file's path as a pattern that matches only it. Where a file is absent,
// as in another clone, Codex would put a placeholder for a plain path, and at times fail to start.
func codexPatterns(paths []string) (patterns []string) {
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			last, size := utf8.DecodeLastRuneInString(path)
			escaped := strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]").Replace(filepath.Base(path[:len(path)-size] + "_"))
			path = filepath.Join(filepath.Dir(path), strings.TrimSuffix(escaped, "_")+"["+string(last)+"]")
		}
		patterns = append(patterns, path)
	}
	return patterns
}

// codexOwnChoice names a choice of the user's that uah's permission profile would override.
// Under a profile that hides files, Codex no longer lets an allow rule take a command out of its sandbox.
func codexOwnChoice(p Project) string {
	for _, path := range []string{codexSettings, codexConfig(p)} {
		for _, key := range []string{"sandbox_mode", "default_permissions", "sandbox_workspace_write"} {
			if value := p.Setting(path, key); value != nil && value != "workspace-write" && value != ":workspace" && value != codexProfile {
				return key + " in " + p.Show(path)
			}
		}
	}
	for _, dir := range []string{filepath.Join(p.Root, ".codex"), filepath.Dir(codexConfig(p))} {
		rules, _ := filepath.Glob(filepath.Join(dir, "rules", "*.rules"))
		for _, path := range rules {
			// A rule with no decision allows.
			text := string(p.Read(path))
			if strings.Count(text, "prefix_rule(") > strings.Count(text, `"prompt"`)+strings.Count(text, `"forbidden"`) {
				return "the allow rules in " + p.Show(path)
			}
		}
	}
	return ""
}

// codexSandboxParts only narrow the sandbox that Codex has by default.
func codexSandboxParts(p Project) []Part {
	if p.Confinement == nil || p.CodexSandbox == nil {
		return nil
	}
	var profile strings.Builder
	list := func(paths []string, access string) {
		for _, path := range paths {
			fmt.Fprintf(&profile, "%s = %q\n", strconv.Quote(path), access)
		}
	}
	fmt.Fprintf(&profile, "[permissions.%[1]s]\nextends = \":workspace\"\n[permissions.%[1]s.filesystem]\n", codexProfile)
	if home := p.CodexSandbox.Home; home != nil {
		list([]string{"~/"}, "read")
		list(*home, "deny")
	} else {
		list(p.Confinement.HomeSecrets, "deny")
	}
	fmt.Fprintf(&profile, "[permissions.%s.filesystem.\":workspace_roots\"]\n", codexProfile)
	list(p.CodexSandbox.Hide, "deny")
	list(p.CodexSandbox.ReadOnly, "read")
	return []Part{set(codexSettings, codexProfile, "default_permissions"), {Kind: Section, Path: codexSettings, Text: profile.String()}}
}

func codexHolding(p Project) Holding {
	const network = "for the network, add [permissions." + codexProfile + ".network] and enabled = true to " + codexSettings
	own := codexOwnChoice(p)
	switch chosen := p.Setting(codexSettings, "default_permissions") == codexProfile; {
	case chosen && own != "":
		return Holding{Sandbox, "its own sandbox holds the plan, which overrides " + own, "to keep your own, start it with --sandbox MODE"}
	case chosen && p.Setting(codexSettings, "permissions", codexProfile, "network", "enabled") == nil:
		return Holding{Sandbox, "its own sandbox holds the plan; even an approved command then has no network", network}
	case chosen:
		return Holding{Holder: Sandbox, Detail: "its own sandbox holds the plan as it was at the last uah init"}
	case p.launches() && (p.Setting(codexSettings, "sandbox_mode") == "danger-full-access" || p.Setting(codexConfig(p), "sandbox_mode") == "danger-full-access"):
		return Holding{Holder: Launcher}
	case own != "":
		return Holding{
			Detail: "its own sandbox lacks the plan, which would override " + own,
			Next:   `to accept that, put default_permissions = "` + codexProfile + `" first in ` + codexSettings + ", then: uah init",
		}
	}
	return Holding{Detail: "its own sandbox lacks the plan", Next: "uah init"}
}
