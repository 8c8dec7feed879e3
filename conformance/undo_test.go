//go:build unix

package conformance

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"
)

// killedAtRandom starts a line, and kills it at some moment of the time that it usually takes.
func (s *site) killedAtRandom(line string, usual time.Duration) {
	cmd := s.command("exec " + line)
	if err := cmd.Start(); err != nil {
		s.t.Fatal(err)
	}
	time.Sleep(rand.N(usual))
	_ = cmd.Process.Kill() // it may have ended
	_ = cmd.Wait()
}

// Whenever the hook before a call, the hook after it or the undo itself is killed, the next undo brings everything back.
func TestUndoSurvivesKills(t *testing.T) {
	t.Parallel()
	s := newSite(t, "")
	const state = `find . -name .git -prune -o -name .agentic-cycle -prune -o -exec ls -ld {} + | awk '{print $1, $NF}' | sort; cat dir*/*`
	s.shell(`for d in 1 2 3 4 5 6; do mkdir -m 750 dir$d; for f in $(seq 15); do echo $d $f > dir$d/$f; done; done; git add dir1 dir2; git commit -qm Start`)
	usual := time.Second
	for round := range kills / 3 {
		for _, event := range []string{"pre_tool", "post_tool"} {
			s.write("../"+event, fmt.Sprintf(`{"version": 1, "event": %q, "session": "s", "call": {"id": "c%d", "kind": "shell", "command": "make"}}`, event, round))
		}
		s.shell(fmt.Sprintf(`for f in dir*/*; do echo person %d >> $f; done`, round))
		before := s.shell(state)
		s.killedAtRandom("uah hook universal < ../pre_tool", usual)
		s.shell(`uah hook universal < ../pre_tool; rm -r dir1 dir3 dir4; echo file > dir4; for f in dir*/*; do echo script > $f; done`)
		s.killedAtRandom("uah hook universal < ../post_tool", usual)
		undo := fmt.Sprintf("uah undo c%d --yes", round)
		s.killedAtRandom(undo, usual)
		began := time.Now()
		s.shell(undo)
		usual = max(time.Since(began), 100*time.Millisecond)
		if after := s.shell(state); after != before {
			t.Fatalf("round %d: the worktree is\n%s\nand was\n%s", round, after, before)
		}
	}
}
