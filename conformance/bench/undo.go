package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

func init() {
	benchmarks["undo"] = func(b *bench) error { return undoSpeed(b, 10_000, 100) }
	benchmarks["undo-large"] = func(b *bench) error { return undoSpeed(b, 100_000, 20) }
}

// recordedCall is one side of a call in a repository. Its result comes after the call has changed a file.
func recordedCall(dir, tool, event string, hook ...string) func(int) process {
	return func(round int) process {
		edited := filepath.Join(dir, "src", "edited.py")
		input := map[string]string{"command": fmt.Sprint("make test SEED=", round)}
		if tool == "Edit" {
			input = map[string]string{"file_path": edited, "old_string": "a", "new_string": "b"}
		}
		if event == "PostToolUse" {
			_ = os.WriteFile(edited, fmt.Appendf(nil, "%s# %s %v %d\n", sourceText, tool, hook, round), 0o644) // the undo at the end would fail
		}
		payload, _ := json.Marshal(map[string]any{
			"session_id": "bench", "cwd": dir, "hook_event_name": event, "tool_name": tool, "tool_input": input, "tool_use_id": fmt.Sprint(tool, round),
		})
		return process{dir: dir, args: slices.Concat(hook, []string{"claude"}), stdin: string(payload)}
	}
}

var sourceText = strings.Repeat("value = compute(value)\n", 100)

// undoSpeed times what recording adds to a call: the same call, less what it takes where undo is off.
func undoSpeed(b *bench, count, rounds int) error {
	files := map[string]string{"src/edited.py": sourceText, ".gitignore": "*.pyc\nbuild/\n"}
	for i := range count - len(files) {
		files[fmt.Sprintf("src/part%d/package%d/file%d.py", i/1000, i/10, i)] = fmt.Sprint(sourceText, i)
	}
	on, err := b.repo("on", files)
	if err != nil {
		return err
	}
	off, err := b.repo("off", map[string]string{"src/edited.py": sourceText, ".uah/profile.cue": "undo: enabled: false"})
	if err != nil {
		return err
	}
	// Git rewrites the index once its entries are no longer as new as itself. Until then it reads those files again.
	if _, err := b.median(3, process{dir: on, args: []string{"sh", "-c", "sleep 1; git status"}}); err != nil {
		return err
	}
	first, err := b.run(recordedCall(on, "Bash", "PreToolUse", "uah", "hook")(-1))
	if err != nil {
		return err
	}
	note(fmt.Sprintf("%d files: the first script ever, with no server", count), milliseconds(first.wall), "ms")
	for _, way := range []struct {
		name string
		hook []string
	}{{"", []string{"uah-hook"}}, {", no server", []string{"uah", "hook"}}} {
		if err := undoCosts(b, on, off, way.name, rounds, way.hook); err != nil {
			return err
		}
	}
	undone, err := b.run(process{dir: on, args: strings.Fields("uah undo --yes")})
	if err != nil || !strings.Contains(string(undone.stdout), "src/edited.py") {
		return fmt.Errorf("the calls were not recorded: %s %w", undone.stdout, err)
	}
	note("uah undo", milliseconds(undone.wall), "ms")
	return nil
}

func undoCosts(b *bench, on, off, name string, rounds int, hook []string) error {
	contenders := []func(int) process{func(int) process {
		return process{dir: on, args: []string{"sh", "-c", "exec git status >/dev/null"}}
	}, func(int) process {
		return process{dir: on, args: []string{"sh", "-c", "exec true"}}
	}}
	for _, tool := range []string{"Edit", "Bash"} {
		for _, event := range []string{"PreToolUse", "PostToolUse"} {
			contenders = append(contenders, recordedCall(on, tool, event, hook...), recordedCall(off, tool, event, hook...))
		}
	}
	times, err := b.race(rounds, contenders...)
	if err != nil {
		return err
	}
	added := func(pair int) float64 { return times[2*pair].at(0.5) - times[2*pair+1].at(0.5) }
	status := added(0)
	note("git status"+name, status, "ms")
	atMost("added before an edit"+name, added(1), 2, "ms")
	note("added after it"+name, added(2), "ms")
	atMost("added before a script, against git status"+name, added(3)/status, 1.5, "x")
	note("added after it, against git status"+name, added(4)/status, "x")
	return nil
}
