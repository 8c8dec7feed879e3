package detect

import "github.com/universal-agent-harness/uah/plugins/secrets/internal/eight"

// minRun is the shortest run of base64 characters that is examined.
const minRun = 24

// runBytes marks the characters of base64, standard and URL-safe, with 1.
const runBytes = "" +
	"0000000000000000000000000000000000000000000101011111111111000000" +
	"0111111111111111111111111110000101111111111111111111111111100000" +
	"0000000000000000000000000000000000000000000000000000000000000000" +
	"0000000000000000000000000000000000000000000000000000000000000000"

func inRun(c byte) bool { return runBytes[c] == '1' }

// followRuns visits each long run of base64 characters.
func (s *scan) followRuns(from, to int) {
	text := s.text[:to]
	for start, end := nextRun(text, from); start < end; {
		s.unmarked(start, end)
		start, end = nextRun(text, s.encoded(start, end)+1)
	}
}

// nextRun returns the first long run from a place on, or an empty one.
func nextRun(text string, from int) (start, end int) {
	for from+minRun <= len(text) {
		from = skipRunless(text, from)
		// The run may start anywhere in the stretch that could not be skipped.
		for last := min(from+runlessStep, len(text)-minRun); from <= last; {
			// Probing backwards from where a run would have to reach reads a fraction of ordinary text.
			at := from + minRun - 1
			for at >= from && inRun(text[at]) {
				at--
			}
			if at < from {
				return from, endOfRun(text, from+minRun)
			}
			from = at + 1
		}
	}
	return 0, 0
}

// runlessStep is how many places one turn of skipRunless covers.
const runlessStep = 32

// skipRunless passes over the places where no long run starts. One that starts within
// a step must fill two neighbouring words of the five that the step reads.
func skipRunless(text string, at int) int {
	for ; at+runlessStep+16 <= len(text); at += runlessStep {
		t := text[at : at+runlessStep+16]
		a, b, c := breaks(eight.Word(t[8:16])), breaks(eight.Word(t[16:24])), breaks(eight.Word(t[24:32]))
		d, e := breaks(eight.Word(t[32:40])), breaks(eight.Word(t[40:48]))
		if a|b == 0 || b|c == 0 || c|d == 0 || d|e == 0 {
			break
		}
	}
	return at
}

// breaks is not zero if a word has one of the commonest bytes that end a run: those below "+", the comma and the full stop.
func breaks(word uint64) uint64 {
	stops := (word | 0x02*eight.Each) ^ '.'*eight.Each // zero for a comma or a full stop
	return ((word-'+'*eight.Each)&^word | (stops-eight.Each)&^stops | word) & eight.All
}

func endOfRun(text string, at int) int {
	for ; at+8 <= len(text); at += 8 {
		t := text[at : at+8]
		if runBytes[t[0]]&runBytes[t[1]]&runBytes[t[2]]&runBytes[t[3]]&runBytes[t[4]]&runBytes[t[5]]&runBytes[t[6]]&runBytes[t[7]] != '1' {
			break
		}
	}
	return skip(text, at, inRun)
}
