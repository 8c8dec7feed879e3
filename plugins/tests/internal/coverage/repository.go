package coverage

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// Repository finds the file that a report means. Tools name a file from the package that they ran
// in, from a source folder, or by a path of the machine that they ran on.
type Repository struct {
	// root is where the repository is on this machine, and dir is the gate's folder in it.
	root, dir string
	// byName holds the repository's paths under their last element, in lower case.
	byName map[string][]string
}

// NewRepository takes the repository's place on this machine, the gate's folder, and its files, one on a line.
func NewRepository(root, dir, files string) Repository {
	r := Repository{root: tidy(root), dir: dir, byName: map[string][]string{}}
	for file := range strings.Lines(files) {
		file = strings.TrimSuffix(file, "\n")
		name := strings.ToLower(path.Base(file))
		r.byName[name] = append(r.byName[name], file)
	}
	return r
}

// A match is what a name may mean.
type match struct {
	files []string
	// checkout is the start of an absolute name that had to be dropped: where the repository was when the tests ran.
	checkout string
}

// identify returns for each record a key that is the same for the same file, in any report.
func (r Repository) identify(report string, records []*record) []string {
	folders := r.foldersAbove(report)
	matches := make([]match, len(records))
	checkouts := map[string]bool{}
	for i, each := range records {
		matches[i] = r.find(each, folders)
		checkouts[matches[i].checkout] = true
	}
	keys := make([]string, len(records))
	for i, each := range records {
		m := matches[i]
		// Beside /ci/src/a.py, /ci/generated/b.py is not the repository's b.py.
		for folder := path.Dir(m.checkout); len(folder) > 1 && m.files != nil; folder = path.Dir(folder) {
			if checkouts[folder] {
				m.files = nil
			}
		}
		switch files := narrow(m.files, append(strings.Split(path.Dir(report), "/"), each.module)); len(files) {
		case 0:
			keys[i] = "unknown " + path.Join(each.module, r.fromRoot(each.spellings()[0]))
		case 1:
			keys[i] = files[0]
		default:
			// Merging two files would let one's tests cover the other.
			keys[i] = fmt.Sprint("ambiguous ", report, " ", i)
		}
	}
	return keys
}

// foldersAbove lists the folders that a report's tests may have run in, the nearest first.
func (r Repository) foldersAbove(report string) []string {
	folder := path.Dir(report)
	if strings.HasPrefix(report, "{scratch}/") || r.dir != "" && !strings.HasPrefix(report, r.dir+"/") {
		folder = path.Clean(r.dir)
	}
	folders := []string{folder}
	for ; folder != "." && folder != "/"; folders = append(folders, folder) {
		folder = path.Dir(folder)
	}
	return folders
}

func (each *record) spellings() []string {
	name := tidy(each.name)
	if isAbsolute(name) || len(each.folders) == 0 {
		return []string{name}
	}
	var names []string
	for _, folder := range each.folders {
		names = append(names, path.Join(tidy(folder), name))
	}
	return names
}

// find keeps the matches that explain most of a name, where a report has several source folders.
func (r Repository) find(each *record, folders []string) (best match) {
	explained := 0
	for _, name := range each.spellings() {
		m := r.findName(name, folders)
		depth := strings.Count(strings.TrimPrefix(name, m.checkout), "/") + 1
		switch {
		case m.files == nil || depth < explained:
		case depth > explained:
			best, explained = m, depth
		case !slices.Equal(best.files, m.files):
			best.files = slices.Concat(best.files, m.files)
		}
	}
	return best
}

func (r Repository) findName(name string, folders []string) match {
	candidates := r.byName[strings.ToLower(path.Base(name))]
	if !isAbsolute(name) {
		return match{files: findRelative(name, folders, candidates)}
	}
	if inside := r.fromRoot(name); inside != name {
		return match{files: named(candidates, inside), checkout: r.root}
	}
	// The tests ran on another machine, or in a container. The longest end of the name that is a file decides.
	for at := strings.IndexByte(name, '/'); at >= 0 && !isForeign(name[:at+1]); {
		for _, folder := range folders {
			if files := named(candidates, path.Join(folder, name[at+1:])); files != nil {
				return match{files: files, checkout: name[:at]}
			}
		}
		next := strings.IndexByte(name[at+1:], '/')
		if next < 0 {
			break
		}
		at += next + 1
	}
	return match{}
}

// findRelative tries a name from each folder above the report, and then as the end of a path below one, as a Java package is.
func findRelative(name string, folders, candidates []string) []string {
	for _, folder := range folders {
		if files := named(candidates, path.Join(folder, name)); files != nil {
			return files
		}
	}
	for _, folder := range folders {
		var files []string
		for _, file := range candidates {
			if strings.HasSuffix(file, "/"+name) && (folder == "." || strings.HasPrefix(file, folder+"/")) {
				files = append(files, file)
			}
		}
		if files != nil {
			return files
		}
	}
	return nil
}

// named returns the candidate with a path or, as Windows and macOS do not keep case, those with that path in another case.
func named(candidates []string, name string) (files []string) {
	for _, file := range candidates {
		if file == name {
			return []string{file}
		}
		if strings.EqualFold(file, name) {
			files = append(files, file)
		}
	}
	return files
}

// narrow keeps the files with a folder that is named as a hint is, as coverage/api/lcov.info points to packages/api.
func narrow(files, hints []string) []string {
	for _, hint := range slices.Backward(hints) {
		if len(files) < 2 {
			break
		}
		hinted := slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !strings.Contains("/"+file, "/"+hint+"/") })
		if len(hinted) > 0 {
			files = hinted
		}
	}
	return files
}

func (r Repository) fromRoot(name string) string {
	if len(r.root) > 1 {
		return strings.TrimPrefix(name, r.root+"/")
	}
	return name
}

func tidy(name string) string {
	name = path.Clean(strings.ReplaceAll(strings.TrimPrefix(strings.TrimSpace(name), "file://"), `\`, "/"))
	if len(name) > 2 && name[1] == ':' { // a drive, which tools write in either case
		return strings.ToUpper(name[:1]) + name[1:]
	}
	return name
}

func isAbsolute(name string) bool { return path.IsAbs(name) || strings.Contains(name, ":/") }

// isForeign accepts a folder of installed code, whose index.js is not the repository's.
func isForeign(folder string) bool {
	return slices.ContainsFunc([]string{"/node_modules/", "/site-packages/", "/usr/include/", "/usr/lib/", "/.cargo/", "/vendor/"},
		func(mark string) bool { return strings.Contains(folder, mark) })
}
