package inputs

import (
	"path"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/universal-agent-harness/uah/internal/gomod"
	"github.com/universal-agent-harness/uah/plugins/sdk"
)

// goWorkspace is what a go.work file changes for the modules that it uses. The zero value changes nothing.
type goWorkspace struct {
	dir string
	// folders gives the folder of each module that it uses, from the repository's root, by the module's path.
	folders map[string]string
	// versions holds the highest version that any of them requires, which is the one that Go builds with.
	versions map[string]string
	replace  []*modfile.Replace
}

// workspaceOf returns the workspace of the nearest go.work above a module's folder, if that uses the module.
func (s *survey) workspaceOf(folder string) goWorkspace {
	for dir := folder; ; dir = path.Dir(dir) {
		if text, err := s.content(path.Join(dir, "go.work")); err == nil {
			if _, read := s.workspaces[dir]; !read {
				s.workspaces[dir] = s.readWorkspace(dir, text)
			}
			for _, used := range s.workspaces[dir].folders {
				if used == folder {
					return s.workspaces[dir]
				}
			}
			return goWorkspace{}
		}
		if dir == "." {
			return goWorkspace{}
		}
	}
}

// readWorkspace passes over what it cannot read, which leaves those modules to be looked for in the cache.
func (s *survey) readWorkspace(dir string, text []byte) goWorkspace {
	parsed, err := modfile.ParseWork("go.work", sdk.Text(text), nil)
	if err != nil {
		return goWorkspace{}
	}
	w := goWorkspace{dir: dir, folders: map[string]string{}, versions: map[string]string{}, replace: parsed.Replace}
	for _, use := range parsed.Use {
		folder := localFolder(dir, use.Path)
		member, err := s.parseGoMod(path.Join(folder, "go.mod"))
		if err != nil || member.Module == nil {
			continue
		}
		w.folders[member.Module.Mod.Path] = folder
		for _, require := range member.Require {
			if semver.Compare(require.Mod.Version, w.versions[require.Mod.Path]) > 0 {
				w.versions[require.Mod.Path] = require.Mod.Version
			}
		}
	}
	return w
}

// resolve returns what Go builds with in place of a module that the go.mod in dir requires.
// With no version, its path is a folder from the repository's root.
func (w goWorkspace) resolve(m module.Version, dir string, replacements []*modfile.Replace) module.Version {
	if folder, ok := w.folders[m.Path]; ok {
		return module.Version{Path: folder}
	}
	if version, ok := w.versions[m.Path]; ok {
		m.Version = version
	}
	used, from := gomod.Replaced(m, w.replace), w.dir
	if used == m {
		used, from = gomod.Replaced(m, replacements), dir
	}
	if used.Version == "" {
		used.Path = localFolder(from, used.Path)
	}
	return used
}
