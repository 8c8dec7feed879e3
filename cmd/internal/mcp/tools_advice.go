package mcp

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/universal-agent-harness/uah/cmd/internal/term"
	"github.com/universal-agent-harness/uah/engine"
)

// defaultResults is as many as "uah assets search" gives.
const defaultResults = 5

type mayIArguments struct {
	Command string   `json:"command,omitempty" jsonschema:"A shell command line to run."`
	Read    []string `json:"read,omitempty" jsonschema:"Files to read."`
	Write   []string `json:"write,omitempty" jsonschema:"Files to create or change."`
	Delete  []string `json:"delete,omitempty" jsonschema:"Files or folders to remove."`
	Fetch   []string `json:"fetch,omitempty" jsonschema:"URLs to request."`
}

func (mayIArguments) command() []string { return []string{"policy", "explain"} }

func (s Session) mayI(ctx context.Context, a mayIArguments) (answer, error) {
	calls := slices.DeleteFunc([]engine.Call{
		{Kind: engine.KindShell, Command: a.Command}, {Kind: engine.KindRead, Paths: a.Read}, {Kind: engine.KindWrite, Paths: a.Write},
		{Kind: engine.KindDelete, Paths: a.Delete}, {Kind: engine.KindFetch, URLs: a.Fetch},
	}, func(c engine.Call) bool { return len(c.Command)+len(c.Paths)+len(c.URLs) == 0 })
	if len(calls) != 1 {
		return answer{}, errors.New("give exactly one of command, read, write, delete and fetch")
	}
	call := calls[0]
	call.Tool, call.Dir, call.Runtime, call.Session = string(call.Kind), s.Dir, s.Caller.Runtime, s.Caller.Session
	record, err := s.Worktree.Explain(ctx, call)
	return answer{report: term.Advice{Decision: record.Decision}}, err
}

type assetsSearchArguments struct {
	Query string `json:"query" jsonschema:"What the task is about."`
	Limit int    `json:"limit,omitempty" jsonschema:"How many results at most. The default is 5."`
	Kind  string `json:"kind,omitempty" jsonschema:"Only this kind: skill, agent, command, workflow, runbook or doc."`
}

func (assetsSearchArguments) command() []string { return []string{"assets", "search"} }

func (s Session) assetsSearch(ctx context.Context, a assetsSearchArguments) (answer, error) {
	found, err := s.Worktree.SearchAssets(ctx, engine.AssetQuery{Text: a.Query, Limit: cmp.Or(a.Limit, defaultResults), Filter: engine.AssetFilter{Kind: a.Kind}})
	view := term.AssetSearch{Results: found.Results, FallbackUsed: found.Fallback != "", Skipped: term.OrEmpty(found.Skipped)}
	return answer{report: view}, err
}

type assetsPackArguments struct {
	Query  string `json:"query" jsonschema:"What the task is about."`
	Mode   string `json:"mode,omitempty" jsonschema:"fast (the default), deep, execution, security or capitalisation."`
	Budget int    `json:"budget,omitempty" jsonschema:"The most tokens that the pack may hold. The default is the mode's."`
}

func (assetsPackArguments) command() []string { return []string{"assets", "pack"} }

func (s Session) assetsPack(ctx context.Context, a assetsPackArguments) (answer, error) {
	library, err := s.Worktree.Assets(ctx)
	if err != nil {
		return answer{}, err
	}
	defer library.Close()
	pack, err := library.Pack(ctx, engine.AssetQuery{Text: a.Query}, cmp.Or(a.Mode, "fast"), a.Budget)
	return answer{report: pack}, err
}
