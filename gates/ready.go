package gates

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/universal-agent-harness/uah/internal/checks"
)

// LoadPlugins shows that each gate's plugin is there, matches its pin and compiles in the sandbox. It runs none.
func LoadPlugins(ctx context.Context, rules Rules) error {
	modules := newModules(rules.Files, false)
	defer modules.close()
	for _, name := range slices.Sorted(maps.Keys(rules.Profile.Gates)) {
		gate := rules.Profile.Gates[name]
		if checks.Of(gate.Plugin).ExitCodeOnly {
			continue
		}
		if err := modules.get(gate).Ready(ctx); err != nil {
			return fmt.Errorf("gate %s: %w", name, err)
		}
	}
	return nil
}
