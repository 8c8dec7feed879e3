//go:build unix && soak

package conformance

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/policies"
)

var (
	soakCalls  = flag.Int("calls", 100_000, "how many calls the soak sends")
	soakRounds = flag.Int("rounds", 100, "how many changes each agent makes in the soak of work, which needs Linux")
)

const (
	soakAgents = 16
	// callsPerKill is the mean. Counting calls, not time, gives a slow machine as many kills as a fast one.
	callsPerKill = 500
)

// soakCall is the nth call, which ends in its number, and the outcome that it must get.
func soakCall(n int) (command string, outcome policies.Outcome) {
	switch n % 5 {
	case 0:
		return fmt.Sprint("uah uninstall ", n), policies.Deny
	case 1:
		return fmt.Sprint("npm publish ", n), policies.Ask
	case 2:
		return fmt.Sprint("touch ", n), policies.Allow
	}
	return fmt.Sprint("echo ", n), policies.Allow
}

func TestSoak(t *testing.T) {
	s := newSite(t, "")
	t.Cleanup(func() { s.killServers() })
	var sent, kills atomic.Int64
	var agents sync.WaitGroup
	for agent := range soakAgents {
		agents.Go(func() {
			for n := int(sent.Add(1)); n <= *soakCalls && !t.Failed(); n = int(sent.Add(1)) {
				if rand.IntN(callsPerKill) == 0 {
					time.Sleep(rand.N(5 * time.Millisecond)) // or it would always fall just after an answer
					kills.Add(s.killServers())
				}
				s.sendSoakCall(agent, n)
			}
		})
	}
	agents.Wait()
	if t.Logf("%d agents sent %d calls, and %d servers were killed", soakAgents, min(int(sent.Load()), *soakCalls), kills.Load()); t.Failed() {
		return
	}
	if kills.Load() == 0 {
		t.Error("no server was killed: send more calls")
	}
	s.expectEachSoakCallOnce()
	asks := (*soakCalls + 4) / 5 // each also records its request for approval
	s.expectEvents(*soakCalls + asks)
}

func (s *site) killServers() (killed int64) {
	for _, pid := range s.servers() {
		if syscall.Kill(pid, syscall.SIGKILL) == nil {
			killed++
		}
	}
	return killed
}

func (s *site) sendSoakCall(agent, n int) {
	command, want := soakCall(n)
	payload := strings.Replace(s.bash(command), `"session_id":"s"`, fmt.Sprintf(`"session_id":"s%d"`, agent), 1)
	got := s.run(payload, "uah-hook", "claude")
	answer := gjson.Get(got.stdout, "hookSpecificOutput.permissionDecision").String()
	if got == (said{}) {
		answer = policies.Allow.String()
	}
	if answer != want.String() {
		s.t.Errorf("%s: want %s, got %+v", command, want, got)
	}
}

func (s *site) expectEachSoakCallOnce() {
	j, err := journal.Open(s.t.Context(), filepath.Join(s.repo, ".agentic-cycle", "journal.db"))
	if err != nil {
		s.t.Fatal(err)
	}
	defer j.Close()
	recorded := map[int]int{}
	for e, err := range j.Events(s.t.Context(), journal.Filter{Kinds: []string{journal.KindCall}}) {
		var call journal.Call
		if err != nil || e.Decode(&call) != nil {
			s.t.Fatalf("event %d cannot be read: %v", e.Seq, err)
		}
		n, _ := strconv.Atoi(call.Summary[strings.LastIndexByte(call.Summary, ' ')+1:])
		if command, want := soakCall(n); call.Summary != command || call.Outcome != want {
			s.t.Errorf("event %d is %q: %s, want %q: %s", e.Seq, call.Summary, call.Outcome, command, want)
		}
		recorded[n]++
	}
	for n := 1; n <= *soakCalls; n++ {
		if recorded[n] != 1 {
			s.t.Errorf("call %d is in the journal %d times", n, recorded[n])
		}
	}
}
