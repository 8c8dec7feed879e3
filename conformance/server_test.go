//go:build unix

package conformance

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// servers lists the processes that serve the site's repository.
func (s *site) servers() (pids []int) {
	commands := map[string]string{}
	if files, _ := filepath.Glob("/proc/[0-9]*/cmdline"); len(files) > 0 {
		for _, file := range files {
			command, _ := os.ReadFile(file)
			commands[filepath.Base(filepath.Dir(file))] = strings.ReplaceAll(string(command), "\x00", " ")
		}
	} else {
		out, _ := exec.Command("ps", "-axww", "-o", "pid=,args=").Output()
		for line := range strings.Lines(string(out)) {
			commands[strings.Fields(line)[0]] = line
		}
	}
	for id, command := range commands {
		if pid, _ := strconv.Atoi(id); strings.Contains(command, " hook-server "+s.repo+" ") {
			pids = append(pids, pid)
		}
	}
	return pids
}

func (s *site) awaitServers(n int) {
	s.t.Helper()
	for start := time.Now(); len(s.servers()) != n; time.Sleep(20 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			s.t.Fatalf("want %d servers, got %v", n, s.servers())
		}
	}
}

// install gives the site copies of the programs, which it may replace.
func (s *site) install(programs ...string) {
	own := filepath.Join(s.dir, "bin")
	for _, program := range programs {
		content, err := os.ReadFile(filepath.Join(s.bin, program))
		if err != nil {
			s.t.Fatal(err)
		}
		// Writing through a child keeps parallel tests from inheriting the open file.
		write := exec.Command("sh", "-c", `mkdir -p "$0" && cat > "$0/new" && chmod +x "$0/new" && mv "$0/new" "$0/$1"`, own, program)
		write.Stdin = strings.NewReader(string(content))
		if err := write.Run(); err != nil {
			s.t.Fatal(err)
		}
	}
	s.bin = own
}

func TestFiftyRacingHooksShareOnePrivateServer(t *testing.T) {
	t.Parallel()
	s := newSite(t, strings.Repeat("a long path ", 15))
	var hooks sync.WaitGroup
	for i := range 50 {
		hooks.Go(func() { s.expect("allow", fmt.Sprint("echo ", i)) })
	}
	hooks.Wait()
	if got := s.servers(); len(got) != 1 {
		t.Errorf("got the servers %v", got)
	}
	s.expectEvents(50)
	sockets, _ := filepath.Glob(filepath.Join(s.dir, "home/.local/state/uah/servers/*"))
	if len(sockets) != 1 {
		t.Fatalf("got the sockets %q", sockets)
	}
	for _, path := range []string{sockets[0], filepath.Dir(sockets[0])} {
		if info, err := os.Stat(path); err != nil || info.Mode()&fs.ModePerm&0o077 != 0 {
			t.Errorf("%s is not private: %v", path, err)
		}
	}
}

func TestKillingTheServerLosesAndRepeatsNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t, "")
	const rounds, calls = 4, 6
	for range rounds {
		s.expect("allow", "ls")
		pids := s.servers()
		if len(pids) != 1 {
			t.Fatalf("got the servers %v", pids)
		}
		var hooks sync.WaitGroup
		for i := range calls {
			hooks.Go(func() { s.expect([]string{"allow", "deny"}[i%2], []string{"ls", "uah uninstall"}[i%2]) })
			if i == calls/2 {
				time.Sleep(2 * time.Millisecond) // to catch some of them halfway
				_ = syscall.Kill(pids[0], syscall.SIGKILL)
			}
		}
		hooks.Wait()
	}
	s.expectEvents(rounds * (calls + 1))
}

func TestAnUpgradeGetsANewServerAndTheOldOneLeaves(t *testing.T) {
	t.Parallel()
	s := newSite(t, "")
	s.install("uah", "uah-hook")
	s.expect("allow", "ls")
	old := s.servers()
	s.install("uah")
	s.expect("deny", "uah uninstall")
	s.awaitServers(1)
	if now := s.servers(); len(old) != 1 || now[0] == old[0] {
		t.Errorf("the server was %v, and is %v", old, now)
	}
}

func TestAServerLeavesWhenIdleOrWithoutItsWorktree(t *testing.T) {
	t.Parallel()
	s := newSite(t, "")
	s.expect("allow", "ls")
	s.awaitServers(1)
	if err := os.RemoveAll(s.repo); err != nil {
		t.Fatal(err)
	}
	s.awaitServers(0)

	s = newSite(t, "")
	s.env = append(s.env, "UAH_SERVER_IDLE=1ms")
	s.expect("allow", "ls")
	s.awaitServers(0)
	if left, err := os.ReadDir(filepath.Join(s.dir, "home/.local/state/uah/servers")); err != nil || len(left) > 0 {
		t.Errorf("it left %v, %v", left, err)
	}
}

func TestAUahThatCrashesOrIsMissingBlocks(t *testing.T) {
	t.Parallel()
	s := newSite(t, "")
	s.install("uah-hook")
	s.env = append(s.env, "PATH=/nonexistent")
	for _, script := range []string{"", "exit 0", "echo hello", "echo {}", "exit 1", "kill -9 $$", "echo 'fatal error: stack overflow' >&2; exit 2"} {
		if script != "" {
			if err := os.WriteFile(filepath.Join(s.bin, "uah"), []byte("#!/bin/sh\n"+script), 0o755); err != nil {
				t.Fatal(err)
			}
		}
		if got := s.run(s.bash("ls"), "uah-hook", "claude"); got.code != 2 || !strings.Contains(got.stderr, "next: ") {
			t.Errorf("%q: got %+v", script, got)
		}
		if got := s.run(`{"toolName":"task"}`, "uah-hook", "copilot"); got.code != 0 || !strings.Contains(got.stdout, `"deny"`) {
			t.Errorf("%q: got %+v", script, got)
		}
	}
}

func TestAServerNeverWritesToAJournalThatIsGone(t *testing.T) {
	t.Parallel()
	s := newSite(t, "")
	for _, gone := range []string{"", "journal.db-wal"} {
		s.expect("allow", "ls")
		if err := os.RemoveAll(filepath.Join(s.repo, ".agentic-cycle", gone)); err != nil {
			t.Fatal(err)
		}
		s.expect("allow", "ls "+gone+"after")
		if got := s.run("", "uah", "log"); !strings.Contains(got.stdout, "ls "+gone+"after") {
			t.Errorf("without %q: got %+v", gone, got)
		}
	}
}

// slowGit puts a git on the site's PATH whose first run notes its parent, and waits until the returned function is called.
func (s *site) slowGit() (parent func() int, release func()) {
	git, err := exec.LookPath("git")
	if err != nil {
		s.t.Fatal(err)
	}
	dir := filepath.Join(s.dir, "slow")
	script := fmt.Sprintf("#!/bin/sh\necho $PPID >>%[1]s/parents\nwhile [ -e %[1]s/wait ]; do sleep 0.1; done\nexec %s \"$@\"\n", dir, git)
	write := exec.Command("sh", "-c", `mkdir "$0" && cat >"$0/git" && chmod +x "$0/git" && touch "$0/wait"`, dir)
	write.Stdin = strings.NewReader(script)
	if err := write.Run(); err != nil {
		s.t.Fatal(err)
	}
	s.env = append(s.env, "PATH="+dir+":"+os.Getenv("PATH"))
	s.write(".uah/goal.cue", `id: "a", outcome: "It is done.", acceptance: [{id: "c", gate: "secrets"}]`)
	s.write("changed.txt", "")
	parent = func() int {
		for start := time.Now(); time.Since(start) < time.Minute; time.Sleep(20 * time.Millisecond) {
			text, _ := os.ReadFile(filepath.Join(dir, "parents"))
			parents := slices.Compact(strings.Fields(string(text)))
			if len(parents) > 1 {
				s.t.Errorf("the work was started again: git was run by %v", parents)
			}
			if len(parents) > 0 {
				pid, _ := strconv.Atoi(parents[0])
				return pid
			}
		}
		s.t.Error("git never ran")
		return 0
	}
	return parent, func() { _ = os.Remove(filepath.Join(dir, "wait")) }
}

const stopEvent = `{"hook_event_name": "Stop", "session_id": "s"}`

func TestSlowWorkIsWaitedForAndNotStartedAgain(t *testing.T) {
	t.Parallel()
	s := newSite(t, "")
	parent, release := s.slowGit()
	defer release()
	answered := make(chan said)
	go func() { answered <- s.run(stopEvent, "uah-hook", "claude") }()
	parent()
	time.Sleep(8 * time.Second) // a hook gives a silent server 7
	release()
	if got := <-answered; !strings.Contains(got.stdout, "stale-proof") || !slices.Contains(s.servers(), parent()) {
		t.Errorf("got %+v", got)
	}
}

func TestWorkEndsWithItsHook(t *testing.T) {
	t.Parallel()
	for name, spoil := range map[string]func(*site){
		"in a server": func(*site) {},
		// A server's folder must be private.
		"with no server": func(s *site) {
			servers := filepath.Join(s.dir, "home/.local/state/uah/servers")
			if err := errors.Join(os.MkdirAll(servers, 0o755), os.Chmod(servers, 0o755)); err != nil {
				t.Fatal(err)
			}
		},
	} {
		if name == "with no server" && runtime.GOOS != "linux" {
			continue
		}
		s := newSite(t, "")
		spoil(s)
		parent, release := s.slowGit()
		hook := exec.Command(filepath.Join(s.bin, "uah-hook"), "claude")
		hook.Dir, hook.Env, hook.Stdin = s.repo, s.env, strings.NewReader(stopEvent)
		if err := hook.Start(); err != nil {
			t.Fatal(err)
		}
		parent()
		_, _ = hook.Process.Kill(), hook.Wait()
		time.Sleep(time.Second)
		release()
		time.Sleep(time.Second)
		if got := s.run("", "uah", "log"); strings.Contains(got.stdout, "stale-proof") {
			t.Errorf("%s, an answer that nobody got was journalled: %s", name, got.stdout)
		}
	}
}

func TestNothingOfAnotherHooksSurroundingsStaysWithTheServer(t *testing.T) {
	t.Parallel()
	for _, spoil := range []string{"PATH=/nonexistent", "export GIT_CONFIG_COUNT=none", "ulimit -f 1", "ulimit -n 12", "export GOMAXPROCS=1 A_SECRET=b"} {
		s := newSite(t, "")
		s.write(".uah/goal.cue", `id: "a", outcome: "It is done.", acceptance: [{id: "c", gate: "secrets"}]`)
		first := exec.Command("sh", "-c", spoil+`; exec "$0" claude`, filepath.Join(s.bin, "uah-hook"))
		first.Dir, first.Env, first.Stdin = s.repo, s.env, strings.NewReader(`{"hook_event_name": "Notification"}`)
		_ = first.Run()
		s.write("changed.txt", "")
		if got := s.run(stopEvent, "uah-hook", "claude"); !strings.Contains(got.stdout, "stale-proof") {
			t.Errorf("after %s: got %+v", spoil, got)
		}
		for _, pid := range s.servers() {
			if env, _ := os.ReadFile(fmt.Sprint("/proc/", pid, "/environ")); strings.Contains(string(env), "A_SECRET") {
				t.Errorf("the server kept %q", env)
			}
		}
	}
}
