package tests

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/universal-agent-harness/uah/plugins/internal/checktest"
	"github.com/universal-agent-harness/uah/plugins/sdk"
)

func check(role, text string) (sdk.Report, error) {
	return checktest.Run(Check, "", checktest.File{Role: role, Text: text})
}

// outline gives "passed/failed/skipped" and each finding's rule and place, or the error.
func outline(report sdk.Report, err error) string {
	if err != nil {
		return err.Error()
	}
	out := []string{fmt.Sprintf("%v/%v/%v", report.Metrics["passed"], report.Metrics["failed"], report.Metrics["skipped"])}
	for _, f := range report.Findings {
		out = append(out, strings.TrimSuffix(fmt.Sprintf("%s@%s:%d", f.Rule, f.Path, f.Line), "@:0"))
	}
	return strings.Join(out, " ")
}

func green(report sdk.Report, err error) bool {
	return err == nil && report.Metrics["passed"] > 0 && report.Metrics["failed"] == 0 && len(report.Findings) == 0
}

// goEvents makes one event from each "action test output" of package x/p, where "-" is no test.
func goEvents(events ...string) (out string) {
	for _, event := range events {
		parts := append(strings.SplitN(event, " ", 3), "")
		out += fmt.Sprintf(`{"Action":%q,"Package":"x/p","Test":%q,"Output":%q}`+"\n", parts[0], strings.Trim(parts[1], "-"), parts[2]+"\n")
	}
	return out
}

var reports = []struct{ name, text, want string }{
	{"junit counts cases, not headers", `<testsuites tests="9"><testsuite><testsuite><testcase name="a"/></testsuite><testcase name="a"/></testsuite></testsuites>`, "2/0/0"},
	{"junit failure outranks skip and counts once", `<testsuite><testcase><skipped/><failure/><error/></testcase></testsuite>`, "0/1/0 test-failed"},
	{"junit flaky pass", `<testsuite><testcase><flakyFailure><stackTrace>x</stackTrace></flakyFailure></testcase></testsuite>`, "1/0/0"},
	{"junit status attributes", `<testsuite><testcase status="notrun"/><testcase status="run" result="skipped"/><testcase status="fail"/></testsuite>`, "0/1/2 test-failed"},
	{"junit todo", `<testsuites><testcase><skipped type="todo"/><failure/></testcase></testsuites>`, "0/0/1"},
	{"junit header alone admits a failure", `<testsuite errors="1"><testcase/></testsuite>`, "1/0/0 suite-failed"},
	{"junit error outside a case", `<testsuite><testcase/><error message="teardown"/></testsuite>`, "1/0/0 suite-failed"},
	{"junit markup in output is text", "<testsuite><!-- <testcase/> --><testcase name='a>b'><system-out><![CDATA[<failure/>\x1b[0m]]></system-out></testcase></testsuite>", "1/0/0"},
	{"junit JVM frame", "<testsuite><testcase classname=\"a.CartTest\"><failure>\n\tat org.junit.Assert.fail(Assert.java:8)\n\tat a.Cart.add(Cart.java:3)\n\tat app//a.CartTest.adds(CartTest.java:12)</failure></testcase></testsuite>", "0/1/0 test-failed@a/CartTest.java:12"},
	{"junit cut short", "<testsuite>\n<testcase/>", "reports:2: the report is cut short inside <testsuite>"},
	{"trx rows replace their parent", `<TestRun><Results><UnitTestResult outcome="Passed"><InnerResults><UnitTestResult outcome="Passed"/><UnitTestResult outcome="NotExecuted"/></InnerResults></UnitTestResult><UnitTestResult outcome="Timeout"/></Results></TestRun>`, "1/1/1 test-failed"},
	{"trx host crash", `<TestRun><Results><UnitTestResult outcome="Passed"/></Results><ResultSummary outcome="Failed"/></TestRun>`, "1/0/0 suite-failed"},
	{"go parent counts and is not described", goEvents("run T", "run T/s", "output T/s   a_test.go:7: no", "fail T/s", "fail T", "fail -"), "0/2/0 test-failed@x/p/a_test.go:7"},
	{"go test that never ends", goEvents("run A", "pass A", "run B", "fail -"), "1/1/0 test-failed"},
	{"go benchmark has no end", goEvents("run A", "pass A", "run BenchmarkB", "pass -"), "1/0/0"},
	{"go package fails alone", goEvents("run A", "pass A", "fail -"), "1/0/0 suite-failed"},
	{"go cut short", goEvents("run A", "pass A"), "1/0/0 incomplete-run"},
	{"go old build failure", goEvents("run A", "pass A", "pass -") + "FAIL\tx/q [build failed]\n", "1/0/0 build-failed"},
	{"tap directives", "1..4\nok 1 a \\# SKIP\nok 2 # skip why\nnot ok 3 b # TODO later\nok 4 page#todo x\n", "2/0/2"},
	{"tap skip excuses no failure", "1..4\nnot ok 1 Nav #skipLink()\nnot ok 2 a # SKIP b\nok 3 Nav #skipLink()\nok 4 # Skipped: why\n", "1/2/1 test-failed test-failed"},
	{"tap todo is a word after the first hash", "1..3\nnot ok 1 a #todo-list\nnot ok 2 bug #12 # TODO b\nnot ok 3 # TODO & SKIP\n", "0/2/1 test-failed test-failed"},
	{"tap with other spaces", "1..4\u00a0\nnot\u00a0ok 1\nnot ok\u00a02\nok 3 #\u00a0SKIP\nnot  ok\t4\n", "0/3/1 test-failed test-failed test-failed"},
	{"ctrf with two lists of tests", `{"results":{"summary":{},"tests":[{"status":"failed"}],"tests":[{"status":"passed"}]}}`, `reports:1:56: "tests" is given twice, so one of its values would go unread`},
	{"go event with two actions", `{"Action":"fail","Package":"p","Action":"pass"}`, `reports:1: "Action" is given twice, so one of its values would go unread`},
	{"tap yaml is not tap", "ok 1\n  ---\n  x: |-\n    not ok 2\n    ...\n  ...\n1..1\n", "1/0/0"},
	{"tap suites are not tests", "TAP version 13\n    not ok 1 - a\n      ---\n      location: '/repo/a.test.js:4:1'\n      ...\n    ok 2\n    1..2\nnot ok 1 - s\n  ---\n  type: 'suite'\n  ...\n1..1\n", "1/1/0 test-failed@a.test.js:4"},
	{"tap documents in a row", "1..1\nok 1\n1..2\nok 1\nok 2\nok 1\n1..1\nok 1\n1..1\n", "5/0/0"},
	{"tap comments explain", "1..1\nnot ok 1\n#   at t/a.t line 9.\n", "0/1/0 test-failed@t/a.t:9"},
	{"tap unmet plan", "1..3\nok 1\n", "1/0/0 incomplete-run"},
	{"tap without a plan", "TAP version 13\nok 1\n", "1/0/0 incomplete-run"},
	{"tap bail out", "1..1\nok 1\nBail out! no\n", "1/0/0 incomplete-run"},
	{"ctrf", `{"results":{"summary":{},"tests":[{"status":"passed"},{"status":"pending"},{"status":"failed","filePath":"a.js","line":2}]}}`, "1/1/1 test-failed@a.js:2"},
	{"ctrf summary alone admits a failure", `{"results":{"summary":{"failed":1},"tests":[{"status":"passed"}]}}`, "1/0/0 suite-failed"},
	{"jest file that does not load", `{"success":false,"testResults":[{"name":"/repo/a.test.js","status":"failed"},{"assertionResults":[{"status":"passed"}]}]}`, "1/0/0 suite-failed@a.test.js:0"},
	{"libtest sums", "running 2 tests\ntest result: \x1b[32mok\x1b(B\x1b[m. 1 passed; 0 failed; 1 ignored; 0 measured; 7 filtered out\nrunning 1 test\nfailures:\n    src/lib.rs - add (line 4)\ntest result: FAILED. 0 passed; 1 failed; 0 ignored;\n", "1/1/1 test-failed@src/lib.rs:4"},
	{"libtest with trailing spaces", "running 1 test  \n    \nfailures:  \n    a::b  \n    \ntest result: FAILED. 0 passed; 1 failed; 0 ignored;  \n", "0/1/0 test-failed"},
	{"libtest crash", "running 1 test\nrunning 1 test\ntest result: ok. 1 passed; 0 failed; 0 ignored;\n", "1/0/0 incomplete-run"},
	{"libtest build", "error[E0425]: no x\n --> src/lib.rs:3:5\nerror: could not compile `a`\n", "0/0/0 build-failed@src/lib.rs:3"},
	{"empty", " \n", "reports: the report is empty"},
	{"coverage in the wrong place", "<coverage/>", "reports:1: <coverage> starts a coverage report: list it under coverage"},
	{"a summary is no report", "3 passing (1ms)\n", "reports: not JUnit XML, go test -json, TAP, TRX, CTRF, Jest JSON or libtest output"},
}

func TestReports(t *testing.T) {
	for _, c := range reports {
		for _, text := range []string{c.text, "\ufeff" + strings.ReplaceAll(c.text, "\n", "\r\n")} {
			if got := outline(check("reports", text)); got != c.want {
				t.Errorf("%s: got %q, want %q", c.name, got, c.want)
			}
		}
	}
}

func TestOutput(t *testing.T) {
	for text, want := range map[string]string{
		"ERROR: logged\nFAIL: test_a (m.T)\nTraceback (most recent call last):\n  File \"/repo/t.py\", line 5, in test_a\nAssertionError\nRan 5 tests in 0.1s\n\nFAILED (failures=1, skipped=1, expected failures=1)\n": "2/1/2 test-failed@t.py:5",
		"=== 3 passed, 1 xfailed, 2 warnings in 0.12s ===\n":                                                 "3/0/1",
		"Test Suites: 1 passed, 1 total\nTests:  1 todo, 2 passed, 3 total\n":                                "2/0/1",
		" Test Files  1 passed (1)\n      Tests  4 passed | 1 skipped (5)\n":                                 "4/0/1",
		"  1) a\n  2 passing (3ms)\n  1 failing\n  1) a:\n     at x (test/a.js:2:1)\n":                       "2/1/0 test-failed@test/a.js:2",
		"ℹ tests 2\nℹ pass 2\nℹ fail 0\nℹ duration_ms 4\n":                                                   "2/0/0",
		"3 specs, 0 failures, 1 pending spec\nFinished in 0.01 seconds\n":                                    "2/0/1",
		"> a@1 test\n\n<?xml version=\"1.0\"?><testsuites><testcase/></testsuites>":                          "1/0/0",
		"  Total:     2\n  Passed:    0\n  Duration:  1ms\n":                                                 "0/2/0",
		"error: no\n  at f (/repo/a.js:3:1)\n(fail) a [1ms]\n 1 pass\n 1 fail\nRan 2 tests across 1 file.\n": "1/1/0 test-failed@a.js:3",
		"  ✔ a\n  ✘ [fail]: b\n  ─\n  1 test failed\n":                                                       "1/1/0 test-failed",
		"[INFO] Compiling\n[ERROR] /repo/src/A.java:[51,12] cannot find symbol\n":                            "0/0/0 no-report@src/A.java:51",
		"5 tests passed\n":  "0/0/0 no-report",
		"ok  \tx/p\t0.1s\n": "0/0/0 no-report",
	} {
		if got := outline(check("stdout", text)); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestWhatATestLogsIsNoResult(t *testing.T) {
	const green, red = " Test Files  1 passed (1)\n      Tests  3 passed (3)\n", " Test Files  1 failed (1)\n      Tests  1 failed | 2 passed (3)\n"
	const junit = `<?xml version="1.0"?><testsuites><testcase/></testsuites>` + "\n"
	for text, want := range map[string]string{
		"stdout | a.test.js > a\n1..2\nnot ok 1 - x\n\n" + green:             "3/0/0",
		"\x1b[90mstdout\x1b[2m | a.test.js\n1..1\nok 1 - x\n\n" + red:        "2/1/0",
		"ok 1 - connected\n  2 passing (3ms)\n":                              "2/0/0",
		"running 2 tests\n{\"Action\":\"run\"}\n=== 3 passed in 0.12s ===\n": "3/0/0",
		"1..1\nok 1\n=== 1 failed, 2 passed in 0.12s ===\n":                  "3/1/0",
		strings.ReplaceAll(red, " ", "\u00a0") + green:                       "5/1/0",
		junit + red: "2/1/0",
		"ok 1 - x\ntest result: ok. 1 passed; 0 failed; 0 ignored;\n": "1/0/0",
		// A script may start two runners.
		"TAP version 13\nok 1\n1..1\n" + green: "4/0/0",
		"TAP version 13\nok 1\n" + green:       "4/0/0 incomplete-run",
	} {
		if got := outline(check("stdout", text)); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestOutputDoesNotStandInForADeclaredReport(t *testing.T) {
	got := outline(checktest.Run(Check, `{"reports":["r.xml"]}`, checktest.File{Role: "stdout", Text: "1..1\nok 1\n"}))
	if got != "0/0/0 no-report" {
		t.Errorf("got %q", got)
	}
}

func TestDetailIsShortAndHoldsNoSecret(t *testing.T) {
	token := "ghp" + "_" + "k3J9xQ2mZ7" + "vB5nW8rT1y" + "L6cD4fH0sA" + "9gP2eU"
	report, err := check("reports", "<testsuite><testcase><failure>got "+token+"\n    at f (/repo/a.js:1:1)\n"+strings.Repeat("more\n", 50)+"</failure></testcase></testsuite>")
	if err != nil {
		t.Fatal(err)
	}
	want := "got [redacted:github-token]\n" + strings.Repeat("more\n", 7) + "… and 43 more lines"
	if got := report.Findings[0].Facts["detail"]; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFailuresPastTheLimitAreCounted(t *testing.T) {
	file := checktest.File{Role: "reports", Text: "<testsuite>" + strings.Repeat("<testcase><failure/></testcase>", 250) + "</testsuite>"}
	report, err := checktest.Run(Check, "", file, file)
	if err != nil || report.Metrics["failed"] != 500 || len(report.Findings) != 200 || report.Details["unlisted"] != 300 {
		t.Errorf("got %v, %d findings, %v, %v", report.Metrics, len(report.Findings), report.Details, err)
	}
}

func TestAReportCutShortIsNeverGreen(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(1, 12).Draw(t, "tests")
		whole := rapid.SampledFrom([]string{
			"<testsuite>" + strings.Repeat(`<testcase name="a"></testcase>`, n) + "</testsuite>",
			"<TestRun><Results>" + strings.Repeat(`<UnitTestResult outcome="Passed"/>`, n) + "</Results></TestRun>",
			`{"results":{"summary":{},"tests":[` + strings.Repeat(`{"status":"passed"},`, n) + `{"status":"passed"}]}}`,
			"TAP version 13\n" + strings.Repeat("ok\n", n) + fmt.Sprint("1..", n),
			strings.TrimSpace(strings.Repeat(goEvents("run T", "pass T"), n) + goEvents("pass -")),
			fmt.Sprintf("running %d tests\ntest result: ok. %[1]d passed; 0 failed; 0 ignored;", n),
		}).Draw(t, "report")
		cut := whole[:rapid.IntRange(0, len(whole)-1).Draw(t, "length")]
		if !green(check("reports", whole)) || green(check("reports", cut)) {
			t.Fatalf("whole: %s; cut: %s", outline(check("reports", whole)), outline(check("reports", cut)))
		}
	})
}

var coverages = []struct {
	name  string
	texts []string
	want  string
}{
	{"go merges blocks and counts statements", []string{"mode: set\na.go:1.1,2.2 3 0\na.go:3.1,4.2 2 0\nmode: set\na.go:1.1,2.2 3 1\n"}, "3/5"},
	{"go cut short", []string{"mode: set\na.go:1.1,2.2 3"}, "coverage:2: the line is damaged or cut short"},
	{"lcov shards", []string{"SF:a\nDA:1,0\nDA:2,0\nLF:9\nend_of_record\n", "SF:a\nDA:1,2874063630,x\nend_of_record\n"}, "1/2"},
	{"lcov totals only", []string{"SF:a\nLF:4\nLH:3\nend_of_record\n"}, "3/4"},
	{"lcov totals of one file twice", []string{"SF:a\nLF:4\nLH:3\nend_of_record\n", "SF:./a\nLF:4\nLH:1\nend_of_record\n"}, "3/4"},
	{"lcov line zero", []string{"SF:a\nDA:0,0\nDA:1,1\nend_of_record\nSF:b\nDA:0,1\nLF:1\nLH:1\nend_of_record\n"}, "1/1"},
	{"cobertura line zero", []string{`<coverage lines-valid="2" lines-covered="1"><class filename="a"><line number="0" hits="0"/><line number="1" hits="1"/></class></coverage>`}, "1/1"},
	{"cobertura header counts a lost file", []string{`<coverage lines-valid="4" lines-covered="2"><class filename="a"><line number="1" hits="1"/></class></coverage>`}, "2/4"},
	{"lcov cut short", []string{"SF:a\nDA:1,1\n"}, "coverage:2: the report is cut short"},
	{"cobertura methods repeat the class", []string{`<coverage><class filename="a"><methods><line number="1" hits="1"/></methods><line number="2" hits="1"/><line number="3" hits="0"/></class></coverage>`}, "1/2"},
	{"cobertura methods only", []string{`<coverage><class filename="a"><methods><line number="1" hits="1"/></methods></class></coverage>`}, "1/1"},
	{"clover", []string{`<coverage><project/></coverage>`}, "coverage:1: this is a Clover report"},
	{"jacoco lines", []string{`<report><package name="p"><sourcefile name="A"><line nr="1" ci="2"/><line nr="2" ci="0"/></sourcefile></package><counter type="LINE" missed="1" covered="1"/></report>`}, "1/2"},
	{"jacoco counters only", []string{`<report><package><counter type="LINE" missed="1" covered="2"/></package><counter type="LINE" missed="1" covered="2"/></report>`}, "2/3"},
}

func TestCoverage(t *testing.T) {
	for _, c := range coverages {
		var files []checktest.File
		for _, text := range c.texts {
			files = append(files, checktest.File{Role: "coverage", Text: text})
		}
		report, err := checktest.Run(Check, "", files...)
		got := fmt.Sprintf("%v/%v", report.Metrics["lines_covered"], report.Metrics["lines_total"])
		if got != c.want && (err == nil || !strings.HasPrefix(err.Error(), c.want)) {
			t.Errorf("%s: got %s, %v; want %s", c.name, got, err, c.want)
		}
	}
}

func TestPublicReports(t *testing.T) {
	for _, role := range []string{"reports", "coverage"} {
		var cases []struct {
			File string
			Want map[string]any
		}
		read := checktest.Shared(t, role, &cases)
		for _, c := range cases {
			report, err := check(role, read(c.File))
			for metric, want := range c.Want {
				if metric == "verdict" && green(report, err) != (want == "pass") || metric != "verdict" && report.Metrics[metric] != want {
					t.Errorf("%s: want %s %v, got %v, %v", c.File, metric, want, report.Metrics, err)
				}
			}
		}
	}
}

func FuzzCheck(f *testing.F) {
	for _, c := range reports {
		f.Add(c.text)
	}
	for _, c := range coverages {
		f.Add(c.texts[0])
	}
	f.Add("FAIL: a\nRan 1 test in 0.1s\nFAILED (failures=1)\n  1) b (1ms)\n1 passing (1ms)\n1 failing\n")
	f.Fuzz(func(t *testing.T, text string) {
		for _, role := range []string{"reports", "stdout", "coverage"} {
			report, err := check(role, text)
			if err == nil && report.Metrics["failed"] > 0 && len(report.Findings) == 0 && report.Details["unlisted"] == nil {
				t.Errorf("%s: a failure has no finding", role)
			}
			if report.Metrics["lines_covered"] > report.Metrics["lines_total"] {
				t.Errorf("more lines are covered than exist")
			}
		}
	})
}
