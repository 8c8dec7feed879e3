package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/engine"
)

// maxReadings bounds the decisions that one call's look-alike keys may cost.
const maxReadings = 64

// reading is what a call's arguments amount to, for a server whose JSON library takes look-alike keys for one.
type reading struct {
	keys      []string
	arguments json.RawMessage
}

// readings gives, for each value of each set of look-alike keys, the arguments in which they all have that value.
func readings(arguments json.RawMessage) ([]reading, error) {
	var fields map[string]json.RawMessage
	_ = json.Unmarshal(arguments, &fields) // there may be no arguments
	alike := map[string][]string{}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		alike[fold(key)] = append(alike[fold(key)], key)
	}
	var all []reading
	for _, folded := range slices.Sorted(maps.Keys(alike)) {
		keys := alike[folded]
		spellings := slices.Clone(keys)
		for _, key := range keys {
			if plain := inASCII.Replace(key); plain != key {
				spellings = append(spellings, plain)
			}
		}
		if len(spellings) == 1 {
			continue
		}
		if len(all)+len(keys) > maxReadings {
			return nil, fmt.Errorf("more than %d keys look alike, which is ambiguous", maxReadings)
		}
		for _, winner := range keys {
			read := maps.Clone(fields)
			for _, spelling := range spellings {
				read[spelling] = fields[winner]
			}
			encoded, _ := json.Marshal(read) // it came from JSON
			all = append(all, reading{keys, encoded})
		}
	}
	return all, nil
}

// inASCII replaces the letters that a comparison without case takes for ASCII ones.
var inASCII = strings.NewReplacer("\u017f", "s", "\u212a", "k", "\u0130", "i", "\u0131", "i")

// checkReadings refuses look-alike keys, such as id and _id, only where taking one for the other would get a stricter answer.
func (p *Proxy) checkReadings(ctx context.Context, call engine.Call) error {
	others, err := readings(call.MCP.Arguments)
	if err != nil || len(others) == 0 {
		return err
	}
	// With an error the outcome denies, and deciding the call reports it.
	asWritten, _ := p.Worktree.Explain(ctx, call)
	for _, other := range others {
		call.MCP.Arguments = other.arguments
		for _, call.Dir = range p.bases {
			if record, _ := p.Worktree.Explain(ctx, call); record.Decision.Outcome < asWritten.Decision.Outcome {
				return fmt.Errorf("the keys %.60q are ambiguous: a server may take one for another, and the call would then be refused", other.keys)
			}
		}
	}
	return nil
}
