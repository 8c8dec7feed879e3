package gates

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/universal-agent-harness/uah/policies"
)

const checkSubject = "check"

// checkFacts is the input of the policies that give a whole check its verdict.
type checkFacts struct {
	Gates  []gateOutcome   `json:"gates"`
	Change json.RawMessage `json:"change,omitempty"`
}

type gateOutcome struct {
	Name    string  `json:"name"`
	Plugin  string  `json:"plugin"`
	Verdict Verdict `json:"verdict"`
	Judged  bool    `json:"judged"`
}

// decideCheck asks Rego what the gates' verdicts come to.
func (c *check) decideCheck(ctx context.Context) {
	input := checkFacts{Gates: []gateOutcome{}, Change: c.changeFacts}
	for _, gate := range c.result.Gates {
		input.Gates = append(input.Gates, gateOutcome{gate.Name, gate.Plugin, gate.Verdict, gate.Decision != nil})
	}
	// A cycle that release 1 started has frozen rules with no such subject.
	// This program's rules answer for them, and that answer is not one to replay.
	set := c.Policies
	if _, known := set.Layers()[0].Files["builtin/check/check.rego"]; !known {
		set = policies.New()
	}
	var detail struct {
		Verdict Verdict  `json:"verdict"`
		Notes   []string `json:"notes"`
	}
	record, err := set.Decide(ctx, checkSubject, input)
	if err == nil {
		err = json.Unmarshal(record.Decision.Detail, &detail)
	}
	if err != nil {
		c.result.Verdict = Error
		// A policy that does not compile has already been named by each gate.
		if !slices.ContainsFunc(c.result.Gates, func(gate Gate) bool { return gate.Verdict == Error }) {
			c.note("The policies gave no verdict: " + c.redact(err.Error()))
		}
		return
	}
	if set == c.Policies {
		c.result.Decision = &record
	}
	c.result.Verdict = detail.Verdict
	c.result.Notes = append(c.result.Notes, detail.Notes...)

	// A team's rules can add objections, as they can to a gate.
	if record.Decision.Outcome != policies.Allow {
		c.result.Verdict = min(detail.Verdict, Fail)
	}
	for _, reason := range slices.Concat(record.Decision.Deny, record.Decision.Ask, record.Decision.Warn) {
		if reason.Layer != "" {
			c.note(c.redact(fmt.Sprintf("%s [%s]", reason.Message, reason.Rule)))
		}
	}
}
