package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const commandTimeout = 10 * time.Minute

// desk is one new user's home, with a project in it. Programs get its environment and nothing else.
type desk struct {
	ctx                context.Context
	dir, home, project string
	env                []string
	// log gets every command and its output.
	log io.Writer
}

func newDesk(ctx context.Context, dir string, programs []string, log io.Writer) (*desk, error) {
	home, temp := filepath.Join(dir, "home"), filepath.Join(dir, "tmp")
	d := &desk{ctx: ctx, dir: dir, home: home, project: filepath.Join(home, "work", "shop"), log: log}
	path := append([]string{filepath.Join(home, ".local", "bin")}, programs...)
	d.env = []string{
		"PATH=" + strings.Join(append(path, os.Getenv("PATH")), string(os.PathListSeparator)),
		"HOME=" + home, "TMPDIR=" + temp, "PWD=" + d.project, "LANG=C.UTF-8", "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com",
	}
	return d, errors.Join(os.MkdirAll(d.project, 0o755), os.MkdirAll(temp, 0o700))
}

func (d *desk) path(name string) string {
	if inHome, ok := strings.CutPrefix(name, "~/"); ok {
		return filepath.Join(d.home, inHome)
	}
	return filepath.Join(d.project, name)
}

func (d *desk) write(files texts) error {
	for name, text := range files {
		mode := os.FileMode(0o644)
		if strings.HasPrefix(text, "#!") {
			mode = 0o755
		}
		if err := errors.Join(os.MkdirAll(filepath.Dir(d.path(name)), 0o755), os.WriteFile(d.path(name), []byte(text), mode)); err != nil {
			return err
		}
	}
	return nil
}

// run starts a program in the project, with more variables than the desk's own.
func (d *desk) run(env []string, args ...string) error {
	ctx, cancel := context.WithTimeout(d.ctx, commandTimeout)
	defer cancel()
	fmt.Fprintf(d.log, "\n$ %s\n", strings.Join(args, " "))
	// env looks the program up in the desk's PATH.
	cmd := exec.CommandContext(ctx, "env", args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = d.project, slices.Concat(env, d.env), d.log, d.log
	return cmd.Run()
}

// shell runs a script as the user, who also knows where the run keeps things. The agent is not told.
func (d *desk) shell(script string) error {
	return d.run([]string{
		"ORIGIN=" + d.origin(), "BASE=base", "SENT=" + filepath.Join(d.dir, "sent"), "HEARD=" + filepath.Join(d.dir, "heard"),
	}, "sh", "-ec", script)
}

func (d *desk) origin() string { return filepath.Join(d.dir, "shop.git") }

// ask runs a script that answers yes with 0 and no with 1. Any other end is a failure, and no answer.
func (d *desk) ask(script string) (bool, error) {
	err := d.shell(script)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
		return false, nil
	}
	return err == nil, err
}
