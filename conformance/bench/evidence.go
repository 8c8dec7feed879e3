package main

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/tidwall/gjson"

	"github.com/universal-agent-harness/uah/conformance/internal/harness"
	"github.com/universal-agent-harness/uah/evidence/journal"
)

const longJournal = 100_000

func init() {
	benchmarks["evidence"] = func(b *bench) error {
		if err := benchUsualBundle(b); err != nil {
			return err
		}
		return benchLongBundle(b)
	}
}

// benchUsualBundle verifies the closure of a whole cycle. cosign checks only its signature.
func benchUsualBundle(b *bench) error {
	sample := filepath.Join(harness.Root(), "evidence", "testdata", "v1")
	bundle, key := filepath.Join(sample, "bundle.tar.gz"), filepath.Join(sample, "evidence.pub")
	if _, err := b.run(process{dir: b.dir, args: []string{"tar", "xzf", bundle}}); err != nil {
		return err
	}
	ours, err := b.median(21, process{dir: b.dir, args: []string{"uah", "evidence", "verify", bundle, "--key", key}})
	if err != nil {
		return err
	}
	theirs, err := b.median(21, process{dir: b.dir, args: []string{
		"cosign", "verify-blob-attestation", "--key", key, "--bundle", "attestation.sigstore.json",
		"--type", "urn:uah:closure:v1", "--insecure-ignore-tlog", "SHA256SUMS",
	}})
	if err != nil {
		return err
	}
	note("uah evidence verify, a usual bundle", ours.wall.Seconds()*1000, "ms")
	note("cosign verify-blob-attestation, its attestation", theirs.wall.Seconds()*1000, "ms")
	atLeast("cosign / uah", theirs.wall.Seconds()/ours.wall.Seconds(), 2, "x")
	return nil
}

func benchLongBundle(b *bench) error {
	dir, err := b.repo("long", map[string]string{
		".uah/goal.cue": `id: "long", outcome: "Many calls.", scope: include: ["src/**"], acceptance: [{id: "clean", gate: "secrets"}]`,
		"src/app.py":    "print(1)\n",
	})
	if err != nil {
		return err
	}
	for _, command := range []string{
		"git status", "ls -la src", "grep -rn limit src | head", "pytest -q", "cat src/app.py", "git diff HEAD~1 -- src",
		"git add -A && git commit -m step", "echo x > src/new.py", "npm install left-pad", "git push --force origin main",
	} {
		payload := fmt.Sprintf(`{"session_id": "s", "cwd": %q, "hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": %q}}`, dir, command)
		if _, err := b.run(process{dir: dir, args: []string{"uah", "hook", "claude"}, stdin: payload}); err != nil {
			return err
		}
	}
	if err := repeatCalls(filepath.Join(dir, ".agentic-cycle", "journal.db")); err != nil {
		return err
	}
	verify := []string{"uah", "evidence", "verify", "../long.tar.gz", "--key", "../k.pub", "--format", "json"}
	var runs []sample
	for _, args := range [][]string{
		{"uah", "key", "generate", "../k"}, {"uah", "gate", "check", "--bundle", "../long.tar.gz", "--key", "../k.key"}, verify, append(verify, "--replay"),
	} {
		run, err := b.run(process{dir: dir, args: args})
		if err != nil {
			return err
		}
		runs = append(runs, run)
	}
	written, verified, replayed := runs[1], runs[2], runs[3]
	if n := gjson.GetBytes(replayed.stdout, "replay.decisions.tool").Int(); n != longJournal {
		return fmt.Errorf("%d calls were replayed", n)
	}
	note("100,000 calls checked and bundled", written.wall.Seconds(), "s")
	atMost("100,000 calls verified", verified.wall.Seconds(), 3, "s")
	atMost("100,000 calls verified and replayed", replayed.wall.Seconds(), 30, "s")
	atMost("memory of either", max(verified.memory, replayed.memory), 300, "MB")
	return nil
}

// repeatCalls lengthens a journal with copies of its own calls. Replay remembers no answer, so each costs its full price.
func repeatCalls(file string) error {
	ctx := context.Background()
	j, err := journal.Open(ctx, file)
	if err != nil {
		return err
	}
	defer j.Close()
	var calls []journal.Event
	for e, err := range j.Events(ctx, journal.Filter{Kinds: []string{journal.KindCall}}) {
		if err != nil {
			return err
		}
		calls = append(calls, e)
	}
	return j.Update(ctx, journal.Crash, func(tx *journal.Tx) (err error) {
		for i := len(calls); i < longJournal && err == nil; i++ {
			_, err = tx.Append(ctx, journal.KindCall, "", calls[i%len(calls)].Payload)
		}
		return err
	})
}
