package inputs

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/plugins/licence"
)

var vendorFolders = []string{"vendor", "vendored", "_vendor", "third_party", "third-party", "thirdparty", "3rdparty", "node_modules"}

// vendored adds as a component each folder of copied code that has a licence
// file, and the topmost folder of any code that has none above it.
func (s *survey) vendored(files []tree.File) {
	files = slices.DeleteFunc(files, func(file tree.File) bool { return s.managed(s.vendorRoot(file.Path)) })
	// Each component's folder, with the file to point at.
	components := map[string]string{}
	for _, file := range files {
		dir, name := path.Split(file.Path)
		if file.Submodule() {
			components[file.Path] = file.Path
		} else if licence.IsText(name) || name == "package.json" && strings.Contains(dir, "node_modules/") {
			components[path.Clean(dir)] = file.Path
		}
	}
	unlicensed := map[string]string{}
	for _, file := range files {
		root := s.vendorRoot(file.Path)
		top, _, inside := strings.Cut(file.Path[len(root):], "/")
		covered := !inside || file.Submodule()
		for dir := path.Dir(file.Path); !covered && len(dir) >= len(root)-1; dir = path.Dir(dir) {
			covered = components[dir] != ""
		}
		if !covered && unlicensed[root+top] == "" {
			unlicensed[root+top] = file.Path
		}
	}
	maps.Copy(components, unlicensed)
	for _, dir := range slices.Sorted(maps.Keys(components)) {
		s.component(dir, components[dir])
	}
}

// component adds a folder of copied code, or a submodule, with the file to point at.
func (s *survey) component(dir, file string) {
	folder := licence.Folder{Name: dir, Path: file, Texts: dir}
	if s.has(dir) && !s.checkedOut(dir) { // Only a submodule is itself among the files.
		folder.Absent = "the submodule is not checked out (run git submodule update --init --recursive)"
	} else {
		s.texts(dir, s.Root, dir)
	}
	s.folders = append(s.folders, folder)
}

// vendorRoot returns the vendor folder that a file is in, with a slash at its end.
func (s *survey) vendorRoot(file string) string {
	within := strings.TrimPrefix(file, s.Dir+"/")
	return file[:len(file)-len(within)] + inFolder(within, vendorFolders)
}

// managed reports whether a package manager fills a folder from a list that has been read already.
func (s *survey) managed(root string) bool {
	beside := func(name string) bool { return s.has(path.Join(root, "..", name)) }
	if path.Base(root) == "node_modules" {
		return slices.ContainsFunc(npmLocks, beside)
	}
	return s.has(root+"modules.txt") && (beside("go.mod") || beside("go.work")) || s.has(root+"autoload.php") && beside("composer.lock")
}
