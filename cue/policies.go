package cue

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"cuelang.org/go/cue/cuecontext"
)

// Policies is the profile's section on an organisation's rules. schema/policies.cue explains each field.
type Policies struct {
	Sources map[string]Source `json:"sources"`
	Packs   []string          `json:"packs,omitempty"`
	Open    []string          `json:"open"`
	Waivers []FloorWaiver     `json:"waivers"`
}

// Source is where a signed policy bundle comes from.
type Source struct {
	URL      string   `json:"url"`
	Key      string   `json:"key"`
	Revision string   `json:"revision,omitempty"`
	Scope    string   `json:"scope,omitempty"`
	Refresh  Duration `json:"refresh"`
	MaxAge   Duration `json:"max_age"`
	Grace    Duration `json:"grace"`
}

// FloorWaiver lets repositories loosen one field of a floor until a date.
type FloorWaiver struct {
	Repository string `json:"repository"`
	Field      string `json:"field"`
	Reason     string `json:"reason"`
	Expires    string `json:"expires"`
}

// Floor is an organisation's profile, which a repository inherits and may only tighten.
type Floor struct {
	// Name says where it came from.
	Name string
	// Fields is what its files say, merged, as JSON, without defaults.
	Fields json.RawMessage
}

// LoadFloor reads and validates a floor. Unlike a repository's profile it extends
// "minimal" by default, so that it demands only what it says.
func LoadFloor(fsys fs.FS, file string) (Floor, error) {
	s, err := loadSchema("#Profile")
	if err != nil {
		return Floor{}, err
	}
	own, err := readOwnProfiles(s.ctx, fsys, file)
	if err != nil {
		return Floor{}, err
	}
	last := &own[len(own)-1]
	fields := map[string]any{"extends": rootProfile}
	overlay(fields, last.data)
	last.data = fields
	if _, err := s.resolve(own, nil); err != nil {
		return Floor{}, err
	}
	fields = own.merged()
	fields["extends"] = last.parent()
	encoded, err := json.Marshal(fields)
	return Floor{file, encoded}, err
}

// Profile is the floor as a profile of its own.
func (f Floor) Profile() (Profile, error) {
	s, err := loadSchema("#Profile")
	if err != nil {
		return Profile{}, err
	}
	own, err := floorSources(s, []Floor{f})
	if err != nil {
		return Profile{}, err
	}
	if !slices.Contains(builtinProfiles, own[0].parent()) {
		return Profile{}, fmt.Errorf("%s extends %q, and a floor in a bundle can extend only a built-in profile", f.Name, own[0].parent())
	}
	return s.resolve(own, nil)
}

// floorSources puts the last floor first, since it wins.
func floorSources(s schema, floors []Floor) (sources, error) {
	var all sources
	for _, floor := range slices.Backward(floors) {
		parsed, err := newSource(floor.Name, s.ctx.CompileBytes(floor.Fields))
		if err != nil {
			return nil, err
		}
		all = append(all, parsed)
	}
	return all, nil
}

// LoadSources reads only the policy sources of the profile in file, which may
// not be valid until the floors that they bring are under it.
func LoadSources(fsys fs.FS, file string, floors ...Floor) (map[string]Source, error) {
	s := schema{ctx: cuecontext.New()}
	own, err := readOwnProfiles(s.ctx, fsys, file)
	if err != nil {
		return nil, err
	}
	under, err := floorSources(s, floors)
	if err != nil {
		return nil, err
	}
	var naming sources
	for _, written := range slices.Concat(own, under) {
		if section := written.data["policies"]; section != nil {
			written.data = map[string]any{"policies": section}
			naming = append(naming, written)
		}
	}
	if len(naming) == 0 {
		return nil, nil
	}
	if s, err = loadSchema("#Profile"); err != nil {
		return nil, err
	}
	var profile Profile
	_, err = s.decode(naming, &profile)
	return profile.Policies.Sources, err
}

// Fault blames the line of the profile's own files that set a field.
func (p Profile) Fault(fsys fs.FS, field []string, message string) error {
	if len(p.Files) == 0 {
		return errors.New(message)
	}
	own, err := readOwnProfiles(cuecontext.New(), fsys, p.Files[0])
	if err != nil {
		return err
	}
	var at place
	for _, name := range field {
		at = append(at, name)
	}
	return own.fault(at, "%s", message)
}
