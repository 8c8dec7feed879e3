package rules

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/universal-agent-harness/uah/engine/internal/effects"
	"github.com/universal-agent-harness/uah/engine/internal/effects/programs"
	"github.com/universal-agent-harness/uah/internal/own"
	"github.com/universal-agent-harness/uah/policies"
)

// DraftPrograms drafts an entry for each program of the recorded calls that today's table still lacks, most frequent first.
func DraftPrograms(r *Rules, recorded []policies.Record) ([]own.ProgramDraft, error) {
	table, err := Programs(r.Policies)
	if err != nil {
		return nil, err
	}
	runs := map[string][][]string{}
	for _, record := range recorded {
		var input struct{ Effects struct{ Runs []effects.Run } }
		if err := json.Unmarshal(record.Input, &input); err != nil {
			return nil, fmt.Errorf("read a recorded call: %w", err)
		}
		for _, run := range input.Effects.Runs {
			if slices.Contains(run.Does, "unknown-program") && !table.Read(run.Program, run.Args).Known {
				runs[run.Program] = append(runs[run.Program], run.Args)
			}
		}
	}
	drafts := []own.ProgramDraft{}
	for _, program := range slices.Sorted(maps.Keys(runs)) {
		if entry := programs.Draft(program, runs[program]); entry != "" {
			drafts = append(drafts, own.ProgramDraft{Program: program, Count: len(runs[program]), Entry: entry})
		}
	}
	slices.SortStableFunc(drafts, func(a, b own.ProgramDraft) int { return cmp.Compare(b.Count, a.Count) })
	return drafts, nil
}

// forgetDescribed takes the unknown runs that today's table knows out of a recorded input, so that they are not asked about again.
func (r *Rules) forgetDescribed(input map[string]any) error {
	table, err := Programs(r.Policies)
	if err != nil || table == nil {
		return err
	}
	recorded, _ := input["effects"].(map[string]any)
	runs, _ := recorded["runs"].([]any)
	if len(runs) > 0 {
		recorded["runs"] = slices.DeleteFunc(runs, func(fields any) bool {
			var run effects.Run
			encoded, _ := json.Marshal(fields) // It came from JSON.
			return json.Unmarshal(encoded, &run) == nil && slices.Contains(run.Does, "unknown-program") && table.Read(run.Program, run.Args).Known
		})
	}
	return nil
}
