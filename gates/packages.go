package gates

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/gates/internal/inputs"
	"github.com/universal-agent-harness/uah/internal/advisories"
	"github.com/universal-agent-harness/uah/internal/advisories/store"
)

// hasPackages reports whether a check should look at dependencies although its profile does not say so.
// In edition 1 that takes a change to them, or advisories that the user has fetched.
func (c *check) hasPackages() bool {
	source := inputs.Source{}
	changed := c.Base != "" && slices.ContainsFunc(c.changes, func(change tree.Change) bool { return source.ListsPackages(change.Path) })
	folder, err := store.DefaultFolder()
	if !changed && c.Profile.Edition < 2 && (err != nil || !exists(folder)) {
		return false
	}
	return slices.ContainsFunc(c.snapshot.Files, func(file tree.File) bool { return source.ListsPackages(file.Path) && c.mayNamePackages(file) })
}

// mayNamePackages is false for a go.mod or package.json that plainly asks for nothing.
func (c *check) mayNamePackages(file tree.File) bool {
	word := map[string]string{"go.mod": "require", "package.json": "ependencies"}[path.Base(file.Path)]
	if word == "" || !file.Regular() || file.Sparse {
		return true
	}
	text, err := os.ReadFile(filepath.Join(c.repo.Root, file.Path))
	return err != nil || bytes.Contains(text, []byte(word)) || bytes.IndexByte(text, 0) >= 0 // UTF-16 hides the word.
}

// gatherPackages gives the dependencies check its lists, what the change has made of them, and the advisories.
func (a *attempt) gatherPackages(ctx context.Context) ([]inputs.Input, error) {
	exclude := excluded(a.gate.Gate)
	wanted := func(name string) bool { return a.source.ListsPackages(name) && !exclude.Match(name) }
	setting := advisories.Setting{HasBase: a.base != ""}
	indexed, err := a.loadAdvisories(ctx)
	if err != nil {
		setting.Failure, indexed = err.Error(), nil
	}
	lists := slices.DeleteFunc(slices.Clone(a.snapshot.Files), func(file tree.File) bool { return file.Submodule() || !wanted(file.Path) })
	files, err := a.source.Packages(ctx, lists, len(indexed) > 0)
	if err != nil {
		return nil, err
	}
	for _, index := range indexed {
		setting.Sources = append(setting.Sources, index.Source)
		files = append(files, inputs.Input{Path: index.Path, Role: advisories.RoleIndex, Folder: filepath.Dir(index.File), Name: filepath.Base(index.File)})
	}
	before, err := a.listsBefore(ctx, wanted)
	if err != nil {
		return nil, err
	}
	encoded, err := json.Marshal(setting)
	if err != nil {
		return nil, err
	}
	described, err := a.source.Copy("(setting)", advisories.RoleSetting, bytes.NewReader(encoded))
	return slices.Concat(files, before, []inputs.Input{described}), err
}

// listsBefore returns the base's version of each list that the change touches.
// Nothing shows what an SBOM that git does not hold was before, so all of it counts as added.
func (a *attempt) listsBefore(ctx context.Context, wanted func(name string) bool) ([]inputs.Input, error) {
	if a.base == "" {
		return nil, nil
	}
	names, sboms := map[string]bool{}, cue.Globs{}
	for _, glob := range a.gate.Reads[advisories.RoleSBOM] {
		found, err := a.match(ctx, advisories.RoleSBOM, glob)
		if err != nil {
			return nil, err
		}
		for _, sbom := range found {
			names[sbom.Path] = true
		}
		sboms = append(sboms, inputs.FromRoot(a.gate.Dir, glob)...)
	}
	for _, change := range a.changes {
		if wanted(change.Path) || sboms.Match(change.Path) {
			names[change.Path] = true
		}
	}
	if len(names) == 0 {
		return nil, nil
	}
	return a.source.Before(ctx, a.base, names)
}

// loadAdvisories keeps away from the cache of indexes when signing, because whatever can write there could hide a record.
func (a *attempt) loadAdvisories(ctx context.Context) ([]store.Indexed, error) {
	indexes, err := store.IndexFolder()
	if err != nil || a.Signing || os.MkdirAll(indexes, 0o700) != nil {
		indexes = a.source.Scratch
	}
	names, dir := store.Names(a.gate.Config), filepath.Join(a.repo.Root, a.gate.Dir)
	indexed, err := store.Load(ctx, dir, names, indexes)
	if errors.Is(err, fs.ErrPermission) && indexes != a.source.Scratch {
		indexed, err = store.Load(ctx, dir, names, a.source.Scratch)
	}
	if err != nil {
		return nil, err
	}
	ofBase, err := a.advisoriesOfBase(ctx, dir, names)
	return append(indexed, ofBase...), err
}

// advisoriesOfBase returns the records that the change edits or removes, so that it cannot excuse itself.
func (a *attempt) advisoriesOfBase(ctx context.Context, dir string, names []string) ([]store.Indexed, error) {
	touched := map[string]bool{}
	for _, name := range names {
		place, err := filepath.Rel(a.repo.Root, store.Place(dir, name))
		for _, change := range a.changes {
			if err == nil && under(change.Path, filepath.ToSlash(place)) {
				touched[change.Path] = true
			}
		}
	}
	if len(touched) == 0 || a.base == "" {
		return nil, nil
	}
	whole := a.source
	whole.Dir = ""
	before, err := whole.Before(ctx, a.base, touched)
	if err != nil {
		return nil, err
	}
	folder, err := os.MkdirTemp(a.source.Scratch, "advisories-")
	for i, file := range before {
		from := filepath.Join(file.Folder, file.Name)
		if info, missing := os.Stat(from); err == nil && missing == nil && info.Size() > 0 {
			err = copyFile(from, filepath.Join(folder, fmt.Sprint(i, "-", path.Base(file.Path))))
		}
	}
	if err != nil {
		return nil, err
	}
	indexed, err := store.LoadPlace(ctx, folder, "(base)", a.source.Scratch)
	for i := range indexed {
		indexed[i].Base = true
	}
	return indexed, err
}

func copyFile(from, to string) error {
	file, err := os.Open(from)
	if err != nil {
		return err
	}
	defer file.Close()
	return inputs.WriteFile(to, file)
}
