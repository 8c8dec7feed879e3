package engine

import (
	"context"

	"github.com/universal-agent-harness/uah/engine/internal/call"
	"github.com/universal-agent-harness/uah/internal/own"
	"github.com/universal-agent-harness/uah/policies"
)

type (
	// Call is one tool call in terms that no runtime owns.
	Call = call.Call
	// Kind says what sort of thing a tool does, whatever its runtime calls it.
	Kind = call.Kind
	// MCP names a tool of an MCP server and what is passed to it.
	MCP = call.MCP
	// Replacement is one part of an edit: a text, and what takes its place.
	Replacement = call.Replacement
	// Verdict is the answer to a call. The zero value denies.
	Verdict = call.Verdict
)

// The kinds of call. The zero value is a tool that nobody has classified, and asks.
const (
	KindUnknown     = call.KindUnknown
	KindShell       = call.KindShell       // runs Command
	KindRead        = call.KindRead        // shows the contents of Paths
	KindSearch      = call.KindSearch      // shows matching lines from under Paths (default Dir), narrowed by Glob
	KindList        = call.KindList        // shows only the names under Paths
	KindWrite       = call.KindWrite       // replaces Paths with Content
	KindEdit        = call.KindEdit        // changes part of Paths; Content is the new text
	KindPatch       = call.KindPatch       // applies Patch
	KindDelete      = call.KindDelete      // removes Paths
	KindFetch       = call.KindFetch       // requests URLs; Content is any text sent along, such as a search query
	KindMCP         = call.KindMCP         // calls a tool of an MCP server
	KindCode        = call.KindCode        // runs Content, a program in Language
	KindBookkeeping = call.KindBookkeeping // the runtime's own to-do lists, plans and subagents
)

// CallEnv lists the environment variables that decide where a call's paths lead.
func CallEnv() []string { return call.Env() }

// FolderAfter returns the folder that a shell call leaves its shell in, or "" if that cannot be told.
// Succeeded says that the call ended with exit code 0.
func FolderAfter(c Call, succeeded bool, _ own.Key) string { return call.FolderAfter(c, succeeded) }

// Decide judges a tool call, and journals the decision before it returns.
// With an error, the verdict denies.
func (w *Worktree) Decide(ctx context.Context, from Caller, c Call) (Verdict, error) {
	return w.rooms().calls.Decide(ctx, from, c)
}

// Explain decides a call as [Worktree.Decide] would, but records nothing and uses up no approval.
func (w *Worktree) Explain(ctx context.Context, c Call) (policies.Record, error) {
	return w.rooms().calls.Explain(ctx, c)
}

// Finish journals that a call ran. The failure is empty if it succeeded.
func (w *Worktree) Finish(ctx context.Context, from Caller, c Call, failure string) error {
	return w.rooms().calls.Finish(ctx, from, c, failure)
}

// Block journals a call that was turned away before the policies could be asked.
func (w *Worktree) Block(ctx context.Context, from Caller, c Call, why string) error {
	return w.rooms().calls.Block(ctx, from, c, why)
}

// Pin notes how an MCP server defines a tool. The first definition is pinned. One that differs
// is held until a person approves it, and Pin returns the id of the request for that.
func (w *Worktree) Pin(ctx context.Context, from Caller, tool MCP, definition string) (request string, err error) {
	return w.rooms().calls.Pin(ctx, from, tool, definition)
}

// Held returns the request that a tool waits for, if its latest definition is not the pinned one.
// A tool whose request has been approved is pinned afresh, and released is then true.
func (w *Worktree) Held(ctx context.Context, from Caller, tool MCP) (request string, released bool, err error) {
	return w.rooms().calls.Held(ctx, from, tool)
}
