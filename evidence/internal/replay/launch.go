package replay

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/universal-agent-harness/uah/evidence/internal/bundle"
	"github.com/universal-agent-harness/uah/evidence/journal"
)

const planSubject = "plan"

// checkLaunch holds what a launch says of itself against the plan that it records.
// Deriving that plan again shows nothing if the command was started under another.
func checkLaunch(e bundle.Event) (*Difference, error) {
	var launch journal.Launch
	if err := e.Decode(&launch); err != nil {
		return nil, err
	}
	stated := fmt.Sprintf("tier %s, plan %.12s", launch.Tier, launch.Plan)
	for _, record := range slices.Backward(launch.Decided) {
		if record.Subject != planSubject {
			continue
		}
		plan := record.Decision.Detail
		tier, digest := gjson.GetBytes(plan, "tier").Str, fmt.Sprintf("%x", sha256.Sum256(plan))
		// A launch may hold less than its plan offered. The digest is that of the plan before any scrubbing.
		if (launch.Tier == tier || launch.Tier == "none") && (launch.Plan == digest || e.Redacted || launch.Tier == "none") {
			return nil, nil
		}
		return &Difference{e.Seq, planSubject, stated, fmt.Sprintf("tier %s, plan %.12s", tier, digest)}, nil
	}
	// The kernel's tiers always rest on a plan. A runtime's own sandbox was given its plan beforehand.
	if launch.Tier == "basic" || launch.Tier == "full" {
		return &Difference{e.Seq, planSubject, stated, "no plan"}, nil
	}
	return nil, nil
}
