package inputs

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/gates/internal/manifest"
	"github.com/universal-agent-harness/uah/internal/manifests"
	"github.com/universal-agent-harness/uah/plugins/licence"
)

var (
	npmLocks = []string{"package-lock.json", "npm-shrinkwrap.json"}
	// readLocks give licences, as do SBOMs under their usual names.
	readLocks    = []string{"package-lock.json", "npm-shrinkwrap.json", "composer.lock"}
	sbomNames    = []string{"bom.json", "bom.xml", "sbom.json", "sbom.xml"}
	sbomSuffixes = []string{".cdx.json", ".cdx.xml", ".spdx.json", ".spdx"}
	// fixtureFolders hold other projects' files as data.
	fixtureFolders = []string{"testdata", "fixtures", "__fixtures__", "test-fixtures"}
)

// survey collects the licence check's files.
type survey struct {
	Source
	inputs    []Input
	folders   []licence.Folder
	manifests []manifests.File
	// held has copies of the files that git holds and the disk lacks, by path.
	held map[string]Input
	// cache is Go's module cache, and read holds the modules whose texts have been added.
	cache string
	read  map[string]bool
	// workspaces holds each go.work that has been read, by its folder.
	workspaces map[string]goWorkspace
}

func gatherLicence(ctx context.Context, source Source) (_ []Input, err error) {
	s := survey{Source: source, held: map[string]Input{}, read: map[string]bool{}, workspaces: map[string]goWorkspace{}}
	if s.Files, err = s.withSubmodules(ctx, s.Files); err != nil {
		return nil, err
	}
	if err := s.copyHeld(ctx); err != nil {
		return nil, err
	}
	s.projectTexts()
	var vendored []tree.File
	for _, file := range s.Files {
		within := strings.TrimPrefix(file.Path, s.Dir+"/")
		switch {
		case !s.Under(file.Path) || inFolder(within, fixtureFolders) != "":
		case inFolder(within, vendorFolders) != "":
			vendored = append(vendored, file)
		case file.Submodule() && !file.Untracked:
			s.component(file.Path, file.Path)
		case !file.Submodule():
			s.list(ctx, file)
		}
	}
	s.vendored(vendored)
	if err := addJSON(&s, "manifests", manifests.Role, s.manifests); err != nil {
		return nil, err
	}
	err = addJSON(&s, "dependencies", licence.RoleFolders, s.folders)
	return s.inputs, err
}

// addJSON gives the check a list, unless it is empty.
func addJSON[T any](s *survey, name, role string, list []T) error {
	if len(list) == 0 {
		return nil
	}
	data, err := json.Marshal(list)
	if err != nil {
		return err
	}
	input, err := s.Copy(name, role, bytes.NewReader(data))
	s.inputs = append(s.inputs, input)
	return err
}

// projectTexts takes the licence files of the gate's folder or, failing that, the nearest folder above.
func (s *survey) projectTexts() {
	for dir := path.Clean(s.Dir); ; dir = path.Dir(dir) {
		var texts, reuse []Input
		for _, file := range s.Files {
			switch folder, name := path.Split(file.Path); {
			case path.Clean(folder) == dir && licence.IsText(name) && s.readable(file.Path):
				texts = append(texts, s.input(file.Path, licence.RoleProject))
			case path.Clean(folder) == path.Join(dir, "LICENSES") && s.readable(file.Path):
				reuse = append(reuse, s.input(file.Path, licence.RoleProject))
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

// list adds a file if it lists dependencies.
func (s *survey) list(ctx context.Context, entry tree.File) {
	file, name := entry.Path, path.Base(entry.Path)
	switch {
	case name == "go.mod":
		s.goModules(ctx, file)
	case manifest.Is(file):
		s.manifests = append(s.manifests, manifest.Read(file, s.content))
	case slices.Contains(readLocks, name) && s.readable(file):
		s.inputs = append(s.inputs, s.input(file, licence.RoleList))
		if name != "composer.lock" {
			s.installedPackages(file)
		}
	case slices.Contains(readLocks, name):
		s.manifests = append(s.manifests, manifests.File{Path: file, Unnamed: true, Lock: true})
	case s.Config["sboms"] == nil && path.Dir(file) == path.Clean(s.Dir) && entry.Regular() && isSBOM(name):
		s.inputs = append(s.inputs, s.input(file, licence.RoleList))
	}
}

func isSBOM(name string) bool {
	return slices.Contains(sbomNames, name) || slices.ContainsFunc(sbomSuffixes, func(suffix string) bool { return strings.HasSuffix(name, suffix) })
}

// installedPackages adds, from node_modules, the packages for which a lock file gives no licence.
func (s *survey) installedPackages(lock string) {
	dir := path.Dir(lock)
	if _, err := os.Stat(filepath.Join(s.Root, dir, "node_modules")); err != nil {
		return
	}
	text, _ := s.content(lock) // the check reports a lock file that cannot be read
	for _, folder := range licence.Undeclared(text) {
		s.texts(path.Join(dir, folder), s.Root, path.Join(dir, folder))
	}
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
