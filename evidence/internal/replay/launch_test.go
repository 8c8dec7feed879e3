package replay

import (
	"crypto/sha256"
	"fmt"
	"testing"

	"github.com/universal-agent-harness/uah/evidence/internal/bundle"
	"github.com/universal-agent-harness/uah/evidence/journal"
)

func TestALaunchMustBeWhatItsPlanSays(t *testing.T) {
	const plan = `{"tier":"basic"}`
	digest := fmt.Sprintf("%x", sha256.Sum256([]byte(plan)))
	decided := `[{"subject": "plan", "decision": {"outcome": "allow", "detail": ` + plan + `}}]`
	for _, c := range []struct {
		tier, digest, decided string
		redacted, agrees      bool
	}{
		{"basic", digest, decided, false, true},
		{"full", digest, decided, false, false},
		{"basic", "another", decided, false, false},
		{"basic", "before scrubbing", decided, true, true},
		{"full", "before scrubbing", decided, true, false},
		{"full", digest, "[]", false, false},
		{"none", "", "[]", false, true},
	} {
		payload := fmt.Appendf(nil, `{"tier": %q, "plan": %q, "decided": %s}`, c.tier, c.digest, c.decided)
		difference, err := checkLaunch(bundle.Event{Event: journal.Event{Payload: payload}, Redacted: c.redacted})
		if err != nil || (difference == nil) != c.agrees {
			t.Errorf("%+v: got %v, %v", c, difference, err)
		}
	}
}
