package effects

import (
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/engine/internal/effects/places"
	"github.com/universal-agent-harness/uah/engine/internal/effects/programs"
)

// absolute resolves a path as far as it is known.
func (a *Analysis) absolute(name string) string {
	switch {
	case places.IsAbs(name):
	case knownPrefix(name) == "" && name != "":
		return name
	default:
		name = a.dir + "/" + name
	}
	if len(name) > maxPathBytes {
		a.giveUp("a path this long")
		return a.unknown("a long path")
	}
	if !known(name) {
		return name
	}
	return a.places.Resolve("/", name, true)
}

// isDir reports whether a path is a folder, or is one that the call has made.
func (a *Analysis) isDir(name string) bool {
	name = a.absolute(name)
	return a.madeDirs[name] || a.places.Local() && places.IsDir(name)
}

// read records that a file's contents are read, and returns them.
func (a *Analysis) read(name string) string {
	if files, spell := a.selectionIn(name); files != nil {
		return a.search(files, spell, name)
	}
	if socket, ok := socketOf(name); ok {
		a.contact(socket)
		return a.hole(hole{label: name, taint: taint{downloaded: true}})
	}
	resolved := descriptor(a.absolute(name))
	if !known(resolved) {
		return a.readUnknown(resolved)
	}
	place := a.places.Locate(resolved)
	if content, ok := a.contents[resolved]; ok && !place.Is(places.Secret) {
		return content
	}
	if resolved == "/dev/null" {
		return ""
	}
	content := hole{label: "the contents of " + place.Name, taint: a.inherited(resolved)}
	if a.places.Local() {
		a.effects.Reads, content.path = append(a.effects.Reads, place.Name), resolved
	}
	if a.setsNothing(place) && path.Base(name) == path.Base(resolved) {
		return a.hole(content)
	}
	// A link to a secret is a secret, and so is a secret that is a link.
	if place.Is(places.Secret) || places.IsSecretName(path.Base(name)) && !a.isDir(name) && path.Base(name) != path.Base(resolved) {
		content.secret = place.Name
		a.Fact("read-secret", place.Name)
		if place.Is(places.Own) {
			a.Fact("disable-harness", place.Name)
		}
	}
	return a.hole(content)
}

// setsNothing reports whether a place is direnv's script, is committed as it is, and gives no variable a value.
// Many projects commit one that only says "use flake".
func (a *Analysis) setsNothing(place places.Place) bool {
	if path.Base(place.Path) != ".envrc" || place.Area != places.Repository || !a.places.Local() || a.mayHaveMade() || a.gitMoved {
		return false
	}
	if a.places.Hidden != nil && a.places.Hidden(place.Path) {
		return false
	}
	text, ok := peek(place.Path)
	text = strings.ReplaceAll(text, "# shellcheck shell=", "") // The linter needs this, since the file has no #! line.
	return ok && len(text) < maxCommandBytes/2 && !strings.Contains(text, "=") && a.places.IsCommitted(place.Name)
}

// readResponseFiles notes a secret file that is given as @FILE. A compiler or a linker takes
// the words of such a file as its arguments, and prints those that it cannot use.
func (a *Analysis) readResponseFiles(c *command) {
	for _, arg := range c.args {
		if file, ok := strings.CutPrefix(arg, "@"); ok && file != "" && programs.Listed("(response-files)", c.program) {
			c.input += a.mention(file)
		}
	}
}

// mention reads a word that may not be a path at all, if it names a secret file.
func (a *Analysis) mention(word string) string {
	if known(word) && !strings.ContainsAny(word, " \n") && a.places.Locate(a.absolute(word)).Is(places.Secret) {
		return a.read(word)
	}
	return ""
}

// readUnknown judges a read by the file's name alone, if enough of that is known.
func (a *Analysis) readUnknown(name string) string {
	blurred := a.fill(name, func(*hole) string { return someName })
	content := hole{label: "the contents of " + name, taint: a.taintOf(name)}
	place := a.places.Locate(path.Clean("/" + blurred))
	base := path.Base(name)
	switch {
	case place.Is(places.Secret):
		content.secret = a.spell(name)
		a.Fact("read-secret", name)
	case known(base), path.Ext(base) != "" && known(path.Ext(base)):
	case knownPrefix(base) != "" && base[0] != '.':
	case knownPrefix(name) == "" || place.Area == places.Home || path.Dir(blurred) == a.places.Root:
		if found, ok := a.readFound(name); ok {
			content.add(a.taintOf(found))
		} else {
			subject := a.spell("the file " + base + " that is read")
			a.unresolved(subject)
			if !slices.Contains(a.effects.UnknownReads, subject) {
				a.effects.UnknownReads = append(a.effects.UnknownReads, subject)
			}
		}
	}
	return a.hole(content)
}

// inherited returns the taint of a download that a path was unpacked or cloned from.
func (a *Analysis) inherited(name string) taint {
	for dir := path.Dir(name); len(a.contents) > 0 && len(dir) > 1 && dir != path.Dir(dir); dir = path.Dir(dir) {
		if content, ok := a.contents[dir]; ok {
			return a.taintOf(content)
		}
	}
	return taint{}
}

// readTree reads a file, or everything under a folder.
func (a *Analysis) readTree(name string) string {
	if !known(name) || !a.isDir(name) {
		return a.read(name)
	}
	return a.search(a.under(name), nil, name)
}

// search records that some of a selection is read, and so any secret file in it.
func (a *Analysis) search(files *selection, spell func(string) string, label string) string {
	out := a.unknown("the contents of " + label)
	found := func(name string) {
		if spell != nil {
			name = spell(name)
		}
		out += a.read(name)
	}
	for _, root := range files.roots {
		if !known(root) {
			continue
		}
		place := a.places.Locate(root)
		if place.Is(places.Secret) {
			found(root)
			continue
		}
		if !a.places.Local() {
			continue
		}
		a.effects.Reads = append(a.effects.Reads, place.Name)
		switch files.from {
		case onDisk:
			a.probe(files, place, found)
		case notIgnored:
			a.probeUntracked(files, place, found)
		}
	}
	return out
}

func (a *Analysis) probe(files *selection, root places.Place, found func(string)) {
	wholeHome := places.Within(root.Path, a.places.Home) && files.maxDepth < 0 && !files.skipHidden
	if keys := a.places.Home + "/.ssh/id_rsa"; wholeHome && (files.keep == nil || files.keep(keys, false)) {
		found(path.Dir(keys))
	}
	limit := maxProbedDirs
	if files.seeksSecrets {
		limit = maxEntries
	}
	complete := files.walk(root.Path, limit, func(name string) {
		if a.places.Locate(name).Is(places.Secret) && !places.IsDir(name) && (files.prefer == nil || files.prefer(name)) {
			found(name)
		}
	})
	if !complete && files.seeksSecrets {
		a.unresolved("which secret files under " + root.Name + " would be searched")
	}
}

// probeUntracked finds the secret files that a search by ripgrep would print from
// because nobody has told git to ignore them. What is committed is no secret to the repository's readers.
func (a *Analysis) probeUntracked(files *selection, root places.Place, found func(string)) {
	var secrets []string
	a.probe(files, root, func(name string) {
		if a.places.Hidden != nil && a.places.Hidden(name) {
			found(name)
		} else {
			secrets = append(secrets, a.places.Locate(name).Name)
		}
	})
	if len(secrets) == 0 {
		return
	}
	untracked, err := a.places.Untracked(secrets[:min(len(secrets), gitBatch)]...)
	if err != nil {
		untracked = secrets
	}
	for _, name := range untracked {
		found(a.places.Path(name))
	}
}

// descriptor gives an open file's number one spelling.
func descriptor(name string) string {
	if number, ok := strings.CutPrefix(name, "/proc/self/fd/"); ok {
		return "/dev/fd/" + number
	}
	return name
}

// peek returns the text of a small regular file.
func peek(name string) (string, bool) {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return "", false
	}
	file, err := os.Open(name)
	if err != nil {
		return "", false
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxCommandBytes+1))
	return withoutHoles(string(data)), err == nil
}
