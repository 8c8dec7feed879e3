package results

import (
	"fmt"
	"strings"
)

// tapStream is the top level of a TAP document, or one indented subtest.
type tapStream struct {
	indent, points int
	// plan is -1 until a plan is read.
	plan      int
	planFirst bool
	anyFailed bool
	// listed is how many cases there were after the stream's last point. Later ones are the next point's subtests.
	listed int
}

type tapReader struct {
	*Run
	streams []tapStream
}

func isTAP(line string) bool {
	return provesTAP(line) || strings.HasPrefix(line, "ok 1 ") || strings.HasPrefix(line, "not ok 1 ")
}

func provesTAP(line string) bool {
	_, planned := tapPlan(line)
	return planned || strings.HasPrefix(line, "TAP version ") || strings.HasPrefix(line, "Bail out!")
}

func tapPlan(line string) (int, bool) {
	digits, isPlan := strings.CutPrefix(line, "1..")
	n, rest, ok := leadingNumber(digits)
	rest = strings.TrimSpace(rest)
	return n, isPlan && ok && (rest == "" || rest[0] == '#')
}

func tapPoint(line string) (ok bool, rest string, isPoint bool) {
	line, notOK := strings.CutPrefix(line, "not")
	rest, isPoint = strings.CutPrefix(strings.TrimLeft(line, " \t"), "ok")
	if number := strings.TrimPrefix(rest, "\t"); number != rest && strings.IndexAny(number, "0123456789") == 0 {
		rest = " " + number
	}
	// "go test" prints "ok", two spaces and a tab before a package's name.
	return !notOK, rest, isPoint && (rest == "" || rest[0] == ' ' && !strings.HasPrefix(rest, "  \t"))
}

func (r *Run) readTAP(lines []string) error {
	t := tapReader{Run: r, streams: []tapStream{{plan: -1, listed: len(r.Cases)}}}
	for i := 0; i < len(lines); i++ {
		line := strings.TrimSpace(lines[i])
		indent := indentOf(lines[i])
		if reason, ok := strings.CutPrefix(line, "Bail out!"); ok {
			r.describe(Failure{Kind: Incomplete, Output: "the run bailed out: " + strings.TrimSpace(reason)})
			return nil
		}
		if indent%4 != 0 {
			continue
		}
		if ok, rest, isPoint := tapPoint(line); isPoint {
			yaml := yamlBlock(lines[i+1:], indent)
			i += len(yaml)
			t.point(indent, ok, rest, yaml, lines[i+1:])
		} else if n, ok := tapPlan(line); ok {
			t.plan(indent, n)
		} else if indent == 0 && strings.HasPrefix(line, "TAP version ") && (t.streams[0].points > 0 || t.streams[0].plan >= 0) {
			t.endDocument()
		}
	}
	t.endDocument()
	return nil
}

// enter returns the stream at an indentation, and whether a subtest that has just ended failed.
func (t *tapReader) enter(indent int) (stream *tapStream, subtestFailed bool) {
	for t.streams[len(t.streams)-1].indent > indent {
		subtestFailed = subtestFailed || t.streams[len(t.streams)-1].anyFailed
		t.streams = t.streams[:len(t.streams)-1]
	}
	if t.streams[len(t.streams)-1].indent < indent {
		t.streams = append(t.streams, tapStream{indent: indent, plan: -1, listed: t.streams[len(t.streams)-1].listed})
	}
	return &t.streams[len(t.streams)-1], subtestFailed
}

func (t *tapReader) plan(indent, n int) {
	if indent == 0 && t.streams[0].plan >= 0 {
		t.endDocument()
	}
	stream, _ := t.enter(indent)
	stream.plan, stream.planFirst = n, stream.points == 0
}

func (t *tapReader) point(indent int, ok bool, rest string, yaml, following []string) {
	// Documents may follow one another with no version line between them.
	number, _, _ := leadingNumber(strings.TrimSpace(rest))
	if top := t.streams[0]; indent == 0 && top.plan >= 0 && (!top.planFirst || number == 1 && top.points >= top.plan) {
		t.endDocument()
	}
	stream, subtestFailed := t.enter(indent)
	stream.points++
	name, directed := tapDescription(rest, ok)
	suite := yamlField(yaml, "type") == "suite"
	if t.listing {
		t.listPoint(stream, Case{Title: name, Passed: ok && !directed, Failed: !ok && !directed, Output: tapOutput(yaml, following)}, suite)
	}
	if ok || directed {
		stream.anyFailed = stream.anyFailed || subtestFailed
		switch {
		case suite:
		case directed:
			t.count(skipped)
		default:
			t.count(passed)
		}
		return
	}
	stream.anyFailed = true
	failure := Failure{Kind: SuiteFailed, Name: name, Output: tapOutput(yaml, following)}
	if !suite {
		t.count(failed)
		failure.Kind = TestFailed
	}
	if !subtestFailed {
		t.describe(failure)
	}
}

func (t *tapReader) endDocument() {
	switch top := t.streams[0]; {
	case top.plan < 0:
		t.describe(Failure{Kind: Incomplete, Output: fmt.Sprintf("the report ends after %d tests with no plan (1..N), so it may be cut short", top.points)})
	case top.plan != top.points:
		t.describe(Failure{Kind: Incomplete, Output: fmt.Sprintf("%d tests were planned and %d ran", top.plan, top.points)})
	}
	t.streams = []tapStream{{plan: -1, listed: len(t.Cases)}}
}

// tapDescription returns a test point's name, and whether a directive excuses it. As for prove, a
// failure is excused only by TODO, after the first hash: many producers do not escape a title's hashes.
func tapDescription(rest string, ok bool) (name string, directed bool) {
	for i := 0; i < len(rest); i++ {
		if rest[i] == '\\' {
			i++
			continue
		}
		if rest[i] != '#' || rest[i-1] != ' ' && rest[i-1] != '\t' {
			continue
		}
		word := directive(rest[i+1:])
		if directed = word == "todo" || ok && (word == "skip" || word == "skipped" || word == "skipping"); directed {
			rest = rest[:i]
		}
		if directed || !ok {
			break
		}
	}
	rest, _, _ = strings.Cut(strings.TrimSpace(rest), " # time=")
	if _, after, _ := leadingNumber(rest); after != "" {
		rest = strings.TrimPrefix(strings.TrimSpace(after), "- ")
	}
	return strings.ReplaceAll(rest, `\#`, "#"), directed
}

// directive returns the word after a hash, in lower case. In "#todo-list" it is the whole name.
func directive(text string) string {
	text = strings.TrimLeft(text, " \t")
	if end := strings.IndexAny(text, " \t:,"); end >= 0 {
		text = text[:end]
	}
	return strings.ToLower(strings.TrimRight(text, ".!"))
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
