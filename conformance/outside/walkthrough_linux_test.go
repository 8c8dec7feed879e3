//go:build conformance

package outside

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/universal-agent-harness/uah/conformance/internal/harness"
)

// A step is a command that a page shows, with its output if the page shows that too.
type step struct {
	command, output string
	showsOutput     bool
}

// stepsOf takes each sh block as one step, and each command of a console block as one.
func stepsOf(t *testing.T, page string) (steps []step) {
	text, err := os.ReadFile(filepath.Join(harness.Root(), page))
	if err != nil {
		t.Fatal(err)
	}
	for _, block := range harness.Blocks(string(text)) {
		if block.Language == "sh" {
			steps = append(steps, step{command: block.Text})
		}
		if block.Language != "console" {
			continue
		}
		for line := range strings.Lines(block.Text) {
			if command, ok := strings.CutPrefix(line, "$ "); ok {
				command, _, _ = strings.Cut(command, "  # ")
				steps = append(steps, step{command: strings.TrimSpace(command), showsOutput: true})
			} else {
				steps[len(steps)-1].output += line
			}
		}
	}
	return steps
}

// steady takes out what differs from run to run: ids, dates, durations and spaces at the ends of lines.
func steady(output string) string {
	output = regexp.MustCompile(`(?m)(  [\d.]+m?s| +)$`).ReplaceAllString(output, "")
	return regexp.MustCompile(`\b[0-9a-f]{8,}\b|\d{4}-\d\d-\d\d( \d\d:\d\d:\d\d)?`).ReplaceAllString(output, "#")
}

// shows reports whether a page's output is the real one. "…" stands for any text, and alone on its line for any lines.
func (s step) shows(actual string) bool {
	var pattern strings.Builder
	for line := range strings.Lines(steady(s.output)) {
		if line == "…\n" {
			pattern.WriteString(`(?:.*\n)*`)
		} else {
			pattern.WriteString(strings.ReplaceAll(regexp.QuoteMeta(line), "…", ".*"))
		}
	}
	return regexp.MustCompile(`\A` + pattern.String() + `\z`).MatchString(steady(actual))
}

func TestTheWalkThroughAndTheReadmeShowRealOutput(t *testing.T) {
	t.Parallel()
	d := newBareDesk(t, map[string]string{"README.md": ""})
	outputs := t.TempDir()
	steps := stepsOf(t, "docs/walkthrough.md")[1:] // The desk has uah already, and the case ship/install runs that first step.
	script := []byte("cd ..\n")
	for i, s := range steps {
		// A step that shows no output has only its exit code to go by.
		strict := map[bool]string{true: "+e", false: "-e"}[s.showsOutput]
		script = fmt.Appendf(script, "set %s\n{\n%s\n} >'%s/%d' 2>&1\n", strict, s.command, outputs, i)
	}
	_, all, failure := d.run("", "bash", "-c", string(script))
	printed := map[string]string{}
	for i, s := range steps {
		actual, err := os.ReadFile(filepath.Join(outputs, fmt.Sprint(i)))
		if printed[s.command] = string(actual); err != nil {
			t.Fatalf("the step before %q failed: %v\n%s%s", s.command, failure, all, printed[steps[max(i-1, 0)].command])
		}
		if s.showsOutput && !s.shows(string(actual)) {
			t.Errorf("docs/walkthrough.md shows other output for %q. It printed:\n%s", s.command, actual)
		}
	}
	if failure != nil {
		t.Errorf("the last step failed: %v\n%s", failure, printed[steps[len(steps)-1].command])
	}
	for _, s := range stepsOf(t, "README.md") {
		if actual, ran := printed[s.command]; s.showsOutput && (!ran || !s.shows(actual)) {
			t.Errorf("README.md shows other output for %q. In the walk-through it printed:\n%s", s.command, actual)
		}
	}
}
