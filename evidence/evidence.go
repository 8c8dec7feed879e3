// Package evidence writes signed bundles, and verifies them with no repository and no network.
//
// A bundle is authentic when someone whom the verifier trusts signed exactly these
// contents. Whether it passed is a second question, which Rego decides.
package evidence

import (
	"context"
	_ "embed" // for the schema
	"fmt"
	"io"

	"github.com/universal-agent-harness/uah/evidence/internal/archive"
	"github.com/universal-agent-harness/uah/evidence/internal/bundle"
	"github.com/universal-agent-harness/uah/evidence/internal/page"
	"github.com/universal-agent-harness/uah/evidence/internal/report"
	"github.com/universal-agent-harness/uah/evidence/sign"
)

type (
	// Material is what a bundle is made from: a stretch of a journal, and the code that it is about.
	Material = bundle.Material
	// Report is what a [Verifier] found, and what the bundle says. docs/evidence.md describes its fields.
	Report = report.Report
	// Remark is a command, and why it ran unconfined or what it was denied.
	Remark = bundle.Remark
	// Difference is one way in which two bundles differ.
	Difference = report.Difference
)

// Schema is the JSON Schema of the predicate that a bundle's statement holds.
//
//go:embed schema/closure-v1.json
var Schema string

// Write signs a bundle and puts it in file, whole or not at all. Equal material
// gives equal bytes, apart from the signature.
func Write(ctx context.Context, file string, material Material, signer sign.Signer) error {
	if err := bundle.Write(ctx, file, material, signer); err != nil {
		return fmt.Errorf("write the bundle %s: %w", file, err)
	}
	return nil
}

// Copy puts a copy of a bundle in another file, whole or not at all.
func Copy(from, to string) error {
	if err := archive.Copy(from, to); err != nil {
		return fmt.Errorf("copy the bundle to %s: %w", to, err)
	}
	return nil
}

// WriteHTML writes the report as one page that runs no script and asks for nothing.
func WriteHTML(w io.Writer, r *Report) error { return page.Write(w, r) }

// Compare lists how the later bundle differs from the earlier.
func Compare(earlier, later *Report) []Difference { return report.Compare(earlier, later) }
