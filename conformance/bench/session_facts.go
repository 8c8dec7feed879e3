package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/policies"
)

func init() {
	benchmarks["session-facts"] = sessionFacts
	benchmarks["large-file"] = largeFile
}

func sessionEvent(dir, session, event, tool string, input map[string]string) string {
	payload, _ := json.Marshal(map[string]any{"session_id": session, "cwd": dir, "hook_event_name": event, "tool_name": tool, "tool_input": input})
	return string(payload)
}

// sessionFacts times a session's tenth call beside its hundred thousandth. Each has a journal of its own.
func sessionFacts(b *bench) error {
	const early, late, rounds = 10, 100_000, 200
	// With a limit, the counts are read twice. Undo is off, since it has a benchmark of its own.
	files := map[string]string{"src/app.py": "", ".uah/profile.cue": "undo: enabled: false\nsession: limits: calls: 1_000_000\n"}
	young, youngErr := b.repo("young", files)
	old, oldErr := b.repo("old", files)
	err := errors.Join(youngErr, oldErr)
	for _, variable := range b.env {
		name, value, _ := strings.Cut(variable, "=")
		err = errors.Join(err, os.Setenv(name, value))
	}
	// Each round takes a new young session, so that it is always at the same call. The race begins with a few more.
	const youngSessions = rounds + 10
	if err := errors.Join(err, makeCalls(young, youngSessions, early-1), makeCalls(old, 1, late-1)); err != nil {
		return err
	}
	var contenders []func(int) process
	tools := []string{"Read", "Write", "Bash"}
	for _, tool := range tools {
		for _, dir := range []string{young, old} {
			contenders = append(contenders, func(round int) process {
				session := map[string]int{young: round}[dir]
				input := map[string]string{"file_path": filepath.Join(dir, "src", fmt.Sprint("timed", round, ".py")), "content": "x"}
				if tool == "Bash" {
					// Removing a file asks whether the session made it, which the write before has done.
					_ = os.WriteFile(input["file_path"], []byte("x"), 0o644) // then there is nothing to lose
					input = map[string]string{"command": "rm " + input["file_path"]}
				}
				return process{dir: dir, args: []string{"uah-hook", "claude"}, stdin: sessionEvent(dir, fmt.Sprint("session", session), "PreToolUse", tool, input)}
			})
		}
	}
	times, err := b.race(rounds, contenders...)
	if err != nil {
		return err
	}
	for i, tool := range tools {
		first, last := times[2*i].at(0.5), times[2*i+1].at(0.5)
		note(fmt.Sprintf("%s, at call %d", tool, early), first, "ms")
		note(fmt.Sprintf("%s, at call %d", tool, late), last, "ms")
		atMost(tool+", late against early", last/first, 1.1, "x")
	}
	// The timed calls must have been part of that session.
	shown, err := b.run(process{dir: old, args: strings.Fields("uah session show")})
	if err != nil || !strings.Contains(string(shown.stdout), "Calls: 100") {
		return fmt.Errorf("the calls were not counted: %s %w", shown.stdout, err)
	}
	note("uah session show, of that session", milliseconds(shown.wall), "ms")
	return nil
}

// makeCalls has each session read, write new files and run commands, by turns.
func makeCalls(dir string, sessions, calls int) error {
	worktree, err := engine.Open(dir)
	if err != nil {
		return err
	}
	defer worktree.Close()
	for i := range sessions * calls {
		file := fmt.Sprint("src/file", i, ".py")
		call := []engine.Call{
			{Tool: "Read", Kind: engine.KindRead, Paths: []string{file}},
			{Tool: "Write", Kind: engine.KindWrite, Paths: []string{file}},
			{Tool: "Bash", Kind: engine.KindShell, Command: "grep -n main " + file},
		}[i%3]
		call.Dir = dir
		verdict, err := worktree.Decide(context.Background(), engine.Caller{Runtime: "claude", Session: fmt.Sprint("session", i/calls)}, call)
		if err != nil || verdict.Outcome != policies.Allow {
			return fmt.Errorf("call %d was not allowed: %v %w", i, verdict.Decision, err)
		}
	}
	return nil
}

// largeFile times a session's start beside one untracked file of 300 MB.
func largeFile(b *bench) error {
	dir, err := b.repo("large", map[string]string{"src/app.py": ""})
	if err != nil {
		return err
	}
	start := func(session string) (sample, error) {
		return b.run(process{dir: dir, args: strings.Fields("uah hook claude"), stdin: sessionEvent(dir, session, "SessionStart", "", nil)})
	}
	_, warmUpErr := start("warm-up")
	without, withoutErr := start("without")
	file, err := os.Create(filepath.Join(dir, "data.bin"))
	if err != nil {
		return err
	}
	_, err = io.CopyN(file, rand.NewChaCha8([32]byte{}), 300<<20)
	err = errors.Join(err, file.Close())
	first, firstErr := start("first")
	later, laterErr := start("later")
	byGit, gitErr := b.run(process{dir: dir, args: strings.Fields("git hash-object data.bin")})
	if err := errors.Join(warmUpErr, withoutErr, err, firstErr, laterErr, gitErr); err != nil {
		return err
	}
	note("git hash-object", milliseconds(byGit.wall), "ms")
	note("a start without the file, with no server", milliseconds(without.wall), "ms")
	note("the first start with it", milliseconds(first.wall), "ms")
	note("a later one", milliseconds(later.wall), "ms")
	atMost("the first start's memory, against none", first.memory/without.memory, 1.2, "x")
	return nil
}
