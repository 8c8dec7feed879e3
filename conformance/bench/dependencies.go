package main

import (
	"archive/zip"
	"compress/flate"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"
)

func init() { benchmarks["dependencies"] = (*bench).dependencies }

const (
	generatedAdvisories = 250_000
	lockedPackages      = 1_500
)

// dependencies gives uah and osv-scanner, which must be on the PATH, the same lock file and the same zip of advisories.
func (b *bench) dependencies() error {
	databases := filepath.Join(b.dir, "databases")
	records := filepath.Join(databases, "osv-scanner", "npm", "all.zip")
	if err := writeAdvisories(records); err != nil {
		return err
	}
	b.env = append(b.env, "OSV_SCANNER_LOCAL_DB_CACHE_DIRECTORY="+databases)
	dir, err := b.repo("project", map[string]string{
		".uah/profile.cue":  fmt.Sprintf("edition: 2\nconfine: mode: \"off\"\ngates: dependencies: config: advisories: [%q]", records),
		"package-lock.json": generatedLock(),
	})
	if err != nil {
		return err
	}
	check := process{dir: dir, args: []string{"uah", "gate", "check", "dependencies", "--format", "json"}, exit: 1}
	cold, err := b.run(check)
	if err != nil {
		return err
	}
	warm, err := b.median(5, check)
	if err != nil {
		return err
	}
	install, err := b.median(5, process{dir: dir, args: []string{"uah", "policy", "explain", "npm install package-1500"}, exit: 1})
	if err != nil {
		return err
	}
	atMost("uah's peak memory, with 250,000 advisories", warm.memory, 300, "MB")
	note("its time", warm.wall.Seconds(), "s")
	note("its first run, which compiles and makes the index", cold.wall.Seconds(), "s")
	note("that run's peak memory", cold.memory, "MB")
	note("judging an npm install, with no server", install.wall.Seconds(), "s")

	// It keeps nothing between runs, and the zip is in the system's cache by now.
	peer, err := b.run(process{dir: dir, args: []string{"osv-scanner", "scan", "source", "--offline", "--format", "json", "-L", "package-lock.json"}, exit: 1})
	if err != nil {
		return err
	}
	ours := gjson.GetBytes(warm.stdout, "gates.0.metrics.vulnerable").Int()
	theirs := gjson.GetBytes(peer.stdout, "results.0.packages.#.groups|@flatten|#").Int()
	if ours == 0 || ours != theirs {
		return fmt.Errorf("uah found %d vulnerabilities, and osv-scanner %d", ours, theirs)
	}
	atLeast("osv-scanner's time over uah's", float64(peer.wall)/float64(warm.wall), 3, "×")
	note("osv-scanner's time", peer.wall.Seconds(), "s")
	note("osv-scanner's peak memory", peer.memory, "MB")
	return nil
}

// writeAdvisories writes records of which nine in ten name a malicious package, and the others a range of versions.
// One locked package in ten is vulnerable.
func writeAdvisories(name string) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	file, err := os.Create(name)
	if err != nil {
		return err
	}
	archive := zip.NewWriter(file)
	fast, err := flate.NewWriter(nil, flate.BestSpeed)
	archive.RegisterCompressor(zip.Deflate, func(out io.Writer) (io.WriteCloser, error) {
		fast.Reset(out)
		return fast, nil
	})
	for i := 0; i < generatedAdvisories && err == nil; i++ {
		id, pkg, events := fmt.Sprint("MAL-2030-", i), lockedPackages+i-1, `{"introduced": "0"}`
		if i%10 == 0 {
			id, pkg, events = fmt.Sprint("GHSA-", i), i/10, fmt.Sprintf(`{"introduced": "0"}, {"fixed": "1.%d.0"}`, i/10%10+1)
		}
		member, failure := archive.Create(id + ".json")
		if err = failure; err == nil {
			_, err = fmt.Fprintf(member, `{"id": %q, "modified": "2025-01-01T00:00:00Z", "aliases": ["CVE-2030-%d"], "summary": "A flaw in package-%d", "details": %q,
				"affected": [{"package": {"ecosystem": "npm", "name": "package-%[3]d"}, "ranges": [{"type": "SEMVER", "events": [%[5]s]}]}],
				"references": [{"type": "WEB", "url": "https://example.com/%[1]s"}]}`, id, i, pkg, strings.Repeat("Some words about the flaw. ", 20), events)
		}
	}
	return errors.Join(err, archive.Close(), file.Close())
}

func generatedLock() string {
	entries := []string{`"": {"dependencies": {"package-0": "^1.0.0"}}`}
	for i := range lockedPackages {
		entries = append(entries, fmt.Sprintf(`"node_modules/package-%d": {
      "version": "1.9.0",
      "resolved": "https://example.com/package-%[1]d-1.9.0.tgz",
      "integrity": "sha512-%s",
      "dependencies": {"package-%d": "^1.0.0", "package-%d": "^1.0.0"}
    }`, i, strings.Repeat("A", 88), 2*i+1, 2*i+2))
	}
	return "{\n  \"lockfileVersion\": 3,\n  \"packages\": {\n    " + strings.Join(entries, ",\n    ") + "\n  }\n}\n"
}
