package journal

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
)

// Verify checks the whole chain, and the stored policies that its decisions name,
// and returns its end. What is broken is a [Damage]. A chain that was cut short
// still verifies: compare the head with one kept elsewhere.
func (r Reader) Verify(ctx context.Context) (Head, error) {
	pruned, err := r.prunedThrough(ctx)
	if err != nil {
		return Head{}, err
	}
	var head Head
	named := map[string]int64{}
	var order []string
	// The driver pays for a context on every row.
	for e, err := range r.Events(context.WithoutCancel(ctx), Filter{Pruned: true}) {
		if err = cmp.Or(err, ctx.Err()); err == nil && e.Payload == nil && e.Seq <= pruned && slices.Contains(prunable, e.Kind) {
			err = head.FollowLink(e)
		} else if err == nil {
			err = head.Follow(e)
		}
		if err != nil {
			return head, err
		}
		if rules := e.rules(); rules != nil && named[string(rules)] == 0 {
			named[string(rules)], order = e.Seq, append(order, string(rules))
		}
	}
	for _, rules := range order {
		if _, err := r.Rules(ctx, rules); errors.Is(err, errRulesChanged) {
			return head, Damage{named[rules], fmt.Sprintf("the policies %.12s that decided it are missing or were changed", rules)}
		} else if err != nil {
			return head, err
		}
	}
	return head, nil
}

// rules finds the digest of the first decision's policies. Decoding the payload
// would take ten times as long as hashing it.
func (e Event) rules() []byte {
	const digestLength = 64
	_, record, ok := bytes.Cut(e.Payload, []byte(`"decided":[{"subject":"`))
	if _, rules, found := bytes.Cut(record, []byte(`","rules":"`)); ok && found && len(rules) > digestLength && rules[digestLength] == '"' {
		return rules[:digestLength]
	}
	return nil
}
