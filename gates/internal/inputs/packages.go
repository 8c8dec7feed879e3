package inputs

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/module"

	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/internal/advisories"
	"github.com/universal-agent-harness/uah/internal/gomod"
	"github.com/universal-agent-harness/uah/plugins/dependencies"
)

// ListsPackages reports whether a file of the repository is a lock file, manifest or SBOM of the gate's own projects.
func (s Source) ListsPackages(file string) bool {
	isList := dependencies.IsList(file) || s.Config["sboms"] == nil && isSBOM(path.Base(file)) && path.Dir(file) == path.Clean(s.Dir)
	within := strings.TrimPrefix(file, s.Dir+"/")
	return isList && s.Under(file) && inFolder(within, fixtureFolders) == "" && inFolder(within, []string{"node_modules", "vendor"}) == ""
}

// Packages gives the dependencies check some files of the repository. With goModules it adds the go.mod of
// each direct Go dependency that is in the module cache, which shows what brings the indirect ones in.
func (s Source) Packages(ctx context.Context, files []tree.File, goModules bool) ([]Input, error) {
	lists := survey{Source: s, held: map[string]Input{}, read: map[string]bool{}}
	// A Git LFS pointer that stays one is reported by the check.
	stored, err := s.copyOut(ctx, slices.DeleteFunc(slices.Clone(files), func(file tree.File) bool { return s.Checkout.Gap(file.Path).Cause == "" }))
	if err != nil {
		return nil, err
	}
	for _, held := range stored {
		lists.held[held.Path] = held
	}
	for _, file := range files {
		// A link is read where it leads, if that is in the repository.
		if !lists.readable(file.Path) {
			continue
		}
		lists.inputs = append(lists.inputs, lists.input(file.Path, advisories.RoleList))
		if goModules && path.Base(file.Path) == "go.mod" {
			lists.requiredGoMods(ctx, file.Path)
		}
	}
	return lists.inputs, nil
}

func (s *survey) requiredGoMods(ctx context.Context, file string) {
	parsed, err := s.parseGoMod(file)
	if err != nil {
		return // The check reports it.
	}
	for _, require := range parsed.Require {
		used := gomod.Replaced(require.Mod, parsed.Replace)
		name, nameErr := module.EscapePath(used.Path)
		version, versionErr := module.EscapeVersion(used.Version)
		if require.Indirect || s.read[used.String()] || cmp.Or(nameErr, versionErr) != nil {
			continue
		}
		if s.read[used.String()] = true; s.cache == "" {
			s.cache = moduleCache(ctx)
		}
		at := path.Join("cache", "download", name, "@v", version+".mod")
		if info, err := os.Lstat(filepath.Join(s.cache, at)); err == nil && info.Mode().IsRegular() {
			s.inputs = append(s.inputs, Input{Path: used.String(), Role: advisories.RoleModule, Folder: s.cache, Name: at})
		}
	}
}
