package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/universal-agent-harness/uah/conformance/internal/harness"
)

// bench is one benchmark's scratch folder, with uah installed for a new user.
type bench struct {
	dir string
	env []string
}

func newBench() (*bench, error) {
	dir, err := os.MkdirTemp("", "uah-bench")
	if err != nil {
		return nil, err
	}
	env, err := harness.Env(dir)
	return &bench{dir, append(env, "XDG_CACHE_HOME="+filepath.Join(dir, "cache"))}, err
}

// repo commits files, and whatever else is there, in a new repository called name.
func (b *bench) repo(name string, files map[string]string) (string, error) {
	dir := filepath.Join(b.dir, name)
	err := os.MkdirAll(dir, 0o755)
	for file, text := range files {
		path := filepath.Join(dir, file)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644))
	}
	for _, args := range [][]string{{"init", "-q", "-b", "main"}, {"add", "-A"}, {"-c", "gc.auto=0", "commit", "-q", "--allow-empty", "-m", "start"}} {
		if err == nil {
			_, err = b.run(process{dir: dir, args: append([]string{"git"}, args...)})
		}
	}
	return dir, err
}

// process is a command to time. Any exit code but the expected one is an error,
// because a command that fails early is always fast.
type process struct {
	dir   string
	args  []string
	stdin string
	exit  int
}

// sample is what one run of a process cost. cpu includes its children's, and memory is its largest process's peak, in MB.
type sample struct {
	wall   time.Duration
	cpu    time.Duration
	memory float64
	stdout []byte
}

func (b *bench) run(p process) (sample, error) {
	program := p.args[0]
	if program == "uah" || program == "uah-hook" {
		program = filepath.Join(harness.Root(), "bin", program)
	}
	var stdout, stderr bytes.Buffer
	cmd := exec.Command(program, p.args[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = p.dir, b.env, bytes.NewBufferString(p.stdin), &stdout, &stderr
	start := time.Now()
	err := cmd.Run()
	wall := time.Since(start)
	if cmd.ProcessState == nil || cmd.ProcessState.ExitCode() != p.exit {
		return sample{}, fmt.Errorf("%v should exit with %d: %w\n%.2000s%.2000s", p.args, p.exit, errors.Join(err), &stdout, &stderr)
	}
	return sample{wall, cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), peakMemory(cmd.ProcessState), stdout.Bytes()}, nil
}

// median runs p n times and returns the middle run.
func (b *bench) median(n int, p process) (sample, error) {
	samples := make([]sample, n)
	for i := range samples {
		var err error
		if samples[i], err = b.run(p); err != nil {
			return sample{}, err
		}
	}
	slices.SortFunc(samples, func(a, b sample) int { return int(a.wall - b.wall) })
	return samples[n/2], nil
}

// atMost prints a figure beside its ceiling, atLeast beside its floor, and note on its own.
func atMost(what string, got, limit float64, unit string) {
	row(what, got, unit, "at most", limit, got <= limit)
}

func atLeast(what string, got, limit float64, unit string) {
	row(what, got, unit, "at least", limit, got >= limit)
}

func note(what string, got float64, unit string) {
	fmt.Printf("  %-58s %10.2f %s\n", what, got, unit)
}

func row(what string, got float64, unit, bound string, limit float64, met bool) {
	verdict := "MISSED"
	if met {
		verdict = "met"
	}
	fmt.Printf("  %-58s %10.2f %-4s %-6s (%s %g)\n", what, got, unit, verdict, bound, limit)
}
