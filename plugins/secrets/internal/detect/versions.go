package detect

import "github.com/universal-agent-harness/uah/plugins/secrets/internal/eight"

// Versions searches the versions of one file in turn. Most of a version is as the one before it had it,
// and a finder that reads only such text would find what it found then.
type Versions struct {
	last []byte
	// far is true if the last version has a clue whose finder reads further than reach.
	far bool
}

// reach is more than a finder reads beyond its clue, not counting the rest of the line where that ends.
// The few that read further set scan.far.
const reach = 2 << 10

// FindNew is [FindInFile], except that it returns nothing for a text whose matches the last version had too.
func (v *Versions) FindNew(file, text string, least Confidence) []Match {
	defer func() { v.last = append(v.last[:0], text...) }()
	if !v.far && len(text) > 2*reach && formatOf(file) == nil {
		near := scan{text: text, least: least}
		near.followChanges(eight.Lend(v.last))
		if len(near.matches) == 0 && !near.far {
			return nil
		}
	}
	whole := scan{text: text, least: least}
	whole.followFormat(file)
	matches := whole.run()
	v.far = whole.far
	return matches
}

// followChanges follows the clues and runs that lie within reach of a change.
func (s *scan) followChanges(last string) {
	from := 0
	for same := range sameStretches(last, s.text) {
		start, end := same.start, same.end
		if !same.opens {
			start = s.lineAfter(s.lineAfter(start, same.end)+reach, same.end)
		}
		if !same.closes {
			end = s.lineBefore(s.lineBefore(end-maxName, start)-reach, start)
		}
		if start < end {
			s.follow(from, start)
			from = end
		}
	}
	s.follow(from, len(s.text))
}

// lineAfter returns the first start of a line after a place, or limit if that comes first.
func (s *scan) lineAfter(at, limit int) int {
	for at++; at < limit; at++ {
		if s.opensLine(at) {
			return at
		}
	}
	return limit
}

// lineBefore returns the last start of a line up to a place, or limit if that comes later.
func (s *scan) lineBefore(at, limit int) int {
	for ; at > limit; at-- {
		if s.opensLine(at) {
			return at
		}
	}
	return limit
}

// opensLine is false after a backslash, which lets a string or a command go on.
func (s *scan) opensLine(at int) bool {
	return s.text[at-1] == '\n' && s.byteAt(at-2) != '\\'
}
