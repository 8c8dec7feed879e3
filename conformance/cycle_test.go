//go:build unix

package conformance

import (
	"database/sql"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"
	_ "modernc.org/sqlite"
)

// kills is how many commands are killed halfway. The conformance tag raises it.
var kills = 12

const cycleGoal = `id: "task", outcome: "It works.", acceptance: [{id: "green", gate: "tests"}]`

// newCycleSite commits a profile whose only gate runs a shell line.
func newCycleSite(t *testing.T, gate, more string) *site {
	s := newSite(t, "")
	s.write(".uah/profile.cue", fmt.Sprintf(`gates: {
		tests: {plugin: "command", command: ["sh", "-c", %q]}
		secrets: enabled: false
		licence: enabled: false
	}
	%s`, gate, more))
	s.write(".gitignore", "/.uah/goal.cue\n")
	s.write(".uah/goal.cue", cycleGoal)
	s.shell("git add -A && git commit -q -m Start")
	return s
}

func (s *site) command(line string) *exec.Cmd {
	cmd := exec.Command("sh", "-c", line)
	cmd.Dir, cmd.Env = s.repo, s.env
	return cmd
}

func (s *site) shell(line string) string {
	s.t.Helper()
	out, err := s.command(line).CombinedOutput()
	if err != nil {
		s.t.Fatalf("%s: %v\n%s", line, err, out)
	}
	return string(out)
}

// cycle runs "uah cycle", and demands an exit code.
func (s *site) cycle(code int, args string) said {
	s.t.Helper()
	got := s.run("", append([]string{"uah", "cycle"}, strings.Fields(args)...)...)
	if got.code != code {
		s.t.Fatalf("uah cycle %s: want exit code %d, got %+v", args, code, got)
	}
	return got
}

func (s *site) status() gjson.Result {
	s.t.Helper()
	return gjson.Parse(s.cycle(0, "status --format json").stdout)
}

func TestOfThirtyTwoWorkersOneWinsTheLock(t *testing.T) {
	t.Parallel()
	s := newCycleSite(t, "true", "")
	for _, action := range []string{"start", "resume"} {
		codes := make([]int, 32)
		var racers sync.WaitGroup
		for i := range codes {
			racers.Go(func() { codes[i] = s.run("", "uah", "cycle", action, "--worker", fmt.Sprint("w", i)).code })
		}
		racers.Wait()
		winner := s.status().Get("worker").String()
		for i, code := range codes {
			if won := winner == fmt.Sprint("w", i); won && code != 0 || !won && code != 1 {
				t.Errorf("%s: %s has the lock, and w%d exited with %d", action, winner, i, code)
			}
		}
		s.cycle(0, "pause --reason quota --worker "+winner)
	}
	s.shell("uah log verify")
}

func TestAnApprovalIsUsedOnceUnderARace(t *testing.T) {
	t.Parallel()
	s := newSite(t, "")
	s.run(s.bash("npm publish"), "uah", "hook", "claude")
	id := gjson.Get(s.shell("uah approve --format json"), "requests.0.id").String()
	s.shell("COSIGN_PASSWORD=open-sesame uah approve --enrol " + id)
	answers := make([]said, 12)
	var racers sync.WaitGroup
	for i := range answers {
		racers.Go(func() { answers[i] = s.run(s.bash("npm publish"), "uah", "hook", "claude") })
	}
	racers.Wait()
	asked := 0
	for _, answer := range answers {
		if strings.Contains(answer.stdout, `"ask"`) {
			asked++
		} else if answer != (said{}) {
			t.Errorf("got %+v", answer)
		}
	}
	if asked != len(answers)-1 {
		t.Errorf("%d of %d calls were let through", len(answers)-asked, len(answers))
	}
}

func TestAVanishedWorkerIsTakenOverAndShutOut(t *testing.T) {
	t.Parallel()
	s := newCycleSite(t, "true", `cycle: lock: ttl: "200ms"`)
	s.cycle(0, "start --worker producer")
	for !s.status().Get("lock.expired").Bool() {
		time.Sleep(50 * time.Millisecond)
	}
	s.cycle(0, "resume --worker successor")
	s.cycle(0, "release --worker successor")
	if got := s.cycle(1, "advance --worker producer --note late"); !strings.Contains(got.stderr, "lock-lost") {
		t.Errorf("got %+v", got)
	}
	if log := s.cycle(0, "log").stdout; !strings.Contains(log, "took over from producer") {
		t.Errorf("the takeover is not in:\n%s", log)
	}
}

func TestAGateThatTimesOutIsNoPassAndKeepsTheLockAlive(t *testing.T) {
	t.Parallel()
	s := newCycleSite(t, "sleep 600", `extends: "minimal", gates: tests: timeout: "1s", cycle: lock: ttl: "400ms"`)
	s.cycle(0, "start --worker producer")
	s.cycle(0, "advance --worker producer --note done")
	s.cycle(2, "close --worker producer")
	if status := s.status(); status.Get("state").String() != "verify" || status.Get("corrections").Int() != 0 {
		t.Errorf("got %s", status)
	}
	if gjson.Get(s.shell("uah log --kind heartbeat --format json"), "events.#").Int() == 0 {
		t.Error("the lock was not renewed while the gate ran")
	}
}

func TestADamagedHistoryBlocksAndSaysWhere(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct{ change, where, afterwards string }{
		"edited":    {"UPDATE events SET payload = replace(payload, 'second', 'other') WHERE seq = 4", "event 4", "failed"},
		"reordered": {"UPDATE events SET seq = -seq WHERE seq IN (3, 4); UPDATE events SET seq = 7 + seq WHERE seq < 0", "event 3", "failed"},
		"dropped":   {"DELETE FROM events WHERE seq = 3", "event 3", "failed"},
		"disguised": {"UPDATE events SET kind = 'call' WHERE seq = 5", "event 5", "failed"},
		"truncated": {"DELETE FROM events WHERE seq > 3", "event 5", "paused"},
		"rules":     {"UPDATE rules SET content = replace(content, 'It works', 'Whatever')", "rules", "failed"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newCycleSite(t, "true", "")
			for _, step := range []string{"start", "advance --note first", "advance --note second", "pause --reason quota"} {
				s.cycle(0, step+" --worker producer")
			}
			db, err := sql.Open("sqlite", filepath.Join(s.repo, ".agentic-cycle", "journal.db"))
			if err == nil {
				_, err = db.Exec(test.change)
			}
			if err != nil || db.Close() != nil {
				t.Fatal(err)
			}
			if got := s.cycle(1, "resume --worker successor"); !strings.Contains(got.stderr, test.where) {
				t.Errorf("want %q in %+v", test.where, got)
			}
			s.cycle(1, "status")
			s.shell("uah log recover")
			status := s.status()
			if status.Get("state").String() != test.afterwards {
				t.Fatalf("got %s", status)
			}
			s.shell(status.Get("next.command").String() + " && uah log verify")
		})
	}
}

// The worker here does nothing but type what the status tells it to.
func TestKillingCommandsLosesNoAcknowledgedStep(t *testing.T) {
	t.Parallel()
	s := newCycleSite(t, "true", "")
	random := rand.New(rand.NewPCG(1, 2))
	took := map[string]time.Duration{}
	acknowledged := map[int64]string{}
	for killed, closed := 0, 0; killed < kills || closed == 0; {
		status := s.status()
		line, action := status.Get("next.command").String(), status.Get("next.action").String()
		switch state := status.Get("state").String(); {
		case state == "archived" && line == "uah goal new":
			s.shell(fmt.Sprintf("uah key show > ../key.pub && uah evidence verify %q --key ../key.pub --replay", status.Get("bundle")))
			s.write(".uah/goal.cue", cycleGoal)
			closed++
			continue
		case !strings.HasPrefix(line, "uah "):
			s.shell(line)
			continue
		case state == "implement":
			s.write("work.txt", status.Get("cycle").String())
		case state == "plan" && random.IntN(2) == 0:
			line, action = "uah cycle pause --reason quota --worker "+status.Get("next.worker").String(), "pause"
		}
		patience := time.Hour
		if killed < kills && random.IntN(3) > 0 {
			patience = time.Duration(random.Float64() * float64(max(took[action], 30*time.Millisecond)))
		}
		began := time.Now()
		if out, finished := s.runFor(patience, line+" --format json"); finished {
			took[action], acknowledged[out.Get("event").Int()] = time.Since(began), action
			continue
		}
		killed++
		if status = s.status(); status.Get("next.action").String() != "start" {
			s.cycle(0, "resume --worker "+status.Get("next.worker").String())
		}
	}
	delete(acknowledged, 0) // finishing an archive is no step of the worker's
	for _, step := range gjson.Get(s.cycle(0, "log --all --format json").stdout, "steps").Array() {
		if event := step.Get("event").Int(); acknowledged[event] == step.Get("action").String() {
			delete(acknowledged, event)
		}
	}
	if len(acknowledged) > 0 {
		t.Errorf("lost the steps %v", acknowledged)
	}
	s.shell("uah log verify")
}

// runFor sends SIGKILL to a command that takes longer than patience. One that ends by itself must succeed.
func (s *site) runFor(patience time.Duration, line string) (out gjson.Result, finished bool) {
	var stdout, stderr strings.Builder
	cmd := s.command("exec " + line)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Start(); err != nil {
		s.t.Fatal(err)
	}
	defer time.AfterFunc(patience, func() { _ = cmd.Process.Kill() }).Stop()
	if err := cmd.Wait(); err != nil && cmd.ProcessState.Exited() {
		s.t.Fatalf("%s: %v\n%s%s", line, err, &stdout, &stderr)
	}
	return gjson.Parse(stdout.String()), cmd.ProcessState.Exited()
}
