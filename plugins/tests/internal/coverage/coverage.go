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
	// Covered and Total count lines, or statements for Go.
	Covered, Total int

	files map[string]source
}

// source maps each line or block of one file to whether it is covered.
type source map[block]bool

// block is a line's number, or a Go block's first and last line and column.
type block [4]int32

// Add recognises a report's format and merges it in.
func (t *Tally) Add(text string) (format string, err error) {
	switch start := strings.TrimSpace(text); {
	case strings.HasPrefix(start, "mode:"):
		return "go", t.addGo(text)
	case strings.HasPrefix(start, "SF:") || strings.Contains(text, "\nSF:"):
		return "lcov", t.addLCOV(text)
	}
	switch xmlscan.Root(text) {
	case "coverage":
		return "cobertura", t.addCobertura(text)
	case "report":
		return "jacoco", t.addJaCoCo(text)
	}
	return "", errors.New("1: not a Go profile, LCOV, Cobertura or JaCoCo report")
}

func (t *Tally) file(name string) source {
	if t.files == nil {
		t.files = map[string]source{}
	}
	if t.files[name] == nil {
		t.files[name] = source{}
	}
	return t.files[name]
}

func (t *Tally) mark(file source, b block, size int, hit bool) {
	covered, seen := file[b]
	if !seen {
		t.Total += size
	}
	if hit && !covered {
		t.Covered += size
	}
	file[b] = covered || hit
}

// addTotals is for a report that gives sums without the lines behind them.
func (t *Tally) addTotals(covered, total int) {
	t.Total += max(total, 0)
	t.Covered += max(min(covered, total), 0)
}
