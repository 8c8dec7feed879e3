package supervise

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/internal/launch"
)

// notFound is a shell's exit code for a program that is not there.
const notFound = 127

// Intercept does the work of a stand-in, and ends the process, if this program was started as one.
func Intercept() {
	socket := os.Getenv(launch.ChannelVariable)
	if socket == "" {
		return
	}
	folder, name := filepath.Dir(socket), filepath.Base(os.Args[0])
	m := message{Argv: append([]string{name}, os.Args[1:]...), Hook: filepath.Dir(os.Args[0]) == filepath.Join(folder, launch.HooksFolder)}
	if _, err := os.Lstat(filepath.Join(folder, launch.ServedFolder, name)); err != nil && !m.Hook {
		return
	}
	r, err := send(socket, m)
	if m.Hook && err != nil {
		r = failure(fmt.Errorf("git's hook %s could not be run: %w", name, err))
	} else if err != nil || r.InPlace {
		os.Exit(becomeReal(name))
	}
	os.Exit(r.conclude())
}

// becomeReal runs the program that a stand-in stands for, under the plan that holds this process.
func becomeReal(name string) int {
	self, _ := os.Stat("/proc/self/exe")
	program, err := lookPath(name, os.Getenv("PATH"), func(file string) bool {
		info, err := os.Stat(file)
		return err == nil && !os.SameFile(info, self)
	})
	if err == nil {
		err = replaceProcess(program, append([]string{name}, os.Args[1:]...), os.Environ())
	}
	fmt.Fprintln(os.Stderr, "uah:", err)
	return notFound
}

// Forward has a command of uah run outside, if this process is confined and the channel takes that command.
// Otherwise it returns false, and the caller runs the command itself.
func Forward(args []string) (code int, done bool) {
	socket := os.Getenv(launch.ChannelVariable)
	if socket == "" || len(args) == 0 || args[0] == "exec" || slices.Contains(args, "--help") || slices.Contains(args, "-h") {
		return 0, false
	}
	m := message{Argv: []string{"uah"}}
	if dir, joined := strings.CutPrefix(args[0], "--directory="); joined {
		m.Dir, args = dir, args[1:]
	} else if len(args) > 1 && (args[0] == "-C" || args[0] == "--directory") {
		m.Dir, args = args[1], args[2:]
	}
	m.Argv = append(m.Argv, args...)
	r, err := send(socket, m)
	if errors.Is(err, errNoAnswer) {
		r = failure(err)
	} else if err != nil || r.InPlace {
		return 0, false
	}
	return r.conclude(), true
}

var errNoAnswer = errors.New("the supervisor of this command ended before it answered")

// conclude puts the outputs in place. This process does that, so the kernel holds them to its plan.
func (r reply) conclude() int {
	fmt.Fprint(os.Stderr, r.Say)
	for staged, wanted := range r.Outputs {
		content, err := os.ReadFile(staged)
		if errors.Is(err, fs.ErrNotExist) {
			continue // the command ended before it had a result
		}
		if err == nil {
			err = os.MkdirAll(filepath.Dir(wanted), 0o755)
		}
		if err == nil {
			err = os.WriteFile(wanted, content, 0o644)
		}
		if err != nil {
			fmt.Fprintln(os.Stderr, "uah: error:", err)
			r.Code = failed
		}
	}
	return r.Code
}

// become runs a command in this process's place. It returns only if that fails.
func become(argv, env []string) error {
	cmd := commandOn(argv, env)
	if cmd.Err != nil {
		return cmd.Err
	}
	return replaceProcess(cmd.Path, argv, env)
}
