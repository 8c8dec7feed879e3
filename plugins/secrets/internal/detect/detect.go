// Package detect locates secrets in text.
//
// One pass looks for clues, such as a provider's prefix or the word "password",
// and a finder examines only the few bytes round each. Nothing is prepared until
// it is needed, since the package is loaded for every tool call and every check.
package detect

import (
	"cmp"
	"slices"
)

// Confidence says how sure a match is.
type Confidence int

const (
	none Confidence = iota
	// Possible is a value that sits where a secret would, but may be a placeholder.
	Possible
	// Likely is a secret unless it is test data, where such values are routine.
	Likely
	// Certain is a secret wherever it is.
	Certain
)

// Match is the kind and place of one secret.
type Match struct {
	Kind       string
	Start, End int
	Confidence Confidence
	// Generic is true when the value was known by its surroundings, not its shape.
	Generic bool
	// Encoding is "base64" or "hex" when the secret is inside the matched text.
	Encoding string
}

// Find returns the matches of at least the given confidence, in order and
// without overlaps. It takes time linear in the length of text.
func Find(text string, least Confidence) []Match {
	s := scan{text: text, least: least}
	return s.run()
}

// scan is the state of one search.
type scan struct {
	text    string
	least   Confidence
	depth   int // how many encodings have been removed to reach text
	matches []Match
	// far is set by a finder that may read further than reach.
	far bool
	// A finder that has read far ahead notes where it stopped, so that no
	// stretch of text is read once for each clue in it.
	tokensFrom, namesFrom, keysFrom, wordEnd int
	callsFrom, pipesFrom, manifestsFrom      int
	netFrom                                  int
	commandsFrom                             [len(passwordFlags)]int
}

func (s *scan) run() []Match {
	s.follow(0, len(s.text))
	return merge(s.matches)
}

// follow visits the clues and runs in some whole lines. Their finders see all of the text.
func (s *scan) follow(from, to int) {
	s.followClues(from, to)
	s.followRuns(from, to)
}

func (s *scan) add(m Match) {
	if m.Confidence >= s.least && m.End > m.Start {
		s.matches = append(s.matches, m)
	}
}

// merge joins overlapping matches under the most telling kind.
func merge(matches []Match) []Match {
	slices.SortStableFunc(matches, func(a, b Match) int { return cmp.Compare(a.Start, b.Start) })
	merged := matches[:0]
	for _, m := range matches {
		if len(merged) == 0 || m.Start >= merged[len(merged)-1].End {
			merged = append(merged, m)
			continue
		}
		last := &merged[len(merged)-1]
		start, end := last.Start, max(last.End, m.End)
		if m.Confidence > last.Confidence || m.Confidence == last.Confidence && last.Generic && !m.Generic {
			*last = m
		}
		last.Start, last.End = start, end
	}
	return merged
}
