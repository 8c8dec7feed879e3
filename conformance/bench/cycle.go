package main

import (
	"path/filepath"
	"slices"
	"strings"
	"time"
)

func init() { benchmarks["cycle"] = cycleSpeed }

// cycleSpeed times a cycle whose journal holds 100,000 tool calls, and then ten times as many.
func cycleSpeed(b *bench) error {
	const events, runs = 100_000, 9
	calls, err := b.governed("repo", map[string]string{".uah/profile.cue": `gates: tests: {plugin: "command", command: ["true"]}`})
	if err != nil {
		return err
	}
	if _, err := b.race(len(hookCommands), calls("uah", "hook", "claude")); err != nil {
		return err
	}
	dir := filepath.Join(b.dir, "repo")
	uah := func(args string) process { return process{dir: dir, args: strings.Fields("uah " + args)} }
	if _, err := b.run(uah("cycle start --worker producer")); err != nil {
		return err
	}
	file := filepath.Join(dir, ".agentic-cycle", "journal.db")
	if err := lengthen(file, events); err != nil {
		return err
	}
	early, err := b.median(runs, uah("cycle status"))
	if err != nil {
		return err
	}
	atMost("status in inspect, 100,000 events", milliseconds(early.wall), 60, "ms")
	// Each of these leaves a state that runs no gate. From implement on, git is asked too.
	var advances []time.Duration
	for range 4 {
		s, err := b.run(uah("cycle advance --worker producer --note done"))
		if err != nil {
			return err
		}
		advances = append(advances, s.wall)
	}
	atMost("advance from inspect, plan and design: the median", milliseconds(slices.Sorted(slices.Values(advances[:3]))[1]), 60, "ms")
	atMost("advance from implement", milliseconds(advances[3]), 60, "ms")
	late, err := b.median(runs, uah("cycle status"))
	if err != nil {
		return err
	}
	atMost("status in test", milliseconds(late.wall), 60, "ms")

	resume := uah("cycle resume --worker producer")
	short, err := b.median(3, resume)
	if err == nil {
		atLeast("resume, which verifies the chain: events a second", events/short.wall.Seconds(), 100_000, "")
		err = lengthen(file, 9*events)
	}
	if err != nil {
		return err
	}
	long, err := b.run(resume)
	if err == nil {
		atMost("the same with ten times the events", float64(long.wall)/float64(short.wall), 12, "x")
	}
	return err
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }
