package runtimes

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// The kinds of call, as the engine names them.
const (
	shell       = "shell"
	read        = "read"
	search      = "search"
	list        = "list"
	write       = "write"
	edit        = "edit"
	patch       = "patch"
	remove      = "delete"
	fetch       = "fetch"
	mcp         = "mcp"
	code        = "code"
	bookkeeping = "bookkeeping"
)

// tool says which arguments of a runtime's tools hold what. Names are separated by spaces.
type tool struct {
	names, kind                         string
	command, dir, paths, content, patch string
	urls, pattern, glob                 string
	// when limits the entry to some calls of the tool. It holds conditions that must all be met: an argument's
	// name, if that must be given, or NAME=VALUE,VALUE. A value may end in *. The first entry that fits is used.
	when string
	// These are values, not arguments' names. line is the command that does what the tool does.
	language, line string
	// delegates is true of a tool that starts a subagent.
	delegates bool
}

type tools []tool

// call reads a tool's arguments. A tool that is not listed has no kind, and keeps them whole.
func (ts tools) call(name string, arguments any) (Call, error) {
	if name == "" {
		return Call{}, errors.New("it names no tool")
	}
	// Some runtimes wrap the arguments in a string.
	if text, ok := arguments.(string); ok {
		if inner, err := decodePayload([]byte(text)); err == nil {
			arguments = map[string]any(inner)
		}
	}
	args, _ := arguments.(map[string]any)
	i := slices.IndexFunc(ts, func(t tool) bool { return lists(t.names, name) && t.fits(args) })
	if i < 0 || ts[i].kind == "" {
		encoded, err := json.Marshal(arguments)
		return Call{Tool: name, Arguments: encoded}, err
	}
	if ts[i].kind == mcp {
		return resourceCall(name, args)
	}
	call := ts[i].read(name, arguments)
	if lacks := ts[i].lacks(call, arguments); lacks != "" {
		return Call{}, fmt.Errorf("the %s call has no text in %q", name, strings.Fields(lacks)[0])
	}
	return call, nil
}

// resourceCall is the reading of an MCP server's resource. Only some of their names are addresses.
func resourceCall(tool string, args object) (Call, error) {
	name := args.text("uri")
	arguments := object{"resource": name}
	for _, scheme := range []string{"file://", "http://", "https://"} {
		// Gemini CLI may put the server's name first.
		if i := strings.Index(name, scheme); i >= 0 {
			arguments = object{"uri": name[i:]}
			break
		}
	}
	encoded, err := json.Marshal(arguments)
	return Call{Tool: tool, Kind: mcp, Server: args.text("server"), ServerTool: tool, Arguments: encoded}, err
}

func (t tool) fits(args object) bool {
	for condition := range strings.FieldsSeq(t.when) {
		key, values, compares := strings.Cut(condition, "=")
		list, isList := args[key].([]any)
		given := len(list) > 0 || !isList && args[key] != nil && args[key] != false && args[key] != ""
		if !given || compares && !isOneOf(args.text(key), values) {
			return false
		}
	}
	return true
}

func isOneOf(text, values string) bool {
	return slices.ContainsFunc(strings.Split(values, ","), func(value string) bool {
		prefix, open := strings.CutSuffix(value, "*")
		return text == value || open && strings.HasPrefix(text, prefix)
	})
}

func (t tool) read(name string, arguments any) Call {
	if body, ok := arguments.(string); ok && t.patch != "" {
		return Call{Tool: name, Kind: patch, Patch: body}
	}
	args, _ := arguments.(map[string]any)
	texts := object(args).texts
	lines := func(keys string) string { return strings.Join(texts(keys), "\n") }
	call := Call{
		Tool: name, Kind: t.kind, Language: t.language, Delegates: t.delegates,
		Dir: object(args).text(strings.Fields(t.dir)...), Command: cmp.Or(t.line, commandLine(args[t.command])),
		Paths: texts(t.paths), URLs: texts(t.urls),
		Content: lines(t.content), Patch: lines(t.patch), Pattern: lines(t.pattern), Glob: lines(t.glob),
	}
	if t.command == "command" && t.language == "" && object(args).text("command") != "" {
		call.input = args
	}
	if t.kind == edit {
		call.Replacements = replacementsIn(args)
	}
	if call.Patch != "" && len(call.Paths) == 0 {
		call.Kind = patch
	}
	return call
}

// lacks names the arguments without which the call cannot be judged.
func (t tool) lacks(call Call, arguments any) string {
	args, _ := arguments.(map[string]any)
	switch call.Kind {
	case shell:
		if call.Command == "" && args[t.command] != "" {
			return t.command
		}
	case read, write, edit, remove:
		if len(call.Paths) == 0 {
			return t.paths
		}
	case patch:
		if call.Patch == "" {
			return t.patch
		}
	case fetch, code:
		if len(call.URLs) == 0 && call.Content == "" {
			return t.urls + " " + t.content
		}
	}
	return ""
}

// commandLine takes a line, or a list of words as older runtimes give.
func commandLine(value any) string {
	list, ok := value.([]any)
	if !ok {
		line, _ := value.(string)
		return line
	}
	words := make([]string, len(list))
	for i, item := range list {
		word, ok := item.(string)
		if !ok {
			return ""
		}
		words[i] = ShellQuote(word)
	}
	return strings.Join(words, " ")
}

// asMCP marks an unlisted tool as a server's if its name is PREFIX SERVER SEPARATOR TOOL.
func (c *Call) asMCP(prefix, separator string) {
	rest, prefixed := strings.CutPrefix(c.Tool, prefix)
	if server, tool, ok := strings.Cut(rest, separator); c.Kind == "" && prefixed && ok {
		c.Kind, c.Server, c.ServerTool = mcp, server, tool
	}
}

// asJoinedMCP is for runtimes whose separator also occurs inside names, so the two cannot be told apart.
func (c *Call) asJoinedMCP(prefix, separator string) {
	if rest, ok := strings.CutPrefix(c.Tool, prefix); c.Kind == "" && ok && strings.Contains(rest, separator) {
		c.Kind, c.ServerTool = mcp, rest
	}
}

// exitCode finds a command's failure in its output, where it follows the last marker.
func exitCode(output, marker string) (failure string, failed bool) {
	i := strings.LastIndex(output, marker)
	if i < 0 {
		return "", false
	}
	rest := output[i+len(marker):]
	digits := rest[:len(rest)-len(strings.TrimLeft(rest, "0123456789"))]
	return "Exit code " + digits, digits != "" && digits != "0"
}
