package licence

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/internal/manifests"
	"github.com/universal-agent-harness/uah/internal/own"
	"github.com/universal-agent-harness/uah/plugins/internal/lockfile"
	"github.com/universal-agent-harness/uah/plugins/internal/sbom"
	"github.com/universal-agent-harness/uah/plugins/sdk"
)

// ReadManifest fills in what a package.json, composer.json, Cargo.toml, pyproject.toml or Pipfile asks for.
// A folder of the project is no dependency.
func ReadManifest(m *manifests.File, text []byte, _ own.Key) error {
	read, err := lockfile.ReadManifest(m.Path, text)
	m.Name, m.Version, m.Unnamed = read.Name, read.Version, read.Dynamic
	for _, r := range read.Requirements {
		switch {
		case r.Origin == lockfile.Own:
		case r.Development:
			m.Development = append(m.Development, r.Name)
		default:
			m.Needs = append(m.Needs, r.Name)
		}
	}
	return err
}

// A source is a list that was read: an SBOM, or a lock file that gives licences.
type source struct {
	path        string
	sbom, named bool
	// ecosystems holds the types of its package URLs, and names its components and the folders they are installed in.
	ecosystems, names map[string]bool
}

func newSource(f sdk.File, isSBOM bool, components []sbom.Component) source {
	s := source{path: f.Path, sbom: isSBOM, named: f.Role != RoleList, ecosystems: map[string]bool{}, names: map[string]bool{}}
	for _, c := range components {
		if c.Ecosystem != "" {
			s.ecosystems[c.Ecosystem] = true
		}
		s.names[plainName(c.Name)] = true
		if at := strings.LastIndex(c.Folder, "node_modules/"); at >= 0 { // npm can install a package under an alias
			s.names[plainName(c.Folder[at+len("node_modules/"):])] = true
		}
	}
	return s
}

// spans reports whether an SBOM may hold an ecosystem's packages. One with no package URLs does not say.
func (s source) spans(ecosystem string) bool {
	return s.sbom && (len(s.ecosystems) == 0 || s.ecosystems[ecosystem] || ecosystem == "generic" || ecosystem == "conda" && s.ecosystems["pypi"])
}

var separators = strings.NewReplacer("_", "-", ".", "-")

// plainName lets names match as Python's and Rust's do.
func plainName(name string) string { return separators.Replace(strings.ToLower(name)) }

func isAbove(list, file string) bool {
	return path.Dir(list) == "." || strings.HasPrefix(file, path.Dir(list)+"/")
}

func (s *inventory) readManifests(f sdk.File) error {
	text, err := f.ReadText(s.files)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(text, &s.manifests); err != nil {
		return fmt.Errorf("read the list of manifests: %w", err)
	}
	for _, m := range s.manifests {
		if m.Name != "" {
			key := m.Ecosystem + " " + plainName(m.Name)
			s.own[key] = append(s.own[key], m.Version)
		}
	}
	return nil
}

// isOwn reports whether a scanner has listed one of the repository's own packages as a component.
func (s *inventory) isOwn(c sbom.Component) bool {
	return slices.ContainsFunc(s.own[c.Ecosystem+" "+plainName(c.Name)], func(version string) bool {
		return version == c.Version || version == "" || c.Version == "" || c.Version == "UNKNOWN"
	})
}

// noteUnread adds a gap for each manifest whose dependencies are in no list that was read.
func (s *inventory) noteUnread() {
	locks := slices.DeleteFunc(slices.Clone(s.manifests), func(m manifests.File) bool { return !m.Lock })
	for _, m := range s.manifests {
		needs, development := s.unlisted(m, m.Needs), s.unlisted(m, m.Development)
		// A lock file's own finding speaks for the manifests that it locks.
		locked := !m.Lock && slices.ContainsFunc(locks, func(lock manifests.File) bool {
			return lock.Ecosystem == m.Ecosystem && isAbove(lock.Path, m.Path)
		})
		inSBOM := slices.ContainsFunc(s.sources, func(list source) bool { return list.spans(m.Ecosystem) && (list.named || !m.Lock) })
		if locked || inSBOM && !m.Lock || !m.Unnamed && len(needs)+len(development) == 0 {
			continue
		}
		gap := unread(m.Path, slices.Concat(needs, development))
		gap.Facts["development"] = !m.Unnamed && len(needs) == 0
		gap.Facts["outside_sboms"] = !inSBOM
		if !m.Unnamed && (m.Ecosystem == "npm" || m.Ecosystem == "composer") {
			gap.Facts["fix"] = "commit a lock file that is up to date (npm install, composer update), or name an SBOM in the licence gate's config.sboms"
		}
		s.gaps = append(s.gaps, gap)
	}
}

// unlisted returns the names that are neither the repository's own packages nor in a lock file above the manifest.
func (s *inventory) unlisted(m manifests.File, names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		name = plainName(name)
		return s.own[m.Ecosystem+" "+name] != nil || slices.ContainsFunc(s.sources, func(list source) bool {
			return list.names[name] && list.ecosystems[m.Ecosystem] && isAbove(list.path, m.Path)
		})
	})
}

func unread(file string, names []string) sdk.Finding {
	message := "the licences of the dependencies here were not checked"
	switch len(names) {
	case 0:
	case 1:
		message = "the licence of " + names[0] + " was not checked, as no lock file or SBOM gives it"
	default:
		message = fmt.Sprintf("the licences of %s and %d more were not checked, as no lock file or SBOM gives them", names[0], len(names)-1)
	}
	return sdk.Finding{
		Rule: "unread-dependencies", Path: file, Message: message,
		Facts: map[string]any{"fix": "export a CycloneDX or SPDX SBOM that has them, and name it in the licence gate's config.sboms"},
	}
}
