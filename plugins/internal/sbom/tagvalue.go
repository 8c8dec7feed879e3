package sbom

import (
	"fmt"
	"strings"
)

// tagValues builds an SPDX document from lines of the form "Tag: value".
type tagValues struct {
	spdxDocument
	// current takes the package's tags. Before the first package it belongs to no list.
	current *spdxPackage
}

func readTagValue(text string) ([]Component, error) {
	d := tagValues{current: &spdxPackage{}}
	for number := 1; text != ""; number++ {
		line, rest, _ := strings.Cut(text, "\n")
		tag, value, _ := strings.Cut(line, ":")
		first := number
		// Free text may span lines, and quote anything.
		if strings.HasPrefix(strings.TrimSpace(value), "<text>") && !strings.HasPrefix(tag, "#") {
			_, opened, _ := strings.Cut(text, "<text>")
			var closed bool
			if value, rest, closed = strings.Cut(opened, "</text>"); !closed {
				return nil, fmt.Errorf("%d: <text> is never closed, so the file may be cut short", number)
			}
			_, rest, _ = strings.Cut(rest, "\n")
			number += strings.Count(value, "\n")
		}
		d.set(strings.TrimSpace(tag), strings.TrimSpace(value), first)
		text = rest
	}
	if d.SPDXVersion == "" {
		return nil, errNoSBOM
	}
	return d.list()
}

func (d *tagValues) set(tag, value string, line int) {
	p, words := d.current, strings.Fields(value)
	switch tag {
	case "SPDXVersion":
		d.SPDXVersion = value
	case "PackageName":
		d.Packages = append(d.Packages, spdxPackage{Name: value, line: line})
		d.current = &d.Packages[len(d.Packages)-1]
	case "SPDXID":
		if p.SPDXID == "" { // A later one is that of a file in the package.
			p.SPDXID = value
		}
	case "PackageVersion":
		p.VersionInfo = value
	case "PrimaryPackagePurpose":
		p.PrimaryPackagePurpose = value
	case "PackageLicenseConcluded":
		p.LicenseConcluded = value
	case "PackageLicenseDeclared":
		p.LicenseDeclared = value
	case "PackageLicenseInfoFromFiles":
		p.LicenseInfoFromFiles = append(p.LicenseInfoFromFiles, value)
	case "ExternalRef":
		if len(words) == 3 {
			p.ExternalRefs = append(p.ExternalRefs, spdxReference{words[1], words[2]})
		}
	case "Relationship":
		if len(words) == 3 {
			d.Relationships = append(d.Relationships, spdxRelationship{words[0], words[1], words[2]})
		}
	case "LicenseID":
		d.Extracted = append(d.Extracted, spdxExtracted{LicenseID: value})
	case "LicenseName":
		if last := len(d.Extracted) - 1; last >= 0 {
			d.Extracted[last].Name = value
		}
	case "ExtractedText":
		if last := len(d.Extracted) - 1; last >= 0 {
			d.Extracted[last].ExtractedText = value
		}
	}
}
