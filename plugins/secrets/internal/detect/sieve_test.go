package detect

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// noise is made of bytes that lie near those of clues and runs.
func noise(r *rand.Rand, size int) string {
	const alphabet = "\x00\n !*+,-./09:=@AZ[_`az{\x7f\x80\xab\xff"
	text := make([]byte, size)
	for i := range text {
		text[i] = alphabet[r.IntN(len(alphabet))]
	}
	return string(text)
}

func TestTheSieveDropsNoClue(t *testing.T) {
	indexOnce.Do(buildIndex)
	original := slices.Clone(index.clues)
	defer copy(index.clues, original)
	var visits [][2]int
	for n := range index.clues {
		index.clues[n].follow = func(_ *scan, _ *clue, at int) { visits = append(visits, [2]int{at, n}) }
	}
	r := rand.New(rand.NewPCG(2, 2))
	for _, c := range original[1:] {
		word := c.text
		if len(word) == 2 {
			word += draw(r, b16)
		}
		for place := range 2*sieveStep + 2 {
			if c.anyCase && place%3 == 0 {
				word = strings.ToUpper(word)
			}
			s := scan{text: noise(r, place) + word + noise(r, minSieved) + word + noise(r, r.IntN(2*sieveReads))}
			visits = nil
			s.followEach(0, len(s.text))
			want := visits
			visits = nil
			if s.followClues(0, len(s.text)); len(want) < 2 || !slices.Equal(visits, want) {
				t.Fatalf("in %q, visited %v; want %v", s.text, visits, want)
			}
		}
	}
}

func TestNoLongRunIsSkipped(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	for range 2000 {
		var runs strings.Builder
		for range 6 {
			runs.WriteString(noise(r, r.IntN(90)) + draw(r, `[\w+/-]{60}`)[:minRun-3+r.IntN(7)*r.IntN(6)])
		}
		text := runs.String()
		var got, want [][2]int
		for at := 0; at < len(text); at++ {
			end := skip(text, at, inRun)
			if end-at >= minRun {
				want = append(want, [2]int{at, end})
			}
			at = end
		}
		for start, end := nextRun(text, 0); start < end; start, end = nextRun(text, end+1) {
			got = append(got, [2]int{start, end})
		}
		if !slices.Equal(got, want) {
			t.Fatalf("in %q, found %v; want %v", text, got, want)
		}
	}
}
