package main

import (
	"errors"
	"strings"

	"github.com/universal-agent-harness/uah/cmd/internal/term"
	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/policies"
)

func init() {
	register("memory", forTeams, "Keep decisions, errors and patterns for next time.", &memoryCmd{})
}

type memoryCmd struct {
	Add     memoryAddCmd     `cmd:"" help:"Add a raw entry."`
	Search  memorySearchCmd  `cmd:"" help:"Find entries, or list them."`
	Propose memoryProposeCmd `cmd:"" help:"Add candidates from the journal, as the capitalise step does."`
	Promote memoryPromoteCmd `cmd:"" help:"Move an entry up: raw to validated, or validated to a skill or runbook."`
	Reject  memoryRejectCmd  `cmd:"" help:"Mark an entry as wrong."`
	Export  memoryExportCmd  `cmd:"" help:"Write an anonymised dataset, once a person has signed for it."`
}

func (memoryCmd) Help() string {
	return "Examples:\n\n  uah memory add --type error 'Tests hang unless the cache is cleared first.'\n  uah memory search cache"
}

type memoryFlags struct {
	Worker string `env:"UAH_WORKER" help:"Who is acting."`
	formatFlag
}

func (f memoryFlags) use(in *invocation, use func(*engine.Memory) error) error {
	w, err := in.worktree()
	if err != nil {
		return err
	}
	memory, err := w.Memory(in.ctx, f.Worker)
	if err == nil {
		err = use(memory)
	}
	if secret, ok := errors.AsType[engine.HoldsSecret](err); ok {
		return term.Refusal{What: secret.Error(), Next: "name the secret instead of giving its value"}
	}
	return err
}

// one prints the entry that a command has changed, with what became of it.
func (f memoryFlags) one(in *invocation, entry engine.MemoryEntry, outcome string) error {
	return f.print(in, term.MemoryChange{MemoryEntry: entry, Became: outcome})
}

func (f memoryFlags) list(in *invocation, entries []engine.MemoryEntry, none string) error {
	if len(entries) == 0 {
		f.remark(in, "%s\n", none)
	}
	return f.print(in, term.MemoryList{Results: entries})
}

type memoryAddCmd struct {
	Text   []string `arg:"" help:"What was learnt."`
	Type   string   `enum:"decision,error,pattern" default:"decision" help:"decision, error or pattern."`
	Title  string   `help:"One line. The default is the start of the text."`
	Entity []string `sep:"none" help:"A file, gate, service or entry that it concerns. Repeatable."`
	Tag    []string `help:"A tag. Repeatable."`
	memoryFlags
}

func (c memoryAddCmd) Run(in *invocation) error {
	return c.use(in, func(memory *engine.Memory) error {
		draft := engine.MemoryEntry{Type: c.Type, Title: c.Title, Text: strings.Join(c.Text, " "), Entities: c.Entity, Tags: c.Tag}
		entry, added, err := memory.Add(in.ctx, draft)
		if err != nil {
			return err
		}
		if !added {
			return c.one(in, entry, "was there already")
		}
		return c.one(in, entry, "is raw. Packs may hold it once someone else runs: uah memory promote "+entry.ID)
	})
}

// memoryFilterFlags has the fields of engine.MemoryFilter.
type memoryFilterFlags struct {
	Type   string `enum:",decision,error,pattern" default:"" help:"Only this type."`
	Entity string `help:"Only entries that concern this."`
	Tag    string `help:"Only entries with this tag."`
	Tier   string `enum:",raw,validated,promoted,dataset" default:"" help:"Only this tier: raw, validated, promoted or dataset."`
	Status string `enum:",open,rejected" default:"" help:"Only open, or only rejected, entries."`
}

type memorySearchCmd struct {
	Query []string `arg:"" optional:"" help:"Words to look for. Without any, the newest entries."`
	Limit uint     `default:"20" help:"How many at most."`
	memoryFilterFlags
	memoryFlags
}

func (c memorySearchCmd) Run(in *invocation) error {
	return c.use(in, func(memory *engine.Memory) error {
		found, err := memory.Search(in.ctx, strings.Join(c.Query, " "), engine.MemoryFilter(c.memoryFilterFlags))
		if err != nil {
			return err
		}
		return c.list(in, found[:min(uint(len(found)), c.Limit)], "No entry matches.")
	})
}

type memoryProposeCmd struct{ memoryFlags }

func (c memoryProposeCmd) Run(in *invocation) error {
	return c.use(in, func(memory *engine.Memory) error {
		proposed, err := memory.Propose(in.ctx)
		if err != nil {
			return err
		}
		return c.list(in, proposed, "The journal suggests nothing new.")
	})
}

type memoryPromoteCmd struct {
	ID     string `arg:"" help:"The entry's id."`
	Reason string `help:"Why, for the journal."`
	memoryFlags
}

func (c memoryPromoteCmd) Run(in *invocation) error {
	return c.use(in, func(memory *engine.Memory) error {
		entry, decision, err := memory.Promote(in.ctx, c.ID, c.Reason)
		switch {
		case err != nil:
			return err
		case decision.Outcome != policies.Allow && c.json():
			return refusedIf(true, in.out.JSON(term.Decided{Decision: decision}))
		case decision.Outcome != policies.Allow:
			return refusalOf(decision)
		case entry.File != "":
			return c.one(in, entry, "is now "+entry.File+". Commit it")
		}
		return c.one(in, entry, "is validated, and packs may hold it. Promote it again to make it a file")
	})
}

type memoryRejectCmd memoryPromoteCmd

func (c memoryRejectCmd) Run(in *invocation) error {
	return c.use(in, func(memory *engine.Memory) error {
		entry, err := memory.Reject(in.ctx, c.ID, c.Reason)
		if err != nil {
			return err
		}
		if entry.File != "" {
			return c.one(in, entry, "is rejected. Its file stays until you remove it: "+entry.File)
		}
		return c.one(in, entry, "is rejected")
	})
}

type memoryExportCmd struct {
	Output string   `short:"o" required:"" placeholder:"FILE" help:"Where to write the dataset, one JSON object a line."`
	Hide   []string `sep:"none" placeholder:"NAME" help:"A name to hide, beside those of workers and the repository. Repeatable."`
	memoryFilterFlags
	memoryFlags
}

func (c memoryExportCmd) Run(in *invocation) error {
	return c.use(in, func(memory *engine.Memory) error {
		export, err := memory.Export(in.ctx, c.Output, engine.MemoryFilter(c.memoryFilterFlags), c.Hide)
		if err != nil {
			return err
		}
		if c.json() {
			return refusedIf(!export.Written, in.out.JSON(export))
		}
		for _, reason := range export.LeftOut {
			in.err.Printf("left out: %s (rule %s)\n", reason.Message, reason.Rule)
		}
		switch {
		case export.Entries == 0:
			return term.Refusal{What: "no entry may be exported", Next: "uah memory search"}
		case !export.Written:
			return term.Refusal{What: "a dataset needs a person's signed approval (rule dataset-export)", Next: "ask a person to run: uah approve " + export.Request + ", then export again"}
		}
		in.out.Printf("Wrote %d entries to %s, of mean quality %.2f.\n", export.Entries, c.Output, export.Quality)
		return nil
	})
}
