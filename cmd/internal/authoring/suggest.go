package authoring

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/policies"
)

// Suggestion is a profile line that would answer an ask for good.
type Suggestion struct {
	Line    string `json:"line"`
	Rule    string `json:"rule"`
	Count   int    `json:"count"`
	Example string `json:"example"`
}

// Suggest returns the lines for the asks that were recorded, most frequent first.
// An ask counts only if stillAsks, so that a line which was taken is not offered again.
func Suggest(ctx context.Context, events iter.Seq2[journal.Event, error], stillAsks func(context.Context, policies.Record) ([]policies.Reason, error)) ([]Suggestion, error) {
	found := map[string]*Suggestion{}
	for e, err := range events {
		var call journal.Call
		if err == nil && e.Payload != nil {
			err = e.Decode(&call)
		}
		if err != nil {
			return nil, err
		}
		if len(call.Decided) == 0 || len(call.Decided[0].Decision.Ask) == 0 && !call.Observed {
			continue
		}
		asks, err := stillAsks(ctx, call.Decided[0])
		if err != nil {
			return nil, err
		}
		for _, reason := range asks {
			if line := profileLine(reason); line != "" {
				found[line] = cmp.Or(found[line], &Suggestion{Line: line, Rule: reason.Rule, Example: call.Summary})
				found[line].Count++
			}
		}
	}
	suggestions := []Suggestion{}
	for _, line := range slices.Sorted(maps.Keys(found)) {
		suggestions = append(suggestions, *found[line])
	}
	slices.SortStableFunc(suggestions, func(a, b Suggestion) int { return b.Count - a.Count })
	return suggestions, nil
}

// UnknownPrograms returns the recorded calls that started a program which the table lacked, whether or not they asked.
func UnknownPrograms(events iter.Seq2[journal.Event, error]) (records []policies.Record, err error) {
	for e, err := range events {
		var call journal.Call
		if err == nil && bytes.Contains(e.Payload, []byte(`"unknown-program"`)) {
			err = e.Decode(&call)
		}
		if err != nil {
			return nil, err
		}
		records = append(records, call.Decided...)
	}
	return records, nil
}

// profileLine takes the narrow line that the rule itself offers. Failing that, a
// whole rule can be made a warning, which is offered commented out.
func profileLine(reason policies.Reason) string {
	if _, line, ok := strings.Cut(reason.Next, "permissions: "); ok {
		return "permissions: " + line
	}
	if reason.Layer != "" || reason.Level == 0 {
		return ""
	}
	return fmt.Sprintf("// permissions: rules: %q: \"warn\"", reason.Rule)
}
