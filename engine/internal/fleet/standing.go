package fleet

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/policies"
)

// Standing is what an organisation has set, as far as that can be read. Unlike a
// [Governance] it is known even when the repository's profile is broken or a bundle has run out.
type Standing struct {
	Floors []Floor
	// Revisions holds that of each source's cached bundle, by the source's name.
	Revisions map[string]string
	// Unread holds the text of each of the machine's floors that is not valid.
	Unread map[string]string
	// Missing names the sources in the machine's floors that have no sound bundle.
	Missing []string
}

// Floor is one floor on its own.
type Floor struct {
	Name    string
	Profile cue.Profile
	// Imposed is true if it is the machine's, or comes in a bundle that the machine's names. No repository can have written it.
	Imposed bool
}

// Standing reads the floors and the cached bundles. It never uses the network.
func (m Member) Standing(ctx context.Context) Standing {
	s := Standing{Revisions: map[string]string{}, Unread: map[string]string{}}
	var machine plan
	for _, file := range m.Floors {
		read, err := cue.LoadFloor(m.Files, filepath.ToSlash(file))
		if err == nil {
			err = machine.addFloor(read)
		}
		if err != nil {
			text, _ := fs.ReadFile(m.Files, filepath.ToSlash(file)) // one that cannot be opened has none
			s.Unread[file] = string(text)
		}
	}
	for _, f := range machine.floors {
		s.Floors = append(s.Floors, Floor{f.Name, f.profile, true})
		s.addSources(ctx, m, f.profile.Policies.Sources, true)
	}
	if p, err := m.plan(); err == nil {
		named := map[string]cue.Source{}
		for _, source := range p.sources {
			named[source.name] = source.Source
		}
		s.addSources(ctx, m, named, false)
	}
	return s
}

func (s *Standing) addSources(ctx context.Context, m Member, named map[string]cue.Source, imposed bool) {
	for _, name := range slices.Sorted(maps.Keys(named)) {
		if _, known := s.Revisions[name]; known || slices.Contains(s.Missing, name) {
			continue
		}
		bundle, err := m.lastBundle(ctx, name, named[name])
		if err == nil && bundle.Floor != nil {
			var profile cue.Profile
			if profile, err = (cue.Floor{Name: name, Fields: bundle.Floor}).Profile(); err == nil {
				s.Floors = append(s.Floors, Floor{name, profile, imposed})
			}
		}
		if err == nil {
			s.Revisions[name] = bundle.Revision
		} else if imposed {
			s.Missing = append(s.Missing, name)
		}
	}
}

// lastBundle returns a source's cached bundle, verified again, however old it is.
func (m Member) lastBundle(ctx context.Context, name string, config cue.Source) (policies.Bundle, error) {
	s, err := m.source(name, config)
	if err != nil {
		return policies.Bundle{}, err
	}
	if !s.remote() {
		s.pull(ctx)
	}
	c, unread := s.read(s.files, s.cache)
	bundle, err := policies.Unpack(c.Bundle, s.name, s.publicKey)
	return bundle, errors.Join(unread, err)
}
