package gates

import (
	"context"
	"path"
	"slices"

	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/gates/internal/checkout"
	"github.com/universal-agent-harness/uah/gates/internal/inputs"
	"github.com/universal-agent-harness/uah/plugins/sdk"
)

// scannedRepo is the repository or one of its submodules.
type scannedRepo struct {
	inputs.Source
	// folder is where it lies, from the outermost root. It is "" for that one.
	folder string
	// since is its commit before the change. It is "" if the change adds it, or that commit is not in this clone.
	since string
}

// submoduleSources returns what is to be scanned in some submodules, and notes what cannot be.
func (a *attempt) submoduleSources(ctx context.Context, links []tree.File) ([]inputs.Input, error) {
	if len(links) == 0 {
		return nil, nil
	}
	since, err := a.changeStart(ctx)
	if err != nil {
		return nil, err
	}
	return a.sourcesBelow(ctx, scannedRepo{Source: a.source, since: since}, links)
}

func (a *attempt) sourcesBelow(ctx context.Context, outer scannedRepo, links []tree.File) ([]inputs.Input, error) {
	earlier, err := outer.commitsBefore(ctx)
	if err != nil {
		return nil, err
	}
	var all []inputs.Input
	for _, link := range links {
		folder := path.Join(outer.folder, link.Path)
		if !under(folder, a.gate.Dir) && !under(a.gate.Dir, folder) || excluded(a.gate.Gate).Match(folder) {
			continue
		}
		repo, snapshot := outer.Checkout.Snapshot.Submodule(link.Path)
		switch {
		case link.Untracked:
			a.notScanned(folder, "this is a repository of its own, so its files were not scanned")
			continue
		case snapshot == nil:
			a.unreadSubmodule(folder, earlier[link.Path] != link.Blob, "this submodule is not checked out, or git cannot read it, so its files were not scanned")
			continue
		}
		compared, err := checkout.Compare(ctx, repo, snapshot)
		if err != nil {
			return nil, err
		}
		inner := scannedRepo{folder: folder, since: earlier[link.Path]}
		inner.Source = inputs.Source{Root: repo.Root, Files: snapshot.Files, Checkout: compared, Scratch: a.source.Scratch}
		files, err := a.sourcesIn(ctx, inner)
		if err != nil {
			return nil, err
		}
		all = append(all, files...)
	}
	return all, nil
}

// commitsBefore gives the commit that each submodule was at before the change.
func (r scannedRepo) commitsBefore(ctx context.Context) (map[string]string, error) {
	commits := map[string]string{}
	if r.since == "" {
		return commits, nil
	}
	files, err := r.Checkout.Repo.Files(ctx, r.since)
	for _, file := range files {
		if file.Submodule() {
			commits[file.Path] = file.Blob
		}
	}
	return commits, err
}

// sourcesIn returns the files of a submodule that is checked out, and of those inside it.
func (a *attempt) sourcesIn(ctx context.Context, sub scannedRepo) ([]inputs.Input, error) {
	files, links, err := sub.Worktree(ctx)
	if err != nil {
		return nil, err
	}
	changes, err := sub.Checkout.Snapshot.Changes(ctx, sub.since)
	if err != nil {
		a.unreadSubmodule(sub.folder, true, "this submodule lacks the commit that it was at, so the commits since then were not scanned")
		sub.since = ""
	}
	changed := map[string]bool{}
	for _, change := range changes {
		changed[change.Path] = true
	}
	// What a submodule held already is often another project's, so a profile must ask for it.
	whole := (a.Profile.Edition >= 2 || a.gate.Config["strict"] == true) && !a.fromBase(a.gate)
	if !whole && sub.since != "" {
		files = slices.DeleteFunc(files, func(file inputs.Input) bool { return !changed[file.Path] })
		a.unreadSubmodule(sub.folder, false, "only what has changed in this submodule was scanned")
	} else if a.History {
		a.unreadSubmodule(sub.folder, false, "this submodule's history was not scanned")
	}
	if a.Base != "" && sub.since != "" {
		past, err := a.versionsSince(ctx, sub, changed)
		if err != nil {
			return nil, err
		}
		files = append(files, past...)
	}
	for i := range files {
		files[i].Path = sub.folder + "/" + files[i].Path
	}
	files = slices.DeleteFunc(files, func(file inputs.Input) bool { return !a.source.Under(file.Path) })
	if len(links) == 0 {
		return files, nil
	}
	deeper, err := a.sourcesBelow(ctx, sub, links)
	return append(files, deeper...), err
}

// versionsSince returns what the commits that the change brings into a submodule have held, and the files as they were before.
func (a *attempt) versionsSince(ctx context.Context, sub scannedRepo, changed map[string]bool) ([]inputs.Input, error) {
	history, err := sub.Checkout.Repo.History(ctx, sub.since)
	if err != nil {
		a.unreadSubmodule(sub.folder, true, "this submodule lacks some of the commits that the change brings, so they were not scanned")
	}
	for _, file := range history {
		changed[file.Path] = true
	}
	past, err := sub.Stored(ctx, inputs.Unseen(history, sub.Files))
	if err != nil {
		return nil, err
	}
	before, err := sub.Before(ctx, sub.since, changed)
	return append(past, before...), err
}

// unreadSubmodule lists a submodule as not scanned. moved says that the change brings what was missed.
func (a *attempt) unreadSubmodule(folder string, moved bool, why string) {
	finding := sdk.Finding{Rule: "not-scanned", Path: folder, Message: why}
	if moved && a.Base != "" {
		finding.Facts = map[string]any{"moved": true}
	}
	a.facts.Metrics["not_scanned"]++
	a.facts.Findings = append(a.facts.Findings, finding)
}
