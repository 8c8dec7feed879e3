package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"mvdan.cc/sh/v3/shell"

	"github.com/universal-agent-harness/uah/cmd/internal/install"
	"github.com/universal-agent-harness/uah/cmd/internal/runtimes"
	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/internal/confine"
	"github.com/universal-agent-harness/uah/internal/process"
)

const (
	// maxOutput is how much of the end of each of a worker's streams is kept, in bytes.
	maxOutput = 16 << 20
	// gracePeriod is how long a worker has to end what it started, once asked to stop.
	gracePeriod = 3 * time.Second
)

const (
	producing = "producer"
	reviewing = "reviewer"
)

// worker is a client, or any command.
type worker struct {
	name, role string
	// runtime is "" for a plain command.
	runtime string
	client  runtimes.Headless
	args    []string
}

// newWorker reads a client's name with any arguments of its own, or else a command line, which gets plainName.
func (r *run) newWorker(ctx context.Context, typed, role, plainName string) (*worker, error) {
	name, rest, _ := strings.Cut(strings.TrimSpace(typed), " ")
	if name == "" {
		return nil, fmt.Errorf("the %s needs a client's name or a command", plainName)
	}
	runtime, _ := runtimes.Named(name) // any other name is a command's
	client := runtime.Headless
	if client.Command == "" {
		if _, err := exec.LookPath(name); err != nil && plainProgram.MatchString(name) && rest == "" {
			return nil, fmt.Errorf("%s is neither a program nor a client: %s", name, cue.Suggest(name, runtimes.Clients()))
		}
		w := &worker{name: plainName, role: role, args: append(process.Shell(), typed)}
		return w, r.confineWhole(ctx, w)
	}
	extra, err := shell.Fields(rest, os.Getenv)
	if err != nil {
		return nil, fmt.Errorf("read the arguments for %s: %w", name, err)
	}
	if client.Command, err = r.commandOf(ctx, runtime, role); err != nil {
		return nil, err
	}
	w := &worker{name: name, role: role, runtime: name, client: client, args: append(strings.Fields(client.Command), extra...)}
	if _, err := exec.LookPath(w.args[0]); err != nil {
		return nil, fmt.Errorf("%s is not installed, or not on the PATH", w.args[0])
	}
	return w, nil
}

// confineWhole has a worker started under a script's plan, since no hook sees the commands that it runs.
func (r *run) confineWhole(ctx context.Context, w *worker) error {
	rules, err := r.worktree.RulesInForce(ctx)
	if err != nil || !rules.Profile.Confines() {
		return err
	}
	uah, err := os.Executable()
	w.args = append([]string{uah, "exec", "--agent", "--"}, w.args...)
	return err
}

// commandOf starts a client in the way that gets its commands the best tier.
func (r *run) commandOf(ctx context.Context, runtime runtimes.Runtime, role string) (string, error) {
	client := runtime.Headless
	rules, err := r.worktree.RulesInForce(ctx)
	if err != nil {
		return "", err
	}
	switch confines := rules.Profile.Confines() && rules.Profile.Permissions.Mode != "observe"; {
	case confines && client.Launched != "" && confine.Available() == confine.Full:
		return client.Launched, nil
	case role == reviewing && client.ReadOnly != "":
		return client.ReadOnly, nil
	case confines && client.Sandboxed != "":
		if tier, err := install.Tier(ctx, r.worktree, runtime); err != nil || tier == install.RuntimeTier {
			return client.Sandboxed, err
		}
	}
	return client.Command, nil
}

var plainProgram = regexp.MustCompile(`^[a-z]+$`)

// session starts the worker afresh, and waits for it. Whatever it started ends with it.
// It returns the exit code, and an error only if the worker could not start.
func (w *worker) session(ctx context.Context, dir, prompt string, env []string) (runtimes.Report, int, error) {
	scratch, err := os.MkdirTemp("", "uah-run")
	if err != nil {
		return runtimes.Report{}, 0, err
	}
	defer os.RemoveAll(scratch)
	usageFile, args, stdin := filepath.Join(scratch, "usage.json"), slices.Clone(w.args), prompt
	for i, arg := range args {
		switch arg {
		case runtimes.PromptArgument:
			args[i], stdin = prompt, ""
		case runtimes.UsageArgument:
			args[i] = usageFile
		}
	}
	var stdout, stderr ending
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir, cmd.Env = dir, slices.Concat(tree.Environ(), env, []string{"PWD=" + dir})
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = strings.NewReader(stdin), &stdout, &stderr, gracePeriod
	cmd.SysProcAttr = process.OwnGroup()
	cmd.Cancel = func() error { return process.StopGroup(cmd.Process) }
	err = cmd.Run()
	if cmd.ProcessState == nil {
		return runtimes.Report{}, 0, errors.Join(context.Cause(ctx), fmt.Errorf("start %s: %w", w.name, err))
	}
	_ = process.KillGroup(cmd.Process) // usually nothing is left

	said := runtimes.Report{Answer: string(stdout)}
	if w.runtime != "" {
		usage, _ := os.ReadFile(usageFile) // most clients write none
		said = w.client.Report(string(stdout), string(usage))
	}
	if said.Failure == "" && !cmd.ProcessState.Success() {
		said.Failure = cmd.ProcessState.String() + ": " + lastLines(cmp.Or(strings.TrimSpace(string(stderr)), string(stdout)))
	}
	return said, cmd.ProcessState.ExitCode(), nil
}

// ending keeps the end of what is written to it.
type ending []byte

func (e *ending) Write(p []byte) (int, error) {
	if *e = append(*e, p...); len(*e) > 2*maxOutput {
		*e = append((*e)[:0], (*e)[len(*e)-maxOutput:]...)
	}
	return len(p), nil
}

// lastLines keeps whole lines, as half a secret would not be recognised.
func lastLines(text string) string {
	const lines = 5
	all := strings.Split(strings.TrimSpace(text), "\n")
	return strings.Join(all[max(len(all)-lines, 0):], " ")
}
