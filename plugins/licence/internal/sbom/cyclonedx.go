package sbom

import (
	"cmp"
	"iter"
	"strings"

	"github.com/universal-agent-harness/uah/plugins/internal/xmlscan"
	"github.com/universal-agent-harness/uah/plugins/licence/internal/spdx"
)

type cycloneDX struct {
	Format      string           `json:"bomFormat"`
	SpecVersion string           `json:"specVersion"`
	Components  []cycloneDXEntry `json:"components"`
	Metadata    struct {
		Component cycloneDXEntry `json:"component"`
	} `json:"metadata"`
}

type cycloneDXEntry struct {
	Group, Name, Version, Scope, Type string
	Licenses                          []cycloneDXLicence
	Evidence                          struct{ Licenses []cycloneDXLicence }
	Components                        []cycloneDXEntry
}

type cycloneDXLicence struct {
	Expression string
	License    struct{ ID, Name, URL string }
}

func (d cycloneDX) list() ([]Component, error) {
	seen := declared{}
	// The document's subject is the project itself, but its parts are components.
	return flatten(flatten(nil, d.Metadata.Component.Components, seen), d.Components, seen), checkMajor("CycloneDX", d.SpecVersion, 1)
}

func flatten(list []Component, entries []cycloneDXEntry, seen declared) []Component {
	for _, e := range entries {
		c := Component{Name: e.Name, Version: e.Version, Development: e.Scope == "excluded", Licence: together(e.Licenses, seen)}
		if e.Group != "" {
			c.Name = e.Group + "/" + e.Name
		}
		if c.Licence.Options == nil {
			c.Licence = together(e.Evidence.Licenses, seen)
		}
		// Scanners list the files that they looked at beside the packages that they found.
		if e.Type != "file" || c.Licence.Options != nil {
			list = append(list, c)
		}
		list = flatten(list, e.Components, seen)
	}
	return list
}

// together takes all of several licences to apply, since CycloneDX does not say that they are a choice.
func together(licences []cycloneDXLicence, seen declared) (all spdx.Expression) {
	for _, l := range licences {
		all = all.And(seen.read(cmp.Or(l.Expression, l.License.ID, l.License.Name), l.License.URL))
	}
	return all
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
				fields[field] = content(s)
			}
			l.License.ID, l.License.Name, l.License.URL = fields["id"], fields["name"], fields["url"]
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
