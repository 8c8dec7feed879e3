// Package cyclestate names the states in which a cycle's work is over, for all who read its steps.
package cyclestate

// The final states. policies/builtin/transition knows the others, and their order.
const (
	Closed   = "closed"
	Archived = "archived"
	Failed   = "failed"
)

// Final reports whether a cycle in this state takes no more work.
func Final(state string) bool { return state == Closed || state == Archived || state == Failed }
