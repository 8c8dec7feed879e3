package mcp

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// launchers start a server without being one.
var launchers = []string{
	"bash", "bun", "bunx", "deno", "dlx", "docker", "env", "exec", "go", "java", "node", "npm", "npx", "pipx", "pnpm",
	"podman", "python", "python3", "run", "sh", "uv", "uvx", "yarn",
}

// NameOf names a server after its program or package, without the version, so that an upgrade keeps its pins.
func NameOf(command []string) string {
	for _, word := range command {
		if strings.HasPrefix(word, "-") || strings.Contains(word, "=") && !strings.Contains(word, "==") {
			continue
		}
		if name := stem(filepath.ToSlash(word)); name != "" && !slices.Contains(launchers, name) {
			return name
		}
	}
	return "server"
}

// stem is the last part of a path that says which server it is.
func stem(word string) string {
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
