package rules

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/engine/internal/home"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/policies"
)

// frozenRules are rules that were read back from the journal.
type frozenRules struct {
	digests journal.Frozen
	rules   *Rules
}

// Lost is the error for frozen rules that the journal no longer holds as they were stored.
type Lost struct{ error }

func (l Lost) Unwrap() error { return l.error }

// Freeze encodes rules, and the record of the goal's frozen files. It returns their digests, and what to store under each.
// A field that is added to [Rules] must be frozen here too.
func Freeze(rules *Rules, files any) (*journal.Frozen, map[string][]byte, error) {
	digests := &journal.Frozen{Policies: rules.Policies.Digest()}
	contents := map[string][]byte{digests.Policies: rules.Policies.Bytes()}
	parts := map[*string]any{
		&digests.Goal:    RedactGoal(rules.Goal),
		&digests.Profile: AsStored(rules.Profile),
		&digests.Files:   files,
	}
	for digest, part := range parts {
		encoded, err := json.Marshal(part)
		if err != nil {
			return nil, nil, fmt.Errorf("freeze the rules: %w", err)
		}
		*digest = home.Digest(encoded)
		contents[*digest] = encoded
	}
	return digests, contents, nil
}

// Frozen reads back what [Freeze] gave a cycle to store.
func (l *Loader) Frozen(ctx context.Context, digests journal.Frozen) (*Rules, error) {
	if kept := l.frozen.Load(); kept != nil && kept.digests == digests {
		return kept.rules, nil
	}
	j, err := l.home.Journal(ctx)
	if err != nil {
		return nil, err
	}
	rules := &Rules{}
	encoded, err := j.Rules(ctx, digests.Policies)
	err = errors.Join(err,
		ReadStored(ctx, j.Reader, digests.Goal, &rules.Goal),
		ReadStored(ctx, j.Reader, digests.Profile, &rules.Profile))
	if err != nil {
		return nil, Lost{err}
	}
	if rules.Policies, err = policies.Open(encoded); err != nil {
		return nil, err
	}
	l.frozen.Store(&frozenRules{digests, rules})
	return rules, nil
}

// ReadStored decodes one part of the rules that the journal holds by its digest.
func ReadStored(ctx context.Context, r journal.Reader, digest string, into any) error {
	encoded, err := r.Rules(ctx, digest)
	if err != nil {
		return err
	}
	return json.Unmarshal(encoded, into)
}

// AsStored is a profile as it will read back, where an empty list and a missing one are the same.
func AsStored(profile cue.Profile) (back cue.Profile) {
	encoded, err := json.Marshal(profile)
	if err != nil || json.Unmarshal(encoded, &back) != nil {
		return profile
	}
	return back
}
