package install

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"
)

var codex = runtime{
	name: "codex", programs: []string{"codex"}, traces: []string{".codex"}, skills: sharedSkills,
	parts: codexParts, user: codexTrust,
	guard:   codexHooks.guard(guardLine("codex")),
	payload: snakePayload("PreToolUse", "Bash"), obstacles: codexObstacles,
	can: Abilities{Stop: true, Timeout: true, Subfolder: true, Gap: "its hosted web search has no hook"},
}

const codexSettings = ".codex/config.toml"

var codexHooks = hookFile{
	".codex/hooks.json", []string{"PreToolUse", "PostToolUse", "SessionStart", "Stop", "SessionEnd"},
	func(event string, guard bool) any { return group(codexHandler(event, guard)) },
}

func codexHandler(event string, guard bool) handler {
	h := blockingHandler("codex", guard)
	if event == "SessionEnd" {
		h.Timeout = 3 // Codex allows no more, and warns on every run
	}
	return h
}

func codexConfig() string { return userPath("CODEX_HOME", ".codex", "config.toml") }

func codexParts(p *project) []part {
	// What is typed into a running terminal fires no hook.
	return append(codexHooks.parts(), p.instructions("AGENTS.md"), set(codexSettings, false, "features", "unified_exec_tty"))
}

var capital = regexp.MustCompile(`\B[A-Z]`)

// codexTrust is what Codex records when a person trusts the project, and then uah's hooks and no others.
func codexTrust(p *project) []part {
	parts := []part{set(codexConfig(), "trusted", "projects", p.Repo.Root, "trust_level")}
	for i, hook := range codexHooks.parts() {
		groups, _ := p.setting(hook.path, hook.entry.Path...).([]any)
		event := strings.ToLower(capital.ReplaceAllString(codexHooks.events[i], "_$0"))
		key := fmt.Sprintf("%s:%s:%d:0", p.shared.absolute(hook.path), event, slices.IndexFunc(groups, hook.entry.Is))
		parts = append(parts, set(codexConfig(), codexHash(event, codexHandler(codexHooks.events[i], i == 0)), "hooks", "state", key, "trusted_hash"))
	}
	return parts
}

// codexHash digests a hook with its defaults filled in and its keys sorted, as Codex does.
func codexHash(event string, h handler) string {
	fields := map[string]any{"async": false}
	var written map[string]any
	_ = json.Unmarshal(encode(h, ""), &written) // it came from encode
	maps.Copy(fields, written)
	return digestValue(map[string]any{"event_name": event, "hooks": []any{fields}})
}

func codexObstacles(ctx context.Context, p *project) (found []Check) {
	for _, path := range []string{codexSettings, codexConfig()} {
		if p.setting(path, "features", "hooks") == false {
			return []Check{p.switchedOff(path, "features.hooks")}
		}
	}
	if data, _, _ := p.shared.read(codexHooks.path); data != nil && !json.Valid(data) {
		return []Check{{
			Status: Failed, Detail: "it ignores " + codexHooks.path + ", which is not strict JSON",
			Next: "save it as UTF-8 with no byte order mark, comments or trailing commas",
		}}
	}
	if p.setting(codexSettings, "features", "unified_exec_tty") != false {
		found = append(found, Check{Status: Warning, Detail: "what the agent types into a terminal is unseen", Next: "in " + codexSettings + ", set features.unified_exec_tty = false"})
	}
	trusted, asked := askCodex(ctx, p.Repo.Root)
	if !asked {
		trusted = !slices.ContainsFunc(codexTrust(p), func(want part) bool { return !want.entry.Is(p.setting(want.path, want.entry.Path...)) })
	}
	if !trusted {
		found = append(found, untrusted("until the project and its hooks are trusted, tools run and hooks do not", "trust the project in Codex, then each uah hook under /hooks"))
	}
	return found
}

// askCodex has the client itself say whether it will run the hooks, since its digest is no public promise.
func askCodex(ctx context.Context, root string) (trusted, asked bool) {
	if !exists(codexConfig()) {
		return false, false // nothing is trusted, and starting Codex would create its home
	}
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	server := exec.CommandContext(ctx, "codex", "app-server")
	server.Dir, server.WaitDelay = root, time.Second
	stdin, _ := server.StdinPipe()
	stdout, err := server.StdoutPipe()
	if err != nil || server.Start() != nil {
		return false, false
	}
	defer func() { _, _ = stdin.Close(), server.Wait() }()
	context.AfterFunc(ctx, func() { _ = stdout.Close() })
	fmt.Fprintf(stdin, `{"id":1,"method":"initialize","params":{"clientInfo":{"name":"uah","version":"1"}}}
{"method":"initialized"}
{"id":2,"method":"hooks/list","params":{"cwds":[%s]}}
`, encode(root, ""))
	for replies := json.NewDecoder(bufio.NewReader(stdout)); ; {
		var reply struct {
			ID     int
			Result struct {
				Data []struct {
					Hooks []struct {
						Command, TrustStatus string
						Enabled              bool
					}
				}
			}
		}
		if replies.Decode(&reply) != nil || reply.ID == 2 && len(reply.Result.Data) == 0 {
			return false, false
		}
		if reply.ID != 2 {
			continue
		}
		running := 0
		for _, hook := range reply.Result.Data[0].Hooks {
			if strings.HasPrefix(hook.Command, hookCall("codex")) && hook.Enabled && hook.TrustStatus == "trusted" {
				running++
			}
		}
		return running >= len(codexHooks.events), true
	}
}
