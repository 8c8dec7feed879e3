package report

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/universal-agent-harness/uah/evidence/internal/bundle"
	"github.com/universal-agent-harness/uah/evidence/sign"
)

// Approval is a person's yes, and what is known of whose it is.
type Approval struct {
	Request  string    `json:"request"`
	Text     string    `json:"text"`
	Approver string    `json:"approver,omitempty"`
	Time     time.Time `json:"time"`
	Reusable bool      `json:"reusable"`
	Rollback string    `json:"rollback,omitempty"`
	Uses     int       `json:"uses"`
	// Revoked is true when the approval was withdrawn afterwards.
	Revoked bool `json:"revoked,omitempty"`
	// Signature is "verified"; "redacted" when the grant had to be scrubbed; or "none" for a yes in the runtime's own prompt.
	Signature string `json:"signature"`
	Key       string `json:"key,omitempty"`
	// TrustedAs is the key's owner according to the verifier's own list, at the time of the approval.
	TrustedAs string `json:"trusted_as,omitempty"`
	// UsedWith holds the keys of the other approvers with whom it was used.
	UsedWith []string `json:"used_with,omitempty"`
	// InProfile is true when the bundle's profile lists the key, which is the word of whoever signed the bundle.
	InProfile bool `json:"in_profile"`
}

// Approvals lists the signed approvals of contents that have no faults, then those given at a prompt.
func Approvals(c bundle.Contents, trusted []sign.TrustedKey) []Approval {
	var profile struct {
		Approvals struct{ Keys map[string]string }
	}
	if len(c.Approvals) > 0 {
		_ = json.Unmarshal(c.Files[bundle.ProfileFile], &profile) // without it, no key is in the profile
	}
	uses, revoked := map[string]int{}, map[string]bool{}
	var prompted []Approval
	for _, receipt := range c.Story.Receipts {
		switch receipt.Kind {
		case "signed":
			uses[receipt.Nonce]++
		case "revoked":
			revoked[receipt.Nonce] = true
		case "prompt":
			prompted = append(prompted, Approval{Request: receipt.Request, Text: receipt.Text, Time: receipt.Time, Uses: 1, Signature: "none"})
		}
	}
	list, usedWith := []Approval{}, c.UsedWith()
	for _, signed := range c.Approvals {
		key, _ := sign.ParsePublicKey(signed.Key) // reading the bundle has checked it
		grant := signed.Grant
		a := Approval{
			Request: grant.Request, Text: grant.Text, Approver: signed.Name(), Time: grant.Issued, Reusable: grant.Reusable,
			Rollback: grant.Rollback, Uses: uses[grant.Nonce], Revoked: revoked[grant.Nonce], Signature: Verified, Key: key.Fingerprint(),
		}
		a.UsedWith = usedWith[grant.Nonce]
		for _, text := range profile.Approvals.Keys {
			listed, _ := sign.ParsePublicKey(text) // the zero key equals none
			a.InProfile = a.InProfile || listed.Equal(key)
		}
		i := slices.IndexFunc(trusted, func(k sign.TrustedKey) bool { return k.Key.Equal(key) && k.Covers(grant.Issued) })
		if signed.Redacted {
			a.Signature = "redacted"
		} else if i >= 0 {
			a.TrustedAs = trusted[i].Owner
		}
		list = append(list, a)
	}
	return append(list, prompted...)
}

// Standing says in words how far the approval can be believed.
func (a Approval) Standing() string {
	if a.Revoked {
		return a.signedHow() + ", and later revoked"
	}
	return a.signedHow()
}

func (a Approval) signedHow() string {
	switch {
	case a.Signature == "none":
		return "a yes in the runtime's own prompt, unsigned"
	case a.Signature != Verified:
		return "signed, but its text had to be redacted, so the signature cannot be checked"
	case a.TrustedAs != "":
		return "signed with the key that you trust for " + strings.TrimSpace(a.TrustedAs)
	case a.InProfile:
		return "signed with a key that the profile lists"
	}
	return "signed with a key that neither you nor the profile lists"
}
