package detect

import (
	"math/bits"
	"sync"

	"github.com/universal-agent-harness/uah/plugins/secrets/internal/eight"
)

// The sieve passes over the places where no clue can start. It looks up the four bytes at
// every second place of a text, so each clue is entered twice: for an even start and for an odd one.
// It may keep a place that has no clue, but never drops one that has.
var (
	sieve     [1 << sieveBits]uint8
	sieveOnce sync.Once
)

const (
	sieveBits = 18
	// sieveStep is how many places one turn of the loop covers, and sieveReads how many bytes it reads.
	sieveStep  = 32
	sieveReads = sieveStep + 8
	// minSieved spares a tool call's short texts from building the sieve.
	minSieved = 256
	// The sieve sees only the low five bits of a byte, which folds case too.
	lowBits = 0x1f
)

// An entry of the sieve says where a clue may start, from the first of the four bytes.
const (
	startsBefore = 1 << iota
	startsHere
	startsAfter
)

// slot hashes the first four bytes of a word that has only its low bits left.
func slot(word uint64) uint64 { return word * (0x9e3779b1 << 32) >> (64 - sieveBits) }

func buildSieve() {
	for _, c := range index.clues[1:] {
		if len(c.text) > 2 {
			sieveClue(c.text)
			continue
		}
		for _, third := range hexDigits {
			sieveClue(c.text + string(third))
		}
	}
}

func sieveClue(text string) {
	var word uint64
	for i := range min(len(text), 5) {
		word |= uint64(text[i]&lowBits) << (8 * i)
	}
	if len(text) >= 4 {
		sieve[slot(word)] |= startsHere
	}
	if len(text) >= 5 {
		sieve[slot(word>>8)] |= startsBefore
		return
	}
	// A short clue does not fill the four bytes, so it is entered with every neighbour.
	for neighbour := range uint64(lowBits + 1) {
		sieve[slot(word<<8|neighbour)] |= startsAfter
		if len(text) == 3 {
			sieve[slot(word|neighbour<<24)] |= startsHere
		}
	}
}

// sieveFour looks up the four bytes at the start of a word and those two further on.
func sieveFour(word uint64) uint64 {
	word &= lowBits * eight.Each
	return uint64(sieve[slot(word)]) | uint64(sieve[slot(word>>16)])<<2
}

// nextSieved returns the first step, from at on, in which a clue may start. Bit 0 of places stands for the
// place before the step, and the last that can be set for the step's last place. At the text's end there are none.
func nextSieved(text string, at int) (step int, places uint64) {
	for ; at+sieveReads <= len(text); at += sieveStep {
		t := text[at : at+sieveReads]
		places = sieveFour(eight.Word(t)) | sieveFour(eight.Word(t[4:12]))<<4 |
			sieveFour(eight.Word(t[8:16]))<<8 | sieveFour(eight.Word(t[12:20]))<<12 |
			sieveFour(eight.Word(t[16:24]))<<16 | sieveFour(eight.Word(t[20:28]))<<20 |
			sieveFour(eight.Word(t[24:32]))<<24 | sieveFour(eight.Word(t[28:36]))<<28
		if places != 0 {
			break
		}
	}
	return at, places
}

// followSieved follows the clues of all but the last few places, and returns the first place that it has left.
func (s *scan) followSieved(from, to int) int {
	sieveOnce.Do(buildSieve)
	next := from // Two steps share a place, which is visited once.
	for at := from; ; at += sieveStep {
		var places uint64
		if at, places = nextSieved(s.text[:to], at); places == 0 {
			return max(at-1, next)
		}
		for ; places != 0; places &= places - 1 {
			if place := at - 1 + bits.TrailingZeros64(places); place >= next && firstClue(s.text[place:place+3]) != 0 {
				s.followAt(place)
				next = place + 1
			}
		}
	}
}
