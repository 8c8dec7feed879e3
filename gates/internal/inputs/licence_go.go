package inputs

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/universal-agent-harness/uah/internal/manifests"
	"github.com/universal-agent-harness/uah/plugins/licence"
	"github.com/universal-agent-harness/uah/plugins/sdk"
)

// goModules adds the modules that a go.mod requires, from vendor/ or the module cache. It downloads nothing.
func (s *survey) goModules(ctx context.Context, file string) {
	parsed, err := s.parseGoMod(file)
	if err != nil {
		s.manifests = append(s.manifests, manifests.File{Path: file, Ecosystem: "golang", Unnamed: true, Lock: true})
		return
	}
	if parsed.Module != nil {
		s.manifests = append(s.manifests, manifests.File{Path: file, Ecosystem: "golang", Name: parsed.Module.Mod.Path})
	}
	workspace := s.workspaceOf(path.Dir(file))
	vendor := path.Join(path.Dir(file), "vendor")
	if shared := path.Join(workspace.dir, "vendor"); workspace.dir != "" && s.isVendorFolder(shared) {
		vendor = shared
	}
	vendored := s.isVendorFolder(vendor)
	for _, require := range parsed.Require {
		used := workspace.resolve(require.Mod, path.Dir(file), parsed.Replace)
		if used.Version == "" && filepath.IsLocal(used.Path) {
			continue // another part of this repository
		}
		if s.cache == "" && !vendored {
			s.cache = moduleCache(ctx)
		}
		folder := licence.Folder{Name: require.Mod.Path, Version: used.Version, Path: file, Line: require.Syntax.Start.Line, Texts: used.String(), Ecosystem: "golang"}
		switch {
		case s.read[folder.Texts]:
		case vendored:
			// Only modules that provide a package are copied, and the others are in no build.
			if !s.texts(folder.Texts, s.Root, path.Join(vendor, require.Mod.Path)) {
				continue
			}
		case used.Version == "":
			folder.Absent = "it is replaced by a folder outside the repository"
		case !s.cached(folder.Texts, used):
			folder.Absent = "it is not in the module cache (run go mod download)"
		}
		s.read[folder.Texts] = folder.Absent == ""
		s.folders = append(s.folders, folder)
	}
}

func (s *survey) parseGoMod(file string) (*modfile.File, error) {
	text, err := s.content(file)
	if err != nil {
		return nil, err
	}
	return modfile.Parse(file, sdk.Text(text), nil)
}

func (s *survey) isVendorFolder(dir string) bool {
	return s.has(dir+"/modules.txt") || s.readable(dir+"/modules.txt")
}

// localFolder returns a folder that a file in dir names, from the repository's root unless it is absolute.
func localFolder(dir, name string) string {
	if name = strings.ReplaceAll(name, `\`, "/"); path.IsAbs(name) || filepath.IsAbs(name) {
		return name
	}
	return path.Join(dir, name)
}

func (s *survey) cached(label string, m module.Version) bool {
	name, nameErr := module.EscapePath(m.Path)
	version, versionErr := module.EscapeVersion(m.Version)
	return cmp.Or(nameErr, versionErr) == nil && s.cache != "" && s.texts(label, s.cache, name+"@"+version)
}

// moduleCache asks the go command, which alone knows what "go env -w" has set.
func moduleCache(ctx context.Context) string {
	if cache := os.Getenv("GOMODCACHE"); cache != "" {
		return cache
	}
	// Outside any module, and held to the installed toolchain, it has nothing to fetch.
	cmd := exec.CommandContext(ctx, "go", "env", "GOMODCACHE")
	cmd.Dir, cmd.Env = os.TempDir(), append(os.Environ(), "GOTOOLCHAIN=local", "GOFLAGS=", "GOWORK=off")
	if out, err := cmd.Output(); err == nil {
		return strings.TrimSpace(string(out))
	}
	home, _ := os.UserHomeDir()
	first, _, _ := strings.Cut(cmp.Or(os.Getenv("GOPATH"), filepath.Join(home, "go")), string(filepath.ListSeparator))
	return filepath.Join(first, "pkg", "mod")
}
