package cue

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"cuelang.org/go/cue"

	"github.com/universal-agent-harness/uah/internal/notice"
)

// Profile says how a repository is governed, with all that it extends and every
// default filled in. The schema folder explains each field.
type Profile struct {
	Version      int             `json:"version"`
	Edition      int             `json:"edition,omitzero"` // 0, in a profile frozen before editions, means 1
	Extends      string          `json:"extends"`
	Distribution string          `json:"distribution"`
	Gates        map[string]Gate `json:"gates"`
	Waivers      []Waiver        `json:"waivers"`
	Off          []string        `json:"off,omitempty"` // the gates that would run unasked, and are turned off
	Permissions  Permissions     `json:"permissions"`
	Confine      Confine         `json:"confine"`
	Session      Session         `json:"session,omitzero"`
	Cycle        Cycle           `json:"cycle"`
	Merge        Merge           `json:"merge,omitzero"`
	Approvals    Approvals       `json:"approvals"`
	Install      Install         `json:"install"`
	Assets       Assets          `json:"assets"`
	Policies     Policies        `json:"policies"`
	Memory       Memory          `json:"memory"`
	Undo         Undo            `json:"undo,omitzero"`
	Telemetry    Telemetry       `json:"telemetry"`
	Pause        pause           `json:"pause,omitzero"`

	Notify map[string]notice.Destination `json:"notify,omitempty"`

	// Files are the user's files that were read, the repository's own first.
	Files []string `json:"-"`
}

const (
	defaultProfile = "software"
	rootProfile    = "minimal"
	maxExtends     = 16
)

var builtinProfiles = []string{"minimal", "software", "expert"}

// LoadProfile reads the profile in file and those that it extends, over any floors.
// With no file it gives the default profile.
func LoadProfile(fsys fs.FS, file string, floors ...Floor) (Profile, error) {
	s, err := loadSchema("#Profile")
	if err != nil {
		return Profile{}, err
	}
	own, err := readOwnProfiles(s.ctx, fsys, file)
	if err != nil {
		return Profile{}, err
	}
	under, err := floorSources(s, floors)
	if err != nil {
		return Profile{}, err
	}
	return s.resolve(own, under)
}

func (s schema) resolve(own, floors sources) (Profile, error) {
	inherited, err := readBuiltinProfiles(s.ctx, own)
	if err != nil {
		return Profile{}, err
	}
	all := slices.Concat(own, floors, inherited)
	var profile Profile
	value, err := s.decode(all, &profile)
	if err != nil {
		return Profile{}, err
	}
	profile.Extends = defaultProfile
	if len(own) > 0 {
		profile.Extends = own[0].parent()
	}
	for _, written := range own {
		profile.Files = append(profile.Files, written.file)
	}
	profile.Install.resolvePaths(own)
	if err := join(profile.resolveGates(s, value, slices.Concat(own, floors), all)); err != nil {
		return Profile{}, err
	}
	return profile, nil
}

func (s source) parent() string {
	if name, ok := s.data["extends"].(string); ok {
		return name
	}
	return defaultProfile
}

// readOwnProfiles follows extends from file until it reaches a built-in profile.
func readOwnProfiles(ctx *cue.Context, fsys fs.FS, file string) (sources, error) {
	if file == "" {
		return nil, nil
	}
	first, err := readSource(ctx, fsys, file)
	if err != nil {
		return nil, err
	}
	own := sources{first}
	for child := first; !slices.Contains(builtinProfiles, child.parent()); {
		parent, err := readParent(ctx, fsys, child)
		if err != nil {
			return nil, err
		}
		if len(own) == maxExtends || slices.ContainsFunc(own, func(s source) bool { return s.file == parent.file }) {
			return nil, sources{child}.fault(place{"extends"},
				"extends goes round in a circle, or through more than %d files, at %s", maxExtends, parent.file)
		}
		own, child = append(own, parent), parent
	}
	return own, nil
}

// readParent looks beside the child, then from the repository's root.
func readParent(ctx *cue.Context, fsys fs.FS, child source) (source, error) {
	name := strings.ReplaceAll(child.parent(), `\`, "/")
	if !slices.Contains(extensions, strings.ToLower(path.Ext(name))) {
		return source{}, sources{child}.fault(place{"extends"},
			"%q is neither a built-in profile nor a .cue, .yaml or .json file: %s", name, Suggest(name, builtinProfiles))
	}
	candidates := []string{path.Join(path.Dir(child.file), name), path.Clean(name)}
	if path.IsAbs(name) {
		candidates = candidates[1:]
	}
	for _, file := range candidates {
		if parent, err := readSource(ctx, fsys, file); !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrInvalid) {
			return parent, err
		}
	}
	return source{}, sources{child}.fault(place{"extends"},
		"there is no profile to extend at %s", strings.Join(slices.Compact(candidates), " or "))
}

func readBuiltinProfiles(ctx *cue.Context, own sources) (sources, error) {
	name := defaultProfile
	if len(own) > 0 {
		name = own[len(own)-1].parent()
	}
	var inherited sources
	for {
		profile, err := readSource(ctx, builtin, "profiles/"+name+".cue")
		if err != nil {
			return nil, err
		}
		if inherited = append(inherited, profile); name == rootProfile {
			return inherited, nil
		}
		name = profile.parent()
	}
}
