package mcp

import (
	"cmp"
	"context"

	"github.com/universal-agent-harness/uah/cmd/internal/term"
	"github.com/universal-agent-harness/uah/engine"
)

// defaultEntries is as many as "uah memory search" gives.
const defaultEntries = 20

type memorySearchArguments struct {
	Query  string `json:"query,omitempty" jsonschema:"Words to look for. Without any, the newest entries."`
	Type   string `json:"type,omitempty" jsonschema:"Only this type: decision, error or pattern."`
	Entity string `json:"entity,omitempty" jsonschema:"Only entries that concern this file, gate or service."`
	Tag    string `json:"tag,omitempty" jsonschema:"Only entries with this tag."`
	Tier   string `json:"tier,omitempty" jsonschema:"Only this tier: raw, validated, promoted or dataset."`
}

func (memorySearchArguments) command() []string { return []string{"memory", "search"} }

func (s Session) memorySearch(ctx context.Context, a memorySearchArguments) (answer, error) {
	memory, err := s.Worktree.Memory(ctx, s.Caller.Worker)
	if err != nil {
		return answer{}, err
	}
	found, err := memory.Search(ctx, a.Query, engine.MemoryFilter{Type: a.Type, Entity: a.Entity, Tag: a.Tag, Tier: a.Tier, Status: "open"})
	return answer{report: term.MemoryList{Results: found[:min(len(found), defaultEntries)]}}, err
}

type memoryAddArguments struct {
	Text     string   `json:"text" jsonschema:"What was learnt. A secret's value is refused."`
	Type     string   `json:"type,omitempty" jsonschema:"decision (the default), error or pattern."`
	Title    string   `json:"title,omitempty" jsonschema:"One line. The default is the start of the text."`
	Entities []string `json:"entities,omitempty" jsonschema:"The files, gates, services or entries that it concerns."`
	Tags     []string `json:"tags,omitempty" jsonschema:"Words to find it by."`
}

func (memoryAddArguments) command() []string { return []string{"memory", "add"} }

func (s Session) memoryAdd(ctx context.Context, a memoryAddArguments) (answer, error) {
	// With no name at all, the entry would pass for a person's.
	memory, err := s.Worktree.Memory(ctx, cmp.Or(s.Caller.Worker, s.Caller.Runtime))
	if err != nil {
		return answer{}, err
	}
	entry, _, err := memory.Add(ctx, engine.MemoryEntry{Type: cmp.Or(a.Type, "decision"), Title: a.Title, Text: a.Text, Entities: a.Entities, Tags: a.Tags})
	return answer{report: term.MemoryChange{MemoryEntry: entry}}, err
}
