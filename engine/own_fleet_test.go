package engine

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/universal-agent-harness/uah/engine/internal/rules"
	"github.com/universal-agent-harness/uah/internal/own"
	"github.com/universal-agent-harness/uah/internal/paths"
)

// machineFloor returns a function that rewrites the machine's floor.
func machineFloor(t *testing.T) func(text string) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	system, before := newWorktree(t), rules.SystemDir
	t.Cleanup(func() { rules.SystemDir = before })
	rules.SystemDir = system.Repo.Root
	return func(text string) { writeFiles(t, system, "profile.cue", text) }
}

func TestAMachinesFloorLimitsPausesWhateverIsBroken(t *testing.T) {
	key, _ := publisher(t)
	source := fmt.Sprintf("policies: sources: org: {url: \"absent.tar.gz\", key: %q}", key)
	setFloor := machineFloor(t)
	w := newWorktree(t, ".uah/profile.cue", "not CUE {")
	for floor, may := range map[string]bool{
		"pause: max: \"1h\"": true, "pause: max: \"1m\"": false, "pause: allowed: false": false, "pause: allowed: true": true,
		"pause: alowed: false": false, "edtion: 2": true, source: true, source + "\nedition: 2": false,
	} {
		setFloor(floor)
		_, err := w.Pause(t.Context(), 10*time.Minute, "", "")
		if _, paused := w.PausedUntil(); (err == nil) != may || paused != may {
			t.Errorf("under %q: paused is %v, with %v", floor, paused, err)
		}
		if _, err := w.Pause(t.Context(), 0, "", ""); err != nil {
			t.Errorf("under %q, a pause cannot be ended: %v", floor, err)
		}
	}
}

func TestACapCountsTheLastDaysPauses(t *testing.T) {
	setFloor := machineFloor(t)
	w, now := newWorktree(t), time.Now()
	dir, _ := paths.UserState(paths.Pauses, "history")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	// Each lasted an hour. One is too old to count, and half of another is.
	for _, ago := range []time.Duration{26 * time.Hour, 24*time.Hour + 30*time.Minute, 3 * time.Hour} {
		file, end := filepath.Join(dir, fmt.Sprint("other-", now.Add(-ago).UnixNano())), now.Add(time.Hour-ago)
		if os.WriteFile(file, nil, 0o600) != nil || os.Chtimes(file, end, end) != nil {
			t.Fatal(file)
		}
	}
	if _, err := w.Pause(t.Context(), MaxPause, "", ""); err != nil {
		t.Fatal(err)
	}
	setFloor("pause: max: \"2h\"")
	if until, paused := w.PausedUntil(); !paused || until.Sub(now).Round(10*time.Minute) != 30*time.Minute {
		t.Errorf("it runs for %v more", until.Sub(now))
	}
	setFloor("pause: max: \"1h\"")
	if _, paused := w.PausedUntil(); paused || w.Own(own.Key{}).MayPause(time.Second) == nil {
		t.Error("a cap that is used up leaves a pause")
	}
}

func TestOnlyTheMachinesFloorIsImposed(t *testing.T) {
	machineFloor(t)("notify: security: to: \"desktop\"")
	for profile, loads := range map[string]bool{"notify: mine: to: \"desktop\"": true, "notify: security: on: []": false} {
		w := newWorktree(t, ".uah/profile.cue", profile)
		_, err := w.Rules()
		if floors := w.Own(own.Key{}).Imposed(); (err == nil) != loads || len(floors) != 1 || len(floors[0].Notify) != 1 || len(floors[0].Notify["security"].On) != 3 {
			t.Errorf("with %q: %v, %+v", profile, err, floors)
		}
	}
}
