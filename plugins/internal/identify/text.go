package identify

import "math/bits"

// A text is a licence file, ready to be compared.
type text struct {
	words []word
	codes string
	// first and later chain the places of grams with the same hash, in order and
	// counted from 1. A map of slices took most of the check's time in WASM.
	first, later []int32
}

func newText(source string) *text {
	t := &text{words: split(source)}
	t.codes = encode(t.words)
	t.first, t.later = make([]int32, 2<<bits.Len(uint(len(t.codes)))), make([]int32, len(t.codes))
	for at := len(t.codes) - gram; at >= 0; at-- {
		first := &t.first[t.slot(gramOf(t.codes[at:]))]
		t.later[at], *first = *first, int32(at+1)
	}
	return t
}

func gramOf(codes string) uint32 {
	return uint32(codes[0]) | uint32(codes[1])<<8 | uint32(codes[2])<<16 | uint32(codes[3])<<24
}

func (t *text) slot(key uint32) int {
	return int(key*0x9e3779b1>>10) & (len(t.first) - 1)
}

// next returns the first place, from a given word on, where the text has the first gram of codes.
func (t *text) next(codes string, from int) (int, bool) {
	const maxChain = 500 // only a text that repeats itself without end has more
	key := gramOf(codes)
	for n, steps := t.first[t.slot(key)], 0; n != 0 && steps < maxChain; n, steps = t.later[n-1], steps+1 {
		if at := int(n - 1); at >= from && gramOf(t.codes[at:]) == key {
			return at, true
		}
	}
	return 0, false
}
