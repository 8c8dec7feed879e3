// Command pack rebuilds builtin.wasm.zst when the checks' sources have changed.
// It runs in the plugins folder. With -check it only reports a stale module.
package main

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/zstd"
)

const (
	program    = "./internal/module"
	modulePath = "builtin.wasm.zst"
	sumPath    = "builtin.sum"
)

func main() {
	check := flag.Bool("check", false, "fail if the module is older than its sources")
	flag.Parse()
	if err := pack(*check); err != nil {
		fmt.Fprintln(os.Stderr, "pack:", err)
		os.Exit(1)
	}
}

func pack(check bool) error {
	sources, err := sourceDigest()
	if err != nil {
		return err
	}
	// A missing file reads as stale, which is what it is.
	packed, _ := os.ReadFile(modulePath)
	recorded, _ := os.ReadFile(sumPath)
	if bytes.Equal(recorded, sum(sources, packed)) {
		return nil
	}
	if check {
		return errors.New("plugins/" + modulePath + " does not match its sources: run make plugins")
	}
	if packed, err = build(); err != nil {
		return err
	}
	return errors.Join(os.WriteFile(modulePath, packed, 0o644), os.WriteFile(sumPath, sum(sources, packed), 0o644))
}

func sum(sources, packed []byte) []byte {
	// A damaged module gives a digest that was never recorded, and so reads as stale.
	unpacked, _ := zstd.DecodeTo(nil, packed)
	return fmt.Appendf(nil, "sources %x\nmodule %x\nunpacked %x\n", sources, sha256.Sum256(packed), sha256.Sum256(unpacked))
}

// sourceDigest covers this repository's files and the versions of other modules.
// It leaves the Go version out, so that a newer toolchain does not dirty a checkout.
func sourceDigest() ([]byte, error) {
	const inputs = `{{if .Standard}}{{else if .Module.Main}}{{$d := .Dir}}` +
		`{{range .GoFiles}}file {{$d}}/{{.}}{{"\n"}}{{end}}{{range .EmbedFiles}}file {{$d}}/{{.}}{{"\n"}}{{end}}` +
		`{{else}}{{.ImportPath}}@{{.Module.Version}}{{end}}`
	list, err := goWASM("list", "-deps", "-f", inputs, program)
	if err != nil {
		return nil, err
	}
	digest := sha256.New()
	for line := range strings.Lines(string(list)) {
		content := []byte(line)
		if path, ok := strings.CutPrefix(line, "file "); ok {
			if content, err = os.ReadFile(strings.TrimSpace(path)); err != nil {
				return nil, err
			}
		}
		digest.Write(bytes.TrimSpace(content))
	}
	return digest.Sum(nil), nil
}

func build() ([]byte, error) {
	dir, err := os.MkdirTemp("", "uah-pack")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	out := filepath.Join(dir, "builtin.wasm")
	if _, err := goWASM("build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w -buildid=", "-o", out, program); err != nil {
		return nil, err
	}
	module, err := os.ReadFile(out)
	if err == nil {
		module, err = joinSegments(module)
	}
	if err != nil {
		return nil, err
	}
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedBestCompression), zstd.WithEncoderConcurrency(1))
	if err != nil {
		return nil, err
	}
	return encoder.EncodeAll(module, nil), nil
}

func goWASM(args ...string) ([]byte, error) {
	cmd := exec.Command("go", args...)
	cmd.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm")
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("go %s: %w", args[0], err)
	}
	return out, nil
}
