package effects

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/engine/internal/effects/inline"
	"github.com/universal-agent-harness/uah/engine/internal/effects/programs"
)

// named turns a path as a runtime's tool takes it into one that the analysis can use.
func (a *Analysis) named(path string) string {
	home, rest := a.tilde(withoutHoles(path))
	return home + rest
}

// Read adds the effects of showing a file.
func (a *Analysis) Read(path string) { a.read(a.named(path)) }

// Search adds the effects of showing the lines that match a pattern, in a file
// or under a folder. Like ripgrep, the runtimes' tools skip what git ignores.
func (a *Analysis) Search(path, glob, pattern string) {
	args := []string{"--regexp=" + withoutHoles(pattern), "--ignore-case", "--hidden"}
	for _, glob := range splitGlobs(withoutHoles(glob)) {
		args = append(args, "--glob="+glob)
	}
	a.grep(&command{Use: programs.Read("rg", append(args, "--", a.named(path))), program: "rg"})
}

// Write adds the effects of writing or editing a file.
func (a *Analysis) Write(path string) { a.write(a.named(path)) }

// Overwrite adds the effects of giving a file all of its content.
func (a *Analysis) Overwrite(path, content string) {
	a.Write(path)
	a.noteContent(a.named(path), content, false)
}

// Edit adds the effects of replacing parts of a file. With no replacements, any part may change.
func (a *Analysis) Edit(path string, replacements []Replacement) {
	a.Write(path)
	a.noteReplacements(a.named(path), replacements)
}

// Delete adds the effects of deleting a file or folder.
func (a *Analysis) Delete(path string) { a.delete(a.named(path)) }

// Fetch adds the effects of requesting a URL.
func (a *Analysis) Fetch(url string) {
	a.markSettings(withoutHoles(url))
	c := &command{}
	a.reach(c, withoutHoles(url))
	a.noteFetch(c.hosts, url)
}

// Code adds the effects of running a program's text.
func (a *Analysis) Code(language, code string) {
	c := &command{Use: &programs.Use{Command: language}, program: language}
	a.Fact("build", language)
	a.code(c, language, withoutHoles(code))
	a.shown(c.out)
}

// MCP adds the effects of calling an MCP tool. The verb in the tool's name says
// what it does, and the names of its arguments say to what.
func (a *Analysis) MCP(name, tool string, arguments json.RawMessage) {
	var fields map[string]any
	_ = json.Unmarshal(arguments, &fields) // Anything but an object names nothing.
	kind := "unknown-tool"
	words := splitWords(tool)
	for _, rank := range []string{"(mcp-grave)", "(mcp-verb)"} {
		if i := slices.IndexFunc(words, func(word string) bool { return programs.Listed(rank, word) }); i >= 0 {
			kind = programs.Classify(rank, words[i])[0]
			break
		}
	}
	described := a.env.Table.Tool(strings.TrimSuffix(name, "/"+tool), tool)
	for _, fact := range described {
		a.Fact(fact, name)
	}
	c := &command{Use: &programs.Use{Command: name}, program: name}
	explained := false
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		roles := programs.Classify("(mcp-argument)", key)
		for _, value := range texts(fields[key]) {
			if a.markSettings(withoutHoles(value)); isSecretName(key) {
				a.markNamed(withoutHoles(value))
			}
			explained = len(roles) > 0 && a.mcpArgument(c, roles[0], kind, words, withoutHoles(value)) || explained
		}
	}
	if len(described) == 0 && (!explained || kind != "unknown-tool" && kind != "change") {
		a.Fact(strings.Replace(kind, "change", "unknown-tool", 1), name)
	}
	a.Fact("contact", name)
	a.noteMCP(name)
	a.shown(c.out)
}

// mcpArgument follows one argument, and reports whether it accounts for all that the tool does.
func (a *Analysis) mcpArgument(c *command, role, kind string, tool []string, value string) bool {
	onFiles := slices.ContainsFunc(tool, func(word string) bool { return programs.Listed("(mcp-files)", word) }) && len(tool) <= 3
	switch {
	case role == "shell":
		c.print(a.shell(value, c.program, ""))
	case role == "sql" && inline.IsSQL(value) && !slices.Contains(tool, "search"):
		a.statements(c, value, false)
	case role == "url":
		before := len(c.hosts)
		a.reach(c, value)
		a.noteSend(c.hosts[before:], SendsText, value)
		return false
	case role == "path" && kind == "query":
		a.Read(value)
	case role == "path" && onFiles && kind == "wipe-data":
		a.Delete(value)
	case role == "path" && onFiles && kind == "change":
		a.Write(value)
	default:
		return false
	}
	return true
}

func texts(value any) (found []string) {
	switch value := value.(type) {
	case string:
		return []string{value}
	case []any:
		for _, element := range value {
			found = append(found, texts(element)...)
		}
	}
	return found
}
