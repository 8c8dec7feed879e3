package journal

import (
	"encoding/json"
	"time"
)

// KindProof is the event of one run of the gates. Its key is the tree that they measured.
const KindProof = "proof"

// Check is the payload of a [KindProof] event. Each gate's decision is in the stamp.
type Check struct {
	Stamp
	// Profile and Policies are the digests under which the rules are kept.
	Profile  string `json:"profile"`
	Policies string `json:"policies"`
	// Result is what "uah gate check --format json" prints.
	Result json.RawMessage `json:"result"`
	// Ran says when each gate ran, by its name.
	Ran map[string]Interval `json:"ran,omitempty"`
}

// Interval is a stretch of time.
type Interval struct {
	Start time.Time `json:"start"`
	End   time.Time `json:"end"`
}
