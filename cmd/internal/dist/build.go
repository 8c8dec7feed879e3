//go:build dist

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

// platform has Go's names for a system and a processor, and then npm's.
type platform struct{ system, arch, npmSystem, npmArch string }

var platforms = []platform{
	{"linux", "amd64", "linux", "x64"},
	{"linux", "arm64", "linux", "arm64"},
	{"darwin", "amd64", "darwin", "x64"},
	{"darwin", "arm64", "darwin", "arm64"},
	{"windows", "amd64", "win32", "x64"},
	{"windows", "arm64", "win32", "arm64"},
}

func (p platform) String() string { return p.system + "/" + p.arch }

// platformsNamed returns all platforms if none is named.
func platformsNamed(names []string) (chosen []platform, err error) {
	if len(names) == 0 {
		return platforms, nil
	}
	for _, name := range names {
		i := slices.IndexFunc(platforms, func(p platform) bool { return p.String() == name })
		if i < 0 {
			return nil, fmt.Errorf("there is no target %q: choose from %v", name, platforms)
		}
		chosen = append(chosen, platforms[i])
	}
	return chosen, nil
}

// build is all that a package holds for one platform.
type build struct {
	platform
	version      version
	programs     []member
	readme, sbom []byte
}

func (b build) name() string { return fmt.Sprintf("uah_%s_%s_%s", b.version, b.system, b.arch) }

func (b build) documents() []member {
	return []member{{"README.md", b.readme, 0o644}, {"sbom.cdx.json", b.sbom, 0o644}}
}

// goCommand keeps the builder's own settings from reaching the result.
func goCommand(system, arch string, args ...string) *exec.Cmd {
	cmd := exec.Command("go", args...)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+arch, "GOFLAGS=-trimpath", "GOAMD64=v1", "GOARM64=v8.0", "GOWORK=off")
	cmd.Stderr = os.Stderr
	return cmd
}

func compile(v version, p platform) (build, error) {
	b := build{platform: p, version: v}
	dir, err := os.MkdirTemp("", "uah-dist")
	if err != nil {
		return b, err
	}
	defer os.RemoveAll(dir)
	linking := "-ldflags=-s -w -buildid= -X main.release=" + string(v)
	if err := goCommand(p.system, p.arch, "build", "-buildvcs=false", linking, "-o", dir, "./cmd/uah", "./cmd/uah-hook").Run(); err != nil {
		return b, fmt.Errorf("go build: %w", err)
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return b, err
	}
	for _, entry := range entries {
		data, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		if err != nil {
			return b, err
		}
		b.programs = append(b.programs, member{entry.Name(), data, 0o755})
	}
	if b.readme, err = os.ReadFile("README.md"); err != nil {
		return b, err
	}
	b.sbom, err = sbom(string(v), b.programs)
	return b, err
}
