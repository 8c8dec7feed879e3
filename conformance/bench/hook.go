package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/universal-agent-harness/uah/conformance/internal/harness"
	"github.com/universal-agent-harness/uah/evidence/journal"
)

func init() {
	benchmarks["hook"] = hookSpeed
	benchmarks["hook-peers"] = hookPeers
	benchmarks["hook-journal"] = hookWithLongJournal
	benchmarks["hook-memory"] = hookMemory
}

// hookCommands are an agent's everyday calls. Each run varies them, so nothing can be remembered.
var hookCommands = []string{
	"git status --short # %d", "go test ./... -run Test%d", "cat src/app%d.py | grep -n TODO | head -20",
	"mkdir -p src/pkg%d && touch src/app.py", "npm test -- --seed %d > /tmp/test.log 2>&1", "git commit -m 'Fix case %d'",
}

// governed makes a repository with a goal, and returns its calls to the given program.
func (b *bench) governed(name string, files map[string]string) (func(args ...string) func(int) process, error) {
	files["src/app.py"] = "print(1)\n"
	files[".uah/goal.json"] = `{"id": "a", "outcome": "b", "scope": {"include": ["src/**"]}, "acceptance": [{"id": "c", "gate": "tests"}]}`
	dir, err := b.repo(name, files)
	if err != nil {
		return nil, err
	}
	captured, err := os.ReadFile(filepath.Join(harness.Root(), "conformance/payloads/claude/PreToolUse-Bash.json"))
	return func(args ...string) func(int) process {
		return func(i int) process {
			command := fmt.Sprintf(hookCommands[i%len(hookCommands)], i)
			fill := strings.NewReplacer("{PROJECT}", dir, "{HOME}", b.dir, "touch marker", command, "call_1", fmt.Sprint("call_", i))
			return process{dir: dir, args: args, stdin: fill.Replace(string(captured))}
		}
	}, err
}

// timings are a contender's times in milliseconds, sorted.
type timings []float64

func (t timings) at(share float64) float64 { return t[int(share*float64(len(t)))] }

// race runs the contenders in turns, so that noise meets them all alike. None may object to a call.
func (b *bench) race(rounds int, contenders ...func(int) process) ([]timings, error) {
	const warmUp = 3
	times := make([]timings, len(contenders))
	for round := -warmUp; round < rounds; round++ {
		for i, contender := range contenders {
			p := contender(round + warmUp)
			s, err := b.run(p)
			if err != nil || len(s.stdout) > 0 && p.args[0] != "opa" {
				return nil, fmt.Errorf("%v: %s %w", p.args, s.stdout, err)
			}
			if round >= 0 {
				times[i] = append(times[i], s.wall.Seconds()*1000)
			}
		}
	}
	for _, t := range times {
		slices.Sort(t)
	}
	return times, nil
}

func hookSpeed(b *bench) error {
	var rules strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&rules, "deny contains {\"rule\": \"r%d\", \"message\": \"No.\"} if \"tool%d\" in input.effects.programs\n\n", i, i)
	}
	plain, err := b.governed("plain", map[string]string{})
	if err != nil {
		return err
	}
	ruled, err := b.governed("ruled", map[string]string{".uah/policies/many.rego": "package uah.tool\n\n" + rules.String()})
	if err != nil {
		return err
	}
	nothing, err := exec.LookPath("true")
	if err != nil {
		return err
	}
	t, err := b.race(3000, plain(nothing), plain("uah-hook", "claude"), ruled("uah-hook", "claude"))
	if err != nil {
		return err
	}
	note("/bin/true, median", t[0].at(0.5), "ms")
	note("uah-hook claude, median", t[1].at(0.5), "ms")
	atMost("against /bin/true", t[1].at(0.5)/t[0].at(0.5), 4, "x")
	atMost("p99", t[1].at(0.99), 10, "ms")
	atMost("with 1,000 team rules, against none", t[2].at(0.5)/t[1].at(0.5), 1.5, "x")
	// The first of the commands only reads, so no snapshot is taken before it.
	reading := func(i int) process { return plain("uah-hook", "claude")(i * len(hookCommands)) }
	if t, err = b.race(1000, plain(nothing), reading); err != nil {
		return err
	}
	note("a call that only reads, median", t[1].at(0.5), "ms")
	atMost("against /bin/true", t[1].at(0.5)/t[0].at(0.5), 4, "x")
	if t, err = b.race(20, plain("uah", "hook", "claude")); err == nil {
		note("uah hook claude, with no server, median", t[0].at(0.5), "ms")
	}
	return err
}

func hookPeers(b *bench) error {
	calls, err := b.governed("repo", map[string]string{
		"one.rego": "package one\n\ndeny if startswith(input.tool_input.command, \"terraform\")\n",
	})
	if err != nil {
		return err
	}
	// npm needs the user's own settings to find its registry.
	if out, err := exec.Command("npm", "install", "--silent", "--ignore-scripts", "--prefix", b.dir, "cc-safety-net@2.4.5").CombinedOutput(); err != nil {
		return fmt.Errorf("install cc-safety-net: %w: %s", err, out)
	}
	t, err := b.race(60, calls("uah-hook", "claude"),
		calls(filepath.Join(b.dir, "node_modules/.bin/cc-safety-net"), "hook", "--claude-code"),
		calls("opa", "eval", "--stdin-input", "--data", "one.rego", "data.one.deny"))
	if err != nil {
		return err
	}
	note("uah-hook claude, median", t[0].at(0.5), "ms")
	atLeast("faster than cc-safety-net 2.4.5", t[1].at(0.5)/t[0].at(0.5), 20, "x")
	atLeast("faster than opa eval on one rule", t[2].at(0.5)/t[0].at(0.5), 5, "x")
	return nil
}

func hookWithLongJournal(b *bench) error {
	const events = 1_000_000
	short, err := b.governed("short", map[string]string{})
	if err != nil {
		return err
	}
	long, err := b.governed("long", map[string]string{})
	if err != nil {
		return err
	}
	if _, err := b.race(len(hookCommands), long("uah", "hook", "claude")); err != nil {
		return err
	}
	if err := lengthen(filepath.Join(b.dir, "long/.agentic-cycle/journal.db"), events); err != nil {
		return err
	}
	t, err := b.race(2000, short("uah-hook", "claude"), long("uah-hook", "claude"))
	if err != nil {
		return err
	}
	atMost("uah-hook with 1,000,000 events, against none", t[1].at(0.5)/t[0].at(0.5), 1.5, "x")
	s, err := b.run(long("uah", "log", "verify")(0))
	if err == nil {
		atLeast("uah log verify, events a second", events/s.wall.Seconds(), 100_000, "")
	}
	return err
}

// lengthen repeats a journal's real events until it has n more.
func lengthen(file string, n int) error {
	const batch = 10_000
	ctx := context.Background()
	j, err := journal.Open(ctx, file)
	if err != nil {
		return err
	}
	defer j.Close()
	var payloads []json.RawMessage
	for e, err := range j.Events(ctx, journal.Filter{Kinds: []string{journal.KindCall}, Limit: len(hookCommands)}) {
		if err != nil {
			return err
		}
		payloads = append(payloads, e.Payload)
	}
	note("one event's payload", float64(len(payloads[0])), "B")
	for done := 0; done < n && err == nil; done += batch {
		err = j.Update(ctx, journal.Crash, func(tx *journal.Tx) (err error) {
			for i := done; i < done+batch && err == nil; i++ {
				_, err = tx.Append(ctx, journal.KindCall, fmt.Sprintf("%08x", uint32(i)*2654435761), payloads[i%len(payloads)])
			}
			return err
		})
	}
	return err
}

func hookMemory(b *bench) error {
	calls, err := b.governed("repo", map[string]string{})
	if err != nil {
		return err
	}
	var sizes []float64
	for start, done := time.Now(), 0; done < 100_000; done += 10_000 {
		hook := calls("uah-hook", "claude")
		if _, err := b.race(10_000, func(i int) process { return hook(done + i) }); err != nil {
			return err
		}
		size, err := serverMemory(filepath.Join(b.dir, "repo"))
		if err != nil {
			return fmt.Errorf("after %v: %w", time.Since(start), err)
		}
		sizes = append(sizes, size)
	}
	atMost("the server's most memory over 100,000 calls", slices.Max(sizes), 100, "MB")
	atMost("after the last 10,000, against the first", sizes[len(sizes)-1]/sizes[0], 1.1, "x")
	return nil
}

func serverMemory(root string) (float64, error) {
	out, err := exec.Command("ps", "-axww", "-o", "rss=,args=").Output()
	for line := range strings.Lines(string(out)) {
		if strings.Contains(line, " hook-server ") && strings.Contains(line, root+" ") {
			kib, err := strconv.ParseFloat(strings.Fields(line)[0], 64)
			return kib * 1024 / 1e6, err
		}
	}
	return 0, fmt.Errorf("no server is running: %w", err)
}
