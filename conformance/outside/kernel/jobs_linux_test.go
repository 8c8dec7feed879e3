//go:build conformance

package kernel

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/universal-agent-harness/uah/internal/confine"
)

func testJobs(t *testing.T) {
	for name, test := range map[string]func(*world){
		"death by a signal": deathBySignal, "a signal to the launcher": signalToLauncher, "a killed launcher": killedLauncher,
		"ignored signals": ignoredSignals, "its own group": ownGroup, "a background job": backgroundJob, "ending jobs": endingJobs,
		"a killed supervisor": killedSupervisor, "a dev server": devServer, "a terminal": inTerminal, "suspend and resume": suspendAndResume,
	} {
		t.Run(name, func(t *testing.T) { test(newWorld(t)) })
	}
}

func statusOf(cmd *exec.Cmd) syscall.WaitStatus { return cmd.ProcessState.Sys().(syscall.WaitStatus) }

func (w *world) awaitEnd(pid string) {
	w.t.Helper()
	w.await("the end of process "+pid, func() bool {
		status := statusText(pid)
		return status == "" || strings.Contains(status, "zombie")
	})
}

func statusText(pid string) string {
	status, _ := os.ReadFile("/proc/" + pid + "/status")
	return string(status)
}

func deathBySignal(w *world) {
	if _, result := w.run("kill -SEGV $$"); result.Code != 139 || result.Signal != syscall.SIGSEGV {
		w.t.Errorf("got %+v", result)
	}
	cmd := w.launcher("kill -INT $$")
	if err := cmd.Run(); statusOf(cmd).Signal() != syscall.SIGINT {
		w.t.Errorf("the launcher ended with %v", err)
	}
}

func signalToLauncher(w *world) {
	cmd := w.launcher("trap 'exit 9' TERM; echo >ready; while true; do sleep 0.02; done")
	must(w.t, cmd.Start())
	w.awaitFile("ready")
	must(w.t, cmd.Process.Signal(syscall.SIGTERM))
	if err := cmd.Wait(); statusOf(cmd).ExitStatus() != 9 {
		w.t.Errorf("the launcher ended with %v", err)
	}
}

func killedLauncher(w *world) {
	cmd := w.launcher("unseen write .git/commondir; setsid sleep 120 & echo $! >job; echo $$ >pid; exec sleep 120")
	must(w.t, cmd.Start())
	pid := w.awaitFile("pid")
	_, _ = cmd.Process.Kill(), cmd.Wait()
	w.awaitEnd(pid)
	w.awaitEnd(w.awaitFile("job"))
	w.await("the protected name to be moved", func() bool { return !exists(w.path("work/.git/commondir")) })
}

func killedSupervisor(w *world) {
	cmd := w.launcher("trap 'echo $PPID >supervisor' USR1; (sleep 120 & echo $! >job; wait) & while true; do sleep 0.02; done")
	must(w.t, cmd.Start())
	job := w.awaitFile("job")
	// The launcher passes a signal on only once it has heard that the command started.
	must(w.t, cmd.Process.Signal(syscall.SIGUSR1))
	must(w.t, syscall.Kill(number(w.awaitFile("supervisor")), syscall.SIGKILL))
	if err := cmd.Wait(); statusOf(cmd).Signal() != syscall.SIGKILL {
		w.t.Errorf("the launcher ended with %v", err)
	}
	w.awaitEnd(job)
}

func ignoredSignals(w *world) {
	const script = "grep -E '^Sig(Ign|Blk)' /proc/self/status; ulimit -n; umask"
	var outputs []string
	for _, inner := range []*exec.Cmd{w.command(script), w.launcher(script)} {
		cmd := exec.Command("sh", append([]string{"-c", `ulimit -Sn 300; umask 027; exec nohup "$@"`, "sh"}, inner.Args...)...)
		cmd.Dir, cmd.Env = inner.Dir, inner.Env
		out, err := cmd.CombinedOutput()
		must(w.t, err)
		outputs = append(outputs, string(out))
	}
	if outputs[0] != outputs[1] {
		w.t.Errorf("unconfined:\n%sconfined:\n%s", outputs[0], outputs[1])
	}
}

func ownGroup(w *world) {
	for _, group := range []string{"0", "-$$"} {
		cmd := w.launcher("sleep 120 & echo $! >pid; trap '' TERM; kill -TERM " + group + "; exit 4")
		cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		if err := cmd.Run(); statusOf(cmd).ExitStatus() != 4 {
			w.t.Errorf("after kill %s, the launcher ended with %v", group, err)
		}
		w.awaitEnd(w.awaitFile("pid"))
	}
}

func backgroundJob(w *world) {
	// Output returns only once nothing holds the pipe.
	out, err := w.launcher(`echo $PPID; (until test -e go; do sleep 0.02; done; cat ~/.netrc || echo refused >done) >/dev/null 2>&1 &`).Output()
	must(w.t, err)
	w.works("touch go")
	if got := w.awaitFile("done"); got != "refused" {
		w.t.Errorf("the job wrote %q", got)
	}
	w.awaitEnd(strings.TrimSpace(string(out))) // The supervisor leaves with the last job.
}

func endingJobs(w *world) {
	w.plan.EndJobs = true
	p, err := confine.Start(w.command("setsid sh -c 'echo $$ >pid; exec sleep 120' & sleep 120"), w.plan, w.tier)
	must(w.t, err)
	pid := w.awaitFile("pid")
	must(w.t, p.Signal(syscall.SIGKILL))
	result, err := p.Wait()
	must(w.t, err)
	if result.Jobs || result.Signal != syscall.SIGKILL || exists("/proc/"+pid) {
		w.t.Errorf("got %+v, and job %s exists: %v", result, pid, exists("/proc/"+pid))
	}
}

func devServer(w *world) {
	if _, result := w.works("listen tcp :0 at & echo $! >pid; listen unix dev.sock other & echo $! >>pid"); !result.Jobs {
		w.t.Error("no jobs were reported")
	}
	address := w.awaitFile("at")
	w.awaitFile("other")
	address = "127.0.0.1" + address[strings.LastIndex(address, ":"):]
	w.works("dial tcp " + address)
	w.works("dial unix dev.sock")
	browser, err := net.Dial("tcp", address)
	must(w.t, err)
	browser.Close()

	w.plan.Network = confine.NoNetwork
	w.fails("dial tcp " + address)
	w.plan.Network, w.plan.Session = confine.Proxied, "another"
	w.fails("dial tcp " + address + " || dial unix dev.sock || kill $(cat pid)")
	w.plan.Session = "one"
	w.works("kill -0 $(cat pid); kill $(head -1 pid); signal-pidfd $(tail -1 pid)")
	for pid := range strings.FieldsSeq(w.awaitFile("pid")) {
		w.awaitEnd(pid)
	}
}

// interactiveShell returns its terminal's name, and a function that types as a person would and waits for an answer.
func (w *world) interactiveShell() (name string, enter func(keys, answer string)) {
	keyboard, terminal := w.terminal()
	w.set("PS1", "ready> ")
	shell := exec.Command("bash", "--norc", "--noediting", "-i")
	shell.Dir, shell.Env = w.path("work"), w.launcher("").Env
	shell.Stdin, shell.Stdout, shell.Stderr = terminal, terminal, terminal
	shell.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	must(w.t, shell.Start())
	w.t.Cleanup(func() { _, _ = shell.Process.Kill(), shell.Wait() })
	w.expect(keyboard, "ready> ")
	return terminal.Name(), func(keys, answer string) {
		w.t.Helper()
		if keys == "fg\n" {
			w.await("the command to stop", func() bool { return strings.Contains(statusText(w.awaitFile("pid")), "stopped") })
		}
		fmt.Fprint(keyboard, keys)
		w.expect(keyboard, answer)
	}
}

func inTerminal(w *world) {
	name, enter := w.interactiveShell()
	enter("launch sh -c 'tty >/dev/tty; echo named >$(tty)'\n", name+"\r\nnamed")
	enter("launch count-interrupts\n", "counting")
	enter("\x03", "interrupts: 1")
	// Editors and pagers suspend themselves in each of these ways.
	for _, suspend := range []string{"kill -TSTP 0", "kill -STOP 0", "kill -TSTP $$", "exec raise-stop tgkill", "exec raise-stop tkill"} {
		enter("launch sh -c 'echo $$ >pid; "+suspend+"'\n", "Stopped")
		enter("fg\n", suspend+"'")
		enter("echo code $?\n", "code 0")
	}
	enter("launch env PS1=inner$((1)) bash --norc --noediting -i\n", "inner1")
	enter("sh -c 'echo sl$((3))ep; exec sleep 120'\n", "sl3ep")
	enter("\x1a", "Stopped")
	enter("kill -KILL %1; exec sh -c 'exit 6'\n", "ready> ")
	enter("echo code $?\n", "code 6")
}

// suspendAndResume goes round many times, since Ctrl-Z reaches the job's processes in no fixed order.
func suspendAndResume(w *world) {
	_, enter := w.interactiveShell()
	enter("launch sh -c 'echo $$ >pid; echo ask$((1))ng; while read a; do echo got $a; done'\n", "ask1ng")
	for range 300 {
		enter("\x1a", "Stopped")
		enter("fg\n", "done'")
		enter("this\n", "got this")
	}
	enter("\x04", "ready> ")
}
