// Package words knows 32,768 common English words, how common each is, and which mean alike.
//
// table.bin is derived by ./pack from the 100-dimension GloVe vectors (Pennington,
// Socher and Manning, Stanford), which are in the public domain (PDDL 1.0).
package words

import (
	_ "embed"
	"math"
	"sort"
	"strings"
)

// A record is a word padded with zeros, its rank by frequency in two bytes, and
// its vector at four bits a dimension. Records are sorted, so nothing is loaded at start.
const (
	Dimensions = 100
	MaxLength  = 14
	recordSize = MaxLength + 2 + Dimensions/2
)

//go:embed table.bin
var table string

func find(word string) (record string, ok bool) {
	at := func(i int) string { return table[i*recordSize:][:recordSize] }
	i, ok := sort.Find(len(table)/recordSize, func(i int) int {
		return strings.Compare(word, strings.TrimRight(at(i)[:MaxLength], "\x00"))
	})
	if !ok {
		return "", false
	}
	return at(i), true
}

func rank(record string) float64 {
	return float64(int(record[MaxLength])<<8 | int(record[MaxLength+1]))
}

// Rarity is how much a lower-case word tells, from near 0 for "the" to 1 for a word outside the table.
func Rarity(word string) float64 {
	record, ok := find(word)
	if !ok {
		return 1
	}
	return (rank(record) + 50) / (rank(record) + 1500)
}

// Vector returns the word's meaning as a unit vector, or nil for a word outside the table.
func Vector(word string) []float32 {
	record, ok := find(word)
	if !ok {
		return nil
	}
	vector := make([]float32, 0, Dimensions)
	for _, pair := range []byte(record[MaxLength+2:]) {
		vector = append(vector, float32(pair>>4)-7.5, float32(pair&15)-7.5)
	}
	return Unit(vector)
}

// Unit scales a vector to length 1, in place. A zero vector stays as it is.
func Unit(vector []float32) []float32 {
	if length := float32(math.Sqrt(float64(Dot(vector, vector)))); length > 0 {
		for i := range vector {
			vector[i] /= length
		}
	}
	return vector
}

// Dot is the cosine of two unit vectors, or 0 if their lengths differ.
func Dot(a, b []float32) (sum float32) {
	if len(a) != len(b) {
		return 0
	}
	for i := range a {
		sum += a[i] * b[i]
	}
	return sum
}

// Split finds the words in a name that runs them together, such as "loadtest".
// It returns nil when the name is a word already, or cannot be read as words.
func Split(name string) []string {
	const shortest = 3
	if _, known := find(name); known || len(name) < 2*shortest || len(name) > 3*MaxLength {
		return nil
	}
	// best[i] is the likeliest reading of name[:i]. By Zipf's law a word costs the log of its rank.
	type reading struct {
		words []string
		cost  float64
	}
	best := map[int]reading{0: {}}
	for end := shortest; end <= len(name); end++ {
		for start := max(0, end-MaxLength); start <= end-shortest; start++ {
			before, reachable := best[start]
			record, known := find(name[start:end])
			if !reachable || !known {
				continue
			}
			cost := before.cost + math.Log(10*(rank(record)+1))
			if current, ok := best[end]; !ok || cost < current.cost {
				best[end] = reading{append(before.words[:len(before.words):len(before.words)], name[start:end]), cost}
			}
		}
	}
	return best[len(name)].words
}
