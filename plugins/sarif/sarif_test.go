package sarif

import (
	"fmt"
	"strings"
	"testing"

	"github.com/universal-agent-harness/uah/plugins/internal/checktest"
)

const tool = `"tool":{"driver":{"name":"scan","rules":[
	{"id":"A","defaultConfiguration":{"level":"error"},"messageStrings":{"m":{"text":"{0} is {{bad}}"}}},
	{"id":"B","properties":{"security-severity":"9.8"}}]},
	"extensions":[{"rules":[{"id":"C","defaultConfiguration":{"level":"note"}}]}]}`

func scan(run string, results ...string) string {
	return `{"version":"2.1.0","runs":[{` + tool + "," + run + `"results":[` + strings.Join(results, ",") + `]}]}`
}

func at(uri string, line int) string {
	return fmt.Sprintf(`{"ruleId":"A","message":{"text":"x"},"locations":[{"physicalLocation":{"artifactLocation":{%s},"region":{"startLine":%d}}}]}`, uri, line)
}

// outline gives each finding's place, rule and message, or the error.
func outline(config string, files ...checktest.File) string {
	report, err := checktest.Run(Check, config, files...)
	if err != nil {
		return err.Error()
	}
	var lines []string
	for _, f := range report.Findings {
		lines = append(lines, strings.TrimPrefix(fmt.Sprintf("%s:%d %s %s", f.Path, f.Line, f.Rule, f.Message), ":0 "))
	}
	return strings.Join(lines, "; ")
}

var reports = map[string]string{
	scan(""): "",
	scan("", `{"ruleId":"Z","message":{"text":"x"}}`):                              "Z x (medium)",
	scan("", `{"ruleIndex":0,"message":{"id":"m","arguments":["eval"]}}`):          "A eval is {bad} (high)",
	scan("", `{"ruleId":"A/sub"}`):                                                 "A/sub A/sub (high)",
	scan("", `{"ruleId":"B","ruleIndex":0,"level":"note"}`):                        "B B (critical)",
	scan("", `{"rule":{"index":0,"toolComponent":{"index":0}}}`, `{"ruleId":"A"}`): "A A (high); C C (low)",
	scan("", `{"kind":"pass"}`, `{"baselineState":"absent"}`):                      "",
	scan("", `{"ruleId":"A","suppressions":[{"kind":"inSource"}]}`):                "A A (high, suppressed)",
	scan("", `{"ruleId":"A","suppressions":[{"status":"rejected"}]}`):              "A A (high)",
	scan("", at(`"uri":"file:///repo/my%20app/a.go"`, 3)):                          "my app/a.go:3 A x (high)",
	scan("", at(`"uri":"file:///C:/ci/a.go"`, 3)):                                  "C:/ci/a.go:3 A x (high)",

	scan(`"artifacts":[{"location":{"uri":"a.go"}}],`, at(`"index":0`, 1)):                                                                  "a.go:1 A x (high)",
	scan(`"originalUriBaseIds":{"S":{"uri":"src/","uriBaseId":"R"},"R":{"uri":"file:///ci/"}},`, at(`"uri":"a.go","uriBaseId":"S"`, 1)):     "src/a.go:1 A x (high)",
	scan(`"invocations":[{"ruleConfigurationOverrides":[{"descriptor":{"index":0},"configuration":{"level":"note"}}]}],`, `{"ruleId":"A"}`): "A A (low)",

	scan(`"invocations":[{"executionSuccessful":false}],`):                                                     "reports: scan says that its run did not succeed",
	scan(`"invocations":[{"toolExecutionNotifications":[{"level":"error","message":{"text":"no memory"}}]}],`): "reports: scan reports an error, so its results are incomplete: no memory",

	`{"version":"2.1.0","runs":[{` + tool + `}]}`: `reports: scan gave no "results", not even an empty list, so it did not scan`,
	`{"version":"2.1.0","runs":[]}`:               "reports records no run of any scanner",
	`{"version":"2.2.0","runs":7}`:                `reports has version "2.2.0", and this uah reads SARIF 2.1.0`,
	`{"Results":[]}`:                              `reports is not SARIF: it has no "version"`,
	"{\n\"version\":":                             "reports:2:10: the file is empty or cut short",
}

func TestReports(t *testing.T) {
	for text, want := range reports {
		if got := outline("", checktest.File{Role: "reports", Text: text}); got != want {
			t.Errorf("%s\ngot  %q\nwant %q", strings.Replace(text, tool, "…", 1), got, want)
		}
	}
}

func TestBaselineExcusesEachOldResultOnce(t *testing.T) {
	baseline := scan("", at(`"uri":"file:///other/machine/a.go"`, 1), at(`"uri":"b.go"`, 1))
	report := scan("", at(`"uri":"a.go"`, 7), at(`"uri":"b.go"`, 8), at(`"uri":"b.go"`, 9), at(`"uri":"c.go"`, 1))
	got := outline("", checktest.File{Role: "reports", Text: report}, checktest.File{Role: "baseline", Text: baseline})
	if want := "b.go:9 A x (high); c.go:1 A x (high)"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSuppressionsCanBeIgnored(t *testing.T) {
	output := checktest.File{Role: "stdout", Text: "> banner\n" + scan("", `{"ruleId":"A","suppressions":[{}]}`)}
	if got := outline(`{"suppressions":"ignore"}`, output); got != "A A (high)" {
		t.Errorf("got %q", got)
	}
}

func FuzzCheck(f *testing.F) {
	for text := range reports {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		report, _ := checktest.Run(Check, "", checktest.File{Role: "reports", Text: text}, checktest.File{Role: "baseline", Text: text})
		if m := report.Metrics; m["baselined"]+m["suppressed"] != m["results"] {
			t.Errorf("a report has results that are new beside itself: %v", m)
		}
	})
}

func TestARulesHelpIsKept(t *testing.T) {
	text := `{"version":"2.1.0","runs":[{"tool":{"driver":{"name":"scan","rules":[{"id":"unused","helpUri":"https://example.com/u"},
		{"id":"A","shortDescription":{"text":"Avoid eval"},"help":{"text":"Parse it."},"helpUri":"https://example.com/a"}]}},
		"results":[{"ruleId":"A"}]}]}`
	report, err := checktest.Run(Check, "", checktest.File{Role: "reports", Text: text})
	if got, want := fmt.Sprint(report.Details["rules"]), "map[A:map[help:Parse it. title:Avoid eval uri:https://example.com/a]]"; err != nil || got != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}
