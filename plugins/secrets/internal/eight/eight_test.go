package eight

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestWordsGiveWhatBytesDo(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	const alphabet = "\x00\x01\n\x0b\x7f\x80\x8a\xff"
	for range 2000 {
		data := make([]byte, 1+r.IntN(300))
		for i := range data {
			data[i] = alphabet[r.IntN(len(alphabet))]
		}
		text, c := string(data), alphabet[r.IntN(len(alphabet))]
		if got, want := Count(text, c), strings.Count(text, string([]byte{c})); got != want {
			t.Fatalf("counted %d of %q in %q, want %d", got, c, text, want)
		}
		at := r.IntN(len(data))
		part := text[at:min(at+1+r.IntN(5), len(text))] + string([]byte{c})[:r.IntN(2)]
		if got, want := Index(text, part), strings.Index(text, part); got != want {
			t.Fatalf("found %q at %d in %q, want %d", part, got, text, want)
		}
		data[at] ^= 1 << r.IntN(8)
		if changed, cut := CommonPrefix(text, string(data)), CommonPrefix(text[:at], text); changed != at || cut != at {
			t.Fatalf("got %d and %d for %q, want %d", changed, cut, text, at)
		}
	}
}
