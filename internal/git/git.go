// Package git is the one place where uah runs git.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// settings switch off whatever lets git run other programs, write beside the
// real index, or take a file for unchanged without looking.
var settings = []string{
	"core.fsmonitor=false", "core.hooksPath=" + os.DevNull,
	"core.splitIndex=false", "core.untrackedCache=false", "index.sparse=false",
	"core.ignoreStat=false", "core.trustctime=true", "core.checkStat=default",
	"core.safecrlf=false", "core.looseCompression=0", "core.quotePath=false",
}

// redirects are the variables by which git, notably in its hooks, points a
// child process at one particular repository.
var redirects = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_NAMESPACE",
	"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_GRAFT_FILE", "GIT_SHALLOW_FILE",
}

// Environ is the process's environment without the variables that would point
// git at another repository than the one it is run in.
func Environ() []string {
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(redirects, name)
	})
}

// AsUser prepares git as the user would run it in dir, with the repository's own settings and hooks.
func AsUser(ctx context.Context, dir string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir, cmd.Env = dir, Environ()
	return cmd
}

// Git runs git in one worktree, for uah's own purposes: with no hook, prompt or optional lock.
type Git struct {
	Root string
	// Env is added to the environment.
	Env []string
	// own holds settings beside the usual ones.
	own []string
}

// Streaming returns a git that reads a large file, or a pack, a part at a time. It is not for commands
// that compare or store content: they would take such a file for binary, or put it in a pack of its own.
func (g Git) Streaming() Git {
	// Git compresses what it streams even when it only wants the hash.
	g.own = []string{"core.bigFileThreshold=32m", "pack.compression=0", "core.packedGitWindowSize=16m", "core.packedGitLimit=96m"}
	return g
}

// Command prepares a run, for a caller that needs its pipes.
func (g Git) Command(ctx context.Context, args ...string) *exec.Cmd {
	full := []string{"--no-replace-objects", "--no-optional-locks", "--work-tree=" + g.Root}
	for _, setting := range slices.Concat(settings, g.own) {
		full = append(full, "-c", setting)
	}
	cmd := AsUser(ctx, g.Root, append(full, args...)...)
	cmd.Env = slices.Concat(cmd.Env, []string{"LC_ALL=C", "GIT_TERMINAL_PROMPT=0"}, g.Env)
	return cmd
}

// Run returns git's output. If git fails, the error holds its message.
func (g Git) Run(ctx context.Context, stdin []byte, args ...string) ([]byte, error) {
	out, _, err := g.RunWarned(ctx, stdin, args...)
	return out, err
}

// RunWarned is [Git.Run], and also returns what a successful run printed on stderr.
func (g Git) RunWarned(ctx context.Context, stdin []byte, args ...string) (out []byte, warnings string, err error) {
	cmd := g.Command(ctx, args...)
	if stdin != nil {
		cmd.Stdin = bytes.NewReader(stdin)
	}
	var stderr strings.Builder
	cmd.Stderr = &stderr
	switch out, err = cmd.Output(); {
	case err == nil:
		return out, stderr.String(), nil
	case stderr.Len() > 0:
		return nil, "", fmt.Errorf("git %s: %s", args[0], strings.TrimSpace(stderr.String()))
	}
	return nil, "", fmt.Errorf("git %s: %w", args[0], err)
}

// Line returns git's output without the space around it.
func (g Git) Line(ctx context.Context, args ...string) (string, error) {
	out, err := g.Run(ctx, nil, args...)
	return strings.TrimSpace(string(out)), err
}

// Lookup is [Git.Line] for the commands that answer "there is none" with a silent exit 1.
func (g Git) Lookup(ctx context.Context, args ...string) (string, error) {
	line, err := g.Line(ctx, args...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
		return "", nil
	}
	return line, err
}

// Records splits the output of a command that was given -z.
func Records(out []byte) []string {
	if len(out) == 0 {
		return nil
	}
	return strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00")
}

// Message is what a commit's author wrote.
type Message struct{ Commit, Text string }
