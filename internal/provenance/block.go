package provenance

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
)

// A block is never one line, whose digest anyone could guess, and is long enough that two authors rarely write the same.
const (
	minBlockLines = 3
	maxBlockLines = 12
	minBlockBytes = 32
)

// Block stands for some lines in a row, blank ones apart.
type Block struct {
	Digest string `json:"digest"`
	Size   int    `json:"size"`
	// Own are those of its lines that the session wrote. A block round a removal has none.
	Own Range `json:"own,omitzero"`
}

func (b Block) malformed() bool {
	return b.Size < 2 || b.Size > maxBlockLines || b.Own != Range{} && (b.Own[0] < 1 || b.Own[1] < b.Own[0] || b.Own[1] > b.Size)
}

// filled is a file's lines that are not blank, each with its index among all.
type filled struct {
	path  string
	lines []string
	index []int
}

func newFilled(path string, text Text) filled {
	f := filled{path: path}
	for i, line := range text {
		if line != "" {
			f.lines, f.index = append(f.lines, line), append(f.index, i)
		}
	}
	return f
}

func (f filled) digest(from, to int) string {
	sum := sha256.Sum256([]byte(f.path + "\x00" + strings.Join(f.lines[from:to], "\n")))
	return hex.EncodeToString(sum[:8])
}

// Blocks describes the lines of a file that a session wrote or, if there are none, the places where it removed some.
func Blocks(path string, before, after Text, written []bool) (blocks []Block) {
	f := newFilled(path, after)
	if len(f.lines) < 2 {
		return nil
	}
	for from := 0; from < len(f.lines); from++ {
		to := from
		for to < len(f.lines) && written[f.index[to]] {
			to++
		}
		blocks, from = append(blocks, f.cut(from, to)...), to
	}
	if len(blocks) > 0 {
		return blocks
	}
	last := -1
	for i, source := range Trace(newFilled(path, before).lines, f.lines) {
		if source > last+1 {
			blocks = append(blocks, f.block(i, i))
		}
		last = max(last, source)
	}
	return blocks
}

// cut divides a stretch into blocks that do not overlap.
func (f filled) cut(from, to int) (blocks []Block) {
	for from < to {
		end, size := from, 0
		for end < to && (end-from < minBlockLines || size < minBlockBytes && end-from <= maxBlockLines-minBlockLines) {
			end, size = end+1, size+len(f.lines[end])
		}
		if to-end < minBlockLines {
			end = to
		}
		blocks, from = append(blocks, f.block(from, end)), end
	}
	return blocks
}

// block makes up a stretch that is too short with its neighbours.
func (f filled) block(from, to int) Block {
	first, end := from, to
	for end-first < min(minBlockLines, len(f.lines)) {
		if first > 0 && (from-first <= end-to || end == len(f.lines)) {
			first--
		} else {
			end++
		}
	}
	block := Block{Digest: f.digest(first, end), Size: end - first}
	if to > from {
		block.Own = Range{from - first + 1, to - first}
	}
	return block
}

// newWindows calls visit with the digest and the start of each stretch of that size that an older text lacks.
func (f filled) newWindows(older filled, size int, visit func(digest string, from int)) {
	starts := make(map[string][]int, len(older.lines))
	for i := 0; i+size <= len(older.lines); i++ {
		starts[older.lines[i]] = append(starts[older.lines[i]], i)
	}
	for from := 0; from+size <= len(f.lines); from++ {
		if !older.holds(starts[f.lines[from]], f.lines[from:from+size]) {
			visit(f.digest(from, from+size), from)
		}
	}
}

func (f filled) holds(starts []int, lines []string) bool {
	return slices.ContainsFunc(starts, func(i int) bool { return slices.Equal(f.lines[i:i+len(lines)], lines) })
}
