package gates

import (
	"context"
	"fmt"
	"maps"
	"slices"
)

// LoadPlugins shows that each gate's plugin is there, matches its pin and compiles in the sandbox. It runs none.
func LoadPlugins(ctx context.Context, rules Rules) error {
	modules := newModules(rules.Files, false)
	defer modules.close()
	for _, name := range slices.Sorted(maps.Keys(rules.Profile.Gates)) {
		module, err := modules.get(rules.Profile.Gates[name])
		if err == nil && module != nil {
			err = module.Ready(ctx)
		}
		if err != nil {
			return fmt.Errorf("gate %s: %w", name, err)
		}
	}
	return nil
}
