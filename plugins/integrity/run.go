package integrity

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/internal/testruns"
	"github.com/universal-agent-harness/uah/plugins/internal/excerpt"
	"github.com/universal-agent-harness/uah/plugins/internal/results"
	"github.com/universal-agent-harness/uah/plugins/sdk"
)

// maxTrouble is how much of a compiler's or runner's complaint is handed on, in bytes.
const maxTrouble = 64 << 10

type testID struct{ group, title string }

// tally is what became of the tests that share one name. Most often there is one.
type tally struct {
	passed, failed, skipped int
	mustPanic               bool
	file, output            string
}

// run is what one command reported.
type run struct {
	testruns.Step
	tests map[testID]tally
	// order lists the tests as they were reported.
	order  []testID
	passed int
	// onlyFailures is set for a summary that counts the other tests without naming them.
	onlyFailures bool
	// troubles are the failures outside any test. Those in missing are about code that is gone.
	troubles, missing []testruns.Trouble
}

func readRun(step testruns.Step, name, root string, request sdk.Request, files fs.FS) (*run, error) {
	texts := map[string][]string{}
	withoutRoot := strings.NewReplacer("file://"+root+"/", "/", root+"/", "/")
	for _, file := range request.Files {
		if file.Path == name {
			text, err := file.ReadText(files)
			if err != nil {
				return nil, err
			}
			texts[file.Role] = append(texts[file.Role], withoutRoot.Replace(string(text)))
		}
	}
	r := &run{Step: step, tests: map[testID]tally{}}
	stdout, stderr := strings.Join(texts["stdout"], "\n"), strings.Join(texts["stderr"], "\n")
	for _, report := range texts["reports"] {
		listed, err := results.List(report)
		if r.add(listed); err != nil {
			r.addTrouble("", err.Error())
		}
	}
	if len(texts["reports"]) == 0 {
		listed, _ := results.ListOutput(stdout, stderr) // With no tests, the output itself is the trouble.
		r.add(listed)
	}
	output := excerpt.Plain(stdout + "\n" + stderr)
	switch {
	case len(r.tests)+r.passed == 0 && len(r.troubles) == 0:
		r.addTrouble("", output)
	case strings.Contains(output, "COMPILATION ERROR"), strings.Contains(output, "Compilation failed"):
		r.addTrouble("", output) // One module of a Java build may fail beside others that report.
	case slices.ContainsFunc(r.order, func(id testID) bool { return r.tests[id].failed > 0 && isScript(id.title) }):
		r.addNodeTroubles(output)
	}
	return r, nil
}

func (r *run) add(listed results.Run) {
	r.passed += listed.Passed
	summaryOnly := len(listed.Cases) == 0 && listed.Passed+listed.Failed > 0
	r.onlyFailures = r.onlyFailures || summaryOnly
	for _, failure := range listed.Failures {
		switch {
		case failure.Kind == results.BuildFailed:
			trouble := testruns.Trouble{Text: clip(failure.Output)}
			r.troubles, r.missing = append(r.troubles, trouble), append(r.missing, trouble)
		case failure.Kind != results.TestFailed:
			r.addTrouble(failure.File, failure.Output)
		case summaryOnly:
			r.addCase(results.Case{Title: failure.Name, Failed: true, File: failure.File, Output: failure.Output})
		}
	}
	for _, c := range listed.Cases {
		// pytest and unittest report a file that they cannot import as if it were a test.
		if c.Failed && (strings.HasPrefix(c.Output, "collection failure") || strings.Contains(c.Group, "_FailedTest")) {
			r.addTrouble("", c.Output)
		} else {
			r.addCase(c)
		}
	}
}

func (r *run) addCase(c results.Case) {
	id := testID{c.Group, c.Title}
	t, known := r.tests[id]
	if !known {
		r.order = append(r.order, id)
	}
	switch {
	case c.Passed:
		t.passed++
	case c.Failed:
		t.failed++
		t.file, t.output = c.File, c.Output
	default:
		t.skipped++
	}
	t.mustPanic = t.mustPanic || c.MustPanic
	r.tests[id] = t
}

func (r *run) addTrouble(file, text string) {
	trouble := testruns.Trouble{File: file, Text: clip(excerpt.Plain(text))}
	r.troubles = append(r.troubles, trouble)
	if saysGone(text) || containsAny(text, "COMPILATION ERROR", "Compilation failed", " TS2") {
		r.missing = append(r.missing, trouble)
	}
}

// addNodeTroubles reads why node:test could not load a file, which it prints as comments before the file's own line.
func (r *run) addNodeTroubles(output string) {
	var comments strings.Builder
	for line := range strings.Lines(output) {
		if comment, ok := strings.CutPrefix(line, "# "); ok {
			comments.WriteString(comment)
			continue
		}
		if _, file, _ := strings.Cut(strings.TrimSpace(line), " - "); strings.HasPrefix(line, "not ok ") && isScript(file) {
			r.addTrouble(file, comments.String())
		}
		comments.Reset()
	}
}

// failures lists the tests that failed, without the Go tests that only repeat a subtest's failure.
func (r *run) failures() []testID {
	parents := map[testID]bool{}
	for id, t := range r.tests {
		if t.failed > 0 {
			parents[id.parent()] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(r.order), func(id testID) bool { return r.tests[id].failed == 0 || parents[id] })
}

// parent is the test of which this one is a Go subtest, or a case with parameters. Its title is empty if there is none.
func (id testID) parent() testID {
	if name, _, found := strings.Cut(id.title, "["); found && !strings.Contains(name, " ") && !id.isGo() {
		return testID{id.group, name}
	}
	if i := strings.LastIndexByte(id.title, '/'); i > 0 && id.isGo() {
		return testID{id.group, id.title[:i]}
	}
	return testID{group: id.group}
}

// function is the name that the test has in its source, and by which a runner can select it.
func (id testID) function() string {
	for id.parent().title != "" {
		id = id.parent()
	}
	return strings.TrimSuffix(id.title, "()")
}

func (id testID) isGo() bool {
	return !strings.Contains(id.title, " ") && (strings.HasPrefix(id.title, "Test") || strings.HasPrefix(id.title, "Fuzz"))
}

func isScript(name string) bool {
	return !strings.Contains(path.Base(name), " ") && slices.Contains([]string{".js", ".mjs", ".cjs", ".ts", ".mts", ".cts"}, path.Ext(name))
}

func clip(text string) string {
	return strings.ToValidUTF8(text[max(len(text)-maxTrouble, 0):], "")
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
