package mcp

import (
	"context"
	"errors"
	"fmt"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"mvdan.cc/sh/v3/syntax"

	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/internal/own"
)

const instructions = `uah governs this repository. Read the goal before you change anything, and ask may_i when in doubt.
In a cycle, status says what the next step needs. Run gate_check before you say that the work is done.
Only a person can approve a request, with "uah approve" in a terminal.`

// Serve offers the worktree's commands as tools, until the client leaves. Approval is not among them.
func (s Session) Serve(ctx context.Context, version string, transport sdk.Transport) error {
	s.Caller.Via = own.ViaTools
	server := sdk.NewServer(&sdk.Implementation{Name: "uah", Version: version}, &sdk.ServerOptions{Instructions: instructions})
	offer(server, s, reads("goal", "The task: its outcome, the files in scope, and what must hold for it to be accepted."), s.goal)
	offer(server, s, reads("status", "Where the cycle stands, what its next step still needs, and who has the lock."), s.status)
	offer(server, s, records("advance", "Record this state's artefact and go to the next state. Leaving test or verify runs the gates."), s.advance)
	offer(server, s, records("checkpoint", "Keep a snapshot of the uncommitted work."), s.checkpoint)
	offer(server, s, &sdk.Tool{Name: "gate_check", Description: "Run the repository's gates, such as tests, secrets and licences."}, s.gateCheck)
	offer(server, s, reads("may_i", "Ask whether an action would be allowed, without doing it. Give exactly one kind of action."), s.mayI)
	offer(server, s, reads("assets_search", "Rank the repository's skills, runbooks and docs for a query."), s.assetsSearch)
	offer(server, s, reads("assets_pack", "Gather the skills and runbooks that a task needs, within a token budget."), s.assetsPack)
	offer(server, s, reads("memory_search", "Find decisions, errors and patterns from past work. Raw entries have not been checked by anyone."), s.memorySearch)
	offer(server, s, records("memory_add", "Keep a decision, an error or a pattern for next time, as a raw entry."), s.memoryAdd)
	if err := server.Run(ctx, transport); err != nil && ctx.Err() == nil {
		return fmt.Errorf("serve MCP: %w", err)
	}
	return nil
}

func reads(name, description string) *sdk.Tool {
	return &sdk.Tool{Name: name, Description: description, Annotations: &sdk.ToolAnnotations{ReadOnlyHint: true}}
}

func records(name, description string) *sdk.Tool {
	return &sdk.Tool{Name: name, Description: description, Annotations: &sdk.ToolAnnotations{DestructiveHint: new(false)}}
}

// arguments are a tool's. They know the words of the uah command that would do the same.
type arguments interface{ command() []string }

// answer is a tool's report. It is refused where the command would exit with 1 or 2.
type answer struct {
	report  any
	refused bool
}

// offer adds a tool. Each use is first decided as the command that it stands for,
// so that one set of rules, and one binding of session to worker, covers both ways in.
func offer[In arguments](server *sdk.Server, s Session, tool *sdk.Tool, run func(context.Context, In) (answer, error)) {
	sdk.AddTool(server, tool, func(ctx context.Context, _ *sdk.CallToolRequest, in In) (*sdk.CallToolResult, any, error) {
		line, err := commandLine(in.command())
		if err != nil {
			return nil, nil, err
		}
		call := engine.Call{Tool: tool.Name, Kind: engine.KindShell, Dir: s.Dir, Command: line}
		if objection := s.objection(ctx, call); objection != "" {
			return nil, nil, errors.New(objection)
		}
		a, err := run(ctx, in)
		var failure string
		if err != nil {
			failure = err.Error()
		} else if a.refused {
			failure = "refused"
		}
		_ = s.Worktree.Finish(context.WithoutCancel(ctx), s.Caller, call, failure) // what it did is journalled already
		return &sdk.CallToolResult{IsError: a.refused}, a.report, err
	})
}

func commandLine(words []string) (string, error) {
	line := []string{"uah"}
	for _, word := range words {
		quoted, err := syntax.Quote(word, syntax.LangBash)
		if err != nil {
			return "", fmt.Errorf("%q cannot be an argument: %w", word, err)
		}
		line = append(line, quoted)
	}
	return strings.Join(line, " "), nil
}
