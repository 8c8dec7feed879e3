package coverage

import (
	"fmt"
	"path"
	"strconv"
	"strings"

	"github.com/universal-agent-harness/uah/plugins/tests/internal/xmlscan"
)

// addCobertura counts each line of a file once, though it is listed under its method and again under its class.
func (t *Tally) addCobertura(text string) error {
	var file source
	var root string
	var covered, total int
	listed := false
	s := xmlscan.New(text)
	for s.Next() {
		if !s.Start {
			continue
		}
		switch s.Name {
		case "coverage":
			covered, total = s.Int("lines-covered"), s.Int("lines-valid")
		case "project":
			return fmt.Errorf("%d: this is a Clover report: ask the tool for Cobertura or LCOV", s.Line())
		case "source":
			root = strings.TrimSpace(s.Text())
		case "class":
			file = t.file(path.Join(root, s.Attr("filename")))
		case "line":
			hits, err := strconv.ParseFloat(s.Attr("hits"), 64)
			if file == nil || err != nil {
				return fmt.Errorf("%d: a <line> must have hits and be inside a <class>", s.Line())
			}
			t.mark(file, block{int32(s.Int("number"))}, 1, hits > 0)
			listed = true
		}
	}
	if !listed {
		t.addTotals(covered, total)
	}
	return s.Err()
}

// addJaCoCo counts the lines of source files, so that overlapping reports merge.
// Without those it takes the report's own counter, which repeats at every level below.
func (t *Tally) addJaCoCo(text string) error {
	var file source
	var group, folder string
	var covered, missed int
	listed := false
	s := xmlscan.New(text)
	for s.Next() {
		switch {
		case !s.Start:
		case s.Name == "group":
			group = s.Attr("name")
		case s.Name == "package":
			folder = s.Attr("name")
		case s.Name == "sourcefile":
			file = t.file(path.Join(group, folder, s.Attr("name")))
		case s.Name == "line" && file != nil:
			t.mark(file, block{int32(s.Int("nr"))}, 1, s.Int("ci") > 0)
			listed = true
		case s.Name == "counter" && s.Parent() == "report" && s.Attr("type") == "LINE":
			covered, missed = s.Int("covered"), s.Int("missed")
		}
	}
	if !listed {
		t.addTotals(covered, covered+missed)
	}
	return s.Err()
}
