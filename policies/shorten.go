package policies

import (
	"fmt"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/internal/own"
)

// How much of a decision is kept, in bytes. docs/limits.md gives these.
const (
	maxRuleID  = 200
	maxMessage = 8 << 10
	maxNext    = 2 << 10
	// maxReasons bounds each of deny, ask and warn, where each reason counts reasonFrame more than its text.
	maxReasons  = 24 << 10
	reasonFrame = 32
)

// toldToAgents are the subjects whose reasons all go into an agent's context. A gate's are listed as findings are.
var toldToAgents = []string{"tool", "stop", "transition"}

// Shortened returns the decision within the limits that [Set.Decide] keeps to, which a record of release 1 may be past.
func (r Record) Shortened(own.Key) Decision {
	d := r.Decision
	for _, set := range []*[]Reason{&d.Deny, &d.Ask, &d.Warn} {
		reasons := slices.Clone(*set)
		for i := range reasons {
			reason := &reasons[i]
			reason.Rule, reason.Message, reason.Next = cut(reason.Rule, maxRuleID), cut(reason.Message, maxMessage), cut(reason.Next, maxNext)
		}
		if slices.Contains(toldToAgents, r.Subject) {
			reasons = fewer(reasons)
		}
		*set = reasons
	}
	return d
}

// cut returns at most limit bytes, and says how many there were.
func cut(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	mark := fmt.Sprintf("… (cut from %d bytes)", len(text))
	return strings.ToValidUTF8(text[:limit-len(mark)], "") + mark
}

// fewer keeps reasons in their order while there is room, and gives each rule's first reason room before any rule's second.
func fewer(reasons []Reason) []Reason {
	total := 0
	for _, reason := range reasons {
		total += reason.size()
	}
	if total <= maxReasons {
		return reasons
	}
	const roomForCount = 2 * maxRuleID
	room := maxReasons - roomForCount
	keep := make([]bool, len(reasons))
	heard := map[[2]string]bool{}
	for _, onlyFirsts := range []bool{true, false} {
		for i, reason := range reasons {
			rule := [2]string{reason.Layer, reason.Rule}
			if !keep[i] && reason.size() <= room && (!onlyFirsts || !heard[rule]) {
				keep[i], heard[rule] = true, true
				room -= reason.size()
			}
		}
	}
	var kept []Reason
	for i, reason := range reasons {
		if keep[i] {
			kept = append(kept, reason)
		}
	}
	next := reasons[slices.Index(keep, false)]
	count := fmt.Sprintf("And %d more reasons, which are not listed.", len(reasons)-len(kept))
	return append(kept, Reason{Rule: next.Rule, Message: count, Level: next.Level, Layer: next.Layer})
}

func (r Reason) size() int { return len(r.Rule) + len(r.Message) + len(r.Next) + reasonFrame }

// shortError is an error whose text is cut, because it may quote any value of a rule's.
type shortError struct{ error }

func (e shortError) Error() string { return cut(e.error.Error(), maxMessage) }

func (e shortError) Unwrap() error { return e.error }
