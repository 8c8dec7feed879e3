package fleet

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2/maybe"

	"github.com/universal-agent-harness/uah/internal/paths"
)

// keepPlugins puts a bundle's WASM modules where a gate that pins one looks for it.
func keepPlugins(plugins map[string][]byte) error {
	for digest, wasm := range plugins {
		file, err := paths.CarriedPlugin(digest)
		if err != nil {
			return err
		}
		if kept, err := os.ReadFile(file); err == nil && bytes.Equal(kept, wasm) {
			continue
		}
		if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
			return fmt.Errorf("keep its plugins: %w", err)
		}
		if err := maybe.WriteFile(file, wasm, 0o600); err != nil {
			return fmt.Errorf("keep its plugins: %w", err)
		}
	}
	return nil
}
