package inputs

import (
	"bytes"
	"context"
	"encoding/json"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/plugins/licence"
)

var (
	// npmLocks and composer.lock give licences, as do SBOMs under their usual names.
	npmLocks     = []string{"package-lock.json", "npm-shrinkwrap.json"}
	sbomNames    = []string{"bom.json", "bom.xml", "sbom.json", "sbom.xml"}
	sbomSuffixes = []string{".cdx.json", ".cdx.xml", ".spdx.json", ".spdx"}
	// unreadLists name dependencies without their licences.
	unreadLists = []string{
		"yarn.lock", "pnpm-lock.yaml", "bun.lock", "bun.lockb", "Cargo.lock", "poetry.lock", "uv.lock", "Pipfile.lock", "requirements.txt",
		"Gemfile.lock", "pom.xml", "build.gradle", "build.gradle.kts", "packages.lock.json", "Package.resolved", "Podfile.lock", "pubspec.lock", "mix.lock",
	}
	// fixtureFolders hold other projects' files as data.
	fixtureFolders = []string{"testdata", "fixtures", "__fixtures__", "test-fixtures"}
)

// survey collects the licence check's files.
type survey struct {
	Source
	inputs  []Input
	folders []licence.Folder
	// cache is Go's module cache, and read holds the modules whose texts have been added.
	cache string
	read  map[string]bool
}

func gatherLicence(ctx context.Context, source Source) ([]Input, error) {
	s := survey{Source: source, read: map[string]bool{}}
	s.projectTexts()
	var vendored []tree.File
	for _, file := range s.Files {
		within := strings.TrimPrefix(file.Path, s.Dir+"/")
		switch {
		case !s.Under(file.Path) || inFolder(within, fixtureFolders) != "":
		case inFolder(within, vendorFolders) != "":
			vendored = append(vendored, file)
		case file.Sparse:
			s.absent(file.Path)
		case file.Regular():
			s.list(ctx, file.Path)
		}
	}
	s.vendored(vendored)
	if s.folders == nil {
		return s.inputs, nil
	}
	data, err := json.Marshal(s.folders)
	if err != nil {
		return nil, err
	}
	folders, err := s.Copy("dependencies", licence.RoleFolders, bytes.NewReader(data))
	return append(s.inputs, folders), err
}

// projectTexts takes the licence files of the gate's folder or, failing that, the nearest folder above.
func (s *survey) projectTexts() {
	for dir := path.Clean(s.Dir); ; dir = path.Dir(dir) {
		var texts, reuse []Input
		for _, file := range s.Files {
			switch folder, name := path.Split(file.Path); {
			case path.Clean(folder) == dir && licence.IsText(name) && s.readable(file):
				texts = append(texts, Input{Path: file.Path, Role: licence.RoleProject})
			case path.Clean(folder) == path.Join(dir, "LICENSES") && s.readable(file):
				reuse = append(reuse, Input{Path: file.Path, Role: licence.RoleProject})
			}
		}
		if texts == nil {
			texts = reuse
		}
		if s.inputs = append(s.inputs, texts...); texts != nil || dir == "." {
			return
		}
	}
}

// readable reports whether a file is plain, or a link to a plain file in the repository.
func (s *survey) readable(file tree.File) bool {
	info, err := statInside(s.Root, file.Path)
	return err == nil && info.Mode().IsRegular()
}

func (s *survey) has(name string) bool {
	_, found := slices.BinarySearchFunc(s.Files, name, byPath)
	return found
}

// list adds a file if it lists dependencies.
func (s *survey) list(ctx context.Context, file string) {
	switch name := path.Base(file); {
	case name == "go.mod":
		s.goModules(ctx, file)
	case slices.Contains(npmLocks, name):
		s.inputs = append(s.inputs, Input{Path: file, Role: licence.RoleList})
		s.installedPackages(file)
	case name == "composer.lock":
		s.inputs = append(s.inputs, Input{Path: file, Role: licence.RoleList})
	case slices.Contains(unreadLists, name):
		s.inputs = append(s.inputs, Input{Path: file, Role: licence.RoleUnread})
	case s.Config["sboms"] == nil && path.Dir(file) == path.Clean(s.Dir):
		if slices.Contains(sbomNames, name) || slices.ContainsFunc(sbomSuffixes, func(suffix string) bool { return strings.HasSuffix(name, suffix) }) {
			s.inputs = append(s.inputs, Input{Path: file, Role: licence.RoleList})
		}
	}
}

// absent stands in for a list of dependencies that a sparse checkout lacks.
func (s *survey) absent(file string) {
	if slices.Contains(slices.Concat(npmLocks, unreadLists, []string{"go.mod", "composer.lock"}), path.Base(file)) {
		s.folders = append(s.folders, licence.Folder{Name: "each dependency in " + file, Path: file, Absent: "the file is not checked out"})
	}
}

// installedPackages adds, from node_modules, the packages for which a lock file gives no licence.
func (s *survey) installedPackages(lock string) {
	dir := path.Dir(lock)
	if _, err := os.Stat(filepath.Join(s.Root, dir, "node_modules")); err != nil {
		return
	}
	text, _ := os.ReadFile(filepath.Join(s.Root, lock)) // the check reports a lock file that cannot be read
	for _, folder := range licence.Undeclared(text) {
		s.texts(path.Join(dir, folder), s.Root, path.Join(dir, folder))
	}
}

// texts adds the licence files that are in dir under base, as if they were in the
// folder called label. It reports whether dir is there.
func (s *survey) texts(label, base, dir string) bool {
	root, err := os.OpenRoot(base)
	if err != nil {
		return false
	}
	defer root.Close()
	entries, err := fs.ReadDir(root.FS(), dir)
	for _, entry := range entries {
		name := entry.Name()
		if entry.Type().IsRegular() && (licence.IsText(name) || name == "package.json" && strings.Contains(dir, "node_modules/")) {
			s.inputs = append(s.inputs, Input{Path: path.Join(label, name), Role: licence.RoleText, Folder: base, Name: path.Join(dir, name)})
		}
	}
	return err == nil
}

// inFolder returns the start of a path, up to and including the first of some folders that it is in.
func inFolder(file string, folders []string) string {
	end := 0
	for part := range strings.SplitSeq(path.Dir(file), "/") {
		if end += len(part) + 1; slices.Contains(folders, part) {
			return file[:end]
		}
	}
	return ""
}
