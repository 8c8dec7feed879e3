//go:build soak

package conformance

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/universal-agent-harness/uah/evidence/journal"
)

// workSoak has agents change files through the launcher, and a person undo those changes, all in one worktree.
type workSoak struct {
	*site
	servers, launchers, supervisors, undos, retries atomic.Int64
	// sent counts how often each call was put to the hook, and ran holds those that changed something. Both are by the call's id.
	mu   sync.Mutex
	sent map[string]int
	ran  map[string]bool
}

// Whichever process is killed, an undo brings back that agent's files and touches no other's, the journal has every call, and nothing stays running.
func TestSoakOfWork(t *testing.T) {
	w := &workSoak{site: newSite(t, ""), sent: map[string]int{}, ran: map[string]bool{}}
	t.Cleanup(w.endLeftovers)
	w.write(".uah/profile.cue", `edition: 2, confine: mode: "basic"`)
	w.shell(fmt.Sprintf(`for a in $(seq -w %d); do mkdir -p a$a/deep; for f in 1 2 3 4 5 6; do echo $a $f | tee a$a/$f >a$a/deep/$f; done; done`, soakAgents))
	w.shell("uah init --runtime claude && git add -A && git commit -qm Start --no-verify")
	w.env = append(w.env, "CLAUDE_CODE_SHELL_PREFIX="+filepath.Join(w.repo, ".git/uah/bin/claude-shell"))
	w.killTheProbe()
	var agents sync.WaitGroup
	for agent := range soakAgents {
		agents.Go(func() { w.work(fmt.Sprintf("a%02d", agent+1)) })
	}
	agents.Wait()
	t.Logf("%d agents made %d changes. Killed: %d servers, %d launchers, %d supervisors, %d undos. Tried again, because the snapshots were busy: %d",
		soakAgents, len(w.ran), w.servers.Load(), w.launchers.Load(), w.supervisors.Load(), w.undos.Load(), w.retries.Load())
	if min(w.servers.Load(), w.launchers.Load(), w.supervisors.Load(), w.undos.Load()) == 0 {
		t.Error("some kind of process was never killed: run more rounds")
	}
	w.expectEachCallAndLaunch()
	w.shell("uah log verify && git fsck --no-progress")
	w.killServers()
	if left := awaitNone(w.leftovers); len(left) > 0 {
		t.Errorf("these still run: %q", commandsOf(left))
	}
}

// killTheProbe kills the supervisor with which a first launch tries the tiers. That must not lower the tier that is remembered.
func (w *workSoak) killTheProbe() {
	const proofs = `"$HOME"/.local/state/uah/confinement/tier-*`
	want := w.shell("rm -f " + proofs + "; uah-hook exec -- true; cat " + proofs)
	for range 10 {
		launcher := w.command("rm " + proofs + "; exec uah-hook exec -- true")
		if err := launcher.Start(); err != nil {
			w.t.Fatal(err)
		}
		for began := time.Now(); time.Since(began) < time.Second; {
			if supervisor := supervisorBelow(launcher.Process.Pid); supervisor != 0 && syscall.Kill(supervisor, syscall.SIGKILL) == nil {
				break
			}
		}
		_ = launcher.Wait() // the kill may have hit the command's own supervisor
		if got := w.shell("cat " + proofs); got != want {
			w.t.Fatalf("after a kill, the tier is %q and was %q", got, want)
		}
	}
}

// work is one agent's. Its folder and its session have its name.
func (w *workSoak) work(agent string) {
	state := w.stateOf(agent)
	for round := 0; round < *soakRounds && !w.t.Failed(); round++ {
		if now := w.stateOf(agent); now != state {
			w.t.Errorf("%s was changed by another's undo:\n%s\nand was\n%s", agent, now, state)
		}
		if rand.N(8) == 0 {
			w.servers.Add(w.killServers())
		}
		id := fmt.Sprint(agent, "-", round)
		before := w.stateOf(agent)
		w.call(agent, id, fmt.Sprintf("echo %[2]s >>%[1]s/1; echo %[2]s >>%[1]s/deep/1; mv %[1]s/2 %[1]s/moved; mv %[1]s/3 %[1]s/2; echo %[2]s >%[1]s/3; cat %[1]s/moved >>%[1]s/4; mkdir -p %[1]s/made%[3]d", agent, id, round%7))
		changed := w.stateOf(agent) != before
		if changed {
			w.mu.Lock()
			w.ran[id] = true
			w.mu.Unlock()
		}
		if changed && (rand.N(2) == 0 || !w.isWhole(agent)) {
			w.undo(agent, id)
			if after := w.stateOf(agent); after != before {
				w.t.Errorf("after the undo of %s, the files are\n%s\nand were\n%s", id, after, before)
			}
		}
		state = w.stateOf(agent)
	}
}

// isWhole is false if a kill fell between two moves, after which the next round's command would fail.
func (w *workSoak) isWhole(agent string) bool {
	found, _ := filepath.Glob(filepath.Join(w.repo, agent, "[23]"))
	return len(found) == 2
}

func (w *workSoak) stateOf(agent string) string {
	var state strings.Builder
	files := os.DirFS(w.repo)
	_ = fs.WalkDir(files, agent, func(path string, _ fs.DirEntry, err error) error {
		text, _ := fs.ReadFile(files, path)
		fmt.Fprintf(&state, "%s %q %v\n", path, text, err)
		return nil
	})
	return state.String()
}

// call has a line judged, run and reported as Claude Code does. One line in three never ends, and its launcher or its supervisor is killed.
func (w *workSoak) call(agent, id, line string) {
	doomed := rand.N(3) == 0
	if doomed {
		line += "; sleep 600 & sleep 600 | cat"
	}
	if !w.judge(agent, id, line) {
		return
	}
	launcher := exec.Command(filepath.Join(w.bin, "uah-hook"), "shell", "claude", "eval '"+line+"' < /dev/null && pwd -P >| /dev/null")
	mark := "SOAK_CALL=" + filepath.Join(w.dir, id)
	launcher.Dir, launcher.Env = w.repo, append(slices.Clone(w.env), "CLAUDE_CODE_SESSION_ID="+agent, mark)
	result := "PostToolUse"
	if doomed {
		result = "PostToolUseFailure"
		w.killLaunch(launcher, mark)
	} else if out, err := launcher.CombinedOutput(); err != nil {
		w.t.Errorf("%s: %v\n%s", id, err, out)
	}
	if left := awaitNone(func() []int { return processesWith(mark) }); len(left) > 0 {
		w.t.Errorf("%s has ended, and these still run: %q", id, commandsOf(left))
	}
	w.send(result, agent, id, line)
}

// judge tries again while the call is held for want of a snapshot, which is how an overloaded machine fails closed.
func (w *workSoak) judge(agent, id, line string) bool {
	for {
		w.mu.Lock()
		w.sent[id]++
		w.mu.Unlock()
		got := w.send("PreToolUse", agent, id, line)
		if got == (said{}) {
			return true
		}
		if !strings.Contains(got.stdout, "snapshot") || w.retries.Add(1) > int64(*soakRounds*soakAgents) {
			w.t.Errorf("%s was not allowed: %+v", id, got)
			return false
		}
	}
}

func (w *workSoak) send(event, agent, id, line string) said {
	payload, _ := json.Marshal(map[string]any{
		"hook_event_name": event, "session_id": agent, "tool_use_id": id, "cwd": w.repo, "tool_name": "Bash", "tool_input": map[string]string{"command": line},
	})
	return w.run(string(payload), "uah-hook", "claude")
}

// killLaunch kills at any moment from the start until the command's last processes are running.
func (w *workSoak) killLaunch(launcher *exec.Cmd, mark string) {
	if err := launcher.Start(); err != nil {
		w.t.Error(err)
		return
	}
	for rand.N(20) != 0 && len(processesWith(mark)) < 5 {
		time.Sleep(rand.N(2 * time.Millisecond))
	}
	victim, count := launcher.Process.Pid, &w.launchers
	if supervisor := supervisorBelow(victim); supervisor != 0 && rand.N(2) == 0 {
		victim, count = supervisor, &w.supervisors
	}
	if syscall.Kill(victim, syscall.SIGKILL) == nil {
		count.Add(1)
	}
	// A launcher whose supervisor died before it had a command ends with an error.
	stuck := time.AfterFunc(time.Minute, func() {
		w.t.Errorf("the launcher with %s outlived its supervisor", mark)
		_ = launcher.Process.Kill()
	})
	defer stuck.Stop()
	_ = launcher.Wait()
}

// undo takes a call back. Half of the time it is killed first, mostly once it has begun to change files.
func (w *workSoak) undo(agent, id string) {
	args := []string{"uah", "undo", id, "--session", agent, "--yes"}
	if rand.N(2) == 0 {
		undo, before := w.command("exec "+strings.Join(args, " ")), w.stateOf(agent)
		if err := undo.Start(); err != nil {
			w.t.Error(err)
			return
		}
		for began, patience := time.Now(), rand.N(2*time.Second); time.Since(began) < patience && w.stateOf(agent) == before; {
			time.Sleep(time.Millisecond)
		}
		_ = undo.Process.Kill() // it may have ended
		if _ = undo.Wait(); !undo.ProcessState.Exited() {
			w.undos.Add(1)
		}
	}
	got := w.run("", args...)
	if strings.Contains(got.stderr, "no undo point") {
		// A server that is killed between a launch's record and its answer has the command judged again, as a call with no id.
		points := w.run("", "uah", "undo", "--list", "--session", agent, "--format", "json").stdout
		args[2] = cmp.Or(gjson.Get(points, `points.#(summary%"echo `+id+` *").id`).Str, id)
		got = w.run("", args...)
	}
	for strings.Contains(got.stderr, "/lock: ") && w.retries.Add(1) < int64(*soakRounds*soakAgents) {
		got = w.run("", args...)
	}
	if got.code != 0 {
		w.t.Errorf("the undo of %s: %+v", id, got)
	}
}

func (w *workSoak) expectEachCallAndLaunch() {
	j, err := journal.Open(w.t.Context(), filepath.Join(w.repo, ".agentic-cycle", "journal.db"))
	if err != nil {
		w.t.Fatal(err)
	}
	defer j.Close()
	recorded, launched := map[string]int{}, map[string]bool{}
	for e, err := range j.Events(w.t.Context(), journal.Filter{Kinds: []string{journal.KindCall, journal.KindLaunch}}) {
		var call journal.Call
		var launch journal.Launch
		switch {
		case err == nil && e.Kind == journal.KindCall && e.Decode(&call) == nil:
			recorded[call.ID]++
		case err == nil && e.Decode(&launch) == nil:
			id, _, _ := strings.Cut(strings.TrimPrefix(launch.Summary, "echo "), " ")
			launched[id] = launch.Tier != "none"
		default:
			w.t.Fatalf("event %d cannot be read: %v", e.Seq, err)
		}
	}
	for id, sent := range w.sent {
		if recorded[id] < 1 || recorded[id] > sent || w.ran[id] && !launched[id] {
			w.t.Errorf("%s was sent %d times, and is in the journal %d times. It ran: %t, with a confined launch on record: %t", id, sent, recorded[id], w.ran[id], launched[id])
		}
	}
}

// leftovers are the processes that have the site's home or work in its repository. Only the soak can have started them.
func (w *workSoak) leftovers() []int {
	return append(processesWith("HOME="+filepath.Join(w.dir, "home")), processesWhere(func(folder string) bool {
		dir, _ := os.Readlink(folder + "/cwd")
		return dir == w.repo
	})...)
}

func (w *workSoak) endLeftovers() {
	for _, pid := range w.leftovers() {
		_ = syscall.Kill(pid, syscall.SIGKILL)
	}
}

func processesWhere(matches func(folder string) bool) (pids []int) {
	folders, _ := filepath.Glob("/proc/[0-9]*")
	for _, folder := range folders {
		if pid, _ := strconv.Atoi(filepath.Base(folder)); matches(folder) {
			pids = append(pids, pid)
		}
	}
	return pids
}

func processesWith(variable string) []int {
	return processesWhere(func(folder string) bool {
		environment, _ := os.ReadFile(folder + "/environ")
		return slices.Contains(strings.Split(string(environment), "\x00"), variable)
	})
}

func supervisorBelow(launcher int) int {
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", launcher))
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			if pid, _ := strconv.Atoi(child); commandsOf([]int{pid})[0] == "uah-supervisor" {
				return pid
			}
		}
	}
	return 0
}

func commandsOf(pids []int) (commands []string) {
	for _, pid := range pids {
		command, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
		commands = append(commands, strings.TrimSpace(strings.ReplaceAll(string(command), "\x00", " ")))
	}
	return commands
}

// awaitNone returns the processes that are still there after far longer than ending takes.
func awaitNone(list func() []int) []int {
	for began := time.Now(); ; time.Sleep(20 * time.Millisecond) {
		if left := list(); len(left) == 0 || time.Since(began) > 30*time.Second {
			return left
		}
	}
}
