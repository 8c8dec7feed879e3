package journal

import (
	"slices"

	"github.com/universal-agent-harness/uah/policies"
)

// isNotable picks the events that "notify" tells of: a request, an unverified stop, and a call refused at level 4.
func isNotable(kind string, payload any) bool {
	if call, isCall := payload.(Call); isCall && call.Outcome == policies.Deny && len(call.Decided) > 0 {
		return slices.ContainsFunc(call.Decided[0].Decision.Deny, func(reason policies.Reason) bool { return reason.Level == 4 })
	}
	return kind == KindRequest || kind == KindUnverified
}
