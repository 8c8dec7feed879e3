package places

import (
	"bytes"
	"os"
	"path"
	"slices"
	"strings"
)

// A change is one line of git status.
type change struct{ state, name string }

func (c checkout) status(names []string) (changes []change, err error) {
	records, err := c.records("", literal(names,
		"status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignored=matching", "--ignore-submodules=all")...)
	for _, record := range records {
		changes = append(changes, change{record[:2], strings.TrimSuffix(record[3:], "/")})
	}
	return changes, err
}

// isWork reports whether a change is something on the disk that no build would make again.
func (c checkout) isWork(change change) bool {
	kind := kindOf("./"+change.name, true)
	switch change.state {
	case "??":
		return kind&Leftover == 0
	case "!!":
		return kind&(Leftover|Output) == 0 && !isProgram(c.dir+"/"+change.name)
	}
	return Exists(c.dir + "/" + change.name)
}

func isProgram(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o100 != 0 && path.Ext(name) == ""
}

// IgnoredWork returns the ignored files and folders that no build would make again.
func (m *Map) IgnoredWork() ([]string, error) {
	return m.ask(func(c checkout) (ignored []string, err error) {
		changes, err := c.status([]string{"."})
		for _, change := range changes {
			if change.state == "!!" && c.isWork(change) {
				ignored = append(ignored, change.name)
			}
		}
		return ignored, err
	})
}

// Unsaved returns the files at or under the names that no commit holds as they
// are now, and that no build would make again.
func (m *Map) Unsaved(names ...string) ([]string, error) {
	return m.askEach(names, checkout.unsaved)
}

func (c checkout) unsaved(names []string) (unsaved []string, err error) {
	changes, err := c.status(names)
	if err != nil {
		return nil, err
	}
	changed := map[string]bool{}
	for _, change := range changes {
		if changed[change.name] = true; c.isWork(change) {
			unsaved = append(unsaved, change.name)
		}
	}
	// The usual case, a file that status speaks of, needs no second question.
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return changed[name] })
	if len(names) == 0 {
		return unsaved, nil
	}
	files, err := c.index(names)
	if err != nil {
		return nil, err
	}
	unsaved = append(unsaved, c.unknownToGit(names, changed, files)...)
	unseen, err := c.unseen(slices.DeleteFunc(files, func(file indexed) bool { return changed[file.name] }))
	return append(unsaved, unseen...), err
}

// unknownToGit returns the files that git neither tracks nor reports, such as those in the folder of a submodule that is not checked out.
func (c checkout) unknownToGit(names []string, changed map[string]bool, files []indexed) (unknown []string) {
	tracked := map[string]bool{}
	for _, file := range files {
		tracked[file.name] = true
	}
	for _, name := range names {
		reported := false
		for dir := name; dir != "." && dir != "/"; dir = path.Dir(dir) {
			reported = reported || changed[dir]
		}
		file := c.dir + "/" + name
		if !reported && !tracked[name] && Exists(file) && !IsDir(file) && kindOf("./"+name, true)&(Leftover|Output) == 0 {
			unknown = append(unknown, name)
		}
	}
	return unknown
}

// unseen returns the work in files that git status calls unchanged.
func (c checkout) unseen(files []indexed) (unsaved []string, err error) {
	var regular []indexed
	for _, file := range files {
		if !file.isSubmodule() {
			if info, err := os.Lstat(c.dir + "/" + file.name); err == nil && info.Mode().IsRegular() {
				regular = append(regular, file)
			}
			continue
		}
		inner, err := c.at(file.name).unsavedSubmodule()
		if err != nil {
			return nil, err
		}
		unsaved = append(unsaved, under(file.name, inner)...)
	}
	filters, err := c.filters(regular)
	for _, file := range regular {
		held := true
		if filter := filters[file.name]; err == nil && (file.unwatched || filter != "") {
			held, err = c.holds(file, filter)
		}
		if !held {
			unsaved = append(unsaved, file.name)
		}
	}
	return unsaved, err
}

func (c checkout) unsavedSubmodule() ([]string, error) {
	if !Exists(c.dir + "/.git") {
		if entries, _ := os.ReadDir(c.dir); len(entries) > 0 { // What cannot be listed cannot be removed.
			return []string{"."}, nil
		}
		return nil, nil
	}
	unsaved, err := c.unsaved([]string{"."})
	if err != nil || !IsDir(c.dir+"/.git") {
		return unsaved, err
	}
	// Its history lies inside it, and goes with it.
	unpushed, err := c.run("", "rev-list", "-1", "--all", "--not", "--remotes", "--tags")
	if len(unpushed) > 0 {
		unsaved = append(unsaved, ".git")
	}
	return unsaved, err
}

// filters returns the name of the filter that each file goes through on its way into git, if it has one.
func (c checkout) filters(files []indexed) (map[string]string, error) {
	if len(files) == 0 {
		return nil, nil
	}
	var asked strings.Builder
	for _, file := range files {
		asked.WriteString(file.name + "\x00")
	}
	records, err := c.records(asked.String(), "check-attr", "-z", "--stdin", "filter")
	filters := map[string]string{}
	for record := range slices.Chunk(records, 3) { // name, attribute, value
		if len(record) == 3 && record[2] != "unspecified" && record[2] != "unset" {
			filters[record[0]] = record[2]
		}
	}
	return filters, err
}

// holds reports whether a checkout would bring a file back as it is now. A filter may
// keep less than the file has, as one that strips a notebook's outputs does.
func (c checkout) holds(file indexed, filter string) (bool, error) {
	if filter == "lfs" {
		return c.holdsLarge(file)
	}
	restored, err := c.run("", "cat-file", "--filters", "--path="+file.name, file.object)
	if err != nil {
		return false, err
	}
	if c.isContent(file.name, restored) {
		return true, nil
	}
	// Line ends, and a file that was never put through its filter, differ without any loss.
	args := []string{"hash-object"}
	if filter != "" {
		args = append(args, "--no-filters")
	}
	object, err := c.run("", append(args, "--", file.name)...)
	return strings.TrimSpace(string(object)) == file.object, err
}

func (c checkout) isContent(name string, want []byte) bool {
	if info, err := os.Stat(c.dir + "/" + name); err != nil || info.Size() != int64(len(want)) {
		return false
	}
	content, err := os.ReadFile(c.dir + "/" + name)
	return err == nil && bytes.Equal(content, want)
}

// holdsLarge reports whether the file is still Git LFS's pointer, or LFS has stored what the pointer names.
// It looks only on this machine, where asking LFS itself could start a download.
func (c checkout) holdsLarge(file indexed) (bool, error) {
	pointer, err := c.run("", "cat-file", "blob", file.object)
	if err != nil || c.isContent(file.name, pointer) {
		return err == nil, err
	}
	const digestLength = 64
	_, digest, _ := strings.Cut(string(pointer), "\noid sha256:")
	if len(digest) < digestLength {
		return false, nil
	}
	common, err := c.run("", "rev-parse", "--path-format=absolute", "--git-common-dir")
	stored, storedErr := os.Stat(path.Join(strings.TrimSpace(string(common)), "lfs/objects", digest[:2], digest[2:4], digest[:digestLength]))
	onDisk, diskErr := os.Stat(c.dir + "/" + file.name)
	return err == nil && storedErr == nil && diskErr == nil && stored.Size() == onDisk.Size(), err
}
