package policies

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
)

// Outcome is what a decision comes to. The zero value denies.
type Outcome uint8

// Outcomes, strictest first.
const (
	Deny Outcome = iota
	Ask
	Allow
)

var outcomeNames = []string{"deny", "ask", "allow"}

func (o Outcome) String() string { return outcomeNames[o] }

// MarshalText writes "deny", "ask" or "allow".
func (o Outcome) MarshalText() ([]byte, error) { return []byte(o.String()), nil }

// UnmarshalText reads what MarshalText writes.
func (o *Outcome) UnmarshalText(text []byte) error {
	i := slices.Index(outcomeNames, string(text))
	if i < 0 {
		return fmt.Errorf("%q is not deny, ask or allow", text)
	}
	*o = Outcome(i)
	return nil
}

// Reason is one member of a policy's deny, ask or warn set.
type Reason struct {
	Rule    string `json:"rule"`
	Message string `json:"message"`
	// Next is what to type instead, or first.
	Next string `json:"next,omitempty"`
	// Level is the level of the effect that a rule about tool calls objects to.
	Level int `json:"level,omitempty"`
	// Layer names whose rule this is. It is empty for a built-in rule.
	Layer string `json:"layer,omitempty"`
	// Approvers is how many distinct people must approve a call that the rule asks about. Zero means one.
	Approvers int `json:"approvers,omitempty"`
}

// Decision is every layer's answer to one question. The zero value denies.
type Decision struct {
	Outcome Outcome  `json:"outcome"`
	Deny    []Reason `json:"deny,omitempty"`
	Ask     []Reason `json:"ask,omitempty"`
	Warn    []Reason `json:"warn,omitempty"`
	// Detail is what else the built-in rules worked out, such as a call's level or a gate's verdict.
	Detail json.RawMessage `json:"detail,omitempty"`
}

// Record is a decision with all that is needed to make it again.
type Record struct {
	Subject string `json:"subject"`
	// Rules is the [Set.Digest] of the policies that decided.
	Rules    string          `json:"rules"`
	Input    json.RawMessage `json:"input"`
	Decision Decision        `json:"decision"`
}

// settle lets the strictest reason win, and orders reasons so that equal decisions have equal bytes.
func (d *Decision) settle() {
	for _, reasons := range [][]Reason{d.Deny, d.Ask, d.Warn} {
		slices.SortFunc(reasons, func(a, b Reason) int {
			// The reason that needs the most approvers comes first, so that shortening a decision never drops it.
			return cmp.Or(cmp.Compare(b.Approvers, a.Approvers), b.Level-a.Level, cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Message, b.Message),
				cmp.Compare(a.Next, b.Next), cmp.Compare(a.Layer, b.Layer))
		})
	}
	switch {
	case len(d.Deny) > 0:
		d.Outcome = Deny
	case len(d.Ask) > 0:
		d.Outcome = Ask
	default:
		d.Outcome = Allow
	}
}
