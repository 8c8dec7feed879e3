package approval

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/engine/internal/home"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/evidence/sign"
	"github.com/universal-agent-harness/uah/internal/grants"
	"github.com/universal-agent-harness/uah/policies"
)

// Export returns a request as an approver on another machine will read it. It writes nothing.
func (a Approvals) Export(ctx context.Context, h *home.Home, id string) (grants.Request, error) {
	if _, _, err := a.InFull(ctx, h, id); err != nil {
		return grants.Request{}, err
	}
	j, err := h.Journal(ctx)
	if err != nil {
		return grants.Request{}, err
	}
	f, err := readFile(ctx, j.Reader, id)
	if err != nil {
		return grants.Request{}, err
	}
	latest := f.askings[len(f.askings)-1]
	switch {
	case latest.Cycle != a.Cycle:
		return grants.Request{}, fmt.Errorf("request %s was made before the cycle changed: have it asked again", id)
	case latest.turnedDown:
		return grants.Request{}, fmt.Errorf("request %s was turned down: have it asked again", id)
	}
	return a.document(h, latest)
}

// document is made again at an import, from the journal alone. So a grant fits only if its approver read just this.
func (a Approvals) document(h *home.Home, asked asking) (_ grants.Request, err error) {
	if asked.Conceals {
		return grants.Request{}, fmt.Errorf("request %s cannot be shown in full: what is redacted as a secret holds spaces or shell syntax, and could hide a command\n"+
			"next: have it asked again, with the secret in a variable or a file", asked.ID)
	}
	r := grants.Request{
		ID: asked.ID, Kind: asked.Kind, Worktree: h.Repo.Root, Cycle: asked.Cycle, Asker: cmp.Or(asked.Worker, asked.Runtime),
		Asked: asked.Time.UTC().Truncate(time.Second), Text: asked.Text, Reasons: []grants.Reason{}, TTL: a.Rules.TTL.Seconds(),
		Digest: asked.Digest, Repository: a.Repository, Event: asked.hash,
	}
	for _, reason := range asked.Reasons {
		r.Reasons = append(r.Reasons, grants.Reason{Rule: reason.Rule, Message: reason.Message, Approvers: reason.Approvers})
	}
	if asked.Detail != "" {
		r.Summary = asked.Text
		r.Text, err = ReadDetail(h.Path(), asked.Detail)
	}
	return r.Sealed(), err
}

// Imported is what came of a grant from another machine.
type Imported struct {
	Request journal.Request
	Text    string
	// Grant names its approver, which the signed form does not.
	Grant journal.Grant
	// Decision is as that of [Approvals.Grant].
	Decision policies.Decision
}

// Import records a grant that was signed elsewhere, if the policies allow it.
// Established holds the keys that were trusted before the change under way.
func (a Approvals) Import(ctx context.Context, h *home.Home, carried grants.Grant, established cue.Approvals) (result Imported, err error) {
	if !h.HasJournal() {
		return Imported{Decision: notFromHere(carried)}, nil
	}
	err = h.Update(ctx, journal.PowerLoss, func(tx *journal.Tx) error {
		f, err := readFile(ctx, tx.Reader, carried.Request)
		if err != nil {
			return err
		}
		asked, refusal, err := answered(ctx, tx.Reader, f, carried)
		if result.Decision = refusal; err != nil || asked == nil {
			return err
		}
		shown, err := a.document(h, *asked)
		if err != nil {
			return err
		}
		if shown.SHA256 != carried.Shown {
			result.Decision = refuse("other-request", "What the approver read is not what this worktree asks: the request was edited on its way, "+
				"or the worktree has moved, or approvals.ttl has changed.", exportAgain(carried))
			return nil
		}
		approval := a.approvalOf(carried, shown)
		in, err := a.factsOf(ctx, granting, approval, asked.Request, f)
		if err != nil {
			return err
		}
		if a.added(in, approval.Key, established) {
			in.Key.Source, in.Key.Added = "", true
		}
		approval.Approver = in.Key.Owner
		result = Imported{Request: asked.Request, Text: shown.Text, Grant: in.Grant}
		// The latest asking says how many approvers are needed now.
		result.Decision, err = a.admit(ctx, tx, in, approval, *f.request)
		return err
	})
	if err != nil {
		return Imported{}, err
	}
	return result, nil
}

// answered finds the asking that a grant can still answer, or else says why there is none.
func answered(ctx context.Context, r journal.Reader, f *file, carried grants.Grant) (*asking, policies.Decision, error) {
	i := slices.IndexFunc(f.askings, func(asked asking) bool { return asked.hash == carried.Event })
	if i < 0 {
		return nil, notFromHere(carried), nil
	}
	// Approvals are never pruned, so the journal knows every grant that it was ever given, unless it was cut short.
	_, cut, err := r.Last(ctx, journal.Filter{Kinds: []string{journal.KindLost}, After: f.askings[i].seq})
	_, known := f.receipts[carried.Nonce]
	switch {
	case err != nil:
		return nil, policies.Decision{}, err
	case known:
		return nil, refuse("used", "The grant has been imported already, and serves once.", ""), nil
	case f.askings[i].turnedDown:
		return nil, refuse("used", "The request was turned down after it was exported.", "have it asked again"), nil
	case cut:
		return nil, refuse("used", "The journal has lost events since the request, so the grant may have been used.", "have it asked again, in a new session"), nil
	}
	return &f.askings[i], policies.Decision{}, nil
}

func (a Approvals) approvalOf(carried grants.Grant, shown grants.Request) journal.Approval {
	return journal.Approval{
		Stamp: journal.Stamp{Time: a.Now, Cycle: a.Cycle}, Key: carried.Key, Signature: carried.Signature,
		Grant: journal.Grant{
			Version: formatVersion, Request: shown.ID, Kind: shown.Kind, Digest: shown.Digest, Text: shown.Line(),
			Repository: shown.Repository, Cycle: shown.Cycle, Shown: shown.SHA256,
			Issued: carried.Issued, Expires: carried.Expires, Rollback: carried.Rollback, Nonce: carried.Nonce,
		},
	}
}

// added reports whether the rules in force trust a key that the established ones do not, under the same name.
func (a Approvals) added(in facts, keyText string, established cue.Approvals) bool {
	if in.Key.Source != fromProfile {
		return in.Key.Source == fromUser && a.Rules.PersonalKeys && !established.PersonalKeys
	}
	key, _ := sign.ParsePublicKey(keyText) // the zero key equals none
	known, _ := sign.ParsePublicKey(established.Keys[in.Key.Owner])
	return !known.Equal(key)
}

func notFromHere(carried grants.Grant) policies.Decision {
	return refuse("other-request", "The grant answers a request that this worktree did not make.", "import it in the worktree that asked, or: "+exportAgain(carried))
}

func exportAgain(carried grants.Grant) string { return "uah approve " + carried.Request + " --export" }

func refuse(rule, message, next string) policies.Decision {
	return policies.Decision{Deny: []policies.Reason{{Rule: rule, Message: message, Next: next}}}
}
