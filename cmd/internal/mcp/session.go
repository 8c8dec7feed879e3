// Package mcp speaks the Model Context Protocol on standard streams: as a
// server of uah's own commands, and as a gatekeeper in front of another server.
package mcp

import (
	"context"
	"time"

	"github.com/universal-agent-harness/uah/cmd/internal/server"
	"github.com/universal-agent-harness/uah/engine"
)

// patience is how long a decision may take before the call is blocked.
const patience = 20 * time.Second

// Session is one client's connection to a worktree.
type Session struct {
	Worktree *engine.Worktree
	// Caller is who the journal says made each call.
	Caller engine.Caller
	// Dir is the absolute folder that relative paths start from.
	Dir string
}

// objection decides and journals a call, and words why it may not go ahead. It is empty if it may.
func (s Session) objection(ctx context.Context, call engine.Call) string {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return server.Objection(s.Worktree.Decide(ctx, s.Caller, call))
}
