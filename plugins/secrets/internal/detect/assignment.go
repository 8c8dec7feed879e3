package detect

import "strings"

const (
	maxName = 80
	// maxValue is the longest value that is judged by its name. Longer ones are
	// data, though they are still hidden and searched for tokens.
	maxValue = 1024
)

// A value is the place of a literal.
type value struct {
	start, end int
	quoted     bool
	// loose is true when only a space or a comma ties the value to its name.
	loose bool
	// distant is true when the tie is so slight that only a secret-like value counts, even for redaction.
	distant bool
	// inList is true for the first item of a list, whose name may be a plural.
	inList bool
}

// assignment follows a word such as "password" to the value that it is given, in
// code, configuration, markup, a header, a query string or a command line.
func (s *scan) assignment(_ *clue, at int) {
	if at < s.namesFrom {
		return
	}
	start, end := skipBack(s.text, at, maxName, isName), skip(s.upTo(at, maxName), at, isName)
	s.namesFrom = end
	if s.byteAt(start-1) == '\\' && start < at { // the n of \n
		start++
	}
	if strings.HasSuffix(s.text[:start], "[redacted:") {
		return
	}
	name := s.text[start:end]
	if v, ok := s.markupValue(start, end); ok {
		s.named(name, v)
		return
	}
	if v, ok := s.valueAfter(start, end); ok {
		s.named(name, v)
	}
	after, _ := s.afterName(start, end)
	if v, ok := s.distantValue(start, s.skipBlanks(after)); ok {
		s.named(name, v)
	}
}

// named judges a value by the name that it was given.
func (s *scan) named(name string, v value) {
	if s.least > Possible && v.end-v.start < minPassword && !s.mayBeScheme(v) {
		return
	}
	if v.inList {
		name = strings.TrimRight(name, "sS")
	}
	if v.end-v.start > maxValue {
		s.namesFrom = v.end
	}
	if s.least > Possible && s.isPlainlyHarmless(v) {
		return
	}
	r, provider := roleOf(name)
	switch r {
	case noRole:
		return
	case header, cookie:
		v = s.headerValue(v, r)
	}
	text := s.text[v.start:v.end]
	if strings.HasSuffix(name, "_PAT") && !all(text, isToken) { // a pattern
		return
	}
	confidence := judgeValue(text, r, v.quoted)
	if confidence == Possible && !s.worthHiding(name, r, v) {
		return
	}
	if confidence > Possible {
		confidence = min(confidence, s.ceiling(name, r, v))
	}
	if confidence == Possible && v.distant {
		return
	}
	s.add(Match{Kind: kindOf(r, provider), Start: v.start, End: v.end, Confidence: confidence, Generic: true})
}

// isPlainlyHarmless reports whether a value is at most Possible under any name, which spares reading the name.
func (s *scan) isPlainlyHarmless(v value) bool {
	// A header's or a cookie's value may reach further than v.
	word := skip(s.text, v.start, isName)
	if s.byteAt(v.end) == ';' || s.byteAt(word) == ' ' && isScheme(s.text[v.start:word]) {
		return false
	}
	return v.end-v.start > maxValue || !mayBeSecret(s.text[v.start:v.end])
}

// ceiling is the most confidence that a value's surroundings bear out.
func (s *scan) ceiling(name string, r role, v value) Confidence {
	before, text := s.text[:v.start], s.text[v.start:v.end]
	switch {
	case v.loose && name[0] != '-' && r != header && (!isGenerated(text) || isRandom(name) || !v.quoted && !all(text, isToken)):
		return Possible
	case strings.HasSuffix(before, "/"+name+":") && !strings.HasSuffix(before, " /"+name+":"): // a path with a tag, such as steps/get-token:6cf4…
		return Possible
	case strings.Contains(s.text[max(v.start-maxName, 0):v.start], "checksum/"+name): // Helm's note of a secret's digest
		return Possible
	case r == password && strings.HasPrefix(text, "gAAAAA"): // Fernet's ciphertext, which as a token would be OpenStack's
		return Possible
	case v.loose && r < password && all(name, isLower): // prose, such as "using credential 6cf4…"
		return Likely
	case strings.Contains(s.text[skipBack(before, v.start, maxName, isUnquoted):v.start], ".svg?"): // a badge, made to be shown
		return Possible
	case r == header && strings.HasSuffix(before, "Basic "):
		if _, wellFormed := decodeBase64(text); !wellFormed {
			return Likely
		}
	}
	return Certain
}

func kindOf(r role, provider string) string {
	switch {
	case provider != "":
		return provider + "-credential"
	case r == password:
		return "password"
	case r == header:
		return "authorization-header"
	case r == cookie:
		return "cookie"
	}
	return "generic-secret"
}

// worthHiding tells "--token abc" and "token=abc" from prose such as "fix the token parser".
func (s *scan) worthHiding(name string, r role, v value) bool {
	text := s.text[v.start:v.end]
	switch {
	case r == anyKey:
		return len(text) >= minCredential && isRandom(text)
	case name == "pass" && all(text, isDigit) && anyListed(strings.TrimRight(s.text[:v.start], " "), "# ℹ", isTestCount):
		return false
	case v.quoted && !v.loose || name[0] == '-' || s.byteAt(v.start-1) == '=':
		return true
	case v.loose && r == password && v.quoted:
		return true
	case v.loose && r != header:
		return isRandom(text) || r == password && !all(text, isLetter) && !strings.ContainsAny(text, "./")
	}
	prose := all(text, isLetter) && s.byteAt(v.end) == ' ' && isLetter(s.byteAt(v.end+1))
	return !prose
}

// isTestCount accepts the start of a test runner's summary line, such as TAP's "# pass 3".
func isTestCount(before, mark string) bool { return strings.HasSuffix(before, mark+" pass") }

// afterName steps over the quote and brackets that close a name, and the size of a C array.
func (s *scan) afterName(start, end int) (at int, quotedName bool) {
	at = end
	if s.byteAt(at) == '\\' && isQuote(s.byteAt(at+1)) {
		at++
	}
	quotedName = isQuote(s.byteAt(at)) && isQuote(s.byteAt(start-1))
	if quotedName {
		at++
	}
	if size := skip(s.upTo(at, 6), at+1, isDigit); s.byteAt(at) == '[' && s.byteAt(size) == ']' {
		at = size
	}
	if s.byteAt(at) == ']' {
		at++
	}
	return at, quotedName
}

// valueAfter finds the value of the name between start and end.
func (s *scan) valueAfter(start, end int) (value, bool) {
	at, quotedName := s.afterName(start, end)
	next := s.skipBlanks(at)
	if paired := s.pairedValue(next); paired > 0 {
		return s.literal(paired, false)
	}
	wholeLine := s.startsLine(start)
	switch c := s.byteAt(next); {
	case c == '>' && next == at && quotedName:
		return s.element(next + 1)
	case c == ':' && s.byteAt(next+1) == ':', c == '=' && s.byteAt(next+1) == '=':
		return value{}, false
	case s.isOperator(start, next):
		return s.literal(s.afterOperator(next), wholeLine)
	case c == ',' && quotedName, c == '(':
		v, ok := s.literal(s.skipBlanks(next+1), false)
		v.loose = true
		return v, ok && v.quoted && (c == ',' || hasPrefixFold(s.text[start:], "set") || strings.Contains(s.text[start:end], ".set"))
	case next == at || c == '-':
		return value{}, false
	}
	if typed := s.afterType(next); typed > 0 {
		return s.literal(typed, false)
	}
	if hasPrefixFold(s.ahead(next, 3), "by ") { // IDENTIFIED BY
		next += 3
	}
	v, ok := s.literal(next, wholeLine)
	v.loose = true
	return v, ok
}

// isOperator accepts what assigns a value or gives a default. Only a Makefile's += does, at the start of a line.
func (s *scan) isOperator(name, at int) bool {
	c := s.byteAt(at)
	return c == ':' || c == '=' || oneOf(c, "?<|") && oneOf(s.byteAt(at+1), "=-|") ||
		s.ahead(at, 3) == "?? " || s.ahead(at, 3) == "+= " && s.byteAt(name-1) == '\n'
}

func (s *scan) skipBlanks(at int) int {
	return skip(s.upTo(at, maxName), at, isBlank)
}

// afterOperator steps over =, :, :=, =>, ?=, <-, ${NAME:-…} and a type such as ": str =".
func (s *scan) afterOperator(at int) int {
	end := at + 1
	for end < at+3 && (oneOf(s.byteAt(end), "=|") || s.ahead(at, 2) == "??" && end == at+1 || s.byteAt(end) == '>' && s.text[at] == '=' || s.byteAt(end) == '-' && s.text[at] != '=') {
		end++
	}
	end = s.skipBlanks(end)
	if typed := s.afterType(end); s.text[at] == ':' && typed > 0 {
		return typed
	}
	// A formatter, or a YAML block, may put the value on the next line.
	block := skip(s.upTo(end, 2), end, func(c byte) bool { return oneOf(c, "|>-\\") })
	if s.byteAt(block) == '\n' {
		if below := s.skipBlanks(block + 1); block > end || isQuote(s.byteAt(below)) && s.text[at] == '=' && below > block+1 {
			return below
		}
	}
	return end
}

// afterType returns the place of the quote in `string = "`, or 0.
func (s *scan) afterType(at int) int {
	end := skip(s.upTo(at, 24), at, func(c byte) bool { return isAlnum(c) || oneOf(c, "&'[]?.| ") })
	if end == at || s.byteAt(end-1) != ' ' || s.byteAt(end) != '=' {
		return 0
	}
	if end = s.skipBlanks(end + 1); isQuote(s.byteAt(end)) {
		return end
	}
	return 0
}

// pairedValue returns the place of the value when the name is itself a value, as in
// <add key="Password" value="…"> and in Kubernetes' and Terraform's name and value lines, or 0.
func (s *scan) pairedValue(at int) int {
	at = skip(s.upTo(at, maxName), at, func(c byte) bool { return c <= ' ' || c == ',' || c == '"' || c == '{' })
	for _, word := range [...]string{"value", "default", "defaultvalue", "parametervalue"} {
		if !hasPrefixFold(s.ahead(at, len(word)), word) {
			continue
		}
		end := skip(s.upTo(at, maxName), at+len(word), func(c byte) bool { return isBlank(c) || c == '"' })
		if oneOf(s.byteAt(end), ":=") {
			return s.skipBlanks(end + 1)
		}
	}
	return 0
}

// startsLine reports whether only indentation, a list mark or "export" precedes at.
func (s *scan) startsLine(at int) bool {
	at = skipBack(s.text, at, maxName, func(c byte) bool { return isBlank(c) || c == '-' || c == '#' })
	for _, word := range [...]string{"export", "ENV", "set"} {
		if strings.HasSuffix(s.text[:at], word) {
			at = skipBack(s.text, at-len(word), maxName, isBlank)
		}
	}
	return s.byteAt(at-1) == '\n'
}
