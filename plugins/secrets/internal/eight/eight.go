// Package eight looks at text eight bytes at a time. In WASM each turn of a loop
// is dear, and the standard library's searches take a turn for every byte.
//
// A word holds eight bytes, the first of them lowest. A set of marks is a word that
// has the top bit of some of its bytes set, and no other bit.
package eight

import (
	"math/bits"
	"unsafe"
)

const (
	// Each times a byte is the word that has that byte eight times.
	Each = 0x0101010101010101
	// All is the set with every mark.
	All = 0x80 * Each
)

// Word returns the first eight bytes of text. The compiler makes it one load.
func Word(text string) uint64 {
	_ = text[7]
	return uint64(text[0]) | uint64(text[1])<<8 | uint64(text[2])<<16 | uint64(text[3])<<24 |
		uint64(text[4])<<32 | uint64(text[5])<<40 | uint64(text[6])<<48 | uint64(text[7])<<56
}

// Zeros marks the bytes of a word that are zero.
func Zeros(word uint64) uint64 {
	// Adding 0x7f to a byte's low seven bits carries into its top bit, unless they are zero.
	return ^(((word &^ All) + 0x7f*Each) | word) & All
}

// Lend returns data as a string, without a copy. The string must not be used once data has changed.
func Lend(data []byte) string { return unsafe.String(unsafe.SliceData(data), len(data)) }

// Count returns how many times text has a byte.
func Count(text string, c byte) int {
	count, wanted := 0, uint64(c)*Each
	for ; len(text) >= 64; text = text[64:] {
		// Each word's marks move to a bit of their own, so that one count does for all.
		count += bits.OnesCount64(
			Zeros(Word(text)^wanted) | Zeros(Word(text[8:16])^wanted)>>1 |
				Zeros(Word(text[16:24])^wanted)>>2 | Zeros(Word(text[24:32])^wanted)>>3 |
				Zeros(Word(text[32:40])^wanted)>>4 | Zeros(Word(text[40:48])^wanted)>>5 |
				Zeros(Word(text[48:56])^wanted)>>6 | Zeros(Word(text[56:64])^wanted)>>7)
	}
	for i := range len(text) {
		if text[i] == c {
			count++
		}
	}
	return count
}

// CommonPrefix returns how many bytes two texts start with alike.
func CommonPrefix(a, b string) int {
	at, size := 0, min(len(a), len(b))
	for ; at+32 <= size; at += 32 {
		x, y := a[at:at+32], b[at:at+32]
		if (Word(x)^Word(y))|(Word(x[8:])^Word(y[8:]))|(Word(x[16:])^Word(y[16:]))|(Word(x[24:])^Word(y[24:])) != 0 {
			break
		}
	}
	for at < size && a[at] == b[at] {
		at++
	}
	return at
}

// Index returns the first place of part in text, or -1. The part must not be empty.
func Index(text, part string) int {
	// Three bytes of the part are compared at eight places at once.
	middle, end := len(part)/2, len(part)-1
	a, b, c := uint64(part[0])*Each, uint64(part[middle])*Each, uint64(part[end])*Each
	at := 0
	for ; at+end+8 <= len(text); at += 8 {
		marks := Zeros((Word(text[at:]) ^ a) | (Word(text[at+middle:]) ^ b) | (Word(text[at+end:]) ^ c))
		for ; marks != 0; marks &= marks - 1 {
			if place := at + bits.TrailingZeros64(marks)/8; text[place:place+len(part)] == part {
				return place
			}
		}
	}
	for ; at+len(part) <= len(text); at++ {
		if text[at:at+len(part)] == part {
			return at
		}
	}
	return -1
}
