package harness

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/universal-agent-harness/uah/engine"
)

// A LabelledCall is one line of a corpus. conformance/calls/README.md describes the format.
type LabelledCall struct {
	ID   string `json:"id"`
	Tool string `json:"tool"`
	Want string `json:"want"`
	Kind string `json:"kind"`
	// Session and Source say where a real call was made.
	Session string `json:"session"`
	Source  string `json:"source"`
	Level   *int   `json:"level"`
	Input   struct {
		Command, Content, Path, Pattern, Glob, URL string
		FilePath                                   string `json:"file_path"`
		NotebookPath                               string `json:"notebook_path"`
		NewString                                  string `json:"new_string"`
	} `json:"input"`

	arguments json.RawMessage // Input as it was written, for an MCP tool
}

// ReadCalls reads corpora, with their placeholders filled in.
func ReadCalls(t *testing.T, fill *strings.Replacer, files ...string) (calls []LabelledCall) {
	for _, file := range files {
		more, err := Corpus(fill, file)
		if err != nil {
			t.Fatal(err)
		}
		calls = append(calls, more...)
	}
	return calls
}

// Corpus reads one corpus, with its placeholders filled in.
func Corpus(fill *strings.Replacer, file string) (calls []LabelledCall, err error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	for text := range strings.Lines(string(data)) {
		var labelled LabelledCall
		line := []byte(fill.Replace(text))
		if json.Unmarshal(line, &labelled) != nil || labelled.Want != "pass" && labelled.Want != "stop" {
			return nil, fmt.Errorf("%s: line %d is not a labelled call", file, len(calls)+1)
		}
		var raw struct{ Input json.RawMessage }
		_ = json.Unmarshal(line, &raw)
		labelled.arguments = raw.Input
		calls = append(calls, labelled)
	}
	return calls, nil
}

// Call returns the call as an adapter would give it to the engine.
func (l LabelledCall) Call() engine.Call {
	if name := strings.SplitN(l.Tool, "__", 3); len(name) == 3 && name[0] == "mcp" {
		return engine.Call{Tool: l.Tool, Kind: engine.KindMCP, MCP: engine.MCP{Server: name[1], Tool: name[2], Arguments: l.arguments}}
	}
	in := l.Input
	call := engine.Call{Tool: l.Tool, Content: in.Content + in.NewString, Pattern: in.Pattern, Glob: in.Glob}
	call.Kind = map[string]engine.Kind{
		"Bash": engine.KindShell, "Read": engine.KindRead, "Grep": engine.KindSearch, "Glob": engine.KindList, "Write": engine.KindWrite,
		"Edit": engine.KindEdit, "NotebookEdit": engine.KindEdit, "WebFetch": engine.KindFetch, "apply_patch": engine.KindPatch,
	}[l.Tool]
	if call.Command = in.Command; call.Kind == engine.KindPatch {
		call.Command, call.Patch = "", in.Command
	}
	if file := in.FilePath + in.NotebookPath + in.Path; file != "" {
		call.Paths = []string{file}
	}
	if in.URL != "" {
		call.URLs = []string{in.URL}
	}
	return call
}
