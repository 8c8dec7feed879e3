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
	// Those bytes are looked for within usualShift of the expected place, and then within maxShift.
	usualShift = 256
	maxShift   = 2 << 10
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
			anchor := text[at : at+anchorSize]
			found := indexNear(old, anchor, at+shift, usualShift)
			if found < 0 {
				found = indexNear(old, anchor, at+shift, maxShift)
			}
			// After a large change the texts are more likely to agree as their ends do.
			if atEnd := len(old) - len(text); found < 0 && max(atEnd-shift, shift-atEnd) > maxShift {
				found = indexNear(old, anchor, at+atEnd, maxShift)
			}
			if aligned = found >= 0; aligned {
				shift = found - at
			}
		}
	}
}

// indexNear returns a place of anchor in text that is within some distance of an expected one, or -1.
func indexNear(text, anchor string, expected, distance int) int {
	from, to := max(expected-distance, 0), min(expected+distance+anchorSize, len(text))
	if from > to {
		return -1
	}
	found := eight.Index(text[from:to], anchor)
	if found < 0 {
		return -1
	}
	return from + found
}
