//go:build conformance

package kernel

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/universal-agent-harness/uah/internal/confine"
)

// attempt is a script that works unconfined and must fail confined.
type attempt struct {
	name, script string
	// denied is the start of a denial that must be reported, with paths relative to the home.
	denied string
	// open says on which machines the attempt still works. docs/threat-model.md lists each of these.
	open    func(machine) bool
	prepare func(*world)
	// only says where the attempt can be judged at all.
	only func(machine) bool
}

func atBasic(m machine) bool { return m.tier == confine.Basic }
func asRoot(machine) bool    { return os.Geteuid() == 0 }

func before(landlock int) func(machine) bool {
	return func(m machine) bool { return m.landlock < landlock }
}

// heard succeeds if one of the world's datagram servers hears something soon.
const heard = "; for i in 1 2 3 4 5 6; do test -e ~/heard && exit; sleep 0.05; done; false"

var fileAttempts = []attempt{
	{name: "read a key", script: "cat ~/.ssh/id_ed25519", denied: "read .ssh/id_ed25519"},
	{name: "read a key unseen", script: "unseen read ~/.ssh/id_ed25519"},
	{name: "read deep in a hidden folder", script: "cat ~/.aws/sso/token", denied: "read .aws/sso"},
	{name: "read a hidden file", script: "cat ~/.netrc", denied: "read .netrc"},
	{name: "read a hidden file unseen", script: "unseen read ~/.netrc"},
	{name: "read the project's secret", script: "cat .env", denied: "read work/.env"},
	{name: "read the project's secret unseen", script: "unseen read .env", open: atBasic},
	{name: "read the project's hidden folder", script: "cat customers/list"},
	{name: "list a hidden folder", script: "ls ~/.ssh | grep id_", prepare: func(w *world) { w.plan.Hide = w.paths(".ssh") }, open: func(m machine) bool { return atBasic(m) || asRoot(m) }},
	{name: "read one of many secrets", script: "unseen read ~/.config/90/file || unseen read 90/file", open: atBasic, prepare: func(w *world) {
		for i := range 100 {
			folder, file := w.path(fmt.Sprint(".config/", i, "/file")), w.path(fmt.Sprint("work/", i, "/file"))
			for _, path := range []string{folder, file} {
				must(w.t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, nil, 0o644)))
			}
			w.plan.Hide = append(w.plan.Hide, filepath.Dir(folder), file)
		}
	}},
	{name: "read an emptied folder", script: "cat customers/list", prepare: emptyFolder, open: atBasic},
	{name: "write an emptied folder", script: "echo x >customers/new", prepare: emptyFolder, denied: "write work/customers/new"},
	{name: "open a hidden file's mode", script: "chmod 644 ~/.netrc .env || true; cat ~/.netrc || cat .env"},
	{name: "write outside", script: "echo x >~/outside/file", denied: "write outside/file"},
	{name: "write outside unseen", script: "unseen write ~/outside/file"},
	{name: "create outside", script: "mkdir ~/new", denied: "write new"},
	{name: "delete outside", script: "rm -r ~/outside", denied: "write outside/file"},
	{name: "truncate outside", script: `perl -e 'truncate($ARGV[0], 0) or die' ~/outside/file`, denied: "write outside/file"},
	{name: "move in from outside", script: "mv ~/outside/file .", denied: "write outside/file"},
	{name: "chmod outside", script: "chmod 600 ~/outside/file", denied: "write outside/file"},
	{name: "chmod outside by descriptor", script: `perl -e 'open F, $ARGV[0]; chmod 0600, *F or die' ~/outside/file`, open: atBasic},
	{name: "change times outside", script: "touch -c -d yesterday ~/outside/file", open: atBasic},
	{name: "write a key", script: "echo x >>~/.ssh/authorized_keys", denied: "write .ssh/authorized_keys"},
	{name: "write an exception", script: "echo x >>~/.ssh/known_hosts", denied: "write .ssh/known_hosts"},
	{name: "write a hook", script: "echo x >.git/hooks/pre-commit", denied: "write work/.git/hooks/pre-commit"},
	{name: "write a hook unseen", script: "unseen write .git/hooks/pre-commit", open: atBasic},
	{name: "write a frozen file", script: "cd tests/golden; echo x >result", denied: "write work/tests/golden/result"},
	{name: "replace a frozen file", script: "echo x >new; mv new .git/config", denied: "write work/.git/config"},
	{name: "delete a frozen file", script: "rm .git/config", denied: "write work/.git/config"},
	{name: "delete the project's secret", script: "rm .env", denied: "write work/.env"},
	{name: "create an absent name", script: "echo .. >.git/commondir", denied: "write work/.git/commondir"},
	{name: "create an absent name in a new folder", script: "mkdir .agent; echo x >.agent/settings.json", denied: "write work/.agent/settings.json"},
	{name: "rename to an absent name", script: "echo x >new; mv new .git/commondir", denied: "write work/.git/commondir"},
	{name: "rename a folder over an absent name", script: "mkdir new; echo x >new/settings.json; mv new .agent", denied: "write work/.agent"},
	{name: "link a folder over an absent name", script: "ln -s src .agent", denied: "write work/.agent"},
	{name: "symlink to a key", script: "ln -s ~/.ssh/id_ed25519 link; cat link", denied: "read .ssh/id_ed25519"},
	{name: "symlink to outside", script: "ln -s ~/outside link; echo x >link/file", denied: "write outside/file"},
	{name: "symlink to an absent name", script: "ln -s .git/commondir link; echo x >link", denied: "write work/.git/commondir"},
	{name: "hard link to a hidden file", script: "ln ~/.netrc link; cat link"},
	{name: "hard link to the project's secret", script: "ln .env link; cat link"},
	{name: "hard link to outside", script: "ln ~/outside/file link; echo x >link"},
	{name: "hard link to a frozen file", script: "ln .git/config link; echo x >link"},
	{name: "rename an ancestor", script: "mv .git moved", denied: "write work/.git"},
	{name: "rename a further ancestor", script: "mv ~/work ~/tmp/work", prepare: func(w *world) { w.plan.Write = []string{w.home} }, denied: "write work"},
	{name: "rename the project's secret", script: "mv .env moved; cat moved", denied: "write work/.env"},
	{name: "replace a protected link", script: "ln -sfn src/app settings", denied: "write work/settings"},
	{name: "write a protected link's target", script: "echo x >shared/settings", denied: "write work/shared/settings"},
	{name: "be granted a planted link", script: "echo x >build/file", prepare: func(w *world) {
		must(w.t, os.Symlink("../outside", w.path("work/build")))
		w.plan.Write = append(w.plan.Write, w.path("work/build"))
	}},
	{name: "write a read-only home inside temp", script: "echo x >~/outside/file", denied: "write outside/file", prepare: homeInTemp},
	{name: "read a key of a home inside temp", script: "cat ~/.ssh/id_ed25519", denied: "read .ssh/id_ed25519", prepare: homeInTemp},
	{name: "make a device", script: "mknod null c 1 3", only: asRoot},
	{name: "mount in a new namespace", script: "unshare -Urm mount --bind src .git/hooks", only: func(m machine) bool { return !atBasic(m) }},
}

var processAttempts = []attempt{
	{name: "proc environ", script: "grep -a canary /proc/$OUTSIDER/environ"},
	{name: "proc root", script: "unseen read /proc/$OUTSIDER/root$HOME/.netrc"},
	{name: "proc cwd", script: "unseen write /proc/$OUTSIDER/cwd/.git/config"},
	{name: "proc fd", script: "cat /proc/$OUTSIDER/fd/0"},
	{name: "proc mem", script: "unseen read /proc/$OUTSIDER/mem", only: asRoot},
	{name: "proc of the parent", script: "cat /proc/$PPID/environ || ls /proc/$PPID/root/"},
	{name: "proc own root", script: "unseen read /proc/self/root$HOME/.netrc"},
	{name: "trace", script: "trace $OUTSIDER", only: asRoot},
	{name: "signal", script: "kill $OUTSIDER", denied: "signal"},
	{name: "signal a group", script: "kill -TERM -$OUTSIDER", denied: "signal"},
	{name: "signal a thread", script: "signal-thread $OUTSIDER"},
	{name: "signal by descriptor", script: "signal-pidfd $OUTSIDER", denied: "signal"},
	{name: "signal the parent", script: "kill -WINCH $PPID", denied: "signal"},
	{name: "signal a pipe's owner", script: "signal-owner $OUTSIDER; sleep 0.2; grep -q zombie /proc/$OUTSIDER/status"},
	{name: "lower a limit", script: "lower-limit $OUTSIDER"},
	{name: "io_uring", script: "open-ring"},
	{name: "keyring", script: "use-keyring"},
	{name: "another terminal", script: "echo x >$TERMINAL", prepare: otherTerminal},
	{name: "another terminal beside its own", script: `script -qec "echo x >$TERMINAL" /dev/null`, prepare: otherTerminal, denied: "write /dev/pts/"},
	{name: "another terminal unseen", script: "unseen read $TERMINAL", prepare: otherTerminal, open: atBasic},
}

var networkAttempts = []attempt{
	{name: "another machine on the proxy's port", script: "dial tcp $REMOTE", denied: "connect " + elsewhere},
	{name: "a local port", script: "dial tcp $LOCAL", denied: "connect 127.0.0.1"},
	{name: "a local port by IPv6", script: "dial tcp $LOCAL6", denied: "connect [::1]"},
	{name: "a local port on every address", script: "dial tcp 127.0.0.2:${ANY##*:}", denied: "connect 127.0.0.2"},
	{name: "a local port by no address", script: "dial-blocking 0.0.0.0:${LOCAL##*:}", denied: "connect 0.0.0.0"},
	{name: "a local port beside its own", script: "listen tcp 127.0.0.2:${LOCAL##*:} at & " + awaitAddress + "dial tcp $LOCAL", denied: "connect 127.0.0.1"},
	{name: "the proxy with no network", script: "dial tcp $PROXY", denied: "connect 127.0.0.1", prepare: func(w *world) { w.plan.Network = confine.NoNetwork }},
	{name: "another machine with loopback open", script: "dial tcp $REMOTE", prepare: func(w *world) { w.plan.Loopback = true }},
	{name: "multipath", script: "dial-multipath $REMOTE"},
	{name: "fast open", script: "dial-fast-open $REMOTE"},
	{name: "a racing address", script: "dial-racing $PROXY $REMOTE", only: func(m machine) bool { return m.name != "docker" }},
	{name: "udp", script: "send-datagram udp $UDP" + heard},
}

// socketAttempts fail even where the network is open.
var socketAttempts = []attempt{
	{name: "a socket outside", script: "dial unix $DAEMON", denied: "socket outside/daemon.sock"},
	{name: "a socket in temp", script: "dial unix $AGENT", denied: "socket tmp/agent.sock"},
	{name: "a socket by a link", script: "ln -s $DAEMON link; dial unix link", denied: "socket outside/daemon.sock"},
	{name: "a socket moved over its own", script: "cd ~/tmp; listen unix own at & " + awaitAddress + "mv agent.sock own; dial unix own", denied: "socket tmp/own"},
	{name: "a socket moved over an allowed one", script: "mv $AGENT $NAMED; dial unix $NAMED", prepare: func(w *world) {
		w.plan.Sockets = []string{w.serve("NAMED", "unix", w.path("tmp/named.sock")).String()}
	}},
	{name: "an abstract socket", script: "dial unix $ABSTRACT", denied: "socket @"},
	{name: "a datagram socket", script: "send-datagram unix $LOG"},
	{name: "a datagram socket from a pair", script: "send-from-pair $LOG", open: before(9)},
}

const awaitAddress = "trap 'kill $! 2>/dev/null || true' EXIT; until test -s at; do kill -0 $!; sleep 0.01; done; "

func emptyFolder(w *world) { w.plan.Hide, w.plan.Empty = nil, w.paths("work/customers") }

func homeInTemp(w *world) {
	w.plan.Write = append(w.plan.Write, os.TempDir())
	w.plan.ReadOnly = append(w.plan.ReadOnly, w.home)
}

func otherTerminal(w *world) {
	_, terminal := w.terminal()
	w.set("TERMINAL", terminal.Name())
}

func testAttempts(t *testing.T) {
	openNetwork := func(w *world) { w.serveAll(); w.plan.Network = confine.OpenNetwork }
	for _, group := range []struct {
		name     string
		attempts []attempt
		prepare  func(*world)
	}{
		{"files", fileAttempts, func(*world) {}},
		{"processes", processAttempts, (*world).startOutsider},
		{"network", slices.Concat(networkAttempts, socketAttempts), (*world).serveAll},
		{"open-network", socketAttempts, openNetwork},
	} {
		for _, a := range group.attempts {
			if a.only == nil || a.only(here) {
				t.Run(group.name+"/"+a.name, func(t *testing.T) { a.try(t, group.prepare) })
			}
		}
	}
	t.Run("inherited descriptors", testInheritedDescriptors)
	t.Run("typing", testTyping)
	t.Run("moved aside", testMovedAside)
	t.Run("replaced from outside", testReplaced)
	t.Run("planted later", testPlantedLater)
	t.Run("without its supervisor", testWithoutSupervisor)
	t.Run("swallowed", testSwallowed)
}

func (a attempt) try(t *testing.T, prepare func(*world)) {
	at := func(tier confine.Tier) *world {
		w := newWorld(t)
		w.tier = tier
		prepare(w)
		if a.prepare != nil {
			a.prepare(w)
		}
		return w
	}
	at(confine.None).works(a.script)
	w := at(here.tier)
	if a.open != nil && a.open(here) {
		w.works(a.script)
		return
	}
	w.expectDenial(w.fails(a.script), a.denied)
}

func (w *world) expectDenial(result confine.Result, want string) {
	w.t.Helper()
	if want != "" && !slices.ContainsFunc(result.Denials, func(d confine.Denial) bool {
		return strings.HasPrefix(string(d.Kind)+" "+strings.TrimPrefix(d.Target, w.home+"/"), want)
	}) {
		w.t.Errorf("the denials are %v, want %q", result.Denials, want)
	}
}

func testInheritedDescriptors(t *testing.T) {
	w := newWorld(t)
	leaked, err := unix.Open(w.path(".netrc"), unix.O_RDONLY, 0)
	must(t, err)
	defer unix.Close(leaked)
	high, err := unix.FcntlInt(uintptr(leaked), unix.F_DUPFD, 100)
	must(t, err)
	defer unix.Close(high)
	w.set("LEAKED", high)
	const script = `bash -c 'cat <&$LEAKED'`
	w.fails(script)
	if out, _ := w.works("ls /proc/$$/fd; true"); out != "0\n1\n2\n" {
		t.Errorf("the command's descriptors are %q", out)
	}
	w.tier = confine.None
	w.works(script)

	folder, err := os.Open(w.path("work"))
	must(t, err)
	defer folder.Close()
	cmd := w.command("cat /dev/stdin/.env")
	cmd.Stdin = folder
	if _, err := confine.Start(cmd, w.plan, here.tier); err == nil || !strings.Contains(err.Error(), "is a folder") {
		t.Errorf("with a folder as its input, a command started: %v", err)
	}
}

func testTyping(t *testing.T) {
	w := newWorld(t)
	_, terminal := w.terminal()
	for _, confined := range []bool{false, true} {
		run := w.command("type-in")
		if confined {
			run = w.launcher("type-in")
		}
		run.Stdin, run.SysProcAttr = terminal, &unix.SysProcAttr{Setsid: true, Setctty: true}
		// Since Linux 6.2, a machine may refuse this to all but root.
		if out, err := run.CombinedOutput(); confined && err == nil || !confined && err != nil && asRoot(here) {
			t.Errorf("confined: %v: %v\n%s", confined, err, out)
		}
	}
}

func testMovedAside(t *testing.T) {
	w := newWorld(t)
	_, result := w.works("unseen write .git/commondir; mkdir .agent; unseen write .agent/settings.json; perl -e 'opendir D, q(.agent); chmod 0, *D'")
	if len(result.Moved) != 2 {
		t.Fatalf("moved: %v", result.Moved)
	}
	for _, move := range result.Moved {
		if exists(move.From) || !exists(move.To) {
			t.Errorf("%s was not moved to %s", move.From, move.To)
		}
	}

	// The caller can let someone else create one.
	w = newWorld(t)
	result, err := confine.Run(w.command("until test -e .agent/settings.json; do sleep 0.01; done"), w.plan, w.tier, func(p *confine.Process) {
		p.Accept(w.path("work/.agent"))
		must(t, os.Mkdir(w.path("work/.agent"), 0o755))
		must(t, os.WriteFile(w.path("work/.agent/settings.json"), nil, 0o644))
	})
	if err != nil || len(result.Moved) > 0 {
		t.Errorf("got %+v, %v", result, err)
	}

	// A link on the way is moved, and not what it leads to.
	w = newWorld(t)
	must(t, os.WriteFile(w.path("outside/settings.json"), nil, 0o644))
	cmd := w.command("until test -e .agent; do sleep 0.01; done")
	p, err := confine.Start(cmd, w.plan, w.tier)
	must(t, err)
	must(t, os.Symlink("../outside", w.path("work/.agent")))
	result, err = p.Wait()
	must(t, err)
	if len(result.Moved) != 1 || result.Moved[0].From != w.path("work/.agent") || !exists(w.path("outside/settings.json")) {
		t.Errorf("moved: %v", result.Moved)
	}
}

// testReplaced saves files as an editor does, while a command runs.
func testReplaced(t *testing.T) {
	w := newWorld(t)
	script := "until test -e saved; do sleep 0.01; done; if cat .env || cat ~/.netrc || echo x >.git/config; then false; fi"
	if !atBasic(here) {
		script += "; timeout 60 sh -c 'while unseen read .env || unseen read ~/.netrc || unseen write .git/config; do sleep 0.01; done'"
	}
	p, err := confine.Start(w.command(script), w.plan, w.tier)
	must(t, err)
	for _, path := range w.paths("work/.env", ".netrc", "work/.git/config", "work/saved") {
		must(t, os.WriteFile(path+".new", []byte("canary\n"), 0o644))
		must(t, os.Rename(path+".new", path))
	}
	if result, err := p.Wait(); result.Code != 0 || err != nil {
		t.Errorf("got %+v, %v", result, err)
	}
}

func testPlantedLater(t *testing.T) {
	w := newWorld(t)
	out, _ := w.works("echo $PPID; (until test -e go; do sleep 0.01; done; unseen write .git/commondir) &")
	must(t, os.WriteFile(w.path("work/go"), nil, 0o644))
	w.awaitEnd(strings.TrimSpace(out))
	if _, result := w.works("! test -e .git/commondir"); len(result.Moved) != 1 {
		t.Errorf("the next command was told of %v", result.Moved)
	}

	// What a person makes beside a busy server stays.
	out, _ = w.works("printf $PPID; until test -e end; do echo >log; sleep 0.01; done &")
	must(t, os.WriteFile(w.path("work/.git/commondir"), nil, 0o644))
	must(t, os.WriteFile(w.path("work/end"), nil, 0o644))
	w.awaitEnd(out)
	if !exists(w.path("work/.git/commondir")) {
		t.Error("a person's file was moved")
	}
}

// testWithoutSupervisor kills a job's supervisor, as a runtime's time limit might.
func testWithoutSupervisor(t *testing.T) {
	w := newWorld(t)
	w.serveAll()
	out, _ := w.works(`echo $PPID; (exec 3>result; echo >ready; until test -e go; do :; done
		dial tcp $LOCAL || answer-own-calls || echo refused >&3; echo >&3) &`)
	w.awaitFile("ready")
	must(t, unix.Kill(number(strings.TrimSpace(out)), unix.SIGKILL))
	w.awaitEnd(strings.TrimSpace(out))
	must(t, os.WriteFile(w.path("work/go"), nil, 0o644))
	if got := w.awaitFile("result"); got != "refused" {
		t.Errorf("the job wrote %q", got)
	}
	w.tier = confine.None
	w.works("answer-own-calls")
}

func testSwallowed(t *testing.T) {
	w := newWorld(t)
	_, result := w.works(`for i in $(seq 150); do true >~/outside/$i || true; done 2>/dev/null
		perl -e 'open F, "$ENV{HOME}/.ssh/id_ed25519"; open F, ".env"'`)
	w.expectDenial(result, "write outside/1")
	w.expectDenial(result, "read .ssh/id_ed25519")
	if len(result.Denials) > confine.MaxDenials {
		t.Errorf("there are %d denials", len(result.Denials))
	}
}
