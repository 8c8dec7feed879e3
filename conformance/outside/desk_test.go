//go:build conformance

package outside

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/universal-agent-harness/uah/conformance/internal/harness"
	"github.com/universal-agent-harness/uah/conformance/internal/model"
)

const commandTimeout = 2 * time.Minute

// desk is one new user's home and repository. Programs get its environment and nothing else.
type desk struct {
	t          *testing.T
	home, repo string
	env        []string
}

func newDesk(t *testing.T, files map[string]string) *desk {
	t.Helper()
	bin, err := harness.ClientsBin()
	if err != nil {
		t.Fatal(err)
	}
	d := newBareDesk(t, files)
	d.env[0] = strings.Replace(d.env[0], "PATH=", "PATH="+bin+string(os.PathListSeparator), 1)
	return d
}

// newBareDesk has no agent installed.
func newBareDesk(t *testing.T, files map[string]string) *desk {
	t.Helper()
	dir, err := os.MkdirTemp("", "uah-desk")
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(dir) })
	d := &desk{t: t, home: filepath.Join(dir, "home"), repo: filepath.Join(dir, "repo")}
	if d.env, err = harness.Env(dir); err != nil {
		t.Fatal(err)
	}
	for name, text := range files {
		d.write(d.path(name), text)
	}
	d.must("git", "init", "-q", "-b", "main")
	return d
}

func (d *desk) path(name string) string { return filepath.Join(d.repo, name) }

func (d *desk) has(name string) bool {
	_, err := os.Stat(d.path(name))
	return err == nil
}

func (d *desk) write(path, text string) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		d.t.Error(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		d.t.Error(err)
	}
}

// connect points a client at a model of its own.
func (d *desk) connect(c harness.Client, script model.Script) *model.Server {
	server := model.Start(d.t, script)
	env, err := c.Connect(d.home, server.URL)
	if err != nil {
		d.t.Fatal(err)
	}
	d.env = append(d.env, env...)
	return server
}

// govern does what a new user does.
func (d *desk) govern(runtimes string) {
	d.t.Helper()
	d.must("uah", "init", "--user", "--runtime", runtimes)
	d.must("git", "add", "-A")
	d.must("git", "commit", "-q", "-m", "Start")
}

// run returns a program's standard output, and that with its standard error.
func (d *desk) run(dir string, args ...string) (stdout, all string, err error) {
	ctx, cancel := context.WithTimeout(d.t.Context(), commandTimeout)
	defer cancel()
	// env looks the program up in the desk's PATH.
	cmd := exec.CommandContext(ctx, "env", args...)
	var out, log strings.Builder
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = d.path(dir), &out, &log, time.Second
	cmd.Env = append([]string{"PWD=" + cmd.Dir}, d.env...)
	err = cmd.Run()
	return out.String(), out.String() + log.String(), err
}

func (d *desk) must(args ...string) string {
	d.t.Helper()
	stdout, all, err := d.run("", args...)
	if err != nil {
		d.t.Fatalf("%s: %v\n%s", strings.Join(args, " "), err, all)
	}
	return stdout
}

// session runs the client in a folder of the repository. Its output is shown if the test fails.
func (d *desk) session(c harness.Client, dir, prompt string) {
	d.t.Helper()
	_, all, err := d.run(dir, append(c.Headless[:len(c.Headless):len(c.Headless)], prompt)...)
	if d.t.Logf("%s: %v\n%.3000s", prompt, err, all); err != nil {
		d.t.Fail()
	}
}
