// Package supervise runs one command for "uah exec" and "uah-hook exec". It asks the engine for the command's
// plan, has the launcher start it, answers its channel while it runs, and then prints what it was refused.
//
// uah-hook imports it, so it must not import net or crypto.
package supervise

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/universal-agent-harness/uah/internal/confine"
	"github.com/universal-agent-harness/uah/internal/launch"
)

// NotStarted is the exit code when the command could not or may not start.
const NotStarted = 125

// Prelude goes before the agent's own line, where a shell's start-up files may have reset PATH.
const Prelude = `[ -z "${` + launch.ServedVariable + `-}" ] || PATH="$` + launch.ServedVariable + `:$PATH"; `

// Call is a command to run.
type Call struct {
	// Runtime and Session name the agent's conversation, if they are known.
	Runtime, Session string
	// Line is the text that a hook has judged. Without one, Argv is judged now, and confined whatever the edition.
	Line string
	Argv []string
	// Write lists the files that a client's own wrapper writes.
	Write []string
	// Agent marks a worker of "uah run" that has no hooks. It gets a script's plan, and is not judged.
	Agent bool
}

// supervisor is the one process that stays outside while a command runs.
type supervisor struct {
	// uah is the path of that program.
	uah string
	// request holds what every question to the engine says.
	request launch.Request
	line    *launched
	process atomic.Pointer[confine.Process]

	mu     sync.Mutex
	denied []launch.Denial
	// notes say why a program was not served. They matter only if something is then denied.
	notes []string
	proxy *proxy
}

// Run runs the command in this process's folder, with its environment and streams, and returns its exit code.
// It does not return if the command was interrupted, or if nothing confines it: the process then ends as the command does.
func Run(uah string, call Call) int {
	if len(call.Argv) == 0 {
		return notStarted(errors.New("there is no command to run\nnext: uah exec -- COMMAND"))
	}
	if os.Getenv(launch.ChannelVariable) != "" {
		return notStarted(become(call.Argv, os.Environ())) // the plan around this process holds it already
	}
	dir, err := os.Getwd()
	if err != nil {
		return notStarted(err)
	}
	s := &supervisor{uah: uah, request: launch.Request{
		Dir: dir, Runtime: call.Runtime, Session: call.Session, Env: os.Environ(), Tier: string(confine.Available()),
	}}
	standby := confine.StandBy(confine.Tier(s.request.Tier))
	request := s.request
	request.Step, request.Folder, request.Line, request.Argv = launch.Start, newFolder(), call.Line, call.Argv
	request.Agent = call.Agent
	for _, file := range call.Write {
		if absolute, err := filepath.Abs(file); err == nil {
			request.Write = append(request.Write, absolute)
		}
	}
	order, err := ask(uah, request)
	switch {
	case err != nil:
		return notStarted(err)
	case order.Plan == nil:
		fmt.Fprint(os.Stderr, order.Say)
		return NotStarted
	case order.Plan.Tier == string(confine.None) && !order.Finish:
		standby.Dismiss()
		return notStarted(become(call.Argv, os.Environ()))
	}
	s.line = &launched{supervisor: s, order: order, folder: request.Folder}
	result, err := s.runLine(standby, call.Argv)
	if err != nil {
		return notStarted(err)
	}
	if result.Signal != 0 {
		result.Exit()
	}
	return result.Code
}

func notStarted(err error) int {
	fmt.Fprintln(os.Stderr, "uah: error:", err)
	return NotStarted
}

func (s *supervisor) runLine(standby *confine.Standby, argv []string) (confine.Result, error) {
	defer s.line.close()
	if err := s.line.open(); err != nil {
		return confine.Result{}, err
	}
	cmd := commandOn(argv, s.line.env)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	result, err := standby.Run(cmd, s.line.kernelPlan(s.line.order.Plan), confine.Tier(s.line.order.Plan.Tier), s.process.Store)
	if cmd.Process == nil {
		s.stopProxy(0)
		return result, err
	}
	s.note(result)
	jobs := 0
	if result.Jobs {
		jobs = cmd.Process.Pid
	}
	s.report(argv, s.stopProxy(jobs), result.Code != 0)
	return result, err
}

// commandOn prepares a command whose program is looked for on its own PATH, where served programs come first.
func commandOn(argv, env []string) *exec.Cmd {
	cmd := &exec.Cmd{Path: argv[0], Args: argv, Env: env}
	if !strings.ContainsRune(argv[0], filepath.Separator) {
		cmd.Path, cmd.Err = lookPath(argv[0], launch.Getenv(env, "PATH"), func(string) bool { return true })
	}
	return cmd
}

// lookPath searches as a shell does, so that a relative folder on PATH counts too.
func lookPath(name, path string, wanted func(file string) bool) (string, error) {
	for _, dir := range filepath.SplitList(path) {
		file := filepath.Join(dir, name)
		if !filepath.IsAbs(file) {
			file = "./" + file
		}
		if found, err := exec.LookPath(file); err == nil && wanted(found) {
			return found, nil
		}
	}
	return "", &exec.Error{Name: name, Err: exec.ErrNotFound}
}

// note adds a command's denials to the line's.
func (s *supervisor) note(result confine.Result) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.denied = append(s.denied, launch.DenialsOf(result)...)
}

// report has the denials journalled, and prints what the engine makes of them. Most commands have none.
func (s *supervisor) report(argv []string, usedProxy, failed bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.denied) == 0 && !usedProxy && !s.line.order.Finish && (!failed || !s.line.order.Explain) {
		return
	}
	request := s.request
	request.Step, request.Launch, request.Denied, request.Failed = launch.End, s.line.order.Launch, s.denied, failed
	request.Finish, request.Argv, request.In = s.line.order.Finish, argv, s.request.Dir
	request.Dir = s.line.order.Root // the command may have removed its own folder
	order, err := ask(s.uah, request)
	if err != nil {
		fmt.Fprintln(os.Stderr, "uah: error: the command's denials could not be journalled:", err)
	} else if order.Say != "" {
		fmt.Fprint(os.Stderr, strings.Join(slices.Compact(s.notes), "")+order.Say)
	}
}
