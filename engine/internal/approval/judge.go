package approval

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/evidence/sign"
	"github.com/universal-agent-harness/uah/policies"
)

const subject = "approval"

// facts is the input of the approval policies. docs/approvals.md describes it.
type facts struct {
	Action string    `json:"action"`
	Now    time.Time `json:"now"`
	// Latest is the latest time that the journal has seen for this request.
	Latest  time.Time     `json:"latest"`
	Grant   journal.Grant `json:"grant"`
	Request struct {
		Kind       string            `json:"kind"`
		Digest     string            `json:"digest"`
		Repository string            `json:"repository"`
		Cycle      string            `json:"cycle"`
		Worker     string            `json:"worker"`
		Reasons    []policies.Reason `json:"reasons"`
	} `json:"request"`
	Key struct {
		Fingerprint string `json:"fingerprint"`
		// Source is "profile", "personal", or empty for a key that nobody named.
		Source    string `json:"source"`
		Owner     string `json:"owner"`
		Evidence  bool   `json:"evidence"`
		Protected bool   `json:"protected"`
		Signed    bool   `json:"signed"`
		// Added is true when an imported grant's key is trusted only by the change under way. Its Source is then empty.
		Added bool `json:"added,omitempty"`
	} `json:"key"`
	Used      bool `json:"used"`
	Revoked   bool `json:"revoked"`
	Approvals struct {
		PersonalKeys bool   `json:"personal_keys"`
		Reuse        string `json:"reuse"`
		TTL          string `json:"ttl"`
	} `json:"approvals"`
	// Approvers are the distinct people whose grants would be used together. It is nil while a grant is judged alone.
	Approvers []string `json:"approvers,omitzero"`
}

// The actions that the policies are asked about.
const (
	granting = "grant"
	using    = "use"
)

func (a Approvals) judge(ctx context.Context, in facts) (policies.Record, error) {
	return a.Policies.Decide(ctx, subject, in)
}

// factsOf takes the key for a protected one, since only whoever signs can tell.
func (a Approvals) factsOf(ctx context.Context, action string, approval journal.Approval, request journal.Request, f *file) (facts, error) {
	grant := approval.Grant
	if grant.Version > formatVersion {
		return facts{}, fmt.Errorf("approval %s has format version %d, and this uah knows version %d: upgrade uah", grant.Request, grant.Version, formatVersion)
	}
	in := facts{Action: action, Now: a.Now, Latest: f.latest, Grant: grant}
	in.Request.Kind, in.Request.Digest, in.Request.Repository, in.Request.Cycle = request.Kind, request.Digest, a.Repository, a.Cycle
	in.Request.Worker, in.Request.Reasons = request.Worker, request.Reasons
	in.Used, in.Revoked = f.receipts[grant.Nonce] != "", f.receipts[grant.Nonce] == Revoked
	in.Approvals.PersonalKeys, in.Approvals.Reuse = a.Rules.PersonalKeys, a.Rules.Reuse
	in.Approvals.TTL = a.Rules.TTL.String()
	if key, err := sign.ParsePublicKey(approval.Key); err == nil {
		approver, err := a.Find(ctx, key)
		if err != nil {
			return facts{}, err
		}
		in.Key.Fingerprint, in.Key.Source, in.Key.Owner = key.Fingerprint(), approver.Source, approver.Name
		in.Key.Evidence, in.Key.Protected = isEvidenceKey(ctx, key), true
		in.Key.Signed = key.Verify(grant.Message(), approval.Signature) == nil
		in.Grant.Approver = cmp.Or(grant.Approver, approver.Name)
	}
	return in, nil
}
