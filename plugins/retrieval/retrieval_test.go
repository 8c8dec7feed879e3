package retrieval

import (
	"crypto/sha256"
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/universal-agent-harness/uah/plugins/internal/checktest"
	"github.com/universal-agent-harness/uah/plugins/sdk"
)

func check(config, qrels, run string, baseline ...string) (sdk.Report, error) {
	files := []checktest.File{{Role: "qrels", Text: qrels}, {Role: "run", Text: run}}
	for _, text := range baseline {
		files = append(files, checktest.File{Role: "baseline", Text: text})
	}
	return checktest.Run(Check, config, files...)
}

func wantMetrics(t *testing.T, report sdk.Report, err error, want map[string]float64) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	for metric, value := range want {
		if got, ok := report.Metrics[metric]; !ok || math.Abs(got-value) > 0.00005 {
			t.Errorf("%s is %v, want %v", metric, got, value)
		}
	}
}

const (
	qrels = "# judged\nq1 0 a 2\nq1 0 b#1 1\nq1 0 c -1\nq2 0 a 1\n"
	// The tie puts c before a, so q1's gains are 0, 2, 0, 1. q2 is missing, and q9 is not judged.
	trecRun = "q1 Q0 a 1 5 t\nq9 Q0 a 1 1 t\nq1 Q0 b#1 2 1 t extra\nq1 Q0 c 3 5.0 t\nq1 Q0 d 4 2 t\n"

	tasks = `{"id":"a1","expected":["x"],"group":"a","forbidden":["bad"]}
{"id":"a2","expected":{"x":2},"group":"a"}
{"id":3,"abstain":true}
{"id":"off","expected":[]}
`
	jsonlRun = `{"id":"a1","ranked":["x","bad"],"latency_ms":10}
{"id":"a2","ranked":["y","x"],"latency_ms":30}
{"id":"3","ranked":[],"latency_ms":20}
`
)

func TestMeasures(t *testing.T) {
	ndcg := (2/math.Log2(3) + 1/math.Log2(5)) / (2 + 1/math.Log2(3))
	beir := "query-id\tcorpus-id\tscore\r\nq1\ta\t2\r\nq1\tb#1\t1\r\nq2\ta\t1\r\n"
	for _, golden := range []string{qrels, beir, "score,\"Query ID\",doc\n2,q1,\"a\"\n1.0, q1 ,b#1\n1,q2,a\n"} {
		report, err := check(`{"thresholds":{"recall@2":0}}`, golden, trecRun)
		wantMetrics(t, report, err, map[string]float64{
			"recall@2": 0.25, "recall@5": 0.5, "precision@5": 0.2, "mrr": 0.25, "map": 0.25, "ndcg@10": ndcg / 2, "queries": 2, "missing": 1,
		})
	}
}

func TestSpreadsheetsExportsReadAlike(t *testing.T) {
	goldens := []string{
		"q 1\t0\tQ3 report.pdf\t1\n",
		"q 1\tQ3 report.pdf\t1\n",
		"q 1,0,Q3 report.pdf,1,,\n,,,,,\n",
		"sep=;\nJudged in May;;\n;;\nQuery text;Query ID;Doc;Label;Note\n\"a; b\";q 1;=\"Q3 report.pdf\";1,0;\n",
	}
	runs := []string{
		"q 1\tQ0\tother\t1\t3.5\tbm25\nq 1\tQ0\tQ3 report.pdf\t2\t3.25\tmy run\n",
		"q 1;Q0;other;1;3,5;t\n;;;;;\nq 1;Q0;Q3 report.pdf;2;3,250;t\n",
		"\"q 1\",\"Q0\",\"other\",\"1\",\"3,5\",\"t\"\nq 1,Q0,Q3 report.pdf,2,3,t\n",
		"Run of 3 May\nscore,qid,docid\n1,q 1,Q3 report.pdf\nscore,qid,docid\n2,q 1,other\n",
	}
	for _, golden := range goldens {
		for _, run := range runs {
			report, err := check("", golden, run)
			wantMetrics(t, report, err, map[string]float64{"mrr": 0.5, "queries": 1})
		}
	}
	for _, run := range []string{"q1\tQ0\tcafe\u0301\u00a0a\t1\t2\tt\n", `{"id": "q1", "ranked": ["cafe\u0301 a"]}`} {
		report, err := check("", "q1\tcaf\u00e9 a\t1\n", run)
		wantMetrics(t, report, err, map[string]float64{"mrr": 1})
	}
	report, err := check("", "q1\t0 a\t1\n", "q1 Q0\ta\t1 2 t\n")
	wantMetrics(t, report, err, map[string]float64{"mrr": 1})
}

func TestTasks(t *testing.T) {
	report, err := check("", tasks, jsonlRun)
	wantMetrics(t, report, err, map[string]float64{
		"mrr": 0.75, "jaccard@5": 1.0 / 3, "abstention": 0.5, "latency_p50": 20, "latency_p95": 30, "forbidden": 1, "missing": 1,
	})
	if len(report.Findings) != 1 || report.Findings[0].Line != 1 {
		t.Errorf("findings: %v", report.Findings)
	}
}

func TestRunMayNameItsGoldenSet(t *testing.T) {
	header := fmt.Sprintf(`{"version":1,"golden":"sha256:%x"}`+"\n", sha256.Sum256([]byte(tasks)))
	report, err := check("", strings.ReplaceAll(tasks, "\n", "\r\n"), header+jsonlRun)
	wantMetrics(t, report, err, map[string]float64{"mrr": 0.75})
}

func TestRefusals(t *testing.T) {
	const suites = `{"id":"a1","expected":["x"],"suite":"dev"}` + "\n" + `{"id":"a2","expected":["x"],"suite":"holdout"}`
	for _, c := range []struct{ config, golden, run, want string }{
		{"", "q1 0 a 1\nq1 0 b\n", trecRun, "qrels:2: the line has 3 columns"},
		{"", "q1 0 a high\n", trecRun, `qrels:1: relevance "high"`},
		{"", "q1 0 a 1\nq1 0 a 2\n", trecRun, "qrels:2: query q1 judges document a twice"},
		{"", "\n", trecRun, "qrels has no queries"},
		{"", qrels, "", "run has no results"},
		{"", qrels, trecRun + "q1 Q0 e 5", "run:6: expected"},
		{"", qrels, "q1 Q0 a 1 NaN t\n", "run:1: score"},
		{"", qrels, trecRun + "q1 Q0 a 9 0 t\n", "returns document a twice"},
		{"", qrels, "q1 Q0 Q3 report.pdf 1 3.5 t\n", "run:1: the columns are out of place"},
		{"", qrels, "q1 Q0 report 2024 1 3.5 t\n", "run:1: the columns are out of place"},
		{"", qrels, "q1 Q0 a 1 1,234 t\n", "decimal comma or a thousands separator"},
		{"", tasks, `{"id":"a1","ranked":["bad"],"ranked":["x"]}`, `run:1: "ranked" is given twice`},
		{"", `{"id":"a1","expected":{"x":1,"x":0}}`, jsonlRun, `qrels:1: "x" is given twice`},
		{"", "q1 0 caf\xe9 1\n", "q1 Q0 café 1 1 t\n", "different encodings"},
		{"", qrels, "q7 Q0 a 1 1 t\n", "not comparable"},
		{"", tasks, `{"golden":"sha256:00"}`, "run:1: not comparable"},
		{"", tasks, `{"version":2,"id":[]}`, "format version 2"},
		{"", tasks, `{"id":"a1","results":["x"]}`, `run:1: a line needs "id" and "ranked"`},
		{"", `{"id":"a1","expect":["x"]}`, jsonlRun, `qrels:1: task a1 has no "expected"`},
		{"", `{"id":"a1","expected":["x"],"forbiden":["y"]}`, jsonlRun, `did you mean "forbidden"`},
		{"", suites, jsonlRun, "never merged"},
		{`{"suite":"test"}`, suites, jsonlRun, `no suite "test"`},
		{`{"thresholds":{"recall@0":1}}`, qrels, trecRun, "from 1 to"},
	} {
		if _, err := check(c.config, c.golden, c.run); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
	if _, err := check("", qrels, trecRun+"q2 Q0 a 1 1 t\n", trecRun); err == nil || !strings.Contains(err.Error(), "baseline lacks query q2") {
		t.Errorf("a baseline of other queries gave %v", err)
	}
}

// The interval of a mean of 400 differences, half of them 1 and half 0, is 0.5 ± 1.96 × 0.025.
func TestBootstrapAgreesWithTheNormalApproximation(t *testing.T) {
	candidate, baseline := make([]float64, 400), make([]float64, 400)
	for i := range 200 {
		candidate[i] = 1
	}
	d := bootstrap(candidate, baseline)
	if d.Delta != 0.5 || d.Better != 200 || math.Abs(d.Low-0.451) > 0.004 || math.Abs(d.High-0.549) > 0.004 {
		t.Errorf("got %+v", d)
	}
}

func TestOrderOfLinesDoesNotMatter(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var judged, lines []string
		for i := range rapid.IntRange(1, 30).Draw(t, "results") {
			judged = append(judged, fmt.Sprintf("q%d 0 d%d %d\n", i%3, i, rapid.IntRange(-1, 3).Draw(t, "gain")))
			lines = append(lines, fmt.Sprintf("q%d Q0 d%d 0 %d t\n", i%3, i, rapid.IntRange(0, 3).Draw(t, "score")))
		}
		golden, run := strings.Join(judged, ""), strings.Join(lines, "")
		want, err := check("", golden, run, run)
		got, _ := check("", golden, strings.Join(rapid.Permutation(lines).Draw(t, "order"), ""), run)
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("got %v, want %v, %v", got, want, err)
		}
	})
}

func TestPublicRunsEqualTrecEval(t *testing.T) {
	var cases []struct {
		Qrels, Run string
		Want       map[string]float64
	}
	read := checktest.Shared(t, "retrieval", &cases)
	for _, c := range cases {
		report, err := check("", read(c.Qrels), read(c.Run))
		wantMetrics(t, report, err, c.Want)
	}
}

func FuzzCheck(f *testing.F) {
	f.Add(qrels, trecRun)
	f.Add(tasks, jsonlRun)
	f.Fuzz(func(t *testing.T, golden, run string) {
		report, _ := check("", golden, run, run)
		for metric, value := range report.Metrics {
			if math.IsNaN(value) || value < 0 || strings.Contains(metric, "@") && value > 1 {
				t.Errorf("%s is %v", metric, value)
			}
		}
	})
}
