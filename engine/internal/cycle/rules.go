package cycle

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/policies"
)

// Rules are the engine's rules, field for field. A field that is added to them must be frozen here too.
type Rules struct {
	// Goal is nil when there is none.
	Goal     *cue.Goal
	Profile  cue.Profile
	Policies *policies.Set
}

// thawed is frozen rules, read back.
type thawed struct {
	frozen journal.Frozen
	rules  *Rules
}

// FrozenRules returns the rules of the cycle's start or last amendment.
func (m *Machine) FrozenRules(ctx context.Context, s *State) (*Rules, error) {
	if kept := m.rules.Load(); kept != nil && kept.frozen == s.Frozen {
		return kept.rules, nil
	}
	j, err := m.Host.Journal(ctx)
	if err != nil {
		return nil, err
	}
	r, rules := j.Reader, &Rules{}
	encoded, err := r.Rules(ctx, s.Frozen.Policies)
	if err = errors.Join(err, thaw(ctx, r, s.Frozen.Goal, &rules.Goal), thaw(ctx, r, s.Frozen.Profile, &rules.Profile)); err != nil {
		return nil, damaged(err)
	}
	if rules.Policies, err = policies.Open(encoded); err != nil {
		return nil, err
	}
	m.rules.Store(&thawed{s.Frozen, rules})
	return rules, nil
}

func thaw(ctx context.Context, r journal.Reader, digest string, into any) error {
	encoded, err := r.Rules(ctx, digest)
	if err != nil {
		return err
	}
	return json.Unmarshal(encoded, into)
}

// freezer gathers what a step must store by digest.
type freezer map[string][]byte

func (f freezer) freeze(rules *Rules, files *inventory) (*journal.Frozen, error) {
	frozen := &journal.Frozen{Policies: rules.Policies.Digest()}
	f[frozen.Policies] = rules.Policies.Bytes()
	for name, value := range map[*string]any{&frozen.Goal: redactGoal(rules.Goal), &frozen.Profile: settled(rules.Profile), &frozen.Files: files} {
		encoded, err := json.Marshal(value)
		if err != nil {
			return nil, fmt.Errorf("freeze the rules: %w", err)
		}
		*name = digest(encoded)
		f[*name] = encoded
	}
	return frozen, nil
}

// redactGoal takes the secrets out of a goal's prose, which goes into handoffs and evidence.
func redactGoal(written *cue.Goal) *cue.Goal {
	if written == nil {
		return nil
	}
	goal := *written
	goal.Outcome, goal.Acceptance = redact(goal.Outcome), slices.Clone(goal.Acceptance)
	for i, criterion := range goal.Acceptance {
		goal.Acceptance[i].Review = redact(criterion.Review)
	}
	goal.Constraints, goal.Capitalise = redactAll(goal.Constraints), redactAll(goal.Capitalise)
	return &goal
}

// shown also redacts a goal's patterns, which must stay exact wherever they are matched.
func shown(exact *cue.Goal) *cue.Goal {
	goal := redactGoal(exact)
	if goal == nil {
		return nil
	}
	goal.Scope.Include, goal.Scope.Exclude, goal.Frozen = redactAll(goal.Scope.Include), redactAll(goal.Scope.Exclude), redactAll(goal.Frozen)
	goal.Claims.Forbidden, goal.Risks = redactAll(goal.Claims.Forbidden), slices.Clone(goal.Risks)
	for i, risk := range goal.Risks {
		goal.Risks[i].Paths, goal.Risks[i].Commands = redactAll(risk.Paths), redactAll(risk.Commands)
	}
	return goal
}

func redactAll[List ~[]string](list List) List {
	list = slices.Clone(list)
	for i, text := range list {
		list[i] = redact(text)
	}
	return list
}

// settled is a profile as it will read back, where an empty list and a missing one are the same.
func settled(profile cue.Profile) (back cue.Profile) {
	encoded, err := json.Marshal(profile)
	if err != nil || json.Unmarshal(encoded, &back) != nil {
		return profile
	}
	return back
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}
