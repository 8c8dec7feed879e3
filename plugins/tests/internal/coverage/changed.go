package coverage

import (
	"maps"
	"path"
	"slices"
	"strings"
)

// Changed is one file of a change.
type Changed struct {
	Path string
	// Import is the name by which a Go profile knows the file.
	Import string
	// Lines holds the first and last of each run of added lines.
	Lines [][2]int
}

// Added returns, in order, a changed file's added lines that tests ran, and those that they could have and did not.
// listed is false if the reports do not give that file's lines.
func (t *Tally) Added(changed Changed) (covered, missed []int, listed bool) {
	hits := map[int]bool{}
	for _, key := range []string{changed.Path, "go " + changed.Import} {
		file := t.files[key]
		if file == nil {
			continue
		}
		listed = listed || len(file.blocks) > 0 || file.sum.total == 0
		for b, hit := range file.blocks {
			if b.size > 0 {
				markAdded(hits, b, hit, changed.Lines)
			}
		}
	}
	for _, line := range slices.Sorted(maps.Keys(hits)) {
		if hits[line] {
			covered = append(covered, line)
		} else {
			missed = append(missed, line)
		}
	}
	return covered, missed, listed
}

// maxBlock bounds the lines of one block, which a damaged report could make billions.
const maxBlock = 100_000

// markAdded counts a line as covered if any block on it is, as "if failed {" is when only its body never ran.
func markAdded(hits map[int]bool, b block, hit bool, added [][2]int) {
	first := int(b.place[0])
	last := min(max(int(b.place[2]), first), first+maxBlock)
	for _, run := range added {
		for line := max(first, run[0]); line <= min(last, run[1]); line++ {
			hits[line] = hits[line] || hit
		}
	}
}

// Extensions returns those of the files that the reports list, and whether any of the files is known to be the repository's.
func (t *Tally) Extensions() (extensions map[string]bool, placed bool) {
	extensions = map[string]bool{}
	for key := range t.files {
		extensions[path.Ext(key)] = true
		placed = placed || !strings.HasPrefix(key, "unknown ") && !strings.HasPrefix(key, "ambiguous ")
	}
	return extensions, placed
}
