package approval

import (
	"context"
	"slices"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/evidence/journal"
)

// Programs returns the unknown programs that a person has approved in this worktree, by a
// request that has not been revoked since. The list is sorted, and never nil.
func Programs(ctx context.Context, r journal.Reader, terms cue.Approvals) ([]string, error) {
	byRequest := map[string][]string{}
	for event, err := range r.Events(ctx, journal.Filter{Kinds: []string{journal.KindReceipt}}) {
		var receipt struct {
			Request, Kind string
			Programs      []string
		}
		if err == nil {
			err = event.Decode(&receipt)
		}
		switch {
		case err != nil:
			return nil, err
		case receipt.Kind == Revoked:
			delete(byRequest, receipt.Request)
		case receipt.Kind == Signed || terms.Require != Signed:
			byRequest[receipt.Request] = append(byRequest[receipt.Request], receipt.Programs...)
		}
	}
	programs := []string{}
	for _, approved := range byRequest {
		programs = append(programs, approved...)
	}
	slices.Sort(programs)
	return slices.Compact(programs), nil
}
