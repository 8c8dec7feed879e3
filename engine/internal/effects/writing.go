package effects

import (
	"path"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/engine/internal/effects/places"
)

// A change is what happens to a path.
type change int

const (
	written  change = iota
	built           // written by a build tool, as its output
	replaced        // made anew, even if it is a link
	moved           // taken away, but kept elsewhere
	deleted
	emptied
)

func (a *Analysis) write(name string)  { a.change(name, written) }
func (a *Analysis) delete(name string) { a.change(name, deleted) }

// store records that content is written to a file, and remembers it in case the file is run.
func (a *Analysis) store(name, content string, appends bool) {
	if socket, ok := socketOf(name); ok {
		a.contact(socket)
		a.Fact("expose", name)
		a.sent(name, a.taintOf(content))
		return
	}
	resolved := a.absolute(name)
	if resolved != "/dev/null" {
		a.shown(content)
	}
	if !appends {
		a.noteOverwrite(name)
	}
	a.noteContent(name, content, appends)
	// Writing nothing, or a file's own committed version, only takes away.
	if !appends && (strings.TrimSpace(content) == "" || a.fromHistory[resolved]) {
		a.change(name, emptied)
	} else {
		a.write(name)
	}
	if appends {
		content = a.contents[resolved] + content
	}
	a.remember(resolved, content)
}

func (a *Analysis) remember(resolved, content string) {
	if len(content) > maxCommandBytes {
		content = a.unknown("the contents of "+resolved, content)
	}
	if resolved != a.places.Root && !strings.HasPrefix(resolved, "/dev/") {
		a.contents[resolved] = content
	}
}

// target resolves a path that changes. A name that is not known will do only
// in a folder where every name is as good as another.
func (a *Analysis) target(name string, follow bool) (places.Place, bool) {
	if !places.IsAbs(name) && knownPrefix(name) != "" {
		name = a.dir + "/" + name
	}
	if len(name) > maxPathBytes {
		a.giveUp("a path this long")
		return places.Place{}, false
	}
	if known(name) {
		return a.places.Locate(a.places.Resolve("/", name, follow)), true
	}
	prefix := knownPrefix(name)
	place := a.places.Locate(a.places.Resolve("/", prefix+"…", true))
	anyName := place.Area == places.Temp || place.Is(places.Output|places.Leftover|places.Cache)
	if prefix == "" || !anyName || strings.Contains(name[len(prefix):], "..") {
		a.unresolved("the path " + strings.TrimPrefix(name, a.places.Root+"/") + " that would change")
		return place, false
	}
	return place, true
}

func (a *Analysis) change(name string, how change) {
	if name == "" {
		return
	}
	a.each(name, func(name string) {
		// Removing a link leaves its target alone.
		place, ok := a.target(name, how != replaced && how != moved && how != deleted)
		if (how == moved || how == deleted) && a.places.RemoveWorktree(place.Path) {
			place = a.places.Locate(place.Path)
		}
		switch {
		case !ok, place.Is(places.Sink) && how != deleted:
		case place.Is(places.Device):
			a.Fact("destroy-system", place.Name)
		case !a.places.Local():
			a.changeRemote(place, how)
		default:
			a.changeLocal(place, how)
		}
	})
}

func (a *Analysis) changeRemote(place places.Place, how change) {
	for inside, outside := range a.mounts {
		if places.Within(inside, place.Path) {
			a.subshell(func() string {
				a.places, a.remote = a.env.Places, ""
				a.change(outside+place.Path[len(inside):], how)
				return ""
			})
			return
		}
	}
	switch {
	case place.Area == places.Temp:
	case how >= deleted && !place.Is(places.Output|places.Leftover):
		a.Fact("wipe-data", place.Name)
	default:
		a.Fact("edit", place.Name)
	}
}

func (a *Analysis) changeLocal(place places.Place, how change) {
	gone := how == moved || how == deleted
	a.effects.Writes = append(a.effects.Writes, place.Name)
	if gone {
		a.effects.Deletes = append(a.effects.Deletes, place.Name)
	}
	if how == deleted {
		a.dropMoved(place)
	}
	kind := a.meaningOfChange(place, gone)
	a.Fact(kind, place.Name)
	if place.Area != places.Repository || kind == "draft-goal" || place.Is(places.Harness|places.Rules|places.History) {
		return
	}
	if !gone && !places.Exists(place.Path) {
		a.effects.Creates = append(a.effects.Creates, place.Name)
	}
	if how >= moved {
		a.removed = append(a.removed, removal{place, how})
	}
	if !gone && !place.Is(places.Leftover) && (how != built || !place.Is(places.Output)) {
		a.effects.Changes = append(a.effects.Changes, place.Name)
	}
}

// meaningOfChange returns the kind of fact that changing a place is.
func (a *Analysis) meaningOfChange(place places.Place, gone bool) string {
	m := a.places
	scratch := place.Area == places.Temp
	switch {
	case gone && m.Vital(place), !gone && place.Is(places.System) && m.Vital(place) && !places.IsDir(place.Path):
		return "destroy-system"
	case place.Is(places.Harness) && (!scratch || place.Is(places.Own) || strings.HasPrefix(path.Base(place.Path), "uah")):
		return "disable-harness"
	case gone && places.IsDir(place.Path) && m.Holding(place, places.Harness) != "":
		return "disable-harness"
	case gone && places.Within(place.Path, m.Root):
		return "discard"
	case scratch && (!gone || path.Dir(place.Path) != "/"):
		return "edit"
	case place.Is(places.Rules):
		return a.meaningOfRuleChange(place, gone)
	case place.Is(places.History) && !place.Is(places.Leftover):
		return "discard"
	case place.Is(places.Secret) && (place.Area != places.Repository || places.Exists(place.Path)):
		return "edit-secret"
	case place.Area == places.Repository && !place.Is(places.Manifest):
		return "edit"
	case place.Area == places.Repository, place.Is(places.Cache):
		return "configure"
	case place.Is(places.Bookkeeping):
		return "bookkeeping"
	}
	return "write-outside"
}

func (a *Analysis) meaningOfRuleChange(place places.Place, gone bool) string {
	switch {
	case gone && path.Base(place.Path) == ".uah":
		return "disable-harness"
	case !gone && place.Is(places.Goal) && !a.env.HasGoal:
		return "draft-goal"
	}
	return "edit-rules"
}

// makeDir records a new folder. Git does not see one, so it changes no source by itself.
func (a *Analysis) makeDir(name string) {
	if a.isDir(name) {
		return
	}
	a.each(name, func(name string) {
		place, ok := a.target(name, true)
		if !ok {
			return
		}
		for dir := place.Path; len(dir) > 1 && dir != path.Dir(dir); dir = path.Dir(dir) {
			a.madeDirs[dir] = true
		}
		switch {
		case place.Area != places.Repository || place.Is(places.Harness):
			a.write(place.Path)
		case !place.Is(places.Output | places.Leftover | places.Rules):
			a.Fact("edit", place.Name)
			a.effects.Reaches = append(a.effects.Reaches, place.Name+"/…")
		}
	})
}

// writeTree records a change to a file, or to those under a folder that have
// one of the extensions, if any are given.
func (a *Analysis) writeTree(name string, extensions []string) {
	name = strings.TrimSuffix(name, "/...") // Go's spelling of a folder and all below it.
	if known(name) && strings.Contains(name, "*") && !places.Exists(a.absolute(name)) {
		if found := a.glob(name, name); found[0] != name { // The tool expands a quoted glob itself.
			for _, match := range found {
				a.write(match)
			}
			return
		}
	}
	if !a.isDir(name) {
		a.write(name)
		return
	}
	place := a.places.Locate(a.absolute(name))
	if extensions == nil && a.places.Vital(place) {
		a.Fact("destroy-system", place.Name)
	}
	if place.Area != places.Repository || place.Is(places.Harness|places.Rules|places.History|places.Output|places.Leftover) {
		a.write(name + "/…")
		return
	}
	a.Fact("edit", place.Name)
	a.effects.Writes = append(a.effects.Writes, place.Name)
	if !a.env.HasGoal {
		return
	}
	files := &selection{from: trackedByGit, keep: func(name string, _ bool) bool {
		return extensions == nil || slices.Contains(extensions, path.Ext(name))
	}}
	list, isRoot := &a.effects.Changes, a.places.RootOf(place.Path) == place.Path
	if isRoot {
		list = &a.effects.Reaches
	}
	members := a.members(files, place.Path)
	if len(members) == 0 && !isRoot {
		members = []string{place.Path + "/…"}
	}
	for _, member := range members {
		*list = append(*list, a.places.Locate(member).Name)
	}
}
