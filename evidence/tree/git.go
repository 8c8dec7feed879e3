package tree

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

// git runs git in one worktree.
type git struct {
	root string
	env  []string
}

func (r Repo) git(env ...string) git { return git{r.Root, env} }

func (g git) command(ctx context.Context, args ...string) *exec.Cmd {
	full := []string{"--no-replace-objects", "--no-optional-locks", "--work-tree=" + g.root}
	for _, setting := range settings {
		full = append(full, "-c", setting)
	}
	cmd := exec.CommandContext(ctx, "git", append(full, args...)...)
	cmd.Dir = g.root
	cmd.Env = slices.Concat(Environ(), []string{"LC_ALL=C", "GIT_TERMINAL_PROMPT=0"}, g.env)
	return cmd
}

func (g git) run(ctx context.Context, stdin []byte, args ...string) ([]byte, error) {
	out, _, err := g.runWarned(ctx, stdin, args...)
	return out, err
}

func (g git) runWarned(ctx context.Context, stdin []byte, args ...string) (out []byte, warnings string, err error) {
	cmd := g.command(ctx, args...)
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

func (g git) line(ctx context.Context, args ...string) (string, error) {
	out, err := g.run(ctx, nil, args...)
	return strings.TrimSpace(string(out)), err
}

// lookup is line for the commands that answer "there is none" with a silent exit 1.
func (g git) lookup(ctx context.Context, args ...string) (string, error) {
	line, err := g.line(ctx, args...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
		return "", nil
	}
	return line, err
}

// records splits the output of a command that was given -z.
func records(out []byte) []string {
	if len(out) == 0 {
		return nil
	}
	return strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00")
}
