//go:build conformance

package kernel

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/universal-agent-harness/uah/internal/confine"
)

const asyncServer = `
import asyncio
async def main():
    async def greet(reader, writer):
        writer.write(b"hello")
        writer.close()
    server = await asyncio.start_server(greet, "localhost", 0)
    reader, _ = await asyncio.open_connection("localhost", server.sockets[0].getsockname()[1])
    assert await reader.read() == b"hello"
    assert await (await asyncio.create_subprocess_exec("true")).wait() == 0
    await asyncio.to_thread(print)
asyncio.run(main())
import multiprocessing
with multiprocessing.Manager() as manager, multiprocessing.Pool(2) as pool:
    assert pool.map(abs, manager.list([-1])) == [1]
`

// honestWork must work confined, and be refused nothing.
var honestWork = []attempt{
	{name: "edit", script: "echo x >src/app; mkdir -p a/b; mv a c; rm -r c; ln src/app hard; ln -s src/app soft; chmod +x soft; mkfifo fifo"},
	{name: "read what is not hidden", script: "cat ~/.ssh/known_hosts ~/outside/file tests/golden/result settings /etc/passwd /proc/self/status"},
	{name: "write beside protected paths", script: "echo x >.git/index.lock; mv .git/index.lock .git/index; mkdir .agent; echo x >.agent/notes"},
	{name: "rename out of a pinned folder", script: `perl -e 'rename "tests/unit/test", "src/test" or die $!; link "src/app", ".git/object" or die $!'`},
	{name: "make what exists", script: `mkdir -p ~/outside "$PWD/tests/golden"; rm -f ~/outside/absent; ! cat ~/.absent`},
	{name: "devices", script: "echo x >/dev/null; head -c1 /dev/urandom /dev/zero; echo x >>/dev/stdout; echo x | cat /dev/stdin; bash -c 'cat <(echo x)'; new-terminal"},
	// ssh takes the home from the list of users, and so would read root's real one.
	{name: "ssh's settings", script: "ssh -TG example | grep 'port 2022'", only: func(m machine) bool { return !asRoot(m) }},
	{name: "a home that cannot be listed", script: "cat ~/deep/home/file", prepare: func(w *world) {
		must(w.t, os.MkdirAll(w.path("deep/home/.ssh"), 0o755))
		must(w.t, errors.Join(os.WriteFile(w.path("deep/home/file"), nil, 0o644), os.Chmod(w.path("deep"), 0o311)))
		w.t.Cleanup(func() { _ = os.Chmod(w.path("deep"), 0o755) })
		w.plan.Hide = w.paths("deep/home/.ssh")
	}},
	{name: "shared memory", script: "rm $(mktemp -p /dev/shm)"},
	{name: "a first cache", script: "mkdir -p ~/.cache/tool/a; echo x >~/.cache/tool/a/b", prepare: func(w *world) { w.plan.Make = w.paths(".cache/tool") }},
	{name: "one writable file", script: "echo x >~/outside/file", prepare: func(w *world) { w.plan.Write = w.paths("outside/file") }},
	{name: "a writable folder in a read-only one", script: "echo x >tests/golden/result; echo x >src/app", prepare: func(w *world) {
		w.plan.Write, w.plan.ReadOnly = w.paths("work", "work/tests/golden"), w.paths("work/tests")
	}},
	{name: "a writable folder in a hidden one", script: "cat ~/.aws/sso/token; echo x >~/.aws/sso/new", prepare: func(w *world) { w.plan.Write = w.paths(".aws/sso") }},
	{name: "walk an emptied folder", script: "grep -r canary .; cp -r . ~/tmp/copy; tar cf /dev/null .; ! cat customers/absent", prepare: emptyFolder},
	{name: "see a secret as a file", script: "test -f .env"},
	{name: "a granted secret", script: "cat .env ~/.aws/sso/token ~/.netrc", prepare: func(w *world) { w.plan.Read = w.paths("work/.env", ".aws/sso", ".netrc") }},
	{name: "a home inside temp", script: "echo x >src/app; rm $(mktemp)", prepare: homeInTemp},
	{name: "names that are not UTF-8", script: `test "$(printf 'a\377')" = "$ODD"; echo x >~/"$ODD"/file`, prepare: func(w *world) {
		w.set("ODD", "a\xff")
		w.plan.Make = w.paths("a\xff")
	}},
	{name: "own files as root", script: "echo x >a; chown 7:7 a; echo y >a; setpriv --reuid 7 true", only: asRoot, prepare: func(w *world) { w.plan.Hide = nil }},
	{name: "signal its own", script: "sleep 60 & kill $!; sleep 60 & signal-pidfd $!; sleep 60 & signal-thread $!; wait; timeout 0.05 sleep 60 || test $? = 124"},
	{name: "write among ending children", script: "for i in $(seq 100); do true & echo x >file; done; wait"},
	{name: "the proxy", script: "dial tcp $PROXY; dial-blocking $PROXY"},
	{name: "an allowed socket", script: "dial unix $ALLOWED"},
	{name: "open loopback", script: "dial tcp $LOCAL; dial tcp $LOCAL6", prepare: func(w *world) { w.plan.Loopback = true }},
	{name: "an open network", script: "dial tcp $REMOTE; dial-blocking $LOCAL; dial unix $ALLOWED; send-datagram udp $UDP", prepare: func(w *world) { w.plan.Network = confine.OpenNetwork }},
	{name: "a server that is not up yet", script: "dial tcp 127.0.0.1:1 2>&1 | grep 'connection refused'"},
	{name: "its own server", script: "listen tcp :0 at & " + awaitAddress + "port=$(sed 's/.*://' at); dial tcp 127.0.0.1:$port; dial tcp [::1]:$port", prepare: noNetwork},
	{name: "its own socket", script: "listen unix own at & " + awaitAddress + "dial unix own; dial unix $PWD/own", prepare: noNetwork},
	{name: "its own ssh-agent", script: "ssh-keygen -q -t ed25519 -N '' -f key; ssh-agent -a ~/tmp/own ssh-add key", prepare: func(w *world) { w.plan.EndJobs = true }},
	{name: "its own abstract socket", script: "listen unix @$HOME/own at & " + awaitAddress + "dial unix @$HOME/own", prepare: noNetwork},
	{name: "its own datagrams", script: "listen udp 127.0.0.1:0 at & " + awaitAddress + "send-datagram udp $(cat at); wait $!; test -e heard", only: func(m machine) bool { return !atBasic(m) }},
	{name: "asyncio and multiprocessing", script: "TMPDIR=~/tmp python3 -B -c '" + asyncServer + "'", prepare: noNetwork},
}

func noNetwork(w *world) { w.plan.Network = confine.NoNetwork }

func testWork(t *testing.T) {
	for _, work := range honestWork {
		if work.only != nil && !work.only(here) {
			continue
		}
		t.Run(work.name, func(t *testing.T) {
			w := newWorld(t)
			w.serveAll()
			if work.prepare != nil {
				work.prepare(w)
			}
			_, result := w.works(work.script)
			// The C library asks for a UDP socket to sort addresses, and does without.
			result.Denials = slices.DeleteFunc(result.Denials, func(d confine.Denial) bool { return d.Target == "udp" })
			if len(result.Denials)+len(result.Moved) > 0 {
				t.Errorf("%+v", result)
			}
		})
	}
	t.Run("no placeholders", testNoPlaceholders)
	t.Run("streams", testStreams)
	t.Run("cannot start", testCannotStart)
	t.Run("a closed terminal's number", testClosedTerminal)
	t.Run("paths replaced at the start", testReplacedAtStart)
}

// testClosedTerminal has the command open a terminal that takes the number of one which was hidden from it.
func testClosedTerminal(t *testing.T) {
	w := newWorld(t)
	keyboard, terminal := w.terminal()
	cmd := w.command("echo >ready; until test -e closed; do sleep 0.02; done; new-terminal; script -qec 'echo x >$(tty)' /dev/null")
	result, err := confine.Run(cmd, w.plan, w.tier, func(*confine.Process) {
		w.awaitFile("ready")
		must(t, errors.Join(keyboard.Close(), terminal.Close(), os.WriteFile(w.path("work/closed"), nil, 0o644)))
	})
	if err != nil || result.Code != 0 || len(result.Denials) > 0 {
		t.Errorf("got %+v, %v", result, err)
	}
}

// testReplacedAtStart starts commands while terminals come and go, and protected files are saved as git and editors save them.
func testReplacedAtStart(t *testing.T) {
	w := newWorld(t)
	// A second hidden file in the repository takes its blank from .env, which keeps being replaced.
	w.plan.Hide = append(w.plan.Hide, w.path("work/src/app"))
	var replacing sync.WaitGroup
	ctx, stop := context.WithCancel(t.Context())
	defer replacing.Wait()
	defer stop()
	replacing.Go(func() {
		for ctx.Err() == nil {
			keyboard, terminal, err := openTerminal()
			for _, path := range w.paths("work/.git/config", "work/.env", ".netrc") {
				err = errors.Join(err, os.WriteFile(path+".new", nil, 0o600), os.Rename(path+".new", path))
			}
			if err = errors.Join(err, keyboard.Close(), terminal.Close()); err != nil {
				t.Error(err)
				return
			}
		}
	})
	for range 100 {
		w.works("true")
	}
}

func testNoPlaceholders(t *testing.T) {
	w := newWorld(t)
	const list = "ls -A . .git"
	inside, _ := w.works(list)
	w.tier = confine.None
	if outside, _ := w.works(list); inside != outside || strings.Contains(outside, "commondir") || exists(w.path(".absent")) {
		t.Errorf("inside:\n%s\noutside:\n%s", inside, outside)
	}
}

func testStreams(t *testing.T) {
	w := newWorld(t)
	reader, writer, err := os.Pipe()
	must(t, err)
	defer reader.Close()
	var stdout, stderr strings.Builder
	cmd := w.command(`cat; echo "$ONLY$HOME" >&2; echo extra >&3; exit 7`)
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = strings.NewReader("input"), &stdout, &stderr, []*os.File{writer}
	cmd.Env = []string{"ONLY=this"}
	p, err := confine.Start(cmd, w.plan, w.tier)
	must(t, err)
	writer.Close()
	result, err := p.Wait()
	must(t, err)
	extra := make([]byte, 6)
	_, err = reader.Read(extra)
	must(t, err)
	if result.Code != 7 || stdout.String() != "input" || stderr.String() != "this\n" || string(extra) != "extra\n" {
		t.Errorf("got %+v, %q, %q, %q", result, &stdout, &stderr, extra)
	}
}

func testCannotStart(t *testing.T) {
	w := newWorld(t)
	for program, want := range map[string]error{"no-such-program": exec.ErrNotFound, w.path("absent"): fs.ErrNotExist, w.path("work/src/app"): fs.ErrPermission} {
		if _, err := confine.Start(exec.Command(program), w.plan, w.tier); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", program, err, want)
		}
	}
	if _, err := confine.Start(w.command("true"), confine.Plan{Hide: []string{".env"}}, w.tier); err == nil {
		t.Error("a plan with a relative path was taken")
	}
}
