package provenance

import (
	"bytes"
	"strings"
	"unicode"

	"github.com/aymanbagabas/go-udiff/lcs"
)

const (
	// MaxTextBytes is the size past which a file is recorded as a whole, like a binary one.
	MaxTextBytes = 4 << 20
	// largeHunk is about where the diff library stops searching, and reports all the rest as replaced.
	largeHunk = 50
	// maxRewrapped bounds the search for lines that were only joined or split.
	maxRewrapped = 1 << 20
)

// Text is a file's lines without what formatters change: spacing, commas, semicolons and the style of quotes.
type Text []string

// IsText reports whether content is followed line by line.
func IsText(content []byte) bool {
	return len(content) <= MaxTextBytes && bytes.IndexByte(content, 0) < 0
}

// NewText has no lines for content that is not text.
func NewText(content []byte) (text Text) {
	if !IsText(content) {
		return nil
	}
	for line := range strings.Lines(string(content)) {
		text = append(text, strings.Map(unformatted, line))
	}
	return text
}

func unformatted(r rune) rune {
	switch {
	case r == ',' || r == ';' || r == '\uFEFF' || unicode.IsSpace(r):
		return -1
	case r == '\'':
		return '"'
	}
	return r
}

// New is the source of a line that the older text lacks.
const New = -1

// Trace returns, for each line of a text, the index of the line that it was in an older one, or [New].
// A line that was made by splitting or joining others has the one where it starts.
func Trace(older, text Text) []int {
	sources := make([]int, len(text))
	trace(older, text, 0, sources)
	return sources
}

// trace fills in the sources of a stretch. The older one starts at offset in its file.
func trace(older, text Text, offset int, sources []int) {
	from, to := 0, 0
	same := func(until int) {
		for ; to < until; from, to = from+1, to+1 {
			sources[to] = offset + from
		}
	}
	for _, hunk := range lcs.DiffLines(older, text) {
		same(hunk.ReplStart)
		traceHunk(older[hunk.Start:hunk.End], text[hunk.ReplStart:hunk.ReplEnd], offset+hunk.Start, sources[hunk.ReplStart:hunk.ReplEnd])
		from, to = hunk.End, hunk.ReplEnd
	}
	same(len(text))
}

func traceHunk(older, text Text, offset int, sources []int) {
	if i, j, found := anchor(older, text); found {
		trace(older[:i], text[:j], offset, sources[:j])
		sources[j] = offset + i
		trace(older[i+1:], text[j+1:], offset+i+1, sources[j+1:])
		return
	}
	for j := range sources {
		sources[j] = New
	}
	if len(older)*len(text) > maxRewrapped {
		return
	}
	for first, j := 0, 0; j < len(text); j++ {
		for i := first; i < len(older); i++ {
			if starts, used := rewrapped(older[i:], text[j:]); used > 0 {
				for k, start := range starts {
					sources[j+k] = offset + i + start
				}
				first, j = i+used, j+len(starts)-1
				break
			}
		}
	}
}

// anchor picks the middle one of the lines that each side of a large hunk has once.
func anchor(older, text Text) (i, j int, found bool) {
	if len(older) == 0 || len(text) == 0 || len(older)+len(text) < largeHunk {
		return 0, 0, false
	}
	inOlder, inText := onlyPlaces(older), onlyPlaces(text)
	var shared []int
	for j, line := range text {
		if inOlder[line] > 0 && inText[line] > 0 {
			shared = append(shared, j)
		}
	}
	if len(shared) == 0 {
		return 0, 0, false
	}
	j = shared[len(shared)/2]
	return inOlder[text[j]] - 1, j, true
}

// onlyPlaces gives the number of each line that occurs once, and 0 for any other.
func onlyPlaces(text Text) map[string]int {
	places := make(map[string]int, len(text))
	for i, line := range text {
		if _, again := places[line]; again {
			places[line] = 0
		} else {
			places[line] = i + 1
		}
	}
	return places
}

// rewrapped looks for first lines of both texts that read the same when joined. It returns
// the older line in which each of the text's starts, and how many older lines they take up.
func rewrapped(older, text Text) (starts []int, used int) {
	if older[0] == "" || text[0] == "" {
		return nil, 0
	}
	i, rest := 0, older[0]
	for _, line := range text {
		for rest == "" && i+1 < len(older) {
			i, rest = i+1, older[i+1]
		}
		start := i
		for len(line) > len(rest) && strings.HasPrefix(line, rest) && i+1 < len(older) {
			i, line, rest = i+1, line[len(rest):], older[i+1]
		}
		var same bool
		if rest, same = strings.CutPrefix(rest, line); !same {
			return nil, 0
		}
		if starts = append(starts, start); rest == "" {
			return starts, i + 1
		}
	}
	return nil, 0
}

// Ranges lists the stretches of lines that are marked.
func Ranges(marked []bool) (ranges []Range) {
	for i, is := range marked {
		if is && i > 0 && marked[i-1] {
			ranges[len(ranges)-1][1]++
		} else if is {
			ranges = append(ranges, Range{i + 1, i + 1})
		}
	}
	return ranges
}
