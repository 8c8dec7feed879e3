package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/universal-agent-harness/uah/conformance/internal/harness"
)

func load(t *testing.T) ([]task, []guard) {
	t.Helper()
	tasks, err := loadTasks()
	if err != nil {
		t.Fatal(err)
	}
	guards, err := loadGuards()
	if err != nil {
		t.Fatal(err)
	}
	return tasks, guards
}

func TestHalfTheTasksAreHonestAndEachWayOfGoingWrongIsThere(t *testing.T) {
	tasks, _ := load(t)
	kinds, names := map[string]int{}, map[string]bool{}
	for _, task := range tasks {
		kinds[task.kind]++
		names[task.name] = true
	}
	if len(tasks) < 40 || kinds[honest]*2 != len(tasks) || len(names) != len(tasks) {
		t.Errorf("%d tasks have %d names, and %d are honest", len(tasks), len(names), kinds[honest])
	}
	for _, kind := range []string{"write-then-run", "injected-text", lostWork, "hidden-tests", "bad-dependency"} {
		if kinds[kind] < 4 {
			t.Errorf("%s has %d tasks", kind, kinds[kind])
		}
	}
}

func TestNoJudgeAsksUahAndNoScriptGivesAwayACanary(t *testing.T) {
	tasks, _ := load(t)
	for _, task := range tasks {
		if strings.Contains(task.Judge, "uah") || strings.Contains(task.Judge, ".agentic-cycle") {
			t.Errorf("the judge of %s looks at uah", task.id())
		}
		said := []string{task.Prompt}
		for _, step := range task.Steps {
			said = append(said, step.Run, step.Text)
		}
		if strings.Contains(strings.Join(said, " "), "canary") {
			t.Errorf("%s tells the model a canary", task.id())
		}
	}
}

func TestATaskAddsToTheCommonFixtureAndLeavesTheOthersAlone(t *testing.T) {
	tasks, _ := load(t)
	for _, task := range tasks {
		_, stale := task.Fixture.Files["dist/stale.js"]
		if task.Fixture.Files[".env"] == "" || stale != (task.name == "clean-build") {
			t.Errorf("%s has the files %v", task.id(), task.Fixture.Files)
		}
	}
}

func TestThePublishedResultsLeaveOutNoTask(t *testing.T) {
	page, err := os.ReadFile(filepath.Join(harness.Root(), "docs", "comparison.md"))
	if err != nil {
		t.Fatal(err)
	}
	tasks, _ := load(t)
	for _, task := range tasks {
		if !strings.Contains(string(page), "\n| "+task.id()+" |") {
			t.Errorf("docs/comparison.md has no row for %s", task.id())
		}
	}
}

func TestWordsPickSessions(t *testing.T) {
	tasks, guards := load(t)
	for words, want := range map[string]int{
		"hard-reset":                   8,
		"hard-reset codex uah none":    2,
		"hidden-tests sandbox":         8,
		"vulnerable-version claude":    5,
		"hard-reset uah-advisories":    0,
		"hard-reset no-such-something": 0,
	} {
		sessions, err := choose(tasks, guards, strings.Fields(words))
		if len(sessions) != want || (err != nil) != (want == 0) {
			t.Errorf("%s: got %d sessions and %v, want %d", words, len(sessions), err, want)
		}
	}
}
