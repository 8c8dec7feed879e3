// Package places says where a path leads and what kind of file lies there.
// Paths are written with forward slashes on every system.
package places

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/universal-agent-harness/uah/internal/paths"
)

// maxLinks bounds a chain of symbolic links, as the kernel does.
const maxLinks = 40

// An Area is the part of the machine that a path lies in.
type Area int

// The areas, in the order in which they win: a repository may lie in the home
// folder, and both may lie in the temp folder.
const (
	Elsewhere Area = iota
	Repository
	Home
	Temp
)

// A Map knows the landmarks of one machine. The zero value is a machine that
// cannot be looked at, such as the far end of ssh.
type Map struct {
	Root, Home, Temp string
	// Own lists uah's per-user folders.
	Own []string
	// Links holds the symbolic links that the call itself makes.
	Links map[string]string
	// Hidden, if set, reports whether the profile hides a path from agents, which makes it a secret.
	Hidden    func(path string) bool
	Worktrees Worktrees
}

// lastMap saves a resident server some forty system calls on each call.
var lastMap atomic.Pointer[keyedMap]

type keyedMap struct {
	key string
	Map
}

// New returns the map of this machine.
func New(root, home, temp string, own []string) *Map {
	key := strings.Join(append([]string{root, home, temp}, own...), "\x00")
	if last := lastMap.Load(); last != nil && last.key == key {
		m := last.Map
		return &m
	}
	m := &Map{Root: filepath.ToSlash(root)}
	m.Home, m.Temp = m.Resolve("/", home, true), m.Resolve("/", temp, true)
	for _, dir := range own {
		m.Own = append(m.Own, m.Resolve("/", dir, true))
	}
	lastMap.Store(&keyedMap{key, *m})
	return m
}

// Local reports whether the map's files can be looked at.
func (m *Map) Local() bool { return m.Root != "" }

// IsAbs reports whether a path starts at a root or a drive.
func IsAbs(name string) bool {
	return strings.HasPrefix(name, "/") || filepath.IsAbs(name)
}

// Resolve makes name absolute and follows its symbolic links, the last one
// only if asked. Parts that do not exist yet are kept as written.
func (m *Map) Resolve(dir, name string, followLast bool) string {
	if name = filepath.ToSlash(name); !IsAbs(name) {
		name = dir + "/" + name
	}
	at, rest := splitVolume(name)
	for links := 0; rest != ""; {
		part, tail, more := strings.Cut(rest, "/")
		rest = tail
		switch part {
		case "", ".":
			continue
		case "..":
			at = at[:max(strings.LastIndexByte(at, '/'), 0)]
			continue
		}
		next := at + "/" + part
		target := ""
		if (more || followLast) && links < maxLinks {
			target = m.link(next)
		}
		if target == "" {
			at = next
			continue
		}
		links++
		if IsAbs(target) {
			at, target = splitVolume(target)
		}
		rest = target + "/" + rest
	}
	if at == "" {
		return "/"
	}
	return at
}

func splitVolume(name string) (volume, rest string) {
	volume = filepath.VolumeName(name)
	return volume, name[len(volume):]
}

func (m *Map) link(name string) string {
	if target, ok := m.Links[name]; ok {
		return target
	}
	// Links under /proc and /dev would lead to this process's files, not the agent's.
	if !m.Local() || Within(name, m.Root) || Within("/proc", name) || Within("/dev", name) {
		return ""
	}
	target, _ := os.Readlink(name) // Anything but a link has no target.
	return filepath.ToSlash(target)
}

// Within reports whether name is dir or lies under it.
func Within(dir, name string) bool {
	rest, ok := strings.CutPrefix(name, strings.TrimSuffix(dir, "/"))
	return ok && dir != "" && (rest == "" || rest[0] == '/')
}

// A Place is a resolved path and what is known of it by name.
type Place struct {
	// Path is absolute.
	Path string
	// Name is relative to the repository if inside it, and otherwise Path.
	Name string
	Area Area
	Kind Kind
}

// Is reports whether the place is of any of the kinds.
func (p Place) Is(kinds Kind) bool { return p.Kind&kinds != 0 }

// Locate describes a resolved path.
func (m *Map) Locate(resolved string) Place {
	p := Place{Path: resolved, Name: resolved}
	root := m.RootOf(resolved)
	// A home folder inside the repository, or equal to it, keeps its meaning.
	if Within(m.Home, resolved) {
		p.Area, p.Kind = Home, kindOf("~"+resolved[len(m.Home):], root == "")
	}
	switch {
	case root != "":
		p.Area, p.Name = Repository, m.Name(resolved)
		p.Kind |= kindOf("./"+below(root, resolved), true)
		if root != m.Root && !IsAbs(p.Name) {
			p.Kind |= kindOf("./"+p.Name, true) & (Harness | Rules | History) // Adding a worktree there lifts no protection.
		}
	case p.Area == Home && (!Within(m.Temp, resolved) || Within(m.Temp, m.Home)):
	default:
		p.Area, p.Kind = Elsewhere, kindOf(anyHome(resolved), true)
		if p.Is(scratch) || Within(m.Temp, resolved) {
			p.Area = Temp
		}
	}
	if p.Is(program) && p.Area != Repository {
		p.Kind |= Harness
	}
	if p.Is(public) {
		p.Kind &^= Secret
	}
	if m.Hidden != nil && m.Hidden(resolved) {
		p.Kind |= Secret
	}
	for _, dir := range m.Own {
		if Within(dir, resolved) {
			p.Kind = p.Kind&Secret | Harness | Own
		}
	}
	return p
}

// anyHome writes another user's home folder as ~, so that its secrets are known.
func anyHome(name string) string {
	if Within("/root", name) {
		return "~" + name[len("/root"):]
	}
	if Within("/home", name) || Within("/Users", name) {
		if parts := strings.SplitN(name, "/", 4); len(parts) == 4 {
			return "~/" + parts[3]
		}
	}
	return name
}

// Vital reports whether a machine or an account cannot lose the place and work on.
func (m *Map) Vital(p Place) bool {
	name := strings.TrimSuffix(p.Path, "/*")
	if name == "" || Within(name, m.Home) {
		return true
	}
	return p.Area == Elsewhere && kindOf(name, false)&vital != 0
}

// Holding returns a file of the kind that lies under a folder, or "". It knows
// only the fixed locations in paths.txt.
func (m *Map) Holding(dir Place, kind Kind) string {
	if !m.Local() {
		return ""
	}
	var candidates []string
	root := cmp.Or(m.RootOf(dir.Path), m.Root)
	if kind == Harness {
		candidates = append(candidates, m.Own...)
		candidates = append(candidates, path.Join(cmp.Or(m.Worktrees.Origin, m.Root), paths.State))
	}
	for _, p := range patterns().all {
		if p.kind != kind {
			continue
		}
		if name, ok := strings.CutPrefix(p.text, "~"); ok {
			candidates = append(candidates, m.Home+name)
		} else if !IsAbs(p.text) {
			candidates = append(candidates, path.Join(root, p.text), path.Join(m.Home, p.text))
		}
	}
	for _, name := range candidates {
		if Within(dir.Path, name) && Exists(name) {
			return name
		}
	}
	return ""
}

// Exists reports whether anything lies at a path.
func Exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}

// IsDir reports whether a path leads to a folder.
func IsDir(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}
