package main

import (
	"errors"

	"github.com/universal-agent-harness/uah/cmd/internal/term"
	"github.com/universal-agent-harness/uah/engine"
)

type assetsDoctorCmd struct{ formatFlag }

func (c assetsDoctorCmd) Run(in *invocation) error {
	return in.withLibrary(func(library *engine.Library) error {
		problems, err := library.Examine(in.ctx)
		if err != nil {
			return err
		}
		library.Skipped = nil // they are among the problems
		return refusedIf(len(problems) > 0, c.print(in, term.AssetProblems{Problems: problems}))
	})
}

type assetsConsolidateCmd struct {
	Assets []string `arg:"" help:"The ids or paths of the assets to merge."`
	Name   string   `required:"" help:"The new asset's name."`
	formatFlag
}

func (c assetsConsolidateCmd) Run(in *invocation) error {
	return in.withLibrary(func(library *engine.Library) error {
		file, err := library.Consolidate(in.ctx, c.Name, c.Assets)
		if err != nil {
			return err
		}
		return c.print(in, term.AssetsMerged{File: file})
	})
}

type assetsPruneCmd struct {
	Apply bool `help:"Move the files. Without it, only list them."`
	formatFlag
}

func (c assetsPruneCmd) Run(in *invocation) error {
	return in.withLibrary(func(library *engine.Library) error {
		archive, err := library.Prune(in.ctx, c.Apply)
		if err != nil {
			return err
		}
		if c.json() {
			return in.out.JSON(archive)
		}
		for _, a := range archive.Assets {
			in.out.Printf("%-10s %s\n", term.Faint.Of(a.Status), a.Path)
		}
		switch {
		case len(archive.Assets) == 0:
			in.out.Printf("Nothing to prune.\n")
		case c.Apply:
			in.out.Printf("Archived. To undo: uah assets restore %s\n", archive.Name)
		default:
			in.out.Printf("This was a dry run.\nnext: uah assets prune --apply\n")
		}
		return nil
	})
}

type assetsRestoreCmd struct {
	Archive string `arg:"" help:"The archive's name, as prune printed it."`
	formatFlag
}

func (c assetsRestoreCmd) Run(in *invocation) error {
	return in.withLibrary(func(library *engine.Library) error {
		archive, err := library.Restore(c.Archive)
		if damaged, ok := errors.AsType[engine.DamagedArchive](err); ok {
			return term.Refusal{What: damaged.Error(), Next: "take the files from git's history or a backup"}
		} else if err != nil {
			return err
		}
		if c.json() {
			return in.out.JSON(archive)
		}
		for _, a := range archive.Assets {
			in.out.Printf("Restored %s\n", a.Path)
		}
		return nil
	})
}
