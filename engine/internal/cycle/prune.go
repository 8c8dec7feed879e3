package cycle

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/universal-agent-harness/uah/engine/internal/approval"
	"github.com/universal-agent-harness/uah/engine/internal/rules"
	"github.com/universal-agent-harness/uah/evidence/journal"
)

// PruneOptions say what [Machine.Prune] takes. The zero value takes nothing.
type PruneOptions struct {
	Before time.Time
	// Unexported takes events that a collector has not received too.
	Unexported bool
	// Apply carries the plan out.
	Apply bool
}

// Pruning is what was archived, or would be.
type Pruning struct {
	journal.Pruned
	// Kept says why some events that are old enough stay.
	Kept string `json:"kept,omitempty"`
}

// Prune moves the payloads of old calls and proofs to an archive. It spares a
// cycle that is not yet archived, since its bundle needs them all.
func (m *Machine) Prune(ctx context.Context, options PruneOptions) (p Pruning, err error) {
	j, err := m.home.Journal(ctx)
	if err != nil {
		return p, err
	}
	state, err := m.State(ctx)
	if err != nil {
		return p, err
	}
	last, why := int64(math.MaxInt64), ""
	if start := state.NeededFrom(); start > 0 {
		last, why = start-1, fmt.Sprintf("cycle %s needs its events", state.ID)
	}
	reader, taken, err := j.SlowestReader(ctx)
	if err != nil {
		return p, err
	}
	if reader != "" && taken < last && !options.Unexported {
		last, why = taken, reader+" has not received them (--unexported prunes them all the same)"
	}
	if p.Pruned, err = j.PlanPrune(ctx, options.Before, math.MaxInt64); err == nil && p.Last > last {
		p.Kept = why
		p.Pruned, err = j.PlanPrune(ctx, options.Before, last)
	}
	if err != nil || !options.Apply {
		return p, err
	}
	if p.Pruned, err = j.Prune(ctx, p.Pruned); err != nil {
		return p, err
	}
	// Which requests wait depends on no rule, so rules that are broken do not stop a prune.
	waiting, err := m.ApprovalsOf(state, &rules.Rules{}).Pending(ctx, j.Reader)
	if err == nil {
		approval.PruneDetails(m.home.Path(), options.Before, waiting)
	}
	return p, err
}
