package detect

import (
	"iter"

	"github.com/universal-agent-harness/uah/plugins/secrets/internal/eight"
)

// A stretch is a part of a text that an earlier version has too.
type stretch struct {
	start, end int
	// opens is true if it is the start of both texts, and closes if it is the end of both.
	opens, closes bool
}

const (
	// anchorSize is how many bytes must agree for two texts to be taken up again after a change.
	anchorSize = 64
	// maxShift is how far from the expected place those bytes are looked for.
	maxShift = 2 << 10
	// After a change, text is passed over: minPass bytes, and twice as many each time that no long stretch follows.
	minPass = 128
	maxPass = 16 << 10
)

// sameStretches yields stretches in order. It is quick rather than thorough: one that it misses is only searched again.
func sameStretches(old, text string) iter.Seq[stretch] {
	return func(yield func(stretch) bool) {
		shift, pass := 0, minPass // old has the byte at each place of text at that place plus shift
		for at, aligned := 0, true; at < len(text); {
			if aligned {
				end := at + eight.CommonPrefix(old[at+shift:], text[at:])
				if !yield(stretch{at, end, at == 0, end == len(text) && end+shift == len(old)}) {
					return
				}
				if end-at > reach {
					pass = minPass
				}
				at = end
			}
			at, pass = at+pass, min(2*pass, maxPass)
			if at+anchorSize > len(text) {
				return
			}
			// After a large change the texts are more likely to agree as their ends do.
			anchor := text[at : at+anchorSize]
			found := indexNear(old, anchor, at+shift)
			if found < 0 {
				found = indexNear(old, anchor, at+len(old)-len(text))
			}
			if aligned = found >= 0; aligned {
				shift = found - at
			}
		}
	}
}

// indexNear returns the place of anchor in text that is nearest to an expected one, or -1.
func indexNear(text, anchor string, expected int) int {
	// Lines start alike more often than they go on alike, so two words are compared.
	first, last := eight.Word(anchor), eight.Word(anchor[anchorSize-8:])
	for step := range 2 * maxShift {
		at := expected + step/2
		if step%2 == 1 {
			at = expected - step/2 - 1
		}
		if at < 0 || at+anchorSize > len(text) {
			continue
		}
		if here := text[at : at+anchorSize]; eight.Word(here) == first && eight.Word(here[anchorSize-8:]) == last && here == anchor {
			return at
		}
	}
	return -1
}
