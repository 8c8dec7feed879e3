package policies

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/cover"
	"github.com/open-policy-agent/opa/v1/storage/inmem"
	"github.com/open-policy-agent/opa/v1/tester"
	"go.yaml.in/yaml/v3"
)

// TestResult is one Rego test or one case.
type TestResult struct {
	Name string `json:"name"`
	File string `json:"file"`
	Line int    `json:"line"`
	// Failure is empty for a pass.
	Failure string `json:"failure,omitempty"`
}

// TestReport is every result, and how much of the policies they ran.
type TestReport struct {
	Version int          `json:"version"`
	Passed  int          `json:"passed"`
	Failed  int          `json:"failed"`
	Results []TestResult `json:"results"`
	// Coverage is a percentage of the policies' lines.
	Coverage float64 `json:"coverage"`
	// Uncovered lists the lines that nothing ran, as file:line.
	Uncovered []string `json:"uncovered"`
}

func isTest(file string) bool { return strings.HasSuffix(strings.ToLower(file), "_test.rego") }

func isCases(file string) bool {
	name := strings.ToLower(file)
	return strings.HasSuffix(name, "_test.yaml") || strings.HasSuffix(name, "_test.yml")
}

// Test runs the tests below dir: Rego tests, as "opa test" does, and cases, which
// are lines such as "terraform apply: deny" in files called NAME_test.yaml.
// decide puts a case's command to all the rules.
func Test(ctx context.Context, fsys fs.FS, dir string, decide func(command string) (Record, error)) (TestReport, error) {
	layer, err := ReadLayer("", fsys, dir)
	if err != nil {
		return TestReport{}, err
	}
	c, err := compileTeam(layer, Builtin().subjects())
	if err != nil {
		return TestReport{}, err
	}
	run := testRun{compiled: c, decide: decide, coverage: cover.New()}
	withTests := Layer{Dir: dir, Files: maps.Clone(layer.Files)}
	err = fs.WalkDir(fsys, dir, func(file string, _ fs.DirEntry, err error) error {
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		if err != nil || !isTest(file) && !isCases(file) {
			return err
		}
		text, err := readText(fsys, file, maxLayerSize)
		if err == nil && isCases(file) {
			return run.cases(ctx, file, text)
		}
		withTests.Files[strings.TrimPrefix(file, dir+"/")] = text
		return err
	})
	if err == nil {
		err = run.regoTests(ctx, withTests)
	}
	if err != nil {
		return TestReport{}, err
	}
	return run.report(layer)
}

type testRun struct {
	*compiled
	decide   func(command string) (Record, error)
	coverage *cover.Cover
	results  []TestResult
}

func (t *testRun) regoTests(ctx context.Context, layer Layer) error {
	modules, data, err := parse(layer, false)
	if err != nil {
		return err
	}
	results, err := tester.NewRunner().SetCompiler(ast.NewCompiler().WithCapabilities(capabilities())).SetStore(inmem.NewFromObject(data)).
		SetModules(modules).SetCoverageQueryTracer(t.coverage).RaiseBuiltinErrors(true).SetTimeout(decisionTimeout).SetParallel(1).RunTests(ctx, nil)
	if err != nil {
		return located(err)
	}
	for r := range results {
		result := TestResult{Name: r.Name, File: r.Location.File, Line: r.Location.Row}
		if r.Error != nil {
			result.Failure = r.Error.Error()
		} else if r.Fail {
			result.Failure = "it is not true"
		}
		if !r.Skip {
			t.results = append(t.results, result)
		}
	}
	return nil
}

func (t *testRun) cases(ctx context.Context, file, text string) error {
	documents, err := yamlDocuments(text)
	if err != nil {
		return fmt.Errorf("%s: %w (quote a command that holds a colon)", file, err)
	}
	var cases []*yaml.Node
	for _, document := range documents {
		if document.Kind != yaml.MappingNode {
			return Finding{file, document.Line, document.Column, false, `write one case a line, such as "terraform apply: deny"`}
		}
		cases = append(cases, document.Content...)
	}
	for pair := range slices.Chunk(cases, 2) {
		command, want := pair[0], strings.Fields(strings.ToLower(pair[1].Value))
		if len(want) == 0 || len(want) > 2 || !slices.Contains([]string{"allow", "warn", "ask", "deny"}, want[0]) {
			return Finding{file, pair[1].Line, pair[1].Column, false, "a case wants allow, warn, ask or deny, which a rule's id may follow"}
		}
		result := TestResult{Name: command.Value, File: file, Line: command.Line}
		if err := t.try(ctx, command.Value, want); err != nil {
			result.Failure = err.Error()
		}
		t.results = append(t.results, result)
	}
	return nil
}

func (t *testRun) try(ctx context.Context, command string, want []string) error {
	record, err := t.decide(command)
	if err != nil {
		return err
	}
	if _, err := t.evaluate(ctx, "data.uah.tool", record.Input, t.coverage); err != nil {
		return err
	}
	d := record.Decision
	got, reasons := d.Outcome.String(), map[Outcome][]Reason{Deny: d.Deny, Ask: d.Ask, Allow: d.Warn}[d.Outcome]
	if want[0] == "warn" && d.Outcome == Allow && len(reasons) > 0 {
		got = "warn"
	}
	var ids []string
	for _, reason := range reasons {
		ids = append(ids, strings.ToLower(reason.Rule))
	}
	if got == want[0] && (len(want) == 1 || slices.Contains(ids, want[1])) {
		return nil
	}
	return fmt.Errorf("want %s, got %s", strings.Join(want, " "), strings.TrimSpace(got+" "+strings.Join(ids, ", ")))
}

func (t *testRun) report(layer Layer) (TestReport, error) {
	if len(t.results) == 0 {
		return TestReport{}, errors.New("there are no tests in " + layer.Dir + ": add cases in " + path.Join(layer.Dir, "NAME_test.yaml"))
	}
	modules, _, err := parse(layer, false)
	report := TestReport{Version: 1, Results: t.results, Uncovered: []string{}}
	for _, result := range t.results {
		if result.Failure == "" {
			report.Passed++
		} else {
			report.Failed++
		}
	}
	covered, files := 0, t.coverage.Report(modules).Files
	for _, name := range slices.Sorted(maps.Keys(modules)) {
		if file := files[name]; file != nil && len(modules[name].Rules) > 0 {
			for line := range lastLine(modules[name].Rules[len(modules[name].Rules)-1].Location) + 1 {
				if file.IsNotCovered(line) {
					report.Uncovered = append(report.Uncovered, fmt.Sprintf("%s:%d", name, line))
				} else if file.IsCovered(line) {
					covered++
				}
			}
		}
	}
	report.Coverage = 100 * float64(covered) / float64(max(1, covered+len(report.Uncovered)))
	return report, err
}
