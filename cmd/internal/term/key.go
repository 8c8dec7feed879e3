package term

import (
	"strings"

	"github.com/universal-agent-harness/uah/evidence/sign"
)

// KeyPair is the result of "uah key generate".
type KeyPair struct {
	Versioned
	Private     string `json:"private"`
	Public      string `json:"public"`
	Fingerprint string `json:"fingerprint"`
	Protected   bool   `json:"protected"`
}

// Print says what to do with each file.
func (v KeyPair) Print(out *Stream) {
	out.Printf("Wrote %s. Keep it secret, and out of the repository.\n", Strong.Of(v.Private))
	out.Printf("Wrote %s. Give it to whoever verifies.\n", Strong.Of(v.Public))
	out.Printf("Fingerprint: %s\n", v.Fingerprint)
	if !v.Protected {
		out.Printf("The key has %s, so it can sign evidence but not approvals.\n", Notice.Of("no password"))
	}
}

// PublicKey is the result of "uah key show".
type PublicKey struct {
	Versioned
	Source      string         `json:"source"`
	Key         sign.PublicKey `json:"key"`
	Fingerprint string         `json:"fingerprint"`
}

// Print gives only the key, so that the output can be saved as it is.
func (v PublicKey) Print(out *Stream) {
	out.Printf("%s\n", Lines(strings.TrimSpace(v.Key.String())))
}
