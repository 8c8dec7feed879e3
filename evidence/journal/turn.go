package journal

// KindTurn is a [Turn]. Its key is the cycle's id.
const KindTurn = "turn"

// Turn is one session of a worker that "uah run" started.
type Turn struct {
	Stamp
	// Role is "producer" or "reviewer", and State is the cycle's at the time.
	Role  string `json:"role"`
	State string `json:"state"`
	// Ending is "done", "quota", "crash", "timeout", "turn-limit", "interrupted" or "unusable". Detail says more.
	Ending  string  `json:"ending"`
	Detail  string  `json:"detail,omitempty"`
	Seconds float64 `json:"seconds"`
	Usage
}

// Usage is what a client says that it spent. What it does not say is left absent, never estimated.
type Usage struct {
	// InputTokens includes those that were cached.
	InputTokens  *float64 `json:"input_tokens,omitempty"`
	OutputTokens *float64 `json:"output_tokens,omitempty"`
	CostUSD      *float64 `json:"cost_usd,omitempty"`
}
