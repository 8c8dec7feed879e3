package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
)

func init() { benchmarks["fleet"] = benchFleet }

// benchFleet measures what one call and its result cost to keep and to send. Each is real, so that none compresses better than it would.
func benchFleet(b *bench) error {
	const calls = 5000
	governed, err := b.governed("repo", map[string]string{".uah/policies/team.rego": "package uah.tool\n\ndeny contains \"No.\" if \"terraform\" in input.effects.programs\n"})
	if err != nil {
		return err
	}
	before := governed("uah-hook", "claude")
	after := func(i int) process {
		p := before(i)
		p.stdin = strings.Replace(p.stdin, "PreToolUse", "PostToolUse", 1)
		return p
	}
	if _, err := b.race(calls, before, after); err != nil {
		return err
	}
	var received atomic.Int64
	collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		n, _ := io.Copy(io.Discard, r.Body)
		received.Add(n)
	}))
	defer collector.Close()
	dir := filepath.Join(b.dir, "repo")
	size := func(glob string) (bytes float64) {
		files, _ := filepath.Glob(filepath.Join(dir, glob))
		for _, file := range files {
			if info, err := os.Stat(file); err == nil {
				bytes += float64(info.Size())
			}
		}
		return bytes
	}
	uah := func(args string) (s sample) {
		if err == nil {
			s, err = b.run(process{dir: dir, args: strings.Fields("uah " + args)})
		}
		return s
	}
	note("the journal, for a call and its result", size(".agentic-cycle/journal.db")/calls, "B")
	sent := uah("trace export --endpoint " + collector.URL)
	note("OTLP, its span and decision", float64(received.Swap(0))/calls, "B")
	note("time to export them", milliseconds(sent.wall)/calls, "ms")
	b.env = append(b.env, "OTEL_EXPORTER_OTLP_COMPRESSION=gzip")
	uah("trace export --all --endpoint " + collector.URL)
	note("the same with gzip", float64(received.Load())/calls, "B")
	note("time to replay it", milliseconds(uah("policy replay").wall)/calls, "ms")
	uah("log prune --before 0s --apply")
	note("the journal, once pruned", size(".agentic-cycle/journal.db")/calls, "B")
	note("the archive", size(".agentic-cycle/archive/*.gz")/calls, "B")
	uah("key generate ../org")
	uah("policy build --output org.tar.gz --key ../org.key")
	note("a policy bundle with one rule", size("org.tar.gz")/1000, "kB")
	return err
}
