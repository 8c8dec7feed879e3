package mcp

import (
	"cmp"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/internal/patterns"
)

// unnamed is the name of a server whose command says nothing of it, such as "python server.py".
const unnamed = "server"

// NameOf names a server after its program, package or image, without the version, so that an upgrade keeps its pins.
func NameOf(command []string) string {
	var current launcher
	for i := 0; i < len(command); i++ {
		word := command[i]
		flag, value, joined := strings.Cut(word, "=")
		isFlag := strings.HasPrefix(word, "-") || current.slashFlags && strings.HasPrefix(word, "/") && len(word) == 2
		if isFlag && !joined && current.takesValue(flag) && i+1 < len(command) {
			i++
			value = command[i]
		}
		switch next, launches := launchers[launcherName(word)]; {
		case isFlag && current.runsLine(flag):
			return NameOf(slices.Concat(strings.Fields(value), command[i+1:]))
		case isFlag && slices.Contains(current.naming, flag) && stem(value) != "":
			return stem(value)
		case isFlag, assignment().MatchString(word), slices.Contains(current.verbs, word), word == "&&":
		case launches:
			current = next
			i += next.skips
		default:
			return programName(word, command[i+1:])
		}
	}
	return unnamed
}

var (
	assignment = patterns.Lazy(`^\w+=([^=]|$)`)
	// versionEnding matches a version in a file's name, as in wiki-1.2.3-all.jar.
	versionEnding = patterns.Lazy(`[-_]v?\d+\.\d.*$`)
	majorVersion  = patterns.Lazy(`^v\d+$`)
)

// programName names a bridge to a remote server after that server's host.
func programName(program string, args []string) string {
	name := stem(program)
	if slices.Contains([]string{"remote", "proxy", "supergateway"}, name) {
		for _, arg := range args {
			if address, err := url.Parse(arg); err == nil && strings.HasPrefix(address.Scheme, "http") && address.Host != "" {
				return address.Hostname()
			}
		}
	}
	return cmp.Or(name, unnamed)
}

// stem is the last part of a path, a package or an image that says which server it is.
func stem(word string) string {
	word = strings.ReplaceAll(word, `\`, "/")
	for _, registry := range []string{"npm:", "jsr:"} {
		word = strings.TrimPrefix(word, registry)
	}
	for _, part := range slices.Backward(strings.Split(word, "/")) {
		part = strings.TrimPrefix(part, "@")
		if version := strings.IndexAny(part, "@:=<>~[#"); version >= 0 {
			part = part[:version]
		}
		part = versionEnding().ReplaceAllString(part, "")
		part = strings.TrimSuffix(part, path.Ext(part))
		if !slices.Contains(generic, part) && !majorVersion().MatchString(part) {
			return cmp.Or(strings.TrimPrefix(strings.TrimPrefix(part, "mcp-"), "server-"), part)
		}
	}
	return ""
}

// generic are the parts of a path that any server's could have.
var generic = []string{"", ".", "build", "cli", "dist", "index", "main", "mcp", "server", "src"}

// launcherName drops the folder, the version and the ending from a name such as /usr/bin/python3.12 or npx.cmd.
func launcherName(word string) string {
	name := strings.ToLower(path.Base(filepath.ToSlash(strings.ReplaceAll(word, `\`, "/"))))
	name = strings.TrimSuffix(strings.TrimSuffix(name, ".exe"), ".cmd")
	name, _, _ = strings.Cut(name, "@")
	return strings.TrimRight(name, "0123456789.")
}
