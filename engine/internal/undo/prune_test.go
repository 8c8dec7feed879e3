//go:build unix

package undo

import (
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"
	"time"

	"github.com/universal-agent-harness/uah/cue"
)

func (f *fixture) after(wait time.Duration) { f.now = func() time.Time { return time.Now().Add(wait) } }

func TestTheSizeCapDropsOldSessionsAndSparesLiveOnes(t *testing.T) {
	f := start(t)
	f.Limits.MaxSizeMB = 1
	for _, id := range []string{"ended", "live", "later"} {
		f.as(id).script("(echo content-of-" + id + "; head -c 600000 /dev/zero) > data.bin")
		f.as(id).script("rm data.bin")
	}
	must(t, f.End(t.Context(), Session{"robot", "ended"}))
	f.after(2 * pruneAtMost)
	f.script("true")
	if f.stores("content-of-ended") || !f.stores("content-of-live") || !f.stores("content-of-later") {
		t.Fatal("only the session that ended may go")
	}
	f.after(2 * liveFor)
	f.script("true")
	if f.stores("content-of-live") {
		t.Fatal("the store is over its cap")
	}
	f.undo(Request{Session: "later"})
	f.prints("head -1 data.bin", "content-of-later")
}

func TestOneSnapshotCopiesNoMoreThanTheCap(t *testing.T) {
	f := start(t, "for i in 1 2 3; do (echo $i; head -c 600000 /dev/zero) > $i.bin; done")
	f.Limits.MaxSizeMB = 1
	f.script("rm *.bin src/app.py")
	if plan := f.undo(Request{}); len(plan.Left) != 2 || len(plan.Steps) != 2 {
		t.Fatalf("%+v", plan)
	}
}

func TestAgeDropsSessionsButNotCheckpoints(t *testing.T) {
	f := start(t, "echo checkpointed > draft.txt")
	checkpoint, err := f.Keep(t.Context(), []string{"draft.txt"})
	must(t, err)
	f.script("echo aged > draft.txt")
	f.script("rm draft.txt")
	removed := *f
	removed.Dir = filepath.Join(filepath.Dir(f.Dir), "removed")
	removed.edit("src/app.py", "in a worktree that is gone")

	f.after(time.Duration(f.Limits.MaxDays+1) * day)
	f.as("two").script("true")
	if f.stores("aged\n") || !f.Holds(checkpoint) || removed.stores("that is gone") {
		t.Fatal("the wrong things were pruned")
	}
	if freed, err := f.Purge(t.Context()); err != nil || freed == 0 || f.Holds(checkpoint) {
		t.Fatalf("freed %d: %v", freed, err)
	}
	if objects, _ := os.ReadDir(f.path(objectsDir)); len(objects) > 0 {
		t.Fatalf("%d objects are left", len(objects))
	}
}

func TestWhatACommitHoldsIsNotCopied(t *testing.T) {
	f := start(t, "for i in $(seq 40); do echo committed-$i > $i.txt; done && git add -A && git commit -qm Many")
	f.script("true")
	if f.stores("committed-") {
		t.Fatal("it was copied")
	}
	f.script("git reset -q HEAD~ && git reflog expire --expire=now --all && rm -f .git/ORIG_HEAD && git gc -q --prune=now")
	f.script("rm 7.txt")
	f.undo(Request{})
	f.prints("cat 7.txt", "committed-7")
}

func TestTheDefaultLimitsAreTheSchemas(t *testing.T) {
	profile, err := cue.LoadProfile(fstest.MapFS{}, "")
	if err != nil || profile.Undo != defaultLimits {
		t.Fatalf("%+v: %v", profile.Undo, err)
	}
}
