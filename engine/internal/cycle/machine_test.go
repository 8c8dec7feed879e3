package cycle

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/engine/internal/effects"
	"github.com/universal-agent-harness/uah/engine/internal/home"
	"github.com/universal-agent-harness/uah/engine/internal/rules"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/gates"
	"github.com/universal-agent-harness/uah/policies"
)

const (
	testTTL  = 30 * time.Minute
	testGoal = `id: "task", outcome: "It works."
scope: include: ["src/**", "tests/**", "docs/**"]
acceptance: [{id: "green", gate: "tests"}]
frozen: ["tests/golden"]
limits: corrections: 2`
)

type failer interface {
	Fatalf(format string, args ...any)
}

// bench is a machine over real git, SQLite and Rego, with a clock that can be set.
// Its one gate reports what the file tests/counts says.
type bench struct {
	*Machine
	t   failer
	now time.Time
}

func newBench(t failer, dir, profile string) (b *bench, closeJournal func()) {
	b = &bench{t: t, now: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)}
	root := filepath.Join(dir, "repo")
	b.Machine = &Machine{Repo: tree.Repo{Root: root}}
	b.write(".gitignore", ".uah/goal.cue")
	b.write(".uah/goal.cue", testGoal)
	b.write(".uah/profile.cue", fmt.Sprintf("extends: %q, gates: {secrets: enabled: false, licence: enabled: false}", profile))
	b.write("tests/golden", "as it was")
	b.report(counts{Passed: 2})
	b.git("init", "-q", "-b", "main")
	b.commit()
	repo, err := tree.Find(root)
	b.must(err)
	h := home.New(repo)
	h.User = filepath.Join(dir, "user")
	b.Machine = New(h, rules.NewLoader(h))
	b.readClock, b.runCheck = func() time.Time { return b.now }, b.check
	return b, func() { b.must(h.Close()) }
}

type counts struct {
	Passed, Failed, Skipped float64
	Unreadable              bool
}

func (b *bench) report(c counts) {
	encoded, _ := json.Marshal(c)
	b.write("tests/counts", string(encoded))
}

func (b *bench) check(ctx context.Context, _ *rules.Rules, _ gates.Options, _ journal.Stamp) (*gates.Result, int64, error) {
	var c counts
	text, err := os.ReadFile(filepath.Join(b.Repo.Root, "tests/counts"))
	b.must(err)
	b.must(json.Unmarshal(text, &c))
	verdict := gates.Pass
	if c.Unreadable {
		verdict = gates.Error
	} else if c.Failed > 0 {
		verdict = gates.Fail
	}
	id, err := b.Repo.ID(ctx)
	return &gates.Result{Verdict: verdict, Tree: id, Gates: []gates.Gate{{
		Name: "tests", Plugin: "tests", Verdict: verdict, Metrics: map[string]float64{"passed": c.Passed, "failed": c.Failed, "skipped": c.Skipped},
	}}}, 0, err
}

func (b *bench) must(err error) {
	if err != nil {
		b.t.Fatalf("%v", err)
	}
}

func (b *bench) write(name, text string) {
	b.must(writeFile(filepath.Join(b.Repo.Root, name), []byte(text)))
}

func (b *bench) git(args ...string) {
	cmd := exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"}, args...)...)
	cmd.Dir, cmd.Env = b.Repo.Root, tree.Environ()
	if out, err := cmd.CombinedOutput(); err != nil {
		b.t.Fatalf("git %v: %v\n%s", args, err, out)
	}
}

func (b *bench) commit() {
	b.git("add", "-A")
	b.git("commit", "-q", "--allow-empty", "-m", "Work")
}

func (b *bench) move(action journal.Action, worker, verdict string) Outcome {
	seal := func(_ context.Context, _, file string) error { return writeFile(file, nil) }
	outcome, err := b.Move(context.Background(), Move{Action: action, Worker: worker, Note: "note", Verdict: verdict, Seal: seal})
	b.must(err)
	return outcome
}

func (b *bench) current() *State {
	s, err := b.State(context.Background())
	b.must(err)
	return s
}

func (b *bench) call(worker string) {
	ctx, s := context.Background(), b.current()
	frozen, err := b.frozenRules(ctx, s)
	b.must(err)
	call, err := b.Call(ctx, s, frozen, journal.Stamp{Time: b.now, Worker: worker}, effects.Effects{})
	b.must(err)
	j, _ := b.home.Journal(ctx)
	b.must(j.Update(ctx, journal.Crash, func(tx *journal.Tx) error { return call.Record(ctx, tx, policies.Allow) }))
}

func TestTheLockUnderClockSteps(t *testing.T) {
	for name, test := range map[string]struct {
		steps    []time.Duration
		caller   string
		takeover bool
	}{
		"within its time":               {steps: []time.Duration{testTTL - time.Second}},
		"a leap forward":                {steps: []time.Duration{24 * time.Hour}, takeover: true},
		"a small step back":             {steps: []time.Duration{-time.Minute}},
		"a leap back":                   {steps: []time.Duration{-24 * time.Hour}, takeover: true},
		"renewed by the holder's calls": {steps: []time.Duration{testTTL / 2, testTTL / 2, testTTL / 2}, caller: "producer"},
		"renewed after a leap back":     {steps: []time.Duration{-24 * time.Hour}, caller: "producer"},
		"not renewed by another's":      {steps: []time.Duration{testTTL / 2, testTTL / 2, testTTL / 2}, caller: "successor", takeover: true},
	} {
		t.Run(name, func(t *testing.T) {
			b, closeJournal := newBench(t, t.TempDir(), "software")
			defer closeJournal()
			b.move(journal.ActionStart, "producer", "")
			for _, step := range test.steps {
				if b.now = b.now.Add(step); test.caller != "" {
					b.call(test.caller)
				}
			}
			if got := b.move(journal.ActionResume, "successor", "").Taken(); got != test.takeover {
				t.Errorf("the takeover: got %v", got)
			}
			if got := b.move(journal.ActionAdvance, "producer", "").Taken(); got == test.takeover {
				t.Errorf("the first holder's step: got %v", got)
			}
		})
	}
}

func TestFilesThatChangeWhileTheGatesRunAreNotProved(t *testing.T) {
	b, closeJournal := newBench(t, t.TempDir(), "minimal")
	defer closeJournal()
	b.move(journal.ActionStart, "producer", "")
	b.move(journal.ActionAdvance, "producer", "")
	b.runCheck = func(ctx context.Context, rules *rules.Rules, options gates.Options, stamp journal.Stamp) (*gates.Result, int64, error) {
		defer b.commit()
		defer b.write("src/late", "slipped in")
		return b.check(ctx, rules, options, stamp)
	}
	outcome := b.move(journal.ActionClose, "producer", "")
	if !slices.ContainsFunc(outcome.Decision.Deny, func(r policies.Reason) bool { return r.Rule == "gates-stale" }) {
		t.Errorf("got %+v", outcome)
	}
}

func TestARollbackIsFoundInANote(t *testing.T) {
	for note, want := range map[string]string{
		"Do it. Rollback: git revert":                    "git revert",
		"## Rollback plan\n\nRevert it.\n\n## Risks\nNo": "Revert it.",
		"**Roll-back:** drop the column":                 "drop the column",
		"Add a rollback button":                          "",
		"Rollback:":                                      "",
	} {
		move := Move{Action: journal.ActionAdvance, Worker: "producer", Note: note}
		if err := move.clean(); err != nil || move.Rollback != want {
			t.Errorf("%q: got %q, %v", note, move.Rollback, err)
		}
	}
}

func FuzzTestSources(f *testing.F) {
	const diff = "diff --git a/a_test.go b/a_test.go\n--- a/a_test.go\n+++ b/a_test.go\n-func TestA(t *testing.T) {\n+\tt.Skip()\n" +
		"diff --git a/a.go b/a.go\n-func TestB() {\n"
	sources := cue.Globs{"**/*_test.*"}
	if got := *readTestSources([]byte(diff), sources); got != (testSources{Removed: 1, Skipped: 1}) {
		f.Errorf("got %+v", got)
	}
	f.Add([]byte(diff))
	f.Fuzz(func(t *testing.T, diff []byte) {
		if got := readTestSources(diff, nil); *got != (testSources{}) || readTestSources(diff, sources).Removed > len(diff) {
			t.Errorf("got %+v", got)
		}
	})
}
