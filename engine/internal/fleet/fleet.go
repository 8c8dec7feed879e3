// Package fleet brings an organisation's rules to a repository: signed policy
// bundles, which it fetches and caches, and floors, which a profile may only tighten.
package fleet

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/plugins/sdk"
	"github.com/universal-agent-harness/uah/policies"
)

// Member is one repository of a fleet.
type Member struct {
	Repo tree.Repo
	// Files holds the repository's rules. It must also open absolute paths.
	Files fs.FS
	// Floors are the files of the floors that the machine or the CI job imposes.
	Floors []string
	// Cache gives the folder for pulled bundles. It is asked only if there is a source.
	Cache func() (string, error)
	// Tables names the files in which the repository describes programs. A floor treats each as a part of permissions.programs.
	Tables []string
}

// Governance is a repository's profile over its floors, and its organisation's policies.
type Governance struct {
	Profile cue.Profile
	Layers  []policies.Layer
	// Waived words each waiver that the profile relies on.
	Waived []string
	// Until, if set, is when a bundle or a waiver may have run out.
	Until time.Time
}

// plan is what can be known before any bundle is opened.
type plan struct {
	profileFile string
	floors      []floor
	sources     []source
}

func (m Member) plan() (p plan, err error) {
	if p.profileFile, err = cue.Find(m.Files, "profile"); err != nil {
		return p, err
	}
	for _, file := range m.Floors {
		read, err := cue.LoadFloor(m.Files, filepath.ToSlash(file))
		if err == nil {
			err = p.addFloor(read)
		}
		if err != nil {
			return p, fmt.Errorf("read the floor: %w", err)
		}
	}
	named, err := cue.LoadSources(m.Files, p.profileFile, p.written()...)
	if err != nil {
		return p, err
	}
	for _, name := range slices.Sorted(maps.Keys(named)) {
		s, err := m.source(name, named[name])
		if err != nil {
			return p, fmt.Errorf("policy source %s: %w", name, err)
		}
		p.sources = append(p.sources, s)
	}
	return p, nil
}

func (m Member) source(name string, config cue.Source) (source, error) {
	s := source{Source: config, name: name, files: m.Files, publicKey: config.Key}
	if !isPEM(config.Key) {
		text, err := fs.ReadFile(m.Files, filepath.ToSlash(filepath.Clean(config.Key)))
		if err != nil {
			return s, fmt.Errorf("read its key: %w", err)
		}
		s.publicKey = string(sdk.Text(text))
	}
	cache, err := m.Cache()
	s.locate(cache, m.Repo.Root)
	return s, err
}

func isPEM(key string) bool { return strings.Contains(key, "-----BEGIN ") }

// Govern reads the profile over its floors, with the cached bundles. It never uses the network.
func (m Member) Govern(ctx context.Context) (g Governance, err error) {
	p, err := m.plan()
	if err != nil {
		return g, err
	}
	var keyFiles []string
	for _, s := range p.sources {
		bundle, until, err := s.open(ctx)
		if err == nil && bundle.Floor != nil {
			err = errors.Join(p.addSignedFloor(s, bundle.Floor), keepPlugins(bundle.Plugins))
		}
		if err != nil {
			return g, fmt.Errorf("policy source %s: %w", s.name, err)
		}
		if g.Layers = append(g.Layers, bundle.Layer); g.Until.IsZero() || until.Before(g.Until) {
			g.Until = until
		}
		if !isPEM(s.Key) {
			keyFiles = append(keyFiles, s.Key)
		}
	}
	if g.Profile, err = cue.LoadProfile(m.Files, p.profileFile, p.written()...); err != nil {
		return g, err
	}
	set := policies.New(g.Layers...)
	for _, f := range p.floors {
		waived, refusal := m.holdTo(ctx, f, g.Profile, set)
		g.Waived, err = append(g.Waived, waived...), errors.Join(err, refusal)
	}
	// A change of key is a change of rules.
	g.Profile.Files = append(g.Profile.Files, keyFiles...)
	return g, err
}

// Pull fetches each source, or only those that are due.
func (m Member) Pull(ctx context.Context, onlyDue bool) ([]Pulled, error) {
	p, err := m.plan()
	results := []Pulled{}
	for _, s := range p.sources {
		if !onlyDue || s.due() {
			results = append(results, s.pull(ctx))
		}
	}
	return results, err
}
