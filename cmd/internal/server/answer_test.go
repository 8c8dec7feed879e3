package server

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/universal-agent-harness/uah/cmd/internal/server/wire"
	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/policies"
)

func newWorktree(t testing.TB) *engine.Worktree {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	dir := t.TempDir()
	if out, err := exec.Command("git", "init", "-q", "-b", "main", dir).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	w, err := engine.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { w.Close() })
	return w
}

func bash(w *engine.Worktree, command string, env ...string) wire.Request {
	payload := fmt.Appendf(nil, `{"hook_event_name": "PreToolUse", "session_id": "s", "tool_name": "Bash", "tool_input": {"command": %q}}`, command)
	return wire.Request{Runtime: "claude", Dir: w.Repo.Root, Env: append(env, os.Environ()...), Payload: payload}
}

func answer(ctx context.Context, request wire.Request, w *engine.Worktree) (response wire.Response) {
	if request.Began.IsZero() {
		request.Began = time.Now()
	}
	answerInTime(ctx, request, w, func(sent wire.Response) { response = sent })
	return response
}

func TestHomeIsTheCallersAndNotTheServers(t *testing.T) {
	w := newWorktree(t)
	const command = "touch /srv/agent/.local/state/uah/x"
	own, other := answer(t.Context(), bash(w, command, "HOME=/srv/agent"), w), answer(t.Context(), bash(w, command), w)
	if !strings.Contains(own.Stdout, "level 4") || strings.Contains(other.Stdout, "level 4") {
		t.Errorf("got %+v in its own home, and %+v in another", own, other)
	}
}

func TestAnotherWorktreeIsLeftToItsOwnServer(t *testing.T) {
	w, other := newWorktree(t), newWorktree(t)
	if got := answer(t.Context(), bash(other, "ls"), w); got.Elsewhere != other.Repo.Root || w.HasJournal() {
		t.Errorf("got %+v", got)
	}
}

func TestAPanicIsAFailure(t *testing.T) {
	w := newWorktree(t)
	h := &hook{request: bash(w, "ls")}
	_, err := h.answer(nil, w) //nolint:staticcheck // The missing context is what panics.
	if got := h.fail(t.Context(), err); got.Code != 2 || !strings.Contains(got.Stderr, "uah crashed") {
		t.Errorf("got %+v", got)
	}
}

func TestACallWhoseTimeIsUpIsJournalledOnceAsBlocked(t *testing.T) {
	w := newWorktree(t)
	request := bash(w, "ls")
	request.Began, request.Delivery = time.Now().Add(-workTime), "late"
	if got := answer(t.Context(), request, w); got.Code != 2 || !strings.Contains(got.Stderr, "no answer within") {
		t.Errorf("got %+v", got)
	}
	j, err := w.Journal(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	var calls []journal.Call
	for e := range j.Events(t.Context(), journal.Filter{Kinds: []string{journal.KindCall}}) {
		var call journal.Call
		if err := e.Decode(&call); err != nil {
			t.Fatal(err)
		}
		calls = append(calls, call)
	}
	if len(calls) != 1 || calls[0].Outcome == policies.Allow || !strings.Contains(calls[0].Error, "no answer within") {
		t.Errorf("the journal has %+v", calls)
	}
}

func TestTheBriefOfAHugeGoalIsStillShort(t *testing.T) {
	w := newWorktree(t)
	many := `["` + strings.Repeat(`some/long/folder/**", "`, 200) + `last"]`
	writeGoal(t, w, fmt.Sprintf(`{"id": "big", "outcome": %q, "scope": {"include": %s, "exclude": %[2]s}, "frozen": %[2]s,
		"constraints": %[2]s, "claims": {"forbidden": %[2]s}, "acceptance": [{"id": "c", "review": %[1]q}]}`, strings.Repeat("Much. ", 500), many))
	request := wire.Request{Runtime: "opencode", Dir: w.Repo.Root, Payload: []byte(`{"event": {"type": "session.created"}}`)}
	if got := answer(t.Context(), request, w).Stdout; len(got) > 1200 || !strings.Contains(got, "Goal big") || !strings.Contains(got, "uah gate check") {
		t.Errorf("got %d bytes: %s", len(got), got)
	}
}

func writeGoal(t testing.TB, w *engine.Worktree, text string) {
	goal := filepath.Join(w.Repo.Root, ".uah", "goal.json")
	if err := os.Mkdir(filepath.Dir(goal), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(goal, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func BenchmarkAnswer(b *testing.B) {
	w := newWorktree(b)
	writeGoal(b, w, `{"id": "a", "outcome": "b", "acceptance": [{"id": "c", "gate": "tests"}]}`)
	commands := []string{"git status # %d", "go test ./... -run Test%d", "cat a%d.py | grep -n TODO | head", "touch a%d.py"}
	answer(b.Context(), bash(w, "ls"), w)
	for i := 0; b.Loop(); i++ {
		if got := answer(b.Context(), bash(w, fmt.Sprintf(commands[i%len(commands)], i)), w); got != (wire.Response{}) {
			b.Fatalf("got %+v", got)
		}
	}
}
