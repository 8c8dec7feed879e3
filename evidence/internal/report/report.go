// Package report is what verifying a bundle found, in the shapes that people read it in.
package report

import (
	"github.com/universal-agent-harness/uah/evidence/internal/archive"
	"github.com/universal-agent-harness/uah/evidence/internal/bundle"
	"github.com/universal-agent-harness/uah/evidence/internal/replay"
	"github.com/universal-agent-harness/uah/evidence/sign"
	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/policies"
)

// Version is the format of a [Report].
const Version = 1

// What is known of a signature.
const (
	Verified  = "verified"
	Rejected  = "rejected"
	Unchecked = "not checked"
)

// Report is one bundle's verdict. The zero value is neither authentic nor passed.
type Report struct {
	Version int    `json:"version"`
	File    string `json:"file"`
	// SHA256 is the digest of the whole file. It is empty when that was refused before its end.
	SHA256 string `json:"sha256,omitempty"`

	// Authentic is true when the signature was verified and there are no faults.
	Authentic bool `json:"authentic"`
	// Passed is true when the bundle is authentic and no policy objects to it.
	Passed bool `json:"passed"`
	// Signature is [Verified], [Rejected] or [Unchecked]. Unless it is verified, Signer is only a claim.
	Signature string         `json:"signature"`
	Signer    sign.Signatory `json:"signer,omitzero"`
	// Faults say how the bundle is not authentic, and Reasons why it does not pass.
	Faults   []archive.Fault   `json:"faults"`
	Reasons  []policies.Reason `json:"reasons"`
	Warnings []policies.Reason `json:"warnings"`

	Statement *bundle.Predicate `json:"statement,omitempty"`
	CI        *CI               `json:"ci,omitempty"`
	Approvals []Approval        `json:"approvals"`
	Hooks     *Hooks            `json:"hooks,omitempty"`
	// Confinement is worked out from the journal, so a bundle of release 1 has it too.
	Confinement *bundle.Confinement `json:"confinement,omitempty"`
	Commit      *tree.Match         `json:"commit,omitempty"`
	Replay      *replay.Result      `json:"replay,omitempty"`

	Contents bundle.Contents `json:"-"`
}

// Verdict is "passed", "not passed", "not authentic" or "not checked".
func (r *Report) Verdict() string {
	switch {
	case r.Passed:
		return "passed"
	case r.Authentic:
		return "not passed"
	case len(r.Faults) > 0:
		return "not authentic"
	}
	return Unchecked
}

// Readable reports whether the bundle holds together, so that what it tells is worth showing.
func (r *Report) Readable() bool { return r.Statement != nil && len(r.Faults) == 0 }

// Forget lets go of the bundle's contents and keeps the verdict, for those who hold many reports.
func (r *Report) Forget() { r.Contents = bundle.Contents{Story: &bundle.Story{}} }
