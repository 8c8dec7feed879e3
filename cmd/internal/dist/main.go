//go:build dist

// Command dist builds the release archives. The same source and Go version give the same bytes.
//
// Its build tag keeps it out of "go install ./cmd/...".
package main

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

func main() {
	version := flag.String("version", "devel", "the release's name")
	targets := flag.String("targets", "linux/amd64,linux/arm64,darwin/amd64,darwin/arm64,windows/amd64,windows/arm64", "what to build for")
	out := flag.String("out", "dist", "the folder to write to")
	flag.Parse()
	log.SetFlags(0)
	if err := release(*version, strings.Split(*targets, ","), *out); err != nil {
		log.Fatal("dist: ", err)
	}
}

func release(version string, targets []string, out string) error {
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	var sums []byte
	for _, target := range targets {
		system, arch, _ := strings.Cut(target, "/")
		files, err := artefacts(version, system, arch)
		if err != nil {
			return fmt.Errorf("%s: %w", target, err)
		}
		for _, name := range slices.Sorted(maps.Keys(files)) {
			if err := os.WriteFile(filepath.Join(out, name), files[name], 0o644); err != nil {
				return err
			}
			sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(files[name]), name)
			log.Print(filepath.Join(out, name))
		}
	}
	return os.WriteFile(filepath.Join(out, "SHA256SUMS"), sums, 0o644)
}

// artefacts returns one target's archive and SBOM, by name.
func artefacts(version, system, arch string) (map[string][]byte, error) {
	programs, err := build(version, system, arch)
	if err != nil {
		return nil, err
	}
	bom, err := sbom(version, programs)
	if err != nil {
		return nil, err
	}
	readme, err := os.ReadFile("README.md")
	if err != nil {
		return nil, err
	}
	name, pack := fmt.Sprintf("uah_%s_%s_%s", version, system, arch), tarball
	extension := ".tar.gz"
	if system == "windows" {
		pack, extension = zipped, ".zip"
	}
	archive, err := pack(append(programs, member{"README.md", readme, 0o644}, member{"sbom.cdx.json", bom, 0o644}))
	return map[string][]byte{name + extension: archive, name + ".cdx.json": bom}, err
}

func build(version, system, arch string) ([]member, error) {
	dir, err := os.MkdirTemp("", "uah-dist")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	cmd := exec.Command("go", "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w -buildid= -X main.release="+version, "-o", dir, "./cmd/uah", "./cmd/uah-hook")
	// Nothing of the builder's own settings may reach the binaries.
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+arch, "GOFLAGS=-mod=readonly", "GOAMD64=v1", "GOARM64=v8.0", "GOWORK=off")
	cmd.Stderr = os.Stderr
	if err := cmd.Run(); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	var programs []member
	for _, entry := range entries {
		data, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		if err != nil {
			return nil, err
		}
		programs = append(programs, member{entry.Name(), data, 0o755})
	}
	return programs, err
}
