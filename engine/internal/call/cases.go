package call

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
)

// Typed returns the call that a person writes to try the rules: a command line, or
// "mcp:SERVER/TOOL" and then, if they matter, the tool's arguments as a JSON object.
func Typed(text, dir string) (Call, error) {
	call := Call{Runtime: "universal", Tool: "shell", Kind: KindShell, Dir: dir, Command: text}
	rest, ok := strings.CutPrefix(text, "mcp:")
	if !ok {
		return call, nil
	}
	name, arguments, _ := strings.Cut(rest, " ")
	server, tool, _ := strings.Cut(name, "/")
	arguments = cmp.Or(strings.TrimSpace(arguments), "{}")
	if server == "" || tool == "" || arguments[0] != '{' || !json.Valid([]byte(arguments)) {
		return call, fmt.Errorf(`%q is not a call of an MCP tool: write mcp:SERVER/TOOL, or mcp:SERVER/TOOL {"name": "value"}`, text)
	}
	call.Tool, call.Kind, call.Command = name, KindMCP, ""
	call.MCP = MCP{Server: server, Tool: tool, Arguments: json.RawMessage(arguments)}
	return call, nil
}
