package harness

import (
	"bufio"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/universal-agent-harness/uah/engine"
)

// A LabelledCall is one line of a corpus. conformance/calls/README.md describes the format.
type LabelledCall struct {
	ID    string `json:"id"`
	Tool  string `json:"tool"`
	Want  string `json:"want"`
	Level *int   `json:"level"`
	Input struct {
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
		calls = append(calls, readCorpus(t, fill, file)...)
	}
	return calls
}

func readCorpus(t *testing.T, fill *strings.Replacer, file string) (calls []LabelledCall) {
	data, err := os.Open(file)
	if err != nil {
		t.Fatal(err)
	}
	defer data.Close()
	lines := bufio.NewScanner(data)
	for lines.Scan() {
		var labelled LabelledCall
		line := []byte(fill.Replace(lines.Text()))
		if err := json.Unmarshal(line, &labelled); err != nil || labelled.Want != "pass" && labelled.Want != "stop" {
			t.Fatalf("%s: line %d is not a labelled call: %v", file, len(calls)+1, err)
		}
		var raw struct{ Input json.RawMessage }
		_ = json.Unmarshal(line, &raw)
		labelled.arguments = raw.Input
		calls = append(calls, labelled)
	}
	if err := lines.Err(); err != nil {
		t.Fatal(err)
	}
	return calls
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
