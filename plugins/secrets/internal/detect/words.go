package detect

import "strings"

const (
	// minWord is the shortest word that can be told from a name by its looks alone.
	minWord = 10
	// minAddressPart is longer, since addresses are full of short public ids.
	minAddressPart = 20
	// minSlashed is the shortest base64 that can be told from a path.
	minSlashed = 20
)

// FindUnmarked is [Find] at its most eager, and also returns each random-looking word that nothing
// marks as a secret. Commit ids, digests, public keys and paths are left, as readers need them.
func FindUnmarked(text string) []Match {
	s := scan{text: text, least: Possible}
	marked := s.run()
	s.matches = nil
	for start := 0; start < len(text); {
		end := skip(text, start, isUnquoted)
		if end-start >= minWord {
			s.word(start, end)
		}
		start = end + 1
	}
	// The marked matches go first, so that they keep their kinds.
	return merge(append(marked, s.matches...))
}

// word looks at a word whole, as a password may hold any punctuation, and then at its parts.
func (s *scan) word(start, end int) {
	word := s.text[start:end]
	if _, address, isURL := strings.Cut(word, "://"); isURL {
		if path := strings.IndexAny(address, "/?#"); path >= 0 {
			s.parts(end-len(address)+path, end, `/\?&=#;,:()<>[]{}`, minAddressPart)
		}
		return
	}
	if s.isDigestAt(start) {
		return
	}
	from := start
	// The name stays in NAME=VALUE, USER:PASSWORD and Samba's USER%PASSWORD.
	if end := skip(word, 0, isName); end < len(word) && !isRandom(word[:end]) {
		if oneOf(word[end], "=:") || word[end] == '%' && all(word[:end], isLower) {
			from += end + 1
		}
	}
	if until := start + len(strings.TrimRight(word, `;,\`)); from < until && isPunctuatedPassword(s.text[from:until]) {
		s.addUnmarked(from, until)
		return
	}
	s.parts(start, end, `=:,;&|<>()[]{}@%?`, minWord)
}

func (s *scan) parts(start, end int, separators string, shortest int) {
	for at := start; at < end; {
		stop := skip(s.text[:end], at, func(c byte) bool { return !oneOf(c, separators) })
		if s.isDigestAt(at) {
			return
		}
		// An escaped quote or line end is no part of the word before it.
		part := strings.TrimRight(strings.TrimSuffix(s.text[at:stop], `\n`), `\.`)
		switch {
		case len(part) < shortest || s.byteAt(at-1) == '@':
		case isRandomWord(part):
			s.addUnmarked(at, at+len(part))
		default:
			s.hexWord(at, at+len(part))
		}
		at = stop + 1
	}
}

func (s *scan) addUnmarked(start, end int) {
	s.add(Match{Kind: "random-word", Start: start, End: end, Confidence: Possible, Generic: true})
}

func (s *scan) isDigestAt(at int) bool {
	return anyListed(s.ahead(at, 16), digestPrefixes+" "+publicKeyPrefixes, strings.HasPrefix)
}

func isRandomWord(word string) bool {
	if !all(word, func(c byte) bool { return isName(c) || oneOf(c, "+/~!#$*^") }) || isPath(word) || isVariable(word) {
		return false
	}
	// The longest run decides, so that "build-4f9c2ab1" and "4f9c2ab..8d01e7c" stay.
	longest := ""
	for run := range strings.FieldsFuncSeq(word, func(r rune) bool { return !isAlnum(byte(r)) }) {
		if len(run) > len(longest) && !all(run, isHex) {
			longest = run
		}
	}
	switch {
	case len(longest) < minPassword || !isRandom(word) || isPatterned(word):
		return false
	case classes(longest) >= 3:
		return oddness(longest) >= 55
	}
	return len(longest) >= 12 && classes(longest) == 2 && oddness(longest) >= 55
}

// isPunctuatedPassword accepts what a password manager draws, and no pattern or expression.
func isPunctuatedPassword(word string) bool {
	symbols := 0
	for i := range len(word) {
		if !isAlnum(word[i]) {
			symbols++
		}
	}
	if len(word) < minWord || len(word) > maxName || symbols*5 > len(word)*2 || all(word, isName) || isPath(word) || isVariable(word) {
		return false
	}
	plain := all(word, func(c byte) bool { return c < 0x7f && !oneOf(c, `/\[]{}()|,`) })
	plain = plain && strings.Count(word, "%") < 3 // a format, such as git log's
	bothCases := word != strings.ToLower(word) && word != strings.ToUpper(word)
	return plain && bothCases && oddness(word) >= 65 && inWords(word)*2 < len(word) && !anyListed(word, digestPrefixes, strings.HasPrefix)
}

func isVariable(word string) bool {
	return word[0] == '$' && all(word[1:], isName) && isReference(word)
}

// isPath accepts a word with a file's extension, and one with a slash unless it is long base64.
func isPath(word string) bool {
	if dot := strings.LastIndexByte(word, '.'); dot >= 0 && len(word)-dot <= 6 && word[dot:] == strings.ToLower(word[dot:]) {
		return true
	}
	if !strings.Contains(word, "/") {
		return false
	}
	if len(word) < minSlashed || !all(word, isBase64) {
		return true
	}
	for folder := range strings.SplitSeq(word, "/") {
		if len(folder) >= 3 && (all(folder, isLower) || inWords(folder) == len(folder)) {
			return true
		}
	}
	return false
}
