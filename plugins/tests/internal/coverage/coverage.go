// Package coverage adds up coverage reports.
//
// An error starts with a line number, so that the caller can put the file's name before it.
package coverage

import (
	"errors"
	"strings"

	"github.com/universal-agent-harness/uah/plugins/internal/xmlscan"
)

// Tally merges reports: a line that several list counts once, and is covered if any of them covers it.
type Tally struct {
	// Repository tells which names stand for the same file.
	Repository Repository

	files map[string]*source
	// unlisted holds the lines that reports count and do not give to any file.
	unlisted sum
}

type sum struct{ covered, total int }

// source is what is known of one file.
type source struct {
	blocks map[block]bool
	// sum stands in for the blocks, where a report gives only totals.
	sum sum
}

// block is a line, or a Go block of statements.
type block struct {
	// place is the line's number, or the block's first and last line and column.
	place [4]int32
	size  int32
}

// report is one file of coverage, as it was written.
type report struct {
	records  []*record
	unlisted sum
}

// record is a report's entry for one file.
type record struct {
	source
	name string
	// folders are those that name may be relative to, if the report says.
	folders []string
	// module is the part of a build that the file belongs to, if the report says.
	module string
}

func (r *report) add(name string) *record {
	added := &record{name: name, source: source{blocks: map[block]bool{}}}
	r.records = append(r.records, added)
	return added
}

// markLine leaves out line 0, which compilers and bundlers give to code that has no line.
func (s *source) markLine(number int, hit bool) {
	if number > 0 {
		s.mark(block{place: [4]int32{int32(number)}, size: 1}, hit)
	}
}

func (s *source) mark(b block, hit bool) { s.blocks[b] = s.blocks[b] || hit }

func newSum(covered, total int) sum { return sum{max(min(covered, total), 0), max(total, 0)} }

// Add recognises the format of the report at a path, and merges it in.
func (t *Tally) Add(path, text string) (format string, err error) {
	var r report
	switch start := strings.TrimSpace(text); {
	case start == "":
		err = errors.New("1: the report is empty")
	case strings.HasPrefix(start, "mode:"):
		format, err = "go", r.readGo(text)
	case strings.HasPrefix(start, "SF:") || strings.Contains(text, "\nSF:"):
		format, err = "lcov", r.readLCOV(text)
	case xmlscan.Root(text) == "coverage":
		format, err = "cobertura", r.readCobertura(text)
	case xmlscan.Root(text) == "report":
		format, err = "jacoco", r.readJaCoCo(text)
	default:
		err = errors.New("1: not a Go profile, LCOV, Cobertura or JaCoCo report")
	}
	if err != nil {
		return "", err
	}
	if format == "go" { // An import path has only one spelling.
		for _, each := range r.records {
			t.merge("go "+each.name, &each.source)
		}
		return format, nil
	}
	for i, file := range t.Repository.identify(path, r.records) {
		t.merge(file, &r.records[i].source)
	}
	t.unlisted = sum{t.unlisted.covered + r.unlisted.covered, t.unlisted.total + r.unlisted.total}
	return format, nil
}

func (t *Tally) merge(file string, more *source) {
	if t.files == nil {
		t.files = map[string]*source{}
	}
	known := t.files[file]
	if known == nil {
		t.files[file] = more
		return
	}
	for b, hit := range more.blocks {
		known.mark(b, hit)
	}
	// Totals do not say which lines they cover, so no more than the best of them is sure.
	known.sum = sum{max(known.sum.covered, more.sum.covered), max(known.sum.total, more.sum.total)}
}

// Count returns the lines that are covered and all lines, or statements for Go.
func (t *Tally) Count() (covered, total int) {
	covered, total = t.unlisted.covered, t.unlisted.total
	for _, file := range t.files {
		var listed sum
		for b, hit := range file.blocks {
			if listed.total += int(b.size); hit {
				listed.covered += int(b.size)
			}
		}
		covered, total = covered+max(listed.covered, file.sum.covered), total+max(listed.total, file.sum.total)
	}
	return covered, total
}
