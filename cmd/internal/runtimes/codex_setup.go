package runtimes

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"
)

const codexSettings = ".codex/config.toml"

var codexHooks = hookFile{
	".codex/hooks.json", []string{"PreToolUse", "PostToolUse", "SessionStart", "Stop", "SessionEnd"},
	func(form HookForm, event string, guard bool) any { return group(codexHandler(form, event, guard)) },
}

func codexHandler(form HookForm, event string, guard bool) handler {
	h := blockingHandler(form, "codex", guard)
	if event == "SessionEnd" {
		h.Timeout = 3 // Codex allows no more, and warns on every run
	}
	return h
}

func codexConfig(p Project) string { return p.userFile("CODEX_HOME", ".codex", "config.toml") }

func codexParts(p Project) []Part {
	// What is typed into a running terminal fires no hook.
	parts := append(codexHooks.parts(p), p.instructions("AGENTS.md"), set(codexSettings, false, "features", "unified_exec_tty"))
	return append(parts, codexSandboxParts(p)...)
}

func codexGuard(p Project) (string, error) { return p.HookForm.guard("codex"), codexHooks.check(p) }

// codexTrust is what Codex records when a person trusts the project, and then uah's hooks and no others.
func codexTrust(p Project) []Part {
	parts := []Part{set(codexConfig(p), "trusted", "projects", p.Root, "trust_level")}
	for i, hook := range codexHooks.parts(p) {
		groups, _ := p.Setting(hook.Path, hook.Keys...).([]any)
		index := slices.IndexFunc(groups, func(group any) bool { return p.Digest(group) == p.Digest(hook.Value) })
		event := snakeCase(codexHooks.events[i])
		key := fmt.Sprintf("%s:%s:%d:0", filepath.Join(p.Root, hook.Path), event, index)
		// Codex digests a hook with its defaults filled in.
		filled := struct {
			handler
			Async bool `json:"async"`
		}{handler: codexHandler(p.HookForm, codexHooks.events[i], i == 0)}
		hash := p.Digest(object{"event_name": event, "hooks": []any{filled}})
		parts = append(parts, set(codexConfig(p), hash, "hooks", "state", key, "trusted_hash"))
	}
	return parts
}

func snakeCase(name string) string {
	var snake strings.Builder
	for i, letter := range name {
		if i > 0 && unicode.IsUpper(letter) {
			snake.WriteByte('_')
		}
		snake.WriteRune(unicode.ToLower(letter))
	}
	return snake.String()
}

func codexObstacles(ctx context.Context, p Project) (found []Obstacle) {
	for _, path := range []string{codexSettings, codexConfig(p)} {
		if p.Setting(path, "features", "hooks") == false {
			return []Obstacle{p.switchedOff(path, "features.hooks")}
		}
	}
	if data := p.Read(codexHooks.path); data != nil && !json.Valid(data) {
		return []Obstacle{{
			Detail: "it ignores " + codexHooks.path + ", which is not strict JSON",
			Next:   "save it as UTF-8 with no byte order mark, comments or trailing commas",
		}}
	}
	if p.Setting(codexSettings, "features", "unified_exec_tty") != false {
		found = append(found, Obstacle{
			Partial: true, Detail: "what the agent types into a terminal is unseen",
			Next: "in " + codexSettings + ", set features.unified_exec_tty = false",
		})
	}
	trusted, asked := askCodex(ctx, p)
	if !asked {
		trusted = !slices.ContainsFunc(codexTrust(p), p.lacks)
	}
	if !trusted {
		found = append(found, untrusted("until the project and its hooks are trusted, tools run and hooks do not", "trust the project in Codex, then each uah hook under /hooks"))
	}
	return found
}

// askCodex has the client itself say whether it will run the hooks, since its digest is no public promise.
func askCodex(ctx context.Context, p Project) (trusted, asked bool) {
	if !p.Has(codexConfig(p)) {
		return false, false // nothing is trusted, and starting Codex would create its home
	}
	ctx, cancel := context.WithTimeout(ctx, HookSeconds*time.Second)
	defer cancel()
	server := exec.CommandContext(ctx, "codex", "app-server")
	server.Dir, server.WaitDelay = p.Root, time.Second
	stdin, _ := server.StdinPipe()
	stdout, err := server.StdoutPipe()
	if err != nil || server.Start() != nil {
		return false, false
	}
	defer func() { _, _ = stdin.Close(), server.Wait() }()
	context.AfterFunc(ctx, func() { _ = stdout.Close() })
	root, _ := json.Marshal(p.Root) // every string can be
	fmt.Fprintf(stdin, `{"id":1,"method":"initialize","params":{"clientInfo":{"name":"uah","version":"1"}}}
{"method":"initialized"}
{"id":2,"method":"hooks/list","params":{"cwds":[%s]}}
`, root)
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
			if strings.HasPrefix(hook.Command, p.HookForm.call("codex")) && hook.Enabled && hook.TrustStatus == "trusted" {
				running++
			}
		}
		return running >= len(codexHooks.events), true
	}
}
