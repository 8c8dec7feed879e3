package journal

import (
	"encoding/json"
	"time"

	"github.com/universal-agent-harness/uah/policies"
)

// The kinds of event of an approval's life. Each has the request's id as its key.
const (
	KindRequest  = "request"  // a [Request]
	KindApproval = "approval" // an [Approval]
	KindReceipt  = "receipt"  // a [Receipt]
)

// Request is something that waits for a person's approval.
type Request struct {
	Stamp
	ID string `json:"id"`
	// Kind is "call", "amendment" or the like.
	Kind string `json:"kind"`
	// Digest is the SHA-256 of exactly what is asked for, and Text shows it with secrets redacted.
	Digest  string            `json:"digest"`
	Text    string            `json:"text"`
	Reasons []policies.Reason `json:"reasons"`
	// Detail is the SHA-256 of a fuller text, which is kept beside the journal because it may hold a file's contents.
	Detail string `json:"detail,omitempty"`
	// Conceals is true when what was redacted from the text holds more than a token does, and so might be code.
	Conceals bool `json:"conceals,omitempty"`
	// Prompted is true when the runtime was told to ask in its own prompt.
	Prompted bool `json:"prompted,omitempty"`
	// Programs are the unknown programs whose later calls a yes also approves.
	Programs []string `json:"programs,omitempty"`
}

// Grant is what an approver signs.
type Grant struct {
	Version int    `json:"version"`
	Request string `json:"request"`
	Kind    string `json:"kind"`
	Digest  string `json:"digest"`
	Text    string `json:"text"`
	// Repository is a digest of the worktree's place. Cycle is empty outside a cycle.
	Repository string    `json:"repository"`
	Cycle      string    `json:"cycle"`
	Approver   string    `json:"approver"`
	Issued     time.Time `json:"issued"`
	// Expires is absent from a grant that was given for good.
	Expires time.Time `json:"expires,omitzero"`
	// Reusable lifts the single use.
	Reusable bool   `json:"reusable"`
	Rollback string `json:"rollback"`
	// Nonce tells this grant from every other, so that a receipt can use it up.
	Nonce string `json:"nonce"`
	// Shown is the SHA-256 of the exported request that the approver read. Only an imported grant has it.
	// Such a grant names no Approver, since its signer cannot know what the profile calls the key.
	Shown string `json:"shown,omitempty"`
}

// Message returns the bytes that are signed.
func (g Grant) Message() []byte {
	encoded, _ := json.Marshal(g) // only text, times and numbers
	return append([]byte("uah approval\n"), encoded...)
}

// Approval is a signed grant.
type Approval struct {
	Stamp
	Grant Grant `json:"grant"`
	// Key is the signer's public key, in its text form. That it is here is no reason to trust it.
	Key       string `json:"key"`
	Signature []byte `json:"signature"`
	// Approver is the name under which the key of an imported grant was trusted.
	Approver string `json:"approver,omitempty"`
	// Waits is true when the request still needed another approver after this one.
	Waits bool `json:"waits,omitempty"`
}

// Receipt records the use of an approval.
type Receipt struct {
	Stamp
	Request string `json:"request"`
	// Kind is "signed"; "prompt" for a yes in the runtime's own prompt; or "revoked" for a grant that was withdrawn.
	Kind string `json:"kind"`
	Text string `json:"text"`
	// Nonce, Approver and Rollback are those of the grant, if there was one.
	Nonce    string `json:"nonce,omitempty"`
	Approver string `json:"approver,omitempty"`
	Rollback string `json:"rollback,omitempty"`
	// Programs are those of the request.
	Programs []string `json:"programs,omitempty"`
}
