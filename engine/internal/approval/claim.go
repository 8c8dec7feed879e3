package approval

import (
	"context"
	"slices"

	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/internal/grants"
	"github.com/universal-agent-harness/uah/policies"
)

// Claim is the answer to a request.
type Claim struct {
	Granted bool
	// Objections say why the grants, if there are any, did not serve.
	Objections []policies.Reason
}

// Needed is how many distinct people the reasons ask for.
func Needed(reasons []policies.Reason) int {
	needed := 1
	for _, reason := range reasons {
		needed = max(needed, reason.Approvers)
	}
	return needed
}

// Claim uses up the grants that the request needs, or else leaves the request for a person.
// The transaction makes that happen once, however many ask at the same time.
func (a Approvals) Claim(ctx context.Context, tx *journal.Tx, request journal.Request) (Claim, error) {
	f, err := readFile(ctx, tx.Reader, request.ID)
	if err != nil {
		return Claim{}, err
	}
	chosen, err := a.choose(ctx, f, request)
	if err != nil {
		return Claim{}, err
	}
	if len(chosen.uses) > 0 {
		return Claim{Granted: true}, a.receive(ctx, tx, request, chosen.uses)
	}
	refusal, err := a.lastRefusal(ctx, tx.Reader, request)
	if err != nil {
		return Claim{}, err
	}
	if f.request != nil && f.request.Digest == request.Digest && request.Detail == "" {
		request.Detail, request.Conceals = f.request.Detail, f.request.Conceals // not every asker has the whole text at hand
	}
	if f.request == nil || f.answered || !alike(*f.request, request) || a.lapsed(*f.request) {
		_, err = tx.Append(ctx, journal.KindRequest, request.ID, request)
	}
	return Claim{Objections: append(chosen.objections, refusal...)}, err
}

func alike(a, b journal.Request) bool {
	return a.Digest == b.Digest && a.Cycle == b.Cycle && a.Session == b.Session && a.Prompted == b.Prompted && Needed(a.Reasons) == Needed(b.Reasons)
}

// use is a grant that is sound by itself.
type use struct {
	facts facts
	// person is empty for a personal key: its holder may be in the profile too, under another key.
	person string
	record policies.Record
}

// choice is the grants that would serve a request now, or why none would.
type choice struct {
	uses       []use
	objections []policies.Reason
	// tooFew is true if there are sound grants, and the policies want more.
	tooFew bool
}

// choose offers the policies one approver's grant, then two, and so on, so that no more are used up than they need.
func (a Approvals) choose(ctx context.Context, f *file, request journal.Request) (choice, error) {
	sound, objections, err := a.soundGrants(ctx, f, request)
	if err != nil {
		return choice{}, err
	}
	for n := range sound {
		together := sound[:n+1]
		if objections, err = a.judgeTogether(ctx, together); err != nil {
			return choice{}, err
		}
		if len(objections) == 0 {
			return choice{uses: together}, nil
		}
	}
	return choice{objections: objections, tooFew: len(sound) > 0}, nil
}

// soundGrants returns each person's newest grant that the policies accept by itself, and their objections to the newest of all.
func (a Approvals) soundGrants(ctx context.Context, f *file, request journal.Request) (sound []use, objections []policies.Reason, err error) {
	var personal []use
	for i, approval := range f.approvals {
		var u use
		if u.facts, err = a.factsOf(ctx, using, approval, request, f); err != nil {
			return nil, nil, err
		}
		if u.facts.Key.Source == fromProfile {
			u.person = grants.Person(u.facts.Key.Owner)
		}
		if slices.ContainsFunc(slices.Concat(sound, personal), func(other use) bool { return other.person == u.person }) {
			continue
		}
		record, err := a.judge(ctx, u.facts)
		switch {
		case err != nil:
			return nil, nil, err
		case record.Decision.Outcome == policies.Allow && u.person == "":
			personal = append(personal, u)
		case record.Decision.Outcome == policies.Allow:
			sound = append(sound, u)
		case i == 0:
			objections = slices.Concat(record.Decision.Deny, record.Decision.Ask)
		}
	}
	return append(sound, personal...), objections, nil
}

// judgeTogether has each grant judged again beside the names of all, and notes each decision.
func (a Approvals) judgeTogether(ctx context.Context, uses []use) (objections []policies.Reason, err error) {
	people := []string{}
	for _, u := range uses {
		if u.person != "" {
			people = append(people, u.person)
		}
	}
	slices.Sort(people)
	for i := range uses {
		u := &uses[i]
		u.facts.Approvers = people
		if u.record, err = a.judge(ctx, u.facts); err != nil || u.record.Decision.Outcome != policies.Allow {
			return slices.Concat(u.record.Decision.Deny, u.record.Decision.Ask), err
		}
	}
	return nil, nil
}

func (a Approvals) receive(ctx context.Context, tx *journal.Tx, request journal.Request, uses []use) error {
	// An imported grant is for one call, and not for a program's later ones.
	if slices.ContainsFunc(uses, func(u use) bool { return u.facts.Grant.Shown != "" }) {
		request.Programs = nil
	}
	for _, u := range uses {
		grant := u.facts.Grant
		receipt := journal.Receipt{
			Stamp: request.Stamp, Request: request.ID, Kind: Signed, Text: request.Text, Programs: request.Programs,
			Nonce: grant.Nonce, Approver: grant.Approver, Rollback: grant.Rollback,
		}
		receipt.Decided = []policies.Record{u.record}
		if _, err := tx.Append(ctx, journal.KindReceipt, request.ID, receipt); err != nil {
			return err
		}
	}
	return tx.KeepRules(ctx, a.Policies.Digest(), a.Policies.Bytes())
}
