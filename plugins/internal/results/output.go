package results

import (
	"errors"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/plugins/internal/excerpt"
	"github.com/universal-agent-harness/uah/plugins/internal/xmlscan"
)

// ReadOutput reads what a command printed: reports, and runners' summaries. Tests print there
// too, so nothing that looks like a report may hide a failure that a summary admits.
func ReadOutput(stdout, stderr string) (Run, error) { return readOutput(Run{}, stdout, stderr) }

func readOutput(run Run, stdout, stderr string) (Run, error) {
	stdout, stderr = withoutTestLogs(stdout), withoutTestLogs(stderr)
	before, document, after := cutDocument(stdout)
	if err := run.readDocument(document); run.Formats != nil {
		// A summary beside a whole report counts the same tests, so it is only asked whether it disagrees.
		var summary Run
		if summary.readConsoles(plain(before+"\n"+after+"\n"+stderr)) == nil && run.green() && !summary.green() {
			return summary, err
		}
		return run, err
	}
	// Cargo reports a failed build on stderr.
	text := plain(stdout + "\n" + stderr)
	_ = run.readConsoles(text) // Its one error is that there is no summary.
	err := run.readStreams(text)
	return run, err
}

// plain takes out terminal colours, and the no-break spaces that text gets when it is copied from a page.
func plain(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(excerpt.Plain(text), "\u00a0", " "), "\u202f", " ")
}

// cutDocument parts a JUnit report from the lines that a package manager prints round it.
func cutDocument(stdout string) (before, document, after string) {
	const end = "</testsuites>"
	start := strings.Index("\n"+stdout, "\n<?xml ")
	if start < 0 || xmlscan.Root(stdout[start:]) != "testsuites" {
		return "", stdout, ""
	}
	if last := strings.LastIndex(stdout, end); last > start {
		return stdout[:start], stdout[start : last+len(end)], stdout[last+len(end):]
	}
	return stdout[:start], stdout[start:], ""
}

// withoutTestLogs blanks what Vitest shows as a test's own output, from a heading such
// as "stdout | a.test.js > adds" to the next empty line. Line numbers are kept.
func withoutTestLogs(output string) string {
	if !strings.Contains(output, "Test Files") && !strings.Contains(output, "stderr") {
		return output
	}
	lines := strings.Split(output, "\n")
	logged := false
	for i, line := range lines {
		if strings.Contains(line, "stdout") || strings.Contains(line, "stderr") {
			heading := plain(line)
			logged = logged || strings.HasPrefix(heading, "stdout | ") || strings.HasPrefix(heading, "stderr | ")
		}
		if logged = logged && strings.TrimSpace(excerpt.Plain(line)) != ""; logged {
			lines[i] = ""
		}
	}
	return strings.Join(lines, "\n")
}

// stream is a line-by-line format.
type stream struct {
	name string
	// sign accepts any line of the format, and proof only one that a test would hardly log by chance.
	sign, proof func(line string) bool
	read        func(r *Run, lines []string) error
}

var streams = [...]stream{
	{"go", isGoEvent, func(line string) bool {
		return isGoEvent(line) && strings.Contains(line, `"Package":`) || isGoBuildEvent(line)
	}, (*Run).readGo},
	{"libtest", isLibtest, provesLibtest, (*Run).readLibtest},
	{"tap", isTAP, provesTAP, (*Run).readTAP},
}

func isGoBuildEvent(line string) bool { return strings.HasPrefix(line, `{"ImportPath":`) }

// readStreams reads each line-by-line format that the text holds, since one command may start several
// runners, and they print among other output. Beside proven results, a mere sign is a test's log.
func (r *Run) readStreams(text string) error {
	lines := strings.Split(text, "\n")
	proven := len(r.Formats) > 0 || slices.ContainsFunc(streams[:], func(s stream) bool { return slices.ContainsFunc(lines, s.proof) })
	var err error
	for _, s := range &streams {
		if slices.ContainsFunc(lines, s.proof) || !proven && slices.ContainsFunc(lines, s.sign) {
			r.Formats = append(r.Formats, s.name)
			err = errors.Join(err, s.read(r, lines))
		}
	}
	if len(r.Formats) == 0 {
		return ErrUnknownFormat
	}
	return err
}
