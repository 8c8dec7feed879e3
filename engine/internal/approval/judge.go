package approval

import (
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
	} `json:"key"`
	Used      bool `json:"used"`
	Revoked   bool `json:"revoked"`
	Approvals struct {
		PersonalKeys bool   `json:"personal_keys"`
		Reuse        string `json:"reuse"`
	} `json:"approvals"`
}

func (a Approvals) judge(ctx context.Context, action string, approval journal.Approval, request journal.Request, f *file, protected bool) (policies.Record, error) {
	grant := approval.Grant
	if grant.Version > formatVersion {
		return policies.Record{}, fmt.Errorf("approval %s has format version %d, and this uah knows version %d: upgrade uah", grant.Request, grant.Version, formatVersion)
	}
	in := facts{Action: action, Now: a.Now, Latest: f.latest, Grant: grant}
	in.Request.Kind, in.Request.Digest, in.Request.Repository, in.Request.Cycle = request.Kind, request.Digest, a.Repository, a.Cycle
	in.Request.Worker, in.Request.Reasons = request.Worker, request.Reasons
	in.Used, in.Revoked = f.receipts[grant.Nonce] != "", f.receipts[grant.Nonce] == Revoked
	in.Approvals.PersonalKeys, in.Approvals.Reuse = a.Rules.PersonalKeys, a.Rules.Reuse
	if key, err := sign.ParsePublicKey(approval.Key); err == nil {
		approver, err := a.Find(ctx, key)
		if err != nil {
			return policies.Record{}, err
		}
		in.Key.Fingerprint, in.Key.Source, in.Key.Owner = key.Fingerprint(), approver.Source, approver.Name
		in.Key.Evidence, in.Key.Protected = isEvidenceKey(ctx, key), protected
		in.Key.Signed = key.Verify(grant.Message(), approval.Signature) == nil
	}
	return a.Policies.Decide(ctx, subject, in)
}
