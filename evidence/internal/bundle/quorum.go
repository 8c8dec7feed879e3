package bundle

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/evidence/sign"
	"github.com/universal-agent-harness/uah/internal/grants"
)

// quorum is a call that ran, and that a rule wanted several people to approve.
type quorum struct {
	request string
	needed  int
	// nonces are those of the grants that were used for it.
	nonces []string
}

// Name is what the profile, or the user, called the approver's key.
func (a Approval) Name() string { return cmp.Or(a.Grant.Approver, a.Approver) }

// takeApproved notes a call's receipts, which are written just before it and bear its time.
func (s *Story) takeApproved(e Event) error {
	var call journal.Call
	if err := e.Decode(&call); err != nil {
		return err
	}
	q := quorum{request: call.Request}
	for _, record := range call.Decided {
		for _, reason := range record.Decision.Ask {
			q.needed = max(q.needed, reason.Approvers)
		}
	}
	if q.needed < 2 {
		return nil
	}
	for _, receipt := range slices.Backward(s.Receipts) {
		if receipt.Kind != "signed" || receipt.Request != call.Approval || !receipt.Time.Equal(call.Time) {
			break
		}
		q.nonces = append(q.nonces, receipt.Nonce)
	}
	s.quorums = append(s.quorums, q)
	return s.keep(len(e.Payload))
}

func (c Contents) approvalsByNonce() map[string]Approval {
	approvals := map[string]Approval{}
	for _, approval := range c.Approvals {
		approvals[approval.Grant.Nonce] = approval
	}
	return approvals
}

// checkQuorums counts the keys and the people behind each such call, without taking the receipts' word for it.
func (c Contents) checkQuorums() error {
	approvals := c.approvalsByNonce()
	for _, q := range c.Story.quorums {
		var keys []sign.PublicKey
		var people []string
		for _, nonce := range q.nonces {
			approval := approvals[nonce]
			key, err := sign.ParsePublicKey(approval.Key)
			person := grants.Person(approval.Name())
			if err == nil && approval.Grant.Request == q.request && !slices.ContainsFunc(keys, key.Equal) && !slices.Contains(people, person) {
				keys, people = append(keys, key), append(people, person)
			}
		}
		if len(keys) < q.needed {
			return fmt.Errorf("call %s needed %d distinct approvers, and had %d", q.request, q.needed, len(keys))
		}
	}
	return nil
}

// UsedWith gives, by a grant's nonce, the fingerprints of the other keys that made up a call's approvers with it.
func (c Contents) UsedWith() map[string][]string {
	approvals, others := c.approvalsByNonce(), map[string][]string{}
	for _, q := range c.Story.quorums {
		for _, other := range q.nonces {
			key, _ := sign.ParsePublicKey(approvals[other].Key) // reading the bundle has checked it
			for _, nonce := range q.nonces {
				if nonce != other && !slices.Contains(others[nonce], key.Fingerprint()) {
					others[nonce] = append(others[nonce], key.Fingerprint())
				}
			}
		}
	}
	return others
}
