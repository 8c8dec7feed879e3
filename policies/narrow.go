package policies

import (
	"encoding/json"
	"fmt"
	"slices"
)

// narrowingSets are the lists of a plan to which a team's rules can add. Each only takes away from a command.
var narrowingSets = []string{"protect", "hide", "scrub"}

// setsOf names the sets that a team's rules on a subject can define.
func setsOf(subject string) []string {
	if subject == "plan" {
		return slices.Concat(verdictSets, narrowingSets)
	}
	return verdictSets
}

// narrow adds a team's members to the lists of the plan in a decision's detail.
func narrow(decision *Decision, sets map[string]any) error {
	for _, name := range narrowingSets {
		if sets[name] == nil {
			continue
		}
		var added, list []string
		encoded, _ := json.Marshal(sets[name]) // it came from JSON
		if json.Unmarshal(encoded, &added) != nil || slices.Contains(added, "") {
			return fmt.Errorf(`%s must be a set of texts that are not empty: write each rule as '%[1]s contains "…"'`, name)
		}
		var plan map[string]json.RawMessage
		if err := json.Unmarshal(decision.Detail, &plan); err != nil {
			return fmt.Errorf("narrow the plan: %w", err)
		}
		if json.Unmarshal(plan[name], &list) != nil {
			continue // nothing confines the command, so there is no list
		}
		list = append(list, added...)
		slices.Sort(list)
		plan[name], _ = json.Marshal(slices.Compact(list))
		decision.Detail, _ = json.Marshal(plan)
	}
	return nil
}
