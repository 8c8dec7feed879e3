package authoring

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/policies"
)

// AddFloor puts a floor into a bundle, with the WASM plugin of each of its gates, pinned.
// It looks for plugins from root, and returns a warning for each that is not there.
func AddFloor(bundle *policies.Bundle, floor cue.Floor, root string) (warnings []string, err error) {
	profile, err := floor.Profile()
	if err != nil {
		return nil, err
	}
	if len(profile.Policies.Sources) > 0 {
		return nil, fmt.Errorf("%s names policy sources, which a bundle's floor may not: name them in each repository's profile, or in the machine's floor", floor.Name)
	}
	bundle.Floor, bundle.Plugins = floor.Fields, map[string][]byte{}
	for _, name := range slices.Sorted(maps.Keys(profile.Gates)) {
		gate := profile.Gates[name]
		if !strings.HasSuffix(gate.Plugin, ".wasm") {
			continue
		}
		wasm, err := readPlugin(root, gate.Plugin)
		if errors.Is(err, fs.ErrNotExist) {
			warnings = append(warnings, fmt.Sprintf("gate %s needs %s, which is not here, so each repository must have its own copy", name, gate.Plugin))
			continue
		}
		if err != nil {
			return nil, fmt.Errorf("%s: gate %s: %w", floor.Name, name, err)
		}
		digest := fmt.Sprintf("%x", sha256.Sum256(wasm))
		if gate.SHA256 != "" && !strings.EqualFold(gate.SHA256, digest) {
			return nil, fmt.Errorf("%s: gate %s pins sha256 %s, but %s has %s", floor.Name, name, gate.SHA256, gate.Plugin, digest)
		}
		bundle.Plugins[digest] = wasm
		if bundle.Floor, err = sjson.SetBytes(bundle.Floor, "gates.:"+gjson.Escape(name)+".sha256", digest); err != nil {
			return nil, err
		}
	}
	return warnings, nil
}

func readPlugin(root, plugin string) ([]byte, error) {
	file := filepath.FromSlash(plugin)
	if !filepath.IsAbs(file) {
		file = filepath.Join(root, file)
	}
	if info, err := os.Stat(file); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", plugin)
	}
	return os.ReadFile(file)
}
