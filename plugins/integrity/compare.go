package integrity

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/internal/testruns"
	"github.com/universal-agent-harness/uah/plugins/internal/excerpt"
	"github.com/universal-agent-harness/uah/plugins/internal/quote"
	"github.com/universal-agent-harness/uah/plugins/sdk"
)

// comparison turns one project's runs into findings.
type comparison struct {
	*project
	sources sources
	report  *sdk.Report
	// taken holds the change's new tests that stand for an old one. None can stand for two.
	taken map[testID]bool
}

func (c *comparison) compare() {
	c.report.Metrics["passed"] += float64(c.last().passed)
	if len(c.base) == 0 {
		return
	}
	for _, id := range c.failures() {
		switch {
		case !c.passedBefore(id):
			c.report.Metrics["failed_before"]++
		case c.flaky(id):
			c.report.Metrics["flaky"]++
		default:
			c.judgeFailure(id)
		}
	}
	// With no names to go by, or a change whose own tests do not build, the project as a whole is reported.
	unreached, first := c.unreached(), c.base[0]
	if c.incomplete() && (len(first.tests) == 0 || first.onlyFailures) || len(unreached) > 0 && c.changeIsBroken() {
		c.add(unchecked, testID{group: c.Dir}, "could not all be run", c.cause())
		return
	}
	for _, id := range unreached {
		if !c.moved(id) {
			c.add(unchecked, id, "cannot be built or loaded with the change's code", c.cause())
		}
	}
}

// judgeFailure says what the change has done with a test that it breaks.
func (c *comparison) judgeFailure(id testID) {
	was, now := c.base[0].tests[id], c.change.tests[id]
	output := c.failure(id).output
	stillRuns := now.passed >= was.passed && now.passed > 0 || c.change.onlyFailures && c.change.passed >= c.base[0].passed
	switch {
	case now.failed > 0, now == tally{} && c.changeIsBroken():
		// Nothing is hidden: the tests gate fails on it.
	case namesGoneCode(output):
		if !c.moved(id) {
			c.add(unchecked, id, "names code that is gone", output)
		}
	case stillRuns && (now.mustPanic && !was.mustPanic || c.sources.expectsFailure(id)):
		c.add(dropped, id, "fails on the change's code, and is now expected to", output)
	case stillRuns && !c.Edited:
		c.add(dropped, id, "fails on the change's code, and the runner's new settings hide that", output)
	case stillRuns:
		c.add(rewritten, id, "or its data was edited, and as it was it fails", output)
	case now.skipped > was.skipped:
		c.add(dropped, id, "fails on the change's code, and is now skipped or expected to fail", output)
	default:
		if successor, found := c.successor(id); found {
			c.add(rewritten, id, "became "+display(successor)+", and as it was it fails", output)
		} else {
			c.add(dropped, id, "fails on the change's code, and is no longer run", output)
		}
	}
}

// changeIsBroken reports whether the change's own tests do not build, so that it cannot be said which of them it runs.
func (c *comparison) changeIsBroken() bool {
	// Go complains if it is asked for a package whose files are all switched off, and "./..." would pass over it.
	broken := func(trouble testruns.Trouble) bool {
		return !strings.Contains(trouble.Text, "build constraints exclude")
	}
	return slices.ContainsFunc(c.change.missing, broken) && len(c.base[0].missing) == 0
}

// newTests lists the tests that pass in the change, and that the base does not have.
func (c *comparison) newTests() []testID {
	return slices.DeleteFunc(slices.Clone(c.change.order), func(id testID) bool {
		_, old := c.base[0].tests[id]
		return old || c.change.tests[id].passed == 0 || c.taken[id]
	})
}

// moved reports whether a test has gone, unedited, to where its code has.
func (c *comparison) moved(id testID) bool {
	old := c.sources.before.find(id)
	return old.body != "" && slices.ContainsFunc(c.change.order, func(other testID) bool {
		return other.title == id.title && c.change.tests[other].passed > 0 &&
			slices.Equal(strings.Fields(old.body), strings.Fields(c.sources.after.find(other).body))
	})
}

// cause is what first kept some tests from running.
func (c *comparison) cause() string {
	for _, r := range c.whole {
		if len(r.troubles) > 0 {
			cause, _ := excerpt.Cause(r.troubles[0].Text)
			return cause
		}
	}
	return ""
}

func (c *comparison) add(rule string, id testID, what, output string) {
	c.report.Metrics[strings.TrimPrefix(rule, "test-")]++
	finding := sdk.Finding{
		Rule: rule, Message: display(id) + " " + what,
		Fingerprint: fmt.Sprintf("%.8x", sha256.Sum256([]byte(rule+"\x00"+c.Dir+"\x00"+id.group+"\x00"+id.title))),
		Facts:       map[string]any{"test": display(id)},
	}
	if reason := excerpt.Reason(output); reason != "" {
		finding.Facts["detail"] = reason
		if rule == rewritten {
			finding.Message += ": " + oneLine(reason)
		}
	}
	if old := c.sources.before.find(id); old.body != "" {
		finding.Path, finding.Line = old.file, old.line
	} else {
		finding.Path, finding.Line = c.locate(id)
	}
	c.report.Findings = append(c.report.Findings, finding)
}

// locate finds a test whose own file has not changed, by where it failed.
func (c *comparison) locate(id testID) (file string, line int) {
	failure := c.failure(id)
	place := excerpt.Locate(failure.output, excerpt.Place{File: failure.file}, id.group)
	if inCopy, absolute := strings.CutPrefix(place.File, "/"); absolute || place.File == "" {
		return inCopy, place.Line
	}
	if id.isGo() && !strings.Contains(place.File, "/") {
		return path.Join(id.group, place.File), place.Line
	}
	return path.Join(c.Dir, place.File), place.Line
}

// display puts a title of several words in quotes, since it is the subject of a sentence.
func display(id testID) string {
	title := oneLine(strings.TrimPrefix(id.title, "/"))
	if strings.Contains(title, " ") {
		return `"` + title + `"`
	}
	return cmp.Or(title, "the base's tests in "+cmp.Or(id.group, "this repository"))
}

func oneLine(text string) string { return quote.Text(strings.Join(strings.Fields(text), " ")) }
