package telemetry

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/policies"
)

var severities = map[policies.Outcome]string{policies.Allow: "INFO", policies.Ask: "WARN", policies.Deny: "ERROR"}

// decisions logs each of the event's Rego decisions, but never its input, and a call that got none.
func (r *reading) decisions() {
	if r.event.Kind == journal.KindCall && len(r.payload.Decided) == 0 {
		severity, body := "ERROR", "could not be checked: "+r.payload.Error
		if r.payload.Paused {
			severity, body = "WARN", "passed unchecked, during a pause"
		}
		r.log(severity, r.payload.Summary+": "+body, attributes{"uah.subject": "tool", "uah.outcome": r.payload.Outcome})
	}
	for _, record := range r.payload.Decided {
		decision := record.Decision
		about := cmp.Or(r.payload.Summary, string(r.payload.Action), gjson.GetBytes(record.Input, "gate").Str, record.Subject)
		lines, rules := []string{decision.Outcome.String() + ": " + about}, []string{}
		for _, reason := range slices.Concat(decision.Deny, decision.Ask, decision.Warn) {
			lines, rules = append(lines, reason.Rule+": "+reason.Message), append(rules, reason.Rule)
		}
		own := attributes{
			"uah.subject": record.Subject, "uah.outcome": decision.Outcome.String(), "uah.rules": slices.Compact(rules),
			"uah.policies": record.Rules, "uah.approval": r.payload.Approval, "gen_ai.tool.name": r.payload.Tool,
		}
		if level := gjson.GetBytes(decision.Detail, "level"); level.Type == gjson.Number {
			own["uah.level"] = level.Int()
		}
		if r.payload.Observed {
			own["uah.observed"] = true
		}
		r.log(severities[decision.Outcome], strings.Join(lines, "\n"), own)
	}
}

func (r *reading) log(severity, body string, own attributes) {
	r.out = append(r.out, Record{
		Version: 1, Type: Log, Event: r.event.Seq, Name: "uah.decision", Trace: r.trace, Span: r.about,
		Time: r.payload.Time, Severity: severity, Body: body, Attributes: r.common.with(own),
	})
}
