// Package plugins holds the built-in checks, compiled into one WASM module.
//
// Each check is a folder with a Check function. They share a module because the
// Go runtime is most of a module's size and compile time.
package plugins

import (
	_ "embed"
	"fmt"

	"github.com/klauspost/compress/zstd"
)

//go:generate go run ./internal/pack

// The module is committed so that "go install" gives a complete program.
//
//go:embed builtin.wasm.zst
var compressed []byte

// Module returns the WASM module that holds every built-in check.
func Module() ([]byte, error) {
	decoder, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1))
	if err != nil {
		return nil, fmt.Errorf("unpack the built-in checks: %w", err)
	}
	defer decoder.Close()
	module, err := decoder.DecodeAll(compressed, nil)
	if err != nil {
		return nil, fmt.Errorf("unpack the built-in checks: %w", err)
	}
	return module, nil
}
