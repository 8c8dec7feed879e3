package fleet

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/policies"
)

type floor struct {
	cue.Floor
	profile cue.Profile
	// waivers come only from a bundle that this floor's own author chose.
	waivers []cue.FloorWaiver
}

func (p *plan) written() (floors []cue.Floor) {
	for _, f := range p.floors {
		floors = append(floors, f.Floor)
	}
	return floors
}

func (p *plan) addFloor(written cue.Floor) error {
	profile, err := written.Profile()
	if err != nil {
		return err
	}
	for name, s := range profile.Policies.Sources {
		if !isPEM(s.Key) && !filepath.IsAbs(s.Key) {
			return fmt.Errorf("%s: the key of source %s must be PEM or an absolute path, or each repository could supply its own", written.Name, name)
		}
	}
	p.floors = append(p.floors, floor{Floor: written, profile: profile})
	return nil
}

func (p *plan) addSignedFloor(s source, fields json.RawMessage) error {
	if err := p.addFloor(cue.Floor{Name: s.name, Fields: fields}); err != nil {
		return err
	}
	signed := &p.floors[len(p.floors)-1]
	if len(signed.profile.Policies.Sources) > 0 {
		return errors.New("its profile names further sources, which a bundle may not")
	}
	for i := range p.floors {
		if f := &p.floors[i]; f == signed || f.profile.Policies.Sources[s.name] == s.Source {
			f.waivers = append(f.waivers, signed.profile.Policies.Waivers...)
		}
	}
	return nil
}

// floorInput is described by policies/schema/floor/input.json.
type floorInput struct {
	Version        int               `json:"version"`
	Now            time.Time         `json:"now"`
	Floor          string            `json:"floor"`
	Repository     string            `json:"repository"`
	Gates          []string          `json:"gates"`
	Confines       bool              `json:"confines"`
	MergeCondition bool              `json:"merge_condition"`
	Open           []string          `json:"open"`
	Waivers        []cue.FloorWaiver `json:"waivers"`
	Differences    []difference      `json:"differences"`
}

type difference struct {
	Field   string   `json:"field"`
	Path    []string `json:"path"`
	Floor   any      `json:"floor"`
	Profile any      `json:"profile"`
}

// holdTo fails if the profile loosens the floor, naming the lines that do.
func (m Member) holdTo(ctx context.Context, f floor, profile cue.Profile, set *policies.Set) (waived []string, err error) {
	input := floorInput{
		Version: 1, Now: time.Now().UTC(), Floor: f.Name, Gates: slices.Sorted(maps.Keys(f.profile.Gates)), Open: f.profile.Policies.Open,
		MergeCondition: f.profile.Merge.HasCondition(),
		Confines:       f.profile.Confines(), Waivers: f.waivers, Differences: differences(nil, plain(f.profile), plain(profile)),
	}
	for _, file := range m.Tables {
		path := []string{"permissions", "programs", file}
		input.Differences = append(input.Differences, difference{Field: strings.Join(path, "."), Path: path, Profile: "a table"})
	}
	if len(f.waivers) > 0 {
		input.Repository = m.Repo.Name(ctx)
	}
	record, err := set.Decide(ctx, "floor", input)
	for _, reason := range record.Decision.Warn {
		waived = append(waived, reason.Message)
	}
	faults := []error{err}
	for _, reason := range slices.Concat(record.Decision.Deny, record.Decision.Ask) {
		var path []string
		if i := slices.IndexFunc(input.Differences, func(d difference) bool { return strings.HasPrefix(reason.Message, d.Field+" ") }); i >= 0 {
			path = input.Differences[i].Path
		}
		faults = append(faults, profile.Fault(m.Files, path, fmt.Sprintf("%s (rule %s): undo that, or ask for a waiver in the signed bundle", reason.Message, reason.Rule)))
	}
	return waived, errors.Join(faults...)
}

func plain(profile cue.Profile) (fields any) {
	encoded, _ := json.Marshal(profile) // it was decoded from JSON
	_ = json.Unmarshal(encoded, &fields)
	return fields
}

// differences goes field by field, but a gate, a source or a destination that one side lacks is one difference.
func differences(path []string, floor, profile any) []difference {
	a, aHasFields := floor.(map[string]any)
	b, bHasFields := profile.(map[string]any)
	whole := len(path) == 2 && (path[0] == "gates" || path[0] == "notify") || len(path) == 3 && path[0] == "policies"
	found := []difference{}
	switch {
	case aHasFields && bHasFields, !whole && (aHasFields && profile == nil || bHasFields && floor == nil):
		names := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
		slices.Sort(names)
		for _, name := range slices.Compact(names) {
			found = append(found, differences(append(slices.Clip(path), name), a[name], b[name])...)
		}
	case !reflect.DeepEqual(floor, profile):
		found = append(found, difference{strings.Join(path, "."), path, floor, profile})
	}
	return found
}
