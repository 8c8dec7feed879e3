package tests

import (
	"fmt"
	"testing"

	"github.com/universal-agent-harness/uah/plugins/internal/checktest"
)

func TestCoverageOfAChange(t *testing.T) {
	const lcov = "SF:src/a.js\nDA:1,1\nDA:2,0\nDA:3,0\nDA:5,1\nDA:9,0\nend_of_record\n"
	for name, c := range map[string]struct{ report, changes, want string }{
		"only added lines count":  {lcov, `[{"path":"src/a.js","lines":[[2,5]]}]`, "33.33 1/0/0 uncovered-change@src/a.js:2"},
		"nothing that can be run": {lcov, `[{"path":"src/a.js","lines":[[4,4]]},{"path":"README.md","lines":[[1,1]]}]`, "100 1/0/0"},
		"a file that no test loaded": {
			lcov, `[{"path":"src/b.js","lines":[[1,1]]},{"path":"src/b.test.js","lines":[[1,1]]}]`, "100 1/0/0 not-in-coverage@src/b.js:0",
		},
		"a report of other files": {"SF:lib/z.js\nDA:1,1\nend_of_record\n", `[{"path":"src/a.js","lines":[[1,1]]}]`, "none 1/0/0"},
		"a Go condition whose body never ran": {
			"mode: set\nshop/a.go:3.14,4.8 1 1\nshop/a.go:4.8,6.3 1 0\nshop/x/a.go:5.1,5.9 1 1\n",
			`[{"path":"api/a.go","import":"shop/a.go","lines":[[4,5]]}]`, "50 1/0/0 uncovered-change@api/a.go:5",
		},
	} {
		report, err := checktest.Run(Check, "",
			checktest.File{Role: "reports", Text: "1..1\nok 1\n"}, checktest.File{Role: "coverage", Text: c.report},
			checktest.File{Role: "paths", Text: "api/a.go\nsrc/a.js\nsrc/b.js\n"}, checktest.File{Role: "changes", Text: c.changes})
		measured := "none"
		if value, ok := report.Metrics["diff_coverage"]; ok {
			measured = fmt.Sprint(value)
		}
		if got := measured + " " + outline(report, err); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
