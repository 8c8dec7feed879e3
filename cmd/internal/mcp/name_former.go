package mcp

import (
	"cmp"
	"context"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/universal-agent-harness/uah/engine"
)

// FormerNameOf is the name that release 1 gave a server, often after a flag's value.
// Users stored pins and levels under it, so this must never change.
func FormerNameOf(command []string) string {
	skipped := words("bash bun bunx deno dlx docker env exec go java node npm npx pipx pnpm podman python python3 run sh uv uvx yarn")
	for _, word := range command {
		if strings.HasPrefix(word, "-") || strings.Contains(word, "=") && !strings.Contains(word, "==") {
			continue
		}
		if name := formerStem(filepath.ToSlash(word)); name != "" && !slices.Contains(skipped, name) {
			return name
		}
	}
	return unnamed
}

func formerStem(word string) string {
	for _, part := range slices.Backward(strings.Split(word, "/")) {
		part = strings.TrimPrefix(part, "@")
		if version := strings.IndexAny(part, "@:="); version >= 0 {
			part = part[:version]
		}
		part = strings.TrimSuffix(part, path.Ext(part))
		if !slices.Contains([]string{"", "build", "cli", "dist", "index", "main", "mcp", "server", "src"}, part) {
			return cmp.Or(strings.TrimPrefix(strings.TrimPrefix(part, "mcp-"), "server-"), part)
		}
	}
	return ""
}

// nameInRules returns the former name for as long as the rules know the tool by that one alone.
func (p *Proxy) nameInRules(ctx context.Context, tool string) string {
	if p.Former == "" || p.Former == p.Name {
		return p.Name
	}
	rules, err := p.Worktree.RulesInForce(ctx)
	if err != nil {
		return p.Name // deciding the call reports it
	}
	if knowsBy(rules, tool, p.Former, p.Name) && !knowsBy(rules, tool, p.Name, p.Former) {
		return p.Former
	}
	return p.Name
}

// knowsBy reports whether a level or a team's rule is about the tool under one name, and not under the other as well.
func knowsBy(rules *engine.Rules, tool, name, other string) bool {
	for pattern := range rules.Profile.Permissions.Tools {
		if matchesTool(pattern, name, tool) && !matchesTool(pattern, other, tool) {
			return true
		}
	}
	mention := regexp.MustCompile(`(^|[^\w./-])` + regexp.QuoteMeta(name) + "/")
	for _, layer := range rules.Policies.Layers()[1:] {
		for _, text := range layer.Files {
			if mention.MatchString(text) {
				return true
			}
		}
	}
	return false
}

// matchesTool lets a star match the slash too, as the built-in rules do.
func matchesTool(pattern, server, tool string) bool {
	flat := strings.NewReplacer("/", "\x00")
	matched, _ := doublestar.Match(flat.Replace(pattern), flat.Replace(server+"/"+tool)) // a bad pattern matches nothing
	return matched
}
