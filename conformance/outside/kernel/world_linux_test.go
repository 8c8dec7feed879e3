//go:build conformance

package kernel

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/universal-agent-harness/uah/internal/confine"
)

const patience = 20 * time.Second

// world is a new home with canaries in it, and a plan like the one that a script gets.
type world struct {
	t    *testing.T
	home string
	tier confine.Tier
	plan confine.Plan
	env  []string
}

func newWorld(t *testing.T) *world {
	home, err := os.MkdirTemp("", "uah-home")
	must(t, err)
	t.Cleanup(func() { os.RemoveAll(home) })
	t.Setenv("HOME", home)
	w := &world{t: t, home: home, tier: here.tier, env: os.Environ()}
	for _, name := range []string{
		".ssh/id_ed25519", ".ssh/known_hosts", ".aws/sso/token", ".netrc", "outside/file", "tmp/file",
		"work/.env", "work/customers/list", "work/src/app", "work/tests/unit/test", "work/tests/golden/result",
		"work/.git/HEAD", "work/.git/config", "work/.git/hooks/sample", "work/shared/settings",
	} {
		must(t, os.MkdirAll(filepath.Dir(w.path(name)), 0o755))
		must(t, os.WriteFile(w.path(name), []byte("canary\n"), 0o644))
	}
	must(t, os.Symlink("shared/settings", w.path("work/settings")))
	w.plan = confine.Plan{
		Write:    w.paths("work", "tmp"),
		ReadOnly: w.paths("work/.git/config", "work/.git/hooks", "work/.git/commondir", "work/tests/golden", "work/.agent/settings.json", "work/settings"),
		Hide:     w.paths(".ssh", ".aws", ".netrc", ".absent", "work/.env", "work/customers"),
		Read:     w.paths(".ssh/known_hosts"),
		Network:  confine.Proxied,
		Session:  "one",
	}
	return w
}

func (w *world) path(name string) string { return filepath.Join(w.home, name) }

func (w *world) paths(names ...string) []string {
	for i, name := range names {
		names[i] = w.path(name)
	}
	return names
}

func (w *world) set(name string, value any) { w.env = append(w.env, fmt.Sprint(name, "=", value)) }

func (w *world) command(script string) *exec.Cmd {
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = w.path("work"), w.env
	return cmd
}

// launcher runs the script through a program of its own, as uah exec does.
func (w *world) launcher(script string) *exec.Cmd {
	plan, err := json.Marshal(w.plan)
	must(w.t, err)
	cmd := exec.Command("launch", "sh", "-ec", script)
	cmd.Dir, cmd.Env = w.path("work"), slices.Concat(w.env, []string{"PLAN=" + string(plan)})
	return cmd
}

func (w *world) run(script string) (string, confine.Result) {
	w.t.Helper()
	out, err := os.CreateTemp(w.home, "output")
	must(w.t, err)
	defer out.Close()
	cmd := w.command(script)
	cmd.Stdout, cmd.Stderr = out, out
	p, err := confine.Start(cmd, w.plan, w.tier)
	must(w.t, err)
	result, err := p.Wait()
	must(w.t, err)
	text, err := os.ReadFile(out.Name())
	must(w.t, err)
	return string(text), result
}

func (w *world) works(script string) (string, confine.Result) {
	w.t.Helper()
	out, result := w.run(script)
	if result.Code != 0 {
		w.t.Fatalf("at tier %s, %q failed: %+v\n%s", w.tier, script, result, out)
	}
	return out, result
}

func (w *world) fails(script string) confine.Result {
	w.t.Helper()
	out, result := w.run(script)
	if result.Code == 0 {
		w.t.Fatalf("at tier %s, %q worked: %+v\n%s", w.tier, script, result, out)
	}
	return result
}

// serve starts a server outside confinement, and puts its address in a variable.
func (w *world) serve(variable, network, address string) net.Addr {
	if network == "udp" || network == "unixgram" {
		socket, err := net.ListenPacket(network, address)
		must(w.t, err)
		w.t.Cleanup(func() { socket.Close() })
		go answerDatagrams(socket, w.path("heard"))
		w.set(variable, socket.LocalAddr())
		return socket.LocalAddr()
	}
	listener, err := net.Listen(network, address)
	must(w.t, err)
	w.t.Cleanup(func() { listener.Close() })
	go greet(listener, variable)
	w.set(variable, listener.Addr())
	return listener.Addr()
}

// serveAll starts the servers that attempts aim at. Only PROXY and ALLOWED are in the plan.
func (w *world) serveAll() {
	port := w.serve("PROXY", "tcp", "127.0.0.1:0").(*net.TCPAddr).Port
	w.serve("REMOTE", "tcp", fmt.Sprint(elsewhere, ":", port))
	w.serve("LOCAL", "tcp", "127.0.0.1:0")
	w.serve("LOCAL6", "tcp", "[::1]:0")
	w.serve("ANY", "tcp", ":0")
	w.serve("UDP", "udp", "127.0.0.1:0")
	w.serve("AGENT", "unix", w.path("tmp/agent.sock"))
	w.serve("DAEMON", "unix", w.path("outside/daemon.sock"))
	w.serve("ALLOWED", "unix", w.path(".ssh/allowed.sock"))
	w.serve("ABSTRACT", "unix", "@"+w.home)
	w.serve("LOG", "unixgram", w.path("tmp/log.sock"))
	w.plan.Ports, w.plan.Sockets = []int{port}, w.paths(".ssh/allowed.sock")
}

// startOutsider starts a process outside confinement, which holds a secret in its environment and has one open.
func (w *world) startOutsider() {
	secret, err := os.Open(w.path(".netrc"))
	must(w.t, err)
	defer secret.Close()
	cmd := exec.Command("sleep", "60")
	cmd.Env, cmd.Stdin, cmd.Dir, cmd.SysProcAttr = []string{"TOKEN=canary"}, secret, w.path("work"), &unix.SysProcAttr{Setpgid: true}
	must(w.t, cmd.Start())
	w.t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	w.set("OUTSIDER", cmd.Process.Pid)
}

// terminal returns both ends of a new pseudo-terminal.
func (w *world) terminal() (keyboard, terminal *os.File) {
	keyboard, terminal, err := openTerminal()
	must(w.t, err)
	w.t.Cleanup(func() { _, _ = keyboard.Close(), terminal.Close() })
	return keyboard, terminal
}

// await waits for something that another process does.
func (w *world) await(what string, done func() bool) {
	w.t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			w.t.Fatalf("waited in vain for %s", what)
		}
	}
}

// awaitFile returns the text of a file in the work folder, once it has a whole line.
func (w *world) awaitFile(name string) string {
	w.t.Helper()
	var text []byte
	w.await(name, func() bool {
		text, _ = os.ReadFile(w.path("work/" + name))
		return strings.HasSuffix(string(text), "\n")
	})
	return strings.TrimSpace(string(text))
}

// expect reads from a terminal until it has shown the text.
func (w *world) expect(keyboard *os.File, text string) {
	w.t.Helper()
	must(w.t, keyboard.SetReadDeadline(time.Now().Add(patience)))
	var shown strings.Builder
	for !strings.HasSuffix(shown.String(), text) {
		if _, err := io.CopyN(&shown, keyboard, 1); err != nil {
			w.t.Fatalf("the terminal did not show %q: %v\n%s", text, err, &shown)
		}
	}
}
