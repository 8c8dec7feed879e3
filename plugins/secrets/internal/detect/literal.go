package detect

import "strings"

// wrappers may stand between an operator and the quote that opens its value.
var wrappers = [...]string{"b", "r", "u", "f", "@", "L", "N", "\\", "[]byte(", "(", "String::from(", "SecretStr(", "Secret::new("}

// literal reads the value that starts at at. A setting that has a line to itself
// may hold any punctuation; elsewhere punctuation ends an unquoted value.
func (s *scan) literal(at int, wholeLine bool) (value, bool) {
	for _, wrapper := range &wrappers {
		if s.byteAt(at) == wrapper[0] && s.ahead(at, len(wrapper)) == wrapper && isQuote(s.byteAt(at+len(wrapper))) {
			at += len(wrapper)
			break
		}
	}
	if at >= len(s.text) {
		return value{}, false
	}
	if isQuote(s.text[at]) {
		return s.quoted(at)
	}
	end := skip(s.text, at, func(c byte) bool { return isUnquoted(c) && !oneOf(c, ",;&)]}<>\\") })
	if wholeLine {
		whole := skip(s.text, end, isUnquoted)
		if oneOf(s.byteAt(s.skipBlanks(whole)), "\n\r#") && !strings.Contains(s.text[at:whole], "=") {
			end = at + len(strings.TrimRight(s.text[at:whole], ",;"))
		}
	}
	return value{start: at, end: end}, end > at
}

func (s *scan) quoted(at int) (value, bool) {
	quote, escaped := s.text[at], s.byteAt(at-1) == '\\'
	if s.byteAt(at+1) == quote && s.byteAt(at+2) == quote {
		at += 2
	}
	if s.ahead(at+1, 2) == `\"` && quote == '"' && !escaped { // a string in a string, as Gradle's buildConfigField has
		at, escaped = at+2, true
	}
	for end := at + 1; end < len(s.text) && s.text[end] != '\n'; end++ {
		switch {
		case escaped && s.text[end] == '\\' && s.byteAt(end+1) == quote, s.text[end] == quote:
			return value{start: at + 1, end: end, quoted: true}, end > at+1
		case s.text[end] == '\\':
			end++
		}
	}
	// A quote that is never closed, as in a command that was cut short, hides one word.
	end := skip(s.text, at+1, isUnquoted)
	return value{start: at + 1, end: end}, end > at+1
}

// isScheme accepts the words that a header has before its credential.
func isScheme(word string) bool {
	switch strings.ToLower(word) {
	case "bearer", "basic", "token", "apikey", "api-key", "bot", "ssws", "key", "negotiate", "ntlm", "oauth":
		return true
	}
	return false
}

// mayBeScheme reports whether a value too short to be a secret may be followed by one.
func (s *scan) mayBeScheme(v value) bool {
	return s.byteAt(v.end) == ' ' && isScheme(s.text[v.start:v.end])
}

// headerValue moves from "Bearer" to what follows it, and widens a cookie to all its pairs.
func (s *scan) headerValue(v value, r role) value {
	if r == cookie {
		if !v.quoted && !v.loose && s.byteAt(v.end) == ';' {
			v.end = skip(s.text, v.end, func(c byte) bool { return c >= ' ' && !isQuote(c) })
			s.namesFrom = v.end
		}
		return v
	}
	word := skip(s.text, v.start, isName)
	if s.byteAt(word) != ' ' || !isScheme(s.text[v.start:word]) {
		return v
	}
	start := s.skipBlanks(word)
	end := skip(s.text, start, func(c byte) bool { return isUnquoted(c) && !oneOf(c, ",;)<\\") })
	s.namesFrom = end
	return value{start: start, end: end, quoted: v.quoted}
}
