package tests

import "testing"

func TestSummariesOfBrowserRunnersAndDeno(t *testing.T) {
	for output, want := range map[string]string{
		"Running 2 tests using 1 worker\n··\n  2 passed (2.3s)\n":                    "2/0/0",
		"built in 1.2s\nRunning 2 tests using 2 workers\n··\n  2 passed (2.3s)\n":    "2/0/0",
		"Running 3 tests using 1 worker\n  1 interrupted\n  2 did not run\n":         "0/1/2",
		"Chrome: Executed 3 of 3 SUCCESS (0.1 secs / 0.1 secs)\nTOTAL: 3 SUCCESS\n":  "3/0/0",
		"Chrome: Executed 3 of 3 (1 FAILED)\nTOTAL: 1 FAILED, 2 SUCCESS\n":           "2/1/0",
		"running 2 tests from ./a_test.ts\nok | 2 passed | 0 failed (3ms)\n":         "2/0/0",
		"running 3 tests from ./a_test.ts\nFAILED | 1 passed | 1 failed | 1 ignored": "1/1/1",

		"Running 4 tests using 1 worker\n  1) a.spec.js:2:19 › b ───\n    at a.spec.js:2:44\n  2) a.spec.js:7:1 › d ───\n    at a.spec.js:7:9\n" +
			"  1 failed\n    a.spec.js:2:19 › b ───\n  1 flaky\n  1 skipped\n  1 passed (3.2s)\n": "2/1/1 test-failed@a.spec.js:2",
	} {
		if got := outline(check("stdout", output)); got != want {
			t.Errorf("%q: got %q, want %q", output, got, want)
		}
	}
}
