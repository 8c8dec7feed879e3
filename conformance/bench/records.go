package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

func init() { benchmarks["records"] = recordsSpeed }

// recordsSpeed times a commit of a session's work, less what the same commit takes with no hook.
func recordsSpeed(b *bench) error {
	const rounds = 20
	dir, err := b.repo("recorded", map[string]string{"src/edited.py": sourceText})
	if err != nil {
		return err
	}
	git := func(args string) process { return process{dir: dir, args: strings.Fields("git " + args)} }
	write := process{dir: dir, args: strings.Fields("uah records write")}
	if _, err := b.run(process{dir: dir, args: strings.Fields("uah init --runtime claude")}); err != nil {
		return err
	}
	var took [2]float64
	var recording float64
	for round := range 2 * rounds {
		for _, event := range []string{"PreToolUse", "PostToolUse"} {
			if _, err := b.run(recordedCall(dir, "Edit", event, "uah-hook")(round)); err != nil {
				return err
			}
		}
		hooks := []string{filepath.Join(".git", "hooks"), os.DevNull}[round%2]
		commit, err := b.run(git("-c core.hooksPath=" + hooks + " commit -qam work"))
		// This waits for the hook's process, or does its work, so that no commit is timed beside it.
		written, unwritten := b.run(write)
		_, unrecorded := b.run(git("notes --ref uah show HEAD"))
		if err := errors.Join(err, unwritten, unrecorded); err != nil {
			return fmt.Errorf("commit %d: %w", round, err)
		}
		took[round%2] += milliseconds(commit.wall) / rounds
		recording += float64(round%2) * milliseconds(written.wall) / rounds
	}
	note("git commit with no hook", took[1], "ms")
	atMost("added by recording", took[0]-took[1], 50, "ms")
	note("writing the record, in the background", recording, "ms")
	return nil
}
