package undo

import (
	"cmp"
	"slices"

	"github.com/universal-agent-harness/uah/engine/internal/effects"
)

// Share is what the store of one worktree says of its part of a call.
type Share struct {
	Facts
	Effects effects.Effects
}

// Join gives the facts of a whole call. Two worktrees can hold files of one name, and be given
// the same git command, so something is the session's own only if it is so in each that would lose it.
func Join(shares []Share) Facts {
	if len(shares) == 1 {
		return shares[0].Facts
	}
	whole := Facts{Snapshot: true}
	var atRisk []string
	for _, share := range shares {
		whole.Snapshot, whole.Error = whole.Snapshot && share.Snapshot, cmp.Or(whole.Error, share.Error)
		whole.Own, whole.Foreign = append(whole.Own, share.Own...), append(whole.Foreign, share.Foreign...)
		whole.Lost, whole.Uncovered = append(whole.Lost, share.Lost...), append(whole.Uncovered, share.Uncovered...)
		subjects := slices.Clone(share.Effects.Facts["lose-file"])
		for _, discard := range share.Effects.Losses.Discards {
			subjects = append(subjects, discard.Subject)
		}
		atRisk = append(atRisk, slices.DeleteFunc(subjects, func(subject string) bool { return slices.Contains(share.Own, subject) })...)
	}
	whole.Own = slices.DeleteFunc(whole.Own, func(subject string) bool { return slices.Contains(atRisk, subject) })
	return whole
}
