package main

import (
	"bytes"
	"os"
	"strings"

	"github.com/universal-agent-harness/uah/cmd/internal/term"
	"github.com/universal-agent-harness/uah/engine"
)

func init() {
	register("assets", forDevelopers, "Find the skills, runbooks and docs that a task needs.", &assetsCmd{})
}

type assetsCmd struct {
	List        assetsListCmd        `cmd:"" help:"List the assets."`
	Search      assetsSearchCmd      `cmd:"" help:"Rank the assets for a query."`
	Pack        assetsPackCmd        `cmd:"" help:"Print the context for a task, within a token budget."`
	Fetch       assetsFetchCmd       `cmd:"" help:"Read the resources of the MCP servers that the register names."`
	Eval        assetsEvalCmd        `cmd:"" help:"Answer golden tasks, as a run for the retrieval gate."`
	Doctor      assetsDoctorCmd      `cmd:"" help:"Find stale and duplicate assets, and broken links."`
	Consolidate assetsConsolidateCmd `cmd:"" help:"Merge assets into a new one that supersedes them."`
	Prune       assetsPruneCmd       `cmd:"" help:"Move historical assets to an archive. A dry run by default."`
	Restore     assetsRestoreCmd     `cmd:"" help:"Check an archive and put its files back."`
}

func (assetsCmd) Help() string {
	return `Examples:

  uah assets search 'undo a bad release'
  uah assets pack --mode execution 'undo a bad release'`
}

// withLibrary runs use, then names what was skipped.
func (in *invocation) withLibrary(use func(*engine.Library) error) error {
	w, err := in.worktree()
	if err != nil {
		return err
	}
	in.renewSources(w)
	library, err := w.Assets(in.ctx)
	if err != nil {
		return err
	}
	defer library.Close()
	err = use(library)
	for _, problem := range library.Skipped {
		in.noteSkipped(problem.Path, problem.Message)
	}
	return err
}

func (in *invocation) noteSkipped(path, why string) {
	in.err.Printf("uah: %s %s: %s\n", term.Notice.Of("skipped"), path, why)
}

// assetFilterFlags has the fields of engine.AssetFilter.
type assetFilterFlags struct {
	Kind       string `help:"Only this kind: skill, agent, command, workflow, runbook or doc."`
	Capability string `help:"Only assets that declare this capability."`
	Runtime    string `help:"Leave out assets that are meant for other runtimes."`
	Historical bool   `help:"Include superseded, expired and archived assets."`
}

type assetsListCmd struct {
	assetFilterFlags
	formatFlag
}

func (c assetsListCmd) Run(in *invocation) error {
	return in.withLibrary(func(library *engine.Library) error {
		list, err := library.List(in.ctx, engine.AssetFilter(c.assetFilterFlags))
		if err != nil {
			return err
		}
		if len(list) == 0 {
			c.remark(in, "No assets. Add one as .uah/assets/NAME/SKILL.md.\n")
		}
		return c.print(in, term.AssetList{Assets: list, Skipped: term.OrEmpty(library.Skipped)})
	})
}

type assetsSearchCmd struct {
	Query []string `arg:"" help:"What the task is about."`
	Limit int      `default:"5" help:"How many results at most."`
	assetFilterFlags
	formatFlag
}

func (c assetsSearchCmd) Run(in *invocation) error {
	w, err := in.worktree()
	if err != nil {
		return err
	}
	in.renewSources(w)
	answer, err := w.SearchAssets(in.ctx, engine.AssetQuery{Text: strings.Join(c.Query, " "), Limit: c.Limit, Filter: engine.AssetFilter(c.assetFilterFlags)})
	if err != nil {
		return err
	}
	in.noteFallback(answer.Fallback)
	for _, problem := range answer.Skipped {
		in.noteSkipped(problem.Path, problem.Message)
	}
	if len(answer.Results) == 0 {
		c.remark(in, "No asset matches.\n")
	}
	return c.print(in, term.AssetSearch{Results: answer.Results, FallbackUsed: answer.Fallback != "", Skipped: term.OrEmpty(answer.Skipped)})
}

func (in *invocation) noteFallback(why string) {
	if why != "" {
		in.err.Printf("uah: %s: %s\n", term.Notice.Of("fallback"), why)
	}
}

type assetsPackCmd struct {
	Query  []string `arg:"" help:"What the task is about."`
	Mode   string   `default:"fast" help:"fast, deep, execution, security or capitalisation."`
	Budget int      `placeholder:"TOKENS" help:"The most tokens that the pack may hold. The default is the mode's."`
	assetFilterFlags
	formatFlag
}

func (c assetsPackCmd) Run(in *invocation) error {
	return in.withLibrary(func(library *engine.Library) error {
		query := engine.AssetQuery{Text: strings.Join(c.Query, " "), Filter: engine.AssetFilter(c.assetFilterFlags)}
		pack, err := library.Pack(in.ctx, query, c.Mode, c.Budget)
		if err != nil {
			return err
		}
		in.noteFallback(pack.Fallback)
		if c.json() {
			return in.out.JSON(pack)
		}
		if pack.Abstained {
			in.err.Printf("Abstained. %s\n", pack.Clarify)
			return nil
		}
		in.out.Printf("%s", term.Lines(pack.Text))
		for _, a := range pack.Assets {
			in.err.Printf("%s: score %.2f, confidence %.2f, %s\n", term.Strong.Of(a.ID), a.Score, a.Confidence, strings.Join(a.Reasons, "; "))
		}
		in.err.Printf("%d of %d tokens\n", pack.Tokens, pack.Budget)
		return nil
	})
}

// maxTasks is what the retrieval gate takes.
const maxTasks = 256 << 20

type assetsEvalCmd struct {
	Tasks   string `arg:"" help:"Golden tasks: one JSON object a line, with id and query."`
	Output  string `short:"o" placeholder:"FILE" help:"Write the run here instead of to standard output."`
	Abstain bool   `help:"Keep only the results that a pack would offer."`
}

func (c assetsEvalCmd) Run(in *invocation) error {
	golden, err := readTyped(c.Tasks, maxTasks)
	if err != nil {
		return err
	}
	return in.withLibrary(func(library *engine.Library) error {
		var run bytes.Buffer
		tasks, err := library.Evaluate(in.ctx, c.Tasks, golden, c.Abstain, &run)
		if err != nil {
			return err
		}
		in.err.Printf("Answered %d tasks. A retrieval gate scores the run.\n", tasks)
		if c.Output != "" {
			return os.WriteFile(c.Output, run.Bytes(), 0o644)
		}
		_, err = run.WriteTo(in.out)
		return err
	})
}
