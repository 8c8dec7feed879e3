//go:build dist

// Command dist builds a release's archives and packages. The same source and Go version give the same bytes.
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
	"path/filepath"
	"slices"
	"strings"
)

const (
	summary  = "Policy-as-code gatekeeper for coding agents"
	homepage = "https://github.com/universal-agent-harness/uah"
)

// files holds what is to be written, by name.
type files map[string][]byte

// formats pack one platform's programs. Each gives nothing for a platform that it does not serve.
var formats = map[string]func(build) (files, error){"archive": archive, "deb": debian, "npm": npmPlatformPackage}

func main() {
	name := flag.String("version", "devel", "the release's name: a tag such as v1.2.3, or else a commit")
	targets := flag.String("targets", "", "what to build for, such as linux/amd64,darwin/arm64 (default all)")
	wanted := flag.String("formats", "archive,deb,npm", "what to write")
	out := flag.String("out", "dist", "the folder to write to")
	flag.Parse()
	log.SetFlags(0)
	if err := release(version(*name), list(*targets), list(*wanted), *out); err != nil {
		log.Fatal("dist: ", err)
	}
}

// list splits at commas and spaces, and drops repeats.
func list(text string) []string {
	return slices.Compact(slices.Sorted(strings.FieldsSeq(strings.ReplaceAll(text, ",", " "))))
}

func release(v version, targets, wanted []string, out string) error {
	chosen, err := platformsNamed(targets)
	if err != nil {
		return err
	}
	if err := v.check(); err != nil {
		return err
	}
	for _, format := range wanted {
		if formats[format] == nil {
			return fmt.Errorf("there is no format %q: choose from %s", format, strings.Join(slices.Sorted(maps.Keys(formats)), ", "))
		}
	}
	all := files{}
	for _, p := range chosen {
		packed, err := packPlatform(v, p, wanted)
		if err != nil {
			return fmt.Errorf("%s: %w", p, err)
		}
		maps.Copy(all, packed)
	}
	if slices.Contains(wanted, "npm") {
		packed, err := npmMainPackage(v, chosen)
		if err != nil {
			return err
		}
		maps.Copy(all, packed)
	}
	return writeWithChecksums(all, out)
}

func packPlatform(v version, p platform, wanted []string) (files, error) {
	b, err := compile(v, p)
	if err != nil {
		return nil, err
	}
	all := files{b.name() + ".cdx.json": b.sbom}
	for _, format := range wanted {
		packed, err := formats[format](b)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", format, err)
		}
		maps.Copy(all, packed)
	}
	return all, nil
}

func writeWithChecksums(all files, out string) error {
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	var sums []byte
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if err := os.WriteFile(filepath.Join(out, name), all[name], 0o644); err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(all[name]), name)
		log.Print(filepath.Join(out, name))
	}
	return os.WriteFile(filepath.Join(out, "SHA256SUMS"), sums, 0o644)
}
