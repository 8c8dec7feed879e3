// Package sbom lists the components of SBOMs and lock files, with the licences that they declare.
package sbom

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/universal-agent-harness/uah/plugins/internal/identify"
	"github.com/universal-agent-harness/uah/plugins/internal/jsontext"
	"github.com/universal-agent-harness/uah/plugins/internal/spdx"
)

// Component is one dependency.
type Component struct {
	Name, Version string
	// Licence is the zero Expression when none is declared.
	Licence spdx.Expression
	// Written is the licence as an SPDX document spells it, where Licence has the licences that its LicenseRefs stand for.
	Written spdx.Expression
	// Ecosystem is the type of the component's package URL, such as "npm", or "".
	Ecosystem string
	// Line is where the file mentions the component, or 0.
	Line int
	// Development is true when only the project's own builds and tests need it.
	Development bool
	// Folder is where npm installs it, from the lock file's folder.
	Folder string
	// PURL is its package URL, or "".
	PURL string
	// Ref is what the document calls it, and Needs holds the Ref of each of its dependencies.
	Ref   string
	Needs []string
	// Direct is true if the document's subject depends on it.
	Direct bool
}

// Read lists the components of a CycloneDX (JSON or XML) or SPDX (JSON or
// tag-value) document. Its error starts with the line, if there is one, and a colon.
func Read(text []byte) ([]Component, error) {
	switch start := bytes.TrimSpace(text); {
	case bytes.HasPrefix(start, []byte("<")):
		return readCycloneDXXML(string(text))
	case !bytes.HasPrefix(start, []byte("{")) && bytes.Contains(text, []byte("SPDXVersion:")):
		return readTagValue(string(text))
	case !bytes.HasPrefix(start, []byte("{")):
		return nil, errNoSBOM
	}
	var document struct {
		cycloneDX
		spdxDocument
		// GitHub's API wraps an SPDX document, and an in-toto statement wraps either.
		SBOM      *spdxDocument `json:"sbom"`
		Predicate struct {
			cycloneDX
			spdxDocument
		} `json:"predicate"`
		Graph []struct{} `json:"@graph"`
	}
	if err := jsontext.Decode(text, &document); err != nil {
		return nil, err
	}
	switch {
	case strings.EqualFold(document.Format, "CycloneDX"):
		return document.cycloneDX.list()
	case document.SPDXVersion != "":
		return document.spdxDocument.list()
	case document.SBOM != nil:
		return document.SBOM.list()
	case document.Predicate.Format == "CycloneDX":
		return document.Predicate.cycloneDX.list()
	case document.Predicate.SPDXVersion != "":
		return document.Predicate.spdxDocument.list()
	case document.Graph != nil:
		return nil, errors.New("1: SPDX 3 is newer than this uah reads; export SPDX 2 or CycloneDX")
	}
	return nil, errNoSBOM
}

var errNoSBOM = errors.New("1: not a CycloneDX (JSON, XML) or SPDX (JSON, tag-value) document")

// link gives each component its dependencies, and marks those of the document's subject.
func link(list []Component, needs map[string][]string, subject string) {
	direct := map[string]bool{}
	for _, ref := range needs[subject] {
		direct[ref] = true
	}
	for i, c := range list {
		list[i].Needs, list[i].Direct = needs[c.Ref], direct[c.Ref]
	}
}

// checkMajor refuses a format whose fields may have moved.
func checkMajor(format, version string, known int) error {
	major, _, _ := strings.Cut(version, ".")
	if n, err := strconv.Atoi(major); err == nil && n > known {
		return fmt.Errorf("1: %s %s is newer than this uah reads, which is version %d", format, version, known)
	}
	return nil
}

// declared remembers each licence field that it has read, since a few fill a whole file.
type declared map[[2]string]spdx.Expression

func (d declared) read(text, address string) spdx.Expression {
	switch strings.ToUpper(strings.TrimSpace(text)) {
	case "", "NOASSERTION", "NONE", "UNKNOWN":
		if text = ""; address == "" {
			return spdx.Expression{}
		}
	}
	e, ok := d[[2]string{text, address}]
	if !ok {
		e = spdx.Read(text, address)
		d[[2]string{text, address}] = e
	}
	return e
}

// ecosystem returns the type of a package URL, such as "npm" for pkg:npm/left@1.0.0.
func ecosystem(purl string) string {
	kind, _, _ := strings.Cut(strings.TrimPrefix(strings.ToLower(purl), "pkg:"), "/")
	return kind
}

// fromText identifies what an SBOM gives as a licence's text, which may be only a name.
func (d declared) fromText(text string) spdx.Expression {
	const maxName, maxText = 200, 1 << 20
	if len(text) <= maxName {
		return d.read(text, "")
	}
	e, ok := d[[2]string{text, "text"}]
	if ok || len(text) > maxText {
		return e
	}
	result := identify.Text(text)
	for _, id := range result.IDs {
		if one, _ := spdx.Parse(id); result.Choice {
			e = e.Or(one)
		} else {
			e = e.And(one)
		}
	}
	d[[2]string{text, "text"}] = e
	return e
}
