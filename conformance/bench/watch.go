package main

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/universal-agent-harness/uah/conformance/internal/harness"
	"github.com/universal-agent-harness/uah/conformance/internal/terminal"
)

func init() { benchmarks["watch"] = benchWatch }

// watchedSessions each get a repository, since what watching costs grows with those.
const watchedSessions = 50

func (b *bench) shellCall(repository int, command string, program ...string) process {
	dir := filepath.Join(b.dir, fmt.Sprint("repo", repository))
	const payload = `{"hook_event_name": "PreToolUse", "session_id": "session-%d", "cwd": %q, "tool_name": "Bash", "tool_input": {"command": %q}}`
	return process{dir: dir, args: append(program, "claude"), stdin: fmt.Sprintf(payload, repository, dir, command)}
}

func benchWatch(b *bench) error {
	for i := range watchedSessions {
		if _, err := b.repo(fmt.Sprint("repo", i), nil); err != nil {
			return err
		}
		if _, err := b.run(b.shellCall(i, "ls", "uah", "hook")); err != nil {
			return err
		}
	}
	// A run that ends at once gives what starting and ending cost.
	const idle = 30 * time.Second
	short, err := b.watching(func(*terminal.Terminal) error { return nil })
	if err != nil {
		return err
	}
	long, err := b.watching(func(*terminal.Terminal) error {
		time.Sleep(idle)
		return nil
	})
	if err != nil {
		return err
	}
	note("processor time to start and show 50 sessions", milliseconds(short), "ms")
	atMost("idle, with 50 sessions in 50 repositories", 100*(long-short).Seconds()/idle.Seconds(), 1, "%")
	_, err = b.watching(b.timeRequests)
	return err
}

// watching runs "uah watch" in a terminal while something is done, and returns the processor time that it used.
func (b *bench) watching(meanwhile func(*terminal.Terminal) error) (time.Duration, error) {
	cmd := exec.Command(filepath.Join(harness.Root(), "bin", "uah"), "watch")
	cmd.Dir, cmd.Env = b.dir, slices.Clone(b.env)
	screen, err := terminal.Start(cmd, 80, 24)
	if err != nil {
		return 0, err
	}
	defer screen.Close()
	if _, err = screen.Await(shows(fmt.Sprint(watchedSessions, " sessions"))); err == nil {
		err = errors.Join(meanwhile(screen), screen.Type("q"))
	}
	if err != nil {
		return 0, err
	}
	if code := screen.Wait(); code != 0 {
		return 0, fmt.Errorf("uah watch ended with %d", code)
	}
	return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), nil
}

func shows(text string) func(string) bool {
	return func(screen string) bool { return strings.Contains(screen, text) }
}

// timeRequests measures from the start of a hook until the terminal shows its request.
func (b *bench) timeRequests(screen *terminal.Terminal) error {
	const rounds, servers = 40, 5
	var times timings
	for i := range servers + rounds {
		// Uneven waits spread the requests over the time between two polls.
		time.Sleep(time.Duration(300+37*i%100) * time.Millisecond)
		command, start := fmt.Sprintf("npm publish --tag t%dt", i), time.Now()
		if _, err := b.run(b.shellCall(i%servers, command, "uah-hook")); err != nil {
			return err
		}
		if _, err := screen.Await(shows(fmt.Sprintf("%d waiting", i+1))); err != nil {
			return err
		}
		// A repository's first call starts its server.
		if i >= servers {
			times = append(times, milliseconds(time.Since(start)))
		}
	}
	slices.Sort(times)
	note("from a hook's start to its request on the screen, median", times.at(0.5), "ms")
	atMost("the slowest of 40", times[len(times)-1], 200, "ms")
	return nil
}
