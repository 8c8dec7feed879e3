package bundle

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/universal-agent-harness/uah/evidence/internal/archive"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/evidence/sign"
	"github.com/universal-agent-harness/uah/policies"
)

// checkAgreement catches a signer whose statement, or whose reports, say other than the journal does.
func (b *Bundle) checkAgreement() {
	stated := b.Predicate
	worked, err := b.summarise(stated.Journal.Proof, stated.Digests.Goal)
	if b.fault("", err); err != nil {
		return
	}
	if stated.Confinement == nil {
		worked.Confinement = nil // release 1 did not state it, and a report takes it from the journal
	}
	for _, field := range differingFields(stated.Summary, worked) {
		b.Faults = append(b.Faults, archive.Faultf(AttestationFile, "the statement's %q does not agree with the bundle's contents", field))
	}
	b.fault(GoalFile, b.checkRules(GoalFile, stated.Digests.Goal))
	b.fault(ProfileFile, b.checkRules(ProfileFile, stated.Digests.Profile))
	b.fault(PoliciesFile, b.checkRules(PoliciesFile, stated.Digests.Policies))
	b.fault(GatesFile, b.checkGates())
	b.fault(JournalFile, b.checkClosure())
	b.fault(ApprovalsFile, b.checkApprovals())
	b.fault(ApprovalsFile, b.checkQuorums())
	if len(differingFields(b.Review, b.Story.review())) > 0 {
		b.fault(ReviewFile, errors.New("it is not the review that the journal records"))
	}
}

// differingFields compares two values of one struct type as JSON does.
func differingFields(a, b any) []string {
	var fields [2]map[string]json.RawMessage
	for i, v := range []any{a, b} {
		encoded, _ := json.Marshal(v) // both came from JSON
		_ = json.Unmarshal(encoded, &fields[i])
	}
	names := slices.Concat(slices.Collect(maps.Keys(fields[0])), slices.Collect(maps.Keys(fields[1])))
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return bytes.Equal(fields[0][name], fields[1][name]) })
}

// Policies returns the stored policies with this digest.
func (b *Bundle) Policies(want string) (*policies.Set, error) {
	file := RulesFile(PoliciesFile, want, b.Predicate.Digests.Policies)
	if err := b.checkRules(file, want); err != nil {
		return nil, archive.Fault{Member: file, Message: err.Error()}
	}
	return policies.Open(b.Files[file])
}

func (b *Bundle) checkRules(file, want string) error {
	found := b.Predicate.Members[file]
	switch {
	case found == want || found != "" && slices.Contains(b.Predicate.Redacted, file):
		return nil
	case found == "":
		return errors.New("it is missing")
	}
	return errors.New("it does not hold the rules that the journal names")
}

func (b *Bundle) checkGates() error {
	proof, id := b.Story.proofs[b.Predicate.Journal.Proof], b.Predicate.Source.Tree
	if digestJSON(b.Files[GatesFile]) != proof.result {
		return errors.New("it is not the result that the journal records")
	}
	if id == "" || id != b.Result.Tree && id != b.Result.TreeAfter {
		return fmt.Errorf("it is about the tree %.12s, and the statement about %.12s", b.Result.Tree, id)
	}
	// Each pass must be a decision of the journal's, so that replaying the journal covers it.
	for _, gate := range b.Result.Gates {
		if gate.Verdict == "pass" && !slices.Contains(proof.passed, gate.Name) {
			return fmt.Errorf("gate %s is said to pass, but the journal holds no such decision", gate.Name)
		}
	}
	return nil
}

func (b *Bundle) checkClosure() error {
	closing, source := b.Story.closing(), b.Predicate.Source
	switch {
	case closing == nil:
		return nil
	case b.Story.Steps[0].Action != journal.ActionStart || b.Story.Steps[0].Cycle != closing.Cycle:
		return errors.New("it does not go back to the cycle's start")
	case closing.Work == nil || closing.Work.Tree != source.Tree || closing.Work.Commit != source.Commit || closing.Work.Base != source.Base:
		return errors.New("the cycle was closed on other code than the statement names")
	case closing.Proof == nil || closing.Proof.Event != b.Predicate.Journal.Proof:
		return errors.New("the cycle was closed on another run of the gates than the statement names")
	}
	return nil
}

// checkApprovals checks each signature against the key beside it. Whose key that is, the verifier's policy judges.
func (b *Bundle) checkApprovals() error {
	listed := map[string]bool{}
	for _, approval := range b.Approvals {
		listed[approval.Grant.Nonce] = true
		key, err := sign.ParsePublicKey(approval.Key)
		if err != nil || !approval.Redacted && key.Verify(approval.Grant.Message(), approval.Signature) != nil {
			return fmt.Errorf("the signature of approval %s does not verify", approval.Grant.Request)
		}
	}
	for nonce, request := range b.Story.grants() {
		if !listed[nonce] {
			return fmt.Errorf("approval %s is in the journal, but not here", request)
		}
	}
	return nil
}

// grants returns the request of each signed approval that was given or used, by its nonce.
func (s *Story) grants() map[string]string {
	requests := map[string]string{}
	for _, approval := range s.approvals {
		requests[approval.Grant.Nonce] = approval.Grant.Request
	}
	for _, receipt := range s.Receipts {
		if receipt.Kind == "signed" {
			requests[receipt.Nonce] = receipt.Request
		}
	}
	return requests
}
