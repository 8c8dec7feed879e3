package sbom

import (
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/plugins/internal/spdx"
)

type spdxDocument struct {
	SPDXVersion   string             `json:"spdxVersion"`
	Packages      []spdxPackage      `json:"packages"`
	Describes     []string           `json:"documentDescribes"`
	Relationships []spdxRelationship `json:"relationships"`
	Extracted     []spdxExtracted    `json:"hasExtractedLicensingInfos"`
}

type spdxPackage struct {
	SPDXID, Name, VersionInfo, PrimaryPackagePurpose string
	LicenseConcluded, LicenseDeclared                string
	LicenseInfoFromFiles                             []string
	ExternalRefs                                     []spdxReference
	line                                             int
}

type spdxReference struct{ ReferenceType, ReferenceLocator string }

type spdxRelationship struct{ SPDXElementID, RelationshipType, RelatedSPDXElement string }

// spdxExtracted says what a LicenseRef stands for.
type spdxExtracted struct{ LicenseID, Name, ExtractedText string }

func (d spdxDocument) list() ([]Component, error) {
	seen, subject := declared{}, d.subject()
	refs := map[string]spdxExtracted{}
	for _, e := range d.Extracted {
		refs[e.LicenseID] = e
	}
	var list []Component
	for _, p := range d.Packages {
		c := Component{Name: p.Name, Version: p.VersionInfo, Line: p.line, Ecosystem: p.ecosystem(), Written: p.licence(seen)}
		c.Licence, c.PURL, c.Ref = resolveRefs(c.Written, refs, seen), p.purl(), p.SPDXID
		if c.Licence.Options != nil || p.isDependency() && (subject == "" || p.SPDXID != subject) {
			list = append(list, c)
		}
	}
	link(list, d.needs(), subject)
	return list, checkMajor("SPDX", strings.TrimPrefix(d.SPDXVersion, "SPDX-"), 2)
}

// subject returns the id of the project or image whose parts the document lists, or "". A
// document that describes several packages, or one and no other, is a list of dependencies.
func (d spdxDocument) subject() string {
	described := slices.Clone(d.Describes)
	for _, r := range d.Relationships {
		switch r.RelationshipType {
		case "DESCRIBES":
			described = append(described, r.RelatedSPDXElement)
		case "DESCRIBED_BY":
			described = append(described, r.SPDXElementID)
		}
	}
	if slices.Sort(described); len(slices.Compact(described)) != 1 || len(d.Packages) < 2 {
		return ""
	}
	return described[0]
}

// isDependency is false for what Syft, Trivy and GitHub list beside the packages that they
// found: the scanned folder, each lock file, the system's name, and the steps of a CI workflow.
func (p spdxPackage) isDependency() bool {
	for _, kind := range []string{"DocumentRoot-", "Filesystem-", "Repository-", "OperatingSystem-", "Package-github-action-"} {
		if strings.HasPrefix(p.SPDXID, "SPDXRef-"+kind) {
			return false
		}
	}
	lockFile := strings.HasPrefix(p.SPDXID, "SPDXRef-Application-") && p.VersionInfo == "" && p.ecosystem() == ""
	return !lockFile && p.PrimaryPackagePurpose != "OPERATING-SYSTEM" && p.ecosystem() != "githubactions"
}

func (d spdxDocument) needs() map[string][]string {
	needs := map[string][]string{}
	for _, r := range d.Relationships {
		if r.RelationshipType == "DEPENDS_ON" {
			needs[r.SPDXElementID] = append(needs[r.SPDXElementID], r.RelatedSPDXElement)
		} else if strings.HasSuffix(r.RelationshipType, "DEPENDENCY_OF") {
			needs[r.RelatedSPDXElement] = append(needs[r.RelatedSPDXElement], r.SPDXElementID)
		}
	}
	return needs
}

func (p spdxPackage) ecosystem() string { return ecosystem(p.purl()) }

func (p spdxPackage) purl() string {
	for _, r := range p.ExternalRefs {
		if r.ReferenceType == "purl" {
			return r.ReferenceLocator
		}
	}
	return ""
}

// resolveRefs puts for each LicenseRef the licence that it stands for, where that can be told.
// Scanners make one of every name that is not an SPDX id.
func resolveRefs(written spdx.Expression, refs map[string]spdxExtracted, seen declared) spdx.Expression {
	if !slices.ContainsFunc(slices.Concat(written.Options...), spdx.IsRef) {
		return written
	}
	resolved, ok := spdx.ParseRefs(written.Text, func(ref string) spdx.Expression {
		e := refs[ref].read(ref, seen)
		switch {
		case e.Known():
			return e
		case written.Implies(e) && len(written.Options) == 1:
			return spdx.Expression{}
		case len(e.Options) > 0 && len(e.Options[0]) > 1: // a GNU licence of no stated version
			return e
		}
		same, _ := spdx.Parse(ref)
		return same
	})
	if !ok {
		return written
	}
	return resolved
}

// read believes a licence's whole text before its name, and its name before the words of its id.
func (e spdxExtracted) read(ref string, seen declared) spdx.Expression {
	const wholeText = 400
	text := seen.fromText(e.ExtractedText)
	if text.Known() || len(e.ExtractedText) > wholeText {
		return text
	}
	if name := seen.read(e.Name, ""); name.Options != nil && !spdx.IsRef(e.Name) {
		return name
	}
	_, words, _ := strings.Cut(ref, "-")
	if whole := seen.read(words, ""); whole.Known() {
		return whole
	}
	return seen.read(strings.ReplaceAll(words, "-", " "), "")
}

// licence prefers what the document's author concluded to what the package declares, and that to what its files say.
func (p spdxPackage) licence(seen declared) (all spdx.Expression) {
	for _, field := range []string{p.LicenseConcluded, p.LicenseDeclared} {
		if e := seen.read(field, ""); e.Options != nil {
			return e
		}
	}
	for _, field := range p.LicenseInfoFromFiles {
		all = all.And(seen.read(field, ""))
	}
	return all
}
