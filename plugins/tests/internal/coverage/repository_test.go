package coverage

import (
	"fmt"
	"strings"
	"testing"
)

// Each of these reports gives one file two lines, of which it covers one.
func lcov(name string, hit int) string {
	return fmt.Sprintf("SF:%s\nDA:1,0\nDA:2,0\nDA:%d,1\nend_of_record\n", name, hit)
}

func cobertura(sources, name string, hit int) string {
	return fmt.Sprintf(`<coverage><sources><source>%s</source></sources><class filename=%q><line number="%d" hits="1"/><line number="%d" hits="0"/></class></coverage>`,
		strings.ReplaceAll(sources, " ", "</source><source>"), name, hit, 3-hit)
}

func jacoco(group string, hit int) string {
	return fmt.Sprintf(`<report><group name=%q><package name="acme"><sourcefile name="Util.java"><line nr="%d" ci="1"/><line nr="%d" ci="0"/></sourcefile></package></group></report>`,
		group, hit, 3-hit)
}

const files = `index.js
lib/only.js
packages/a/src/index.js
packages/b/src/index.js
api/util.py
worker/util.py
worker/jobs.py
core/src/main/java/acme/Util.java
web/src/main/java/acme/Util.java
`

func TestNamesThatMeanOneFileAndNamesThatMeanTwo(t *testing.T) {
	const one, two = "2/2", "2/4"
	for name, c := range map[string][5]string{
		"shards":                   {"out/1/lcov.info", lcov("lib/only.js", 1), "out/2/lcov.info", lcov("./lib//only.js", 2), one},
		"absolute and relative":    {"a.info", lcov("/repo/lib/only.js", 1), "b.info", lcov("lib/only.js", 2), one},
		"two machines":             {"a.info", lcov("/home/ci/work/lib/only.js", 1), "b.info", lcov(`d:\a\Lib\Only.js`, 2), one},
		"from a build folder":      {"build/a.info", lcov("../lib/only.js", 1), "b.info", lcov("file:///repo/lib/only.js", 2), one},
		"from package and root":    {"packages/a/coverage/lcov.info", lcov("src/index.js", 1), "b.info", lcov("packages/a/src/index.js", 2), one},
		"two formats":              {"a.info", lcov("worker/jobs.py", 1), "b.xml", cobertura("/ci/worker /ci/api", "jobs.py", 2), one},
		"a file that is not there": {"a.info", lcov("/repo/made.js", 1), "b.info", lcov(`.\made.js`, 2), one},
		"module and aggregate":     {"web/target/site/jacoco.xml", jacoco("", 1), "all.xml", jacoco("web", 2), one},
		"two packages":             {"packages/a/coverage/lcov.info", lcov("src/index.js", 1), "packages/b/lcov.info", lcov("src/index.js", 2), two},
		"two containers":           {"packages/a/lcov.info", lcov("/app/src/index.js", 1), "packages/b/lcov.info", lcov("/app/src/index.js", 2), two},
		"gathered in one folder":   {"out/a/lcov.info", lcov("src/index.js", 1), "out/b/lcov.info", lcov("src/index.js", 2), two},
		"joined in one report":     {"a.info", lcov("src/index.js", 1) + lcov("src/index.js", 2), "b.xml", "<coverage/>", two},
		"two source folders":       {"api/c.xml", cobertura(".", "util.py", 1), "worker/c.xml", cobertura(".", "util.py", 2), two},
		"two modules":              {"core/target/jacoco.xml", jacoco("", 1), "web/target/jacoco.xml", jacoco("", 2), two},
		"installed code":           {"a.info", lcov("/ci/node_modules/x/index.js", 1), "b.info", lcov("index.js", 2), two},
		"generated code":           {"a.info", lcov("/ci/made/index.js", 1) + lcov("/ci/index.js", 2), "b.xml", "<coverage/>", two},
	} {
		tally := Tally{Repository: NewRepository("/repo", "", files)}
		for _, report := range [][2]string{{c[0], c[1]}, {c[2], c[3]}} {
			if _, err := tally.Add(report[0], report[1]); err != nil {
				t.Fatalf("%s: %v", name, err)
			}
		}
		if covered, total := tally.Count(); fmt.Sprintf("%d/%d", covered, total) != c[4] {
			t.Errorf("%s: got %d/%d, want %s", name, covered, total, c[4])
		}
	}
}
