// Package plugins holds the built-in checks, compiled into one WASM module.
//
// Each check is a folder with a Check function. They share a module because the
// Go runtime is most of a module's size and compile time.
package plugins

import (
	"crypto/sha256"
	_ "embed"
	"errors"
	"fmt"
	"strings"

	"github.com/klauspost/compress/zstd"

	"github.com/universal-agent-harness/uah/internal/own"
)

//go:generate go run ./internal/pack

// The module is committed so that "go install" gives a complete program.
//
//go:embed builtin.wasm.zst
var compressed []byte

//go:embed builtin.sum
var sums string

// Digest returns the SHA-256 of what [Module] returns, in hexadecimal, without unpacking it.
func Digest(own.Key) string {
	_, digest, _ := strings.Cut(sums, "unpacked ")
	return strings.TrimSpace(digest)
}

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
	if fmt.Sprintf("%x", sha256.Sum256(module)) != Digest(own.Key{}) {
		return nil, errors.New("the built-in checks do not match their recorded digest: run make plugins")
	}
	return module, nil
}
