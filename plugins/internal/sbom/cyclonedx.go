package sbom

import (
	"cmp"
	"encoding/base64"
	"iter"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/plugins/internal/spdx"
	"github.com/universal-agent-harness/uah/plugins/internal/xmlscan"
)

type cycloneDX struct {
	Format      string           `json:"bomFormat"`
	SpecVersion string           `json:"specVersion"`
	Components  []cycloneDXEntry `json:"components"`
	Metadata    struct {
		Component cycloneDXEntry `json:"component"`
	} `json:"metadata"`
	Dependencies []struct {
		Ref       string
		DependsOn []string
	} `json:"dependencies"`
}

type cycloneDXEntry struct {
	Group, Name, Version, Scope, Type, PURL string
	Properties                              []cycloneDXProperty
	Licenses                                []cycloneDXLicence
	Evidence                                struct{ Licenses []cycloneDXLicence }
	Components                              []cycloneDXEntry
	Ref                                     string `json:"bom-ref"`
}

type cycloneDXProperty struct{ Name, Value string }

type cycloneDXLicence struct {
	Expression string
	License    struct {
		ID, Name, URL string
		Text          struct{ Content, Encoding string }
	}
}

func (d cycloneDX) list() ([]Component, error) {
	seen := declared{}
	// The document's subject is the project itself, but its parts are components.
	list := flatten(flatten(nil, d.Metadata.Component.Components, seen), d.Components, seen)
	needs := map[string][]string{}
	for _, dependency := range d.Dependencies {
		needs[dependency.Ref] = dependency.DependsOn
	}
	link(list, needs, d.Metadata.Component.Ref)
	return list, checkMajor("CycloneDX", d.SpecVersion, 1)
}

func flatten(list []Component, entries []cycloneDXEntry, seen declared) []Component {
	for _, e := range entries {
		c := Component{Name: e.Name, Version: e.Version, Ecosystem: ecosystem(e.PURL), Development: e.Scope == "excluded", Licence: together(e.Licenses, seen)}
		if c.PURL, c.Ref = e.PURL, e.Ref; e.Group != "" {
			c.Name = e.Group + "/" + e.Name
		}
		if c.Licence.Options == nil {
			c.Licence = together(e.Evidence.Licenses, seen)
		}
		if c.Licence.Options != nil || e.isDependency() {
			list = append(list, c)
		}
		list = flatten(list, e.Components, seen)
	}
	return list
}

// isDependency is false for what scanners list beside the packages that they found: the files and
// lock files that they read, the system's name, and the steps of a CI workflow.
func (e cycloneDXEntry) isDependency() bool {
	marked := slices.ContainsFunc(e.Properties, func(p cycloneDXProperty) bool {
		return p.Name == "aquasecurity:trivy:Class" && e.PURL == "" || p.Name == "syft:package:type" && strings.HasPrefix(p.Value, "github-action")
	})
	return !marked && e.Type != "file" && e.Type != "operating-system" && ecosystem(e.PURL) != "githubactions"
}

// together takes all of several licences to apply, since CycloneDX does not say that they are a choice.
// A name that only repeats another entry, as Python's classifiers do, adds nothing.
func together(licences []cycloneDXLicence, seen declared) (all spdx.Expression) {
	var names []spdx.Expression
	for _, l := range licences {
		if e := l.read(seen); l.Expression != "" || l.License.ID != "" {
			all = all.And(e)
		} else {
			names = append(names, e)
		}
	}
	// Exact names go first, so that each vague one can be compared with them.
	for _, known := range []bool{true, false} {
		for _, e := range names {
			if e.Known() == known && !all.Implies(e) {
				all = all.And(e)
			}
		}
	}
	return all
}

// attachedFile starts the name that cyclonedx-py gives to each file beside a package, such as LICENSE or AUTHORS.
const attachedFile = "declared license file"

func (l cycloneDXLicence) read(seen declared) spdx.Expression {
	e := seen.read(cmp.Or(l.Expression, l.License.ID, l.License.Name), l.License.URL)
	text := l.License.Text.Content
	if e.Known() || text == "" {
		return e
	}
	if l.License.Text.Encoding == "base64" {
		decoded, _ := base64.StdEncoding.DecodeString(text) // What cannot be decoded names no licence.
		text = string(decoded)
	}
	switch found := seen.fromText(text); {
	case found.Known():
		return found
	case strings.HasPrefix(l.License.Name, attachedFile):
		return spdx.Expression{}
	case strings.HasPrefix(l.License.Name, "declared license of") && found.Options != nil:
		return found
	}
	return e
}

func readCycloneDXXML(text string) ([]Component, error) {
	s := xmlscan.New(text)
	if xmlscan.Root(text) != "bom" || !s.Next() {
		return nil, errNoSBOM
	}
	namespace := s.Attr("xmlns")
	root := readEntry(s)
	if s.Err() != nil {
		return nil, s.Err()
	}
	return cycloneDX{SpecVersion: namespace[strings.LastIndexByte(namespace, '/')+1:], Components: root.Components}.list()
}

// readEntry reads the element just started, a bom or a component, to its end.
func readEntry(s *xmlscan.Scanner) cycloneDXEntry {
	e := cycloneDXEntry{Type: s.Attr("type")}
	for name := range children(s) {
		switch name {
		case "group":
			e.Group = content(s)
		case "name":
			e.Name = content(s)
		case "version":
			e.Version = content(s)
		case "purl":
			e.PURL = content(s)
		case "properties":
			for range children(s) {
				e.Properties = append(e.Properties, cycloneDXProperty{s.Attr("name"), content(s)})
			}
		case "scope":
			e.Scope = content(s)
		case "licenses":
			e.Licenses = readLicences(s)
		case "evidence":
			e.Evidence.Licenses = readEntry(s).Licenses
		case "metadata", "component": // the latter is the subject, in the former
			e.Components = append(e.Components, readEntry(s).Components...)
		case "components":
			for range children(s) {
				e.Components = append(e.Components, readEntry(s))
			}
		}
	}
	return e
}

func readLicences(s *xmlscan.Scanner) (list []cycloneDXLicence) {
	for name := range children(s) {
		var l cycloneDXLicence
		switch name {
		case "expression":
			l.Expression = content(s)
		case "expression-detailed":
			l.Expression = s.Attr("expression")
		case "license":
			fields := map[string]string{}
			for field := range children(s) {
				if field == "text" {
					l.License.Text.Encoding = s.Attr("encoding")
				}
				fields[field] = content(s)
			}
			l.License.ID, l.License.Name, l.License.URL = fields["id"], fields["name"], fields["url"]
			l.License.Text.Content = fields["text"]
		}
		list = append(list, l)
	}
	return list
}

// children yields each element inside the one just started. One that the caller leaves unread is skipped.
func children(s *xmlscan.Scanner) iter.Seq[string] {
	return func(yield func(string) bool) {
		for s.Next() && s.Start {
			if !yield(s.Name) {
				return
			}
			if s.Start {
				s.Text()
			}
		}
	}
}

func content(s *xmlscan.Scanner) string { return strings.TrimSpace(s.Text()) }
