package tests

import (
	"maps"
	"testing"

	"github.com/universal-agent-harness/uah/plugins/internal/checktest"
)

func TestClaimedTestsAreReportedByName(t *testing.T) {
	events := goEvents("run TestA", "pass TestA", "run TestB", "skip TestB", "run TestC", "fail TestC",
		"run TestTwice", "skip TestTwice", "run TestTwice", "pass TestTwice", "run TestOther", "pass TestOther", "fail -")
	config := `{"claimed": ["TestA", "p.TestA", "q.TestA", "TestB", "TestC", "TestTwice", "TestGone"]}`
	want := map[string]bool{"TestA": true, "p.TestA": true, "TestB": false, "TestC": false, "TestTwice": false}
	for _, role := range []string{"reports", "stdout"} {
		report, err := checktest.Run(Check, config, checktest.File{Role: role, Text: events})
		if got, _ := report.Details["claimed"].(map[string]bool); err != nil || !maps.Equal(got, want) {
			t.Errorf("from %s: got %v, %v; want %v", role, report.Details["claimed"], err, want)
		}
	}
}
