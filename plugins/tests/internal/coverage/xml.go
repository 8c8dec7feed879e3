package coverage

import (
	"fmt"
	"path"
	"strconv"

	"github.com/universal-agent-harness/uah/plugins/internal/xmlscan"
)

// readCobertura counts each line of a file once, though several classes may list it.
func (r *report) readCobertura(text string) error {
	var folders []string
	var header, listed sum
	files := map[string]*record{}
	s := xmlscan.New(text)
	for s.Next() {
		if !s.Start {
			continue
		}
		switch s.Name {
		case "coverage":
			header = sum{s.Int("lines-covered"), s.Int("lines-valid")}
		case "project":
			return fmt.Errorf("%d: this is a Clover report: ask the tool for Cobertura or LCOV", s.Line())
		case "source":
			folders = append(folders, s.Text())
		case "class":
			name := s.Attr("filename")
			if files[name] == nil {
				files[name] = r.add(name)
				files[name].folders = folders
			}
			lines, err := classLines(s)
			if err != nil {
				return err
			}
			for _, each := range lines {
				files[name].markLine(each.number, each.hit)
				if listed.total++; each.hit {
					listed.covered++
				}
			}
		}
	}
	// coverage.py lists only one of two files that have the same name, and counts both in its header.
	r.unlisted = newSum(header.covered-listed.covered, header.total-listed.total)
	return s.Err()
}

type classLine struct {
	number int
	hit    bool
}

// classLines prefers a class's own list to its methods', which repeat it and may add their first lines.
func classLines(s *xmlscan.Scanner) ([]classLine, error) {
	var own, ofMethods []classLine
	lines := &own
	for s.Next() && s.Name != "class" {
		switch {
		case s.Name == "methods" && s.Start:
			lines = &ofMethods
		case s.Name == "methods":
			lines = &own
		case s.Name == "line" && s.Start:
			hits, err := strconv.ParseFloat(s.Attr("hits"), 64)
			if err != nil {
				return nil, fmt.Errorf("%d: the <line> has no number of hits", s.Line())
			}
			*lines = append(*lines, classLine{s.Int("number"), hits > 0})
		}
	}
	if len(own) == 0 {
		return ofMethods, nil
	}
	return own, nil
}

// readJaCoCo counts the lines of source files, so that overlapping reports merge.
// Without those it takes the report's own counter, which repeats at every level below.
func (r *report) readJaCoCo(text string) error {
	var file *record
	var group, folder string
	var counter sum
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
			file = r.add(path.Join(folder, s.Attr("name")))
			file.module = group
		case s.Name == "line" && file != nil:
			file.markLine(s.Int("nr"), s.Int("ci") > 0)
			listed = true
		case s.Name == "counter" && s.Parent() == "report" && s.Attr("type") == "LINE":
			counter = newSum(s.Int("covered"), s.Int("covered")+s.Int("missed"))
		}
	}
	if !listed {
		r.unlisted = counter
	}
	return s.Err()
}
