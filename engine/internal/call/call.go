// Package call describes a tool call, gathers the facts that make up Rego's input, decides, and records the decision.
package call

import (
	"encoding/json"
	"slices"

	"github.com/universal-agent-harness/uah/engine/internal/effects"
	"github.com/universal-agent-harness/uah/internal/paths"
)

// Kind says what sort of thing a tool does, whatever its runtime calls it.
type Kind string

// The kinds of call. The zero value is a tool that nobody has classified, and asks.
const (
	KindUnknown     Kind = ""
	KindShell       Kind = "shell"       // runs Command
	KindRead        Kind = "read"        // shows the contents of Paths
	KindSearch      Kind = "search"      // shows matching lines from under Paths (default Dir), narrowed by Glob
	KindList        Kind = "list"        // shows only the names under Paths
	KindWrite       Kind = "write"       // replaces Paths with Content
	KindEdit        Kind = "edit"        // changes part of Paths; Content is the new text
	KindPatch       Kind = "patch"       // applies Patch
	KindDelete      Kind = "delete"      // removes Paths
	KindFetch       Kind = "fetch"       // requests URLs; Content is any text sent along, such as a search query
	KindMCP         Kind = "mcp"         // calls a tool of an MCP server
	KindCode        Kind = "code"        // runs Content, a program in Language
	KindBookkeeping Kind = "bookkeeping" // the runtime's own to-do lists, plans and subagents
)

// Call is one tool call in terms that no runtime owns. Only the fields that
// its Kind names are read.
type Call struct {
	// ID is the runtime's own id for the call, if it gives one.
	ID string `json:"id,omitempty"`
	// Runtime is the agent's name, such as "claude".
	Runtime string `json:"runtime,omitempty"`
	// Session is the runtime's id for the conversation.
	Session string `json:"session,omitempty"`
	// Tool is the tool's name as the runtime spells it.
	Tool string `json:"tool"`
	Kind Kind   `json:"kind,omitempty"`
	// Dir is the absolute directory that relative paths start from.
	Dir string `json:"dir,omitempty"`
	// DirUnknown says that Dir is only where the agent was last known to be, so relative paths cannot be followed.
	DirUnknown bool `json:"dir_unknown,omitempty"`

	Command string   `json:"command,omitempty"`
	Paths   []string `json:"paths,omitempty"`
	// Glob narrows a search to the files that match it.
	Glob string `json:"glob,omitempty"`
	// Pattern is what a search looks for.
	Pattern string `json:"pattern,omitempty"`
	// Content is scanned for secrets and never stored.
	Content string `json:"content,omitempty"`
	// Replacements say what an edit replaces. Without them, any part of the file may change.
	Replacements []Replacement `json:"replacements,omitempty"`
	// Patch is an apply_patch body or a unified diff.
	Patch string   `json:"patch,omitempty"`
	URLs  []string `json:"urls,omitempty"`
	// Language is that of Content in a code call ("python", "javascript"), or
	// of Command when that is not a POSIX shell line ("powershell").
	Language string `json:"language,omitempty"`
	MCP      MCP    `json:"mcp,omitzero"`
	// Delegates is true for a call that starts a subagent.
	Delegates bool `json:"delegates,omitempty"`

	// Env holds the agent's values of the variables in [Env]. One that is
	// missing is taken from this process.
	Env map[string]string `json:"env,omitempty"`
}

// Replacement is one part of an edit: a text, and what takes its place.
type Replacement = effects.Replacement

// MCP names a tool of an MCP server and what is passed to it.
type MCP struct {
	// Server may be empty: some runtimes give only one joined name, which then goes in Tool.
	Server    string          `json:"server,omitempty"`
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
	// FormerServer is a name under which the tool may have been pinned before.
	FormerServer string `json:"-"`
}

// Env lists the environment variables that decide where a call's paths lead, and what its programs act on.
func Env() []string {
	return slices.Concat([]string{"HOME", "TMPDIR"}, paths.UserVariables(), effects.Variables())
}
