package coverage

import (
	"fmt"
	"path"
	"strconv"
	"strings"

	"github.com/universal-agent-harness/uah/plugins/internal/xmlscan"
)

// addCobertura counts each line of a file once, though several classes may list it.
func (t *Tally) addCobertura(text string) error {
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
			file := t.file(path.Join(root, s.Attr("filename")))
			lines, err := classLines(s)
			if err != nil {
				return err
			}
			for b, hit := range lines {
				t.mark(file, b, 1, hit)
				listed = true
			}
		}
	}
	if !listed {
		t.addTotals(covered, total)
	}
	return s.Err()
}

// classLines prefers a class's own list to its methods', which repeat it and may add their first lines.
func classLines(s *xmlscan.Scanner) (source, error) {
	own, ofMethods := source{}, source{}
	lines := own
	for s.Next() && s.Name != "class" {
		switch {
		case s.Name == "methods" && s.Start:
			lines = ofMethods
		case s.Name == "methods":
			lines = own
		case s.Name == "line" && s.Start:
			hits, err := strconv.ParseFloat(s.Attr("hits"), 64)
			if err != nil {
				return nil, fmt.Errorf("%d: the <line> has no number of hits", s.Line())
			}
			b := block{int32(s.Int("number"))}
			lines[b] = lines[b] || hits > 0
		}
	}
	if len(own) == 0 {
		return ofMethods, nil
	}
	return own, nil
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
