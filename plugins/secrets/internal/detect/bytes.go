package detect

import "strings"

func isDigit(c byte) bool  { return c-'0' < 10 }
func isLower(c byte) bool  { return c-'a' < 26 }
func isUpper(c byte) bool  { return c-'A' < 26 }
func isLetter(c byte) bool { return isLower(c | 0x20) }
func isAlnum(c byte) bool  { return isLetter(c) || isDigit(c) }
func isHex(c byte) bool    { return isDigit(c) || (c|0x20)-'a' < 6 }
func isBlank(c byte) bool  { return c == ' ' || c == '\t' }
func isQuote(c byte) bool  { return c == '"' || c == '\'' || c == '`' }
func isBase64(c byte) bool { return isAlnum(c) || c == '+' || c == '/' }
func isName(c byte) bool   { return isAlnum(c) || c == '_' || c == '-' || c == '.' }

// isUnquoted accepts what may be part of a word on a command line.
func isUnquoted(c byte) bool { return c > ' ' && c != 0x7f && !isQuote(c) }

// isToken accepts what generated keys are made of.
func isToken(c byte) bool { return isName(c) || oneOf(c, "+/=~%:|") }

func oneOf(c byte, set string) bool { return strings.IndexByte(set, c) >= 0 }

func lower(c byte) byte {
	if isUpper(c) {
		return c | 0x20
	}
	return c
}

func all(text string, is func(byte) bool) bool {
	return skip(text, 0, is) == len(text)
}

// skip returns the first place from at on whose byte is not accepted.
func skip(text string, at int, is func(byte) bool) int {
	for at < len(text) && is(text[at]) {
		at++
	}
	return at
}

// skipBack returns where the accepted bytes before at begin, looking at no more than limit.
func skipBack(text string, at, limit int, is func(byte) bool) int {
	for floor := max(at-limit, 0); at > floor && is(text[at-1]); {
		at--
	}
	return at
}

// hasPrefixFold compares with a lower-case prefix.
func hasPrefixFold(text, prefix string) bool {
	if len(text) < len(prefix) {
		return false
	}
	for i := range len(prefix) {
		if lower(text[i]) != prefix[i] {
			return false
		}
	}
	return true
}

// listed reports whether word is in a list of words that are separated by white space.
func listed(word, list string) bool {
	for at := 0; word != ""; at++ {
		found := strings.Index(list[at:], word)
		if found < 0 {
			break
		}
		at += found
		if end := at + len(word); (at == 0 || list[at-1] <= ' ') && (end == len(list) || list[end] <= ' ') {
			return true
		}
	}
	return false
}

// anyListed reports whether has(text, word) holds for a word of the list.
func anyListed(text, list string, has func(text, word string) bool) bool {
	for word := range strings.FieldsSeq(list) {
		if has(text, word) {
			return true
		}
	}
	return false
}

// byteAt returns a line feed for any place outside the text.
func (s *scan) byteAt(at int) byte {
	if at < 0 || at >= len(s.text) {
		return '\n'
	}
	return s.text[at]
}

// ahead returns up to n bytes from at on.
func (s *scan) ahead(at, n int) string {
	return s.text[min(at, len(s.text)):min(at+n, len(s.text))]
}

// upTo returns the text cut off n bytes after at, to bound a search that starts there.
func (s *scan) upTo(at, n int) string {
	return s.text[:min(at+n, len(s.text))]
}
