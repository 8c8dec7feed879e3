package supervise

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/universal-agent-harness/uah/internal/confine"
	"github.com/universal-agent-harness/uah/internal/launch"
)

// message is what a program inside a launch sends on its channel. None of it is trusted.
type message struct {
	// Hook marks a hook that a served git hands back.
	Hook bool     `json:"hook,omitempty"`
	Argv []string `json:"argv"`
	Dir  string   `json:"dir"`
	Env  []string `json:"env"`

	streams [3]*os.File
	// gone is closed when the sender has ended.
	gone <-chan struct{}
}

// reply says how the program ended, or that the sender is to run it itself.
type reply struct {
	InPlace bool   `json:"in_place,omitempty"`
	Say     string `json:"say,omitempty"`
	Code    int    `json:"code"`
	// Outputs maps each file that the sender is to copy to its place.
	Outputs map[string]string `json:"outputs,omitempty"`
}

// The exit codes of a program that was refused, and of one that could not be run. They are uah's own.
const (
	refused = 1
	failed  = 2
)

func failure(err error) reply { return reply{Say: "uah: error: " + err.Error() + "\n", Code: failed} }

func (l *launched) answer(m message) reply {
	switch {
	case len(m.Argv) == 0:
		return reply{InPlace: true}
	case m.Hook && l.caller != nil:
		return l.runHook(m)
	}
	request := l.request
	request.Step, request.Launch, request.Argv, request.In, request.Folder = launch.Serve, l.order.Launch, m.Argv, m.Dir, newFolder()
	request.Dir = l.order.Root
	request.Changed = slices.DeleteFunc(slices.Clone(m.Env), func(variable string) bool { return slices.Contains(l.env, variable) })
	if m.Argv[0] == "uah" {
		request.Folder = filepath.Join(l.folder, filepath.Base(request.Folder)) // the caller must be able to read its outputs
	}
	order, err := ask(l.uah, request)
	switch {
	case err != nil:
		return failure(err)
	case order.InPlace:
		l.mu.Lock()
		defer l.mu.Unlock()
		l.notes = append(l.notes, order.Say)
		return reply{InPlace: true}
	case order.Failed:
		return reply{Say: order.Say, Code: failed}
	case order.Plan == nil:
		return reply{Say: order.Say, Code: refused}
	}
	served := &launched{supervisor: l.supervisor, order: order, folder: request.Folder, caller: l, callerEnv: m.Env}
	return served.run(m)
}

// run runs a served program on its caller's streams.
func (l *launched) run(m message) reply {
	order := l.order
	defer l.close()
	if err := l.open(); err != nil {
		return failure(err)
	}
	cmd := commandOn(order.Argv, l.env)
	cmd.Dir = order.Dir
	absent := slices.DeleteFunc(slices.Clone(l.line.order.Plan.Absent), exists)
	r := l.wait(cmd, l.kernelPlan(order.Plan), order.Plan.Tier, m)
	// A checkout may bring a protected name. The line's launcher must not then move it aside.
	if made := slices.DeleteFunc(absent, func(path string) bool { return !exists(path) }); len(made) > 0 && l.process.Load() != nil {
		l.process.Load().Accept(made...)
	}
	r.Outputs = order.Outputs
	return r
}

// findHook runs the hook that git would have run, if there is one.
const findHook = `hook=$(git rev-parse --git-path "hooks/$0") && if [ -x "$hook" ]; then case $hook in /*) ;; *) hook=./$hook;; esac; exec "$hook" "$@"; fi`

// runHook runs a git hook as the command that started git would have: under its plan, and in its environment.
func (l *launched) runHook(m message) reply {
	// A test that a hook runs may make repositories of its own, which GIT_DIR would turn into this one.
	set := slices.DeleteFunc(slices.Clone(m.Env), func(variable string) bool {
		name := launch.NameOf(variable)
		isOwn := name == "GIT_DIR" || name == "GIT_WORK_TREE" || strings.HasPrefix(name, "GIT_CONFIG_") && name != "GIT_CONFIG_PARAMETERS"
		return isOwn || !strings.HasPrefix(name, "GIT_") || slices.Contains(l.env, variable)
	})
	plan, argv := l.caller.order.Plan, slices.Concat([]string{"/bin/sh", "-c", findHook}, m.Argv)
	if m.Argv[0] == launch.ReceivePack {
		plan, argv = cmp.Or(l.order.Receiver, plan), slices.Concat([]string{"/bin/sh", "-c", `exec git receive-pack "$@"`}, m.Argv)
	}
	cmd := commandOn(argv, launch.Environ(l.callerEnv, nil, set))
	cmd.Dir = m.Dir
	return l.wait(cmd, l.caller.kernelPlan(plan), plan.Tier, m)
}

// wait runs a command until it ends, or the program that asked for it does.
func (s *supervisor) wait(cmd *exec.Cmd, plan confine.Plan, tier string, m message) reply {
	cmd.Stdin, cmd.Stdout, cmd.Stderr = m.streams[0], m.streams[1], m.streams[2]
	started, err := confine.Start(cmd, plan, confine.Tier(tier))
	if err != nil {
		return failure(err)
	}
	ended := make(chan struct{})
	defer close(ended)
	go func() {
		select {
		case <-m.gone:
			_ = started.Signal(syscall.SIGTERM) // it may have just ended
		case <-ended:
		}
	}()
	result, err := started.Wait()
	if s.note(result); err != nil {
		return failure(err)
	}
	return reply{Code: result.Code}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
