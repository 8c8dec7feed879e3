package results

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/plugins/internal/jsontext"
)

// maxGoOutput is how many bytes of one test's output are kept while it runs.
const maxGoOutput = 64 << 10

type goEvent struct {
	Action, Package, ImportPath, Test, Output, FailedBuild string
}

type goPackage struct {
	// output is by test, and under "" for the package itself.
	output  map[string][]byte
	running map[string]bool
	// explained holds the tests that have a failed subtest, and "" once any test has failed.
	explained map[string]bool
}

type goReader struct {
	*Run
	packages map[string]*goPackage
	builds   map[string]string
}

func isGoEvent(line string) bool {
	return strings.HasPrefix(line, `{"`) && strings.Contains(line, `"Action":`)
}

func (r *Run) readGo(lines []string) error {
	g := goReader{Run: r, packages: map[string]*goPackage{}, builds: map[string]string{}}
	for i, line := range lines {
		switch {
		case isGoEvent(line) || strings.HasPrefix(line, `{"Time"`):
			var event goEvent
			if err := json.Unmarshal([]byte(line), &event); err != nil {
				return fmt.Errorf("%d: the event is damaged or cut short: %w", i+1, err)
			}
			// Looking for a repeated key would double the time, so only a line that may have one is searched.
			if strings.Count(line, `ction":`) > 1 {
				if err := jsontext.CheckRepeats(line, &event); err != nil {
					return fmt.Errorf("%d: %w", i+1, err)
				}
			}
			g.take(event)
		case strings.HasPrefix(line, "FAIL\t") && strings.HasSuffix(line, " failed]"):
			// Before Go 1.24 a failed build was a line of plain text.
			r.describe(Failure{Kind: BuildFailed, Name: strings.Fields(line)[1]})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(g.packages)) {
		r.describe(Failure{Kind: Incomplete, Name: name, Output: "the report ends before this package does"})
	}
	return nil
}

func (g goReader) take(e goEvent) {
	switch e.Action {
	case "build-output":
		g.builds[e.ImportPath] += e.Output[:min(len(e.Output), maxGoOutput-len(g.builds[e.ImportPath]))]
		return
	case "build-fail":
		name, _, _ := strings.Cut(e.ImportPath, " ")
		g.describe(Failure{Kind: BuildFailed, Name: strings.TrimSuffix(name, ".test"), Output: g.builds[e.ImportPath]})
		return
	}
	p := g.packages[e.Package]
	if p == nil {
		p = &goPackage{output: map[string][]byte{}, running: map[string]bool{}, explained: map[string]bool{}}
		g.packages[e.Package] = p
	}
	switch e.Action {
	case "run":
		p.running[e.Test] = true
	case "output":
		if len(p.output[e.Test]) < maxGoOutput && !isGoFraming(e.Output) {
			p.output[e.Test] = append(p.output[e.Test], e.Output...)
		}
	case "pass", "fail", "skip":
		if e.Test == "" {
			g.endPackage(p, e)
		} else {
			g.endTest(p, e)
		}
	}
}

func (g goReader) endTest(p *goPackage, e goEvent) {
	output := p.output[e.Test]
	delete(p.running, e.Test)
	delete(p.output, e.Test)
	listed := Case{Group: e.Package, Title: e.Test}
	switch e.Action {
	case "pass":
		g.count(passed)
		g.list(passed, listed)
	case "skip":
		g.count(skipped)
		g.list(skipped, listed)
	case "fail":
		listed.Output = string(output)
		g.list(failed, listed)
		// A subtest's panic is printed after its parent has failed too.
		if last := len(g.Failures) - 1; last >= 0 && g.Failures[last].Output == "" && strings.HasPrefix(g.Failures[last].Name, e.Test+"/") {
			g.Failures[last].Output, output = string(output), nil
		}
		// A parent that only repeats its subtest's failure is counted, not described.
		if p.explained[e.Test] && len(output) == 0 {
			g.count(failed)
		} else {
			g.record(failed, Failure{Name: e.Test, Class: e.Package, Folder: e.Package, Output: string(output)})
		}
		p.explained[""], p.explained[e.Test[:max(strings.LastIndexByte(e.Test, '/'), 0)]] = true, true
	}
}

func (g goReader) endPackage(p *goPackage, e goEvent) {
	delete(g.packages, e.Package)
	if e.Action != "fail" {
		return
	}
	// A timeout, a panic in a goroutine or os.Exit ends tests without an event. Subtests go first.
	for _, test := range slices.Backward(slices.Sorted(maps.Keys(p.running))) {
		if len(p.output[test]) == 0 && !p.explained[test] {
			p.output[test] = []byte("the test did not finish")
		}
		g.endTest(p, goEvent{Action: "fail", Package: e.Package, Test: test})
	}
	if _, described := g.builds[e.FailedBuild]; p.explained[""] || described && !g.green() {
		return
	}
	kind := SuiteFailed
	if e.FailedBuild != "" {
		kind = BuildFailed
	}
	g.describe(Failure{Kind: kind, Name: e.Package, Folder: e.Package, Output: cmp.Or(string(p.output[""]), "the package failed outside its tests")})
}

func isGoFraming(output string) bool {
	output = strings.TrimLeft(output, " ")
	for _, prefix := range []string{"=== ", "--- FAIL", "--- PASS", "--- SKIP", "PASS\n", "FAIL\n", "FAIL\t"} {
		if strings.HasPrefix(output, prefix) {
			return true
		}
	}
	return false
}
