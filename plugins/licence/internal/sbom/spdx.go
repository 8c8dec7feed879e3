package sbom

import (
	"fmt"
	"strings"

	"github.com/universal-agent-harness/uah/plugins/licence/internal/spdx"
)

type spdxDocument struct {
	SPDXVersion string        `json:"spdxVersion"`
	Packages    []spdxPackage `json:"packages"`
}

type spdxPackage struct {
	Name, VersionInfo                 string
	LicenseConcluded, LicenseDeclared string
	LicenseInfoFromFiles              []string
	line                              int
}

func (d spdxDocument) list() ([]Component, error) {
	seen := declared{}
	list := make([]Component, len(d.Packages))
	for i, p := range d.Packages {
		list[i] = Component{Name: p.Name, Version: p.VersionInfo, Line: p.line, Licence: p.licence(seen)}
	}
	return list, checkMajor("SPDX", strings.TrimPrefix(d.SPDXVersion, "SPDX-"), 2)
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

func readTagValue(text string) ([]Component, error) {
	var d spdxDocument
	p := &spdxPackage{} // takes what comes before the first package
	number, openedOn := 0, 0
	for line := range strings.Lines(text) {
		number++
		tag, value, _ := strings.Cut(line, ":")
		value = strings.TrimSpace(value)
		// Free text may span lines, and quote anything.
		if openedOn > 0 || strings.HasPrefix(value, "<text>") && !strings.HasPrefix(tag, "#") {
			if openedOn == 0 {
				openedOn = number
			}
			if strings.Contains(line, "</text>") {
				openedOn = 0
			}
			continue
		}
		switch strings.TrimSpace(tag) {
		case "SPDXVersion":
			d.SPDXVersion = value
		case "PackageName":
			d.Packages = append(d.Packages, spdxPackage{Name: value, line: number})
			p = &d.Packages[len(d.Packages)-1]
		case "PackageVersion":
			p.VersionInfo = value
		case "PackageLicenseConcluded":
			p.LicenseConcluded = value
		case "PackageLicenseDeclared":
			p.LicenseDeclared = value
		case "PackageLicenseInfoFromFiles":
			p.LicenseInfoFromFiles = append(p.LicenseInfoFromFiles, value)
		}
	}
	if openedOn > 0 {
		return nil, fmt.Errorf("%d: <text> is never closed, so the file may be cut short", openedOn)
	}
	if d.SPDXVersion == "" {
		return nil, errNoSBOM
	}
	return d.list()
}
