package detect

import (
	"regexp"
	"strings"
	"sync"
)

const (
	maxToken = 8 << 10 // longer than any header that a server accepts
	maxLead  = 40      // the most that a token has before its clue
)

// patterns holds each row of tokens, compiled when its clue is first met.
var patterns [len(tokens)]struct {
	once          sync.Once
	before, after *regexp.Regexp
}

// token follows a provider's clue.
func (s *scan) token(c *clue, at int) {
	if at < s.tokensFrom {
		return
	}
	lead, rest, inside := strings.Cut(tokens[c.token].pattern, "‸")
	start, body := at, at+len(c.text)
	// Most clues are parts of words, and are dismissed without compiling anything.
	switch {
	case inside && at-skipBack(s.text, at, 3, isToken) < 3:
		return
	case !inside && (!s.startsWord(at) || !mayStartToken(s.ahead(body, 12))):
		return
	case !inside:
		lead, rest = "", lead
	}
	p := &patterns[c.token]
	p.once.Do(func() {
		p.before, p.after = regexp.MustCompile(lead+`$`), regexp.MustCompile(`^`+rest)
	})
	s.wordEnd = skip(s.upTo(body, maxToken), max(body, s.wordEnd), isUnquoted)
	found := p.after.FindStringIndex(s.text[body:s.wordEnd])
	if found == nil {
		return
	}
	end := body + found[1]
	if inside {
		start -= len(p.before.FindString(s.text[max(at-maxLead, 0):at]))
		if start == at || !s.startsWord(start) {
			return
		}
	}
	if isAlnum(s.byteAt(end)) && end-body < maxToken || s.insideBlob(start, end) {
		return
	}
	s.tokensFrom = end
	value := s.text[body:end]
	if inside {
		value = s.text[start:end]
	}
	kind := tokens[c.token].kind
	s.add(Match{Kind: kind, Start: start, End: end, Confidence: judgeToken(kind, value)})
}

// mayStartToken looks at the first bytes after a prefix, which no token lacks.
func mayStartToken(head string) bool {
	return len(head) == 12 && all(head, isToken)
}

func judgeToken(kind, value string) Confidence {
	if kind == "jwt" {
		return judgeJWT(value)
	}
	// What follows the last slash of a webhook is its secret; the rest are ids.
	if strings.HasSuffix(kind, "-webhook") {
		value = value[strings.LastIndexByte(value, '/')+1:]
	}
	if isPlaceholder(value) || isWords(value) {
		return Possible
	}
	return Certain
}

func judgeJWT(value string) Confidence {
	parts := strings.Split(value, ".")
	claims, readable := decodeBase64(parts[1])
	signature := parts[2]
	// Supabase publishes its "anon" key to browsers by design.
	if isPlaceholder(signature) || isWords(signature) || strings.Contains(claims, `"role":"anon"`) {
		return Possible
	}
	if readable && len(claims) < 24 { // too little to say who may do what
		return Likely
	}
	return Certain
}

// startsWord reports whether nothing but an escape, such as \n or %3D, joins at to what precedes it.
func (s *scan) startsWord(at int) bool {
	return !isAlnum(s.byteAt(at-1)) || s.byteAt(at-2) == '\\' || s.byteAt(at-3) == '%'
}

// insideBlob reports whether a match is a chance stretch of some long base64 data.
func (s *scan) insideBlob(start, end int) bool {
	const margin = 40
	if !all(s.text[start:end], isBase64) {
		return false
	}
	return start-skipBack(s.text, start, margin, isBase64) == margin || skip(s.upTo(end, margin), end, isBase64) == end+margin
}
