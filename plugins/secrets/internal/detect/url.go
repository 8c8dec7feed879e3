package detect

import "strings"

const maxAuthority = 512

// url follows "://" to a password before the host.
func (s *scan) url(c *clue, at int) {
	start := at + len(c.text)
	end := skip(s.upTo(start, maxAuthority), start, func(c byte) bool { return isUnquoted(c) && c != '/' && c != '\\' })
	// A password in base64 may have a slash that should have been escaped.
	if _, after, _ := strings.Cut(s.text[start:end], ":"); s.byteAt(end) == '/' && !all(after, isDigit) && all(after, isBase64) {
		if at := skip(s.upTo(end, maxAuthority), end, func(c byte) bool { return isBase64(c) || c == '=' }); s.byteAt(at) == '@' {
			end = skip(s.upTo(at, maxAuthority), at+1, isName)
		}
	}
	mark := strings.LastIndexByte(s.text[start:end], '@')
	if mark < 0 {
		return
	}
	user, secret, found := strings.Cut(s.text[start:start+mark], ":")
	match := Match{Kind: "url-password", Start: start + len(user) + 1, End: start + mark, Generic: true}
	switch {
	case !found || secret == "" || secret == "x-oauth-basic":
		// A token may stand alone, but so do public ids such as Sentry's.
		if len(user) >= minCredential && isRandom(user) {
			match.Start, match.End, match.Confidence = start, start+len(user), Possible
			if found && !isPlaceholder(user) {
				match.Confidence = Certain
			}
		}
	case !isReference(secret) && !strings.ContainsAny(user, "?#,"):
		host := s.text[start+mark+1 : skip(s.text[:end], start+mark+1, isName)]
		match.Confidence = judgeURLPassword(secret, host)
	}
	s.add(match)
}

// judgeURLPassword asks less of a password than an assignment does, when the host is a real one.
func judgeURLPassword(secret, host string) Confidence {
	confidence := judgePassword(secret)
	switch {
	case confidence == Certain:
		return Certain
	case isStockHost(host), len(secret) < minPassword || classes(secret) < 2 || !isLiteralSecret(secret):
		return Possible
	case anyListed(strings.ToLower(secret), stockWords, strings.Contains) && (len(secret) < 12 || classes(secret) < 3):
		return Possible
	case strings.ContainsAny(secret, "0123456789") || isRandom(secret):
		return Likely
	}
	return confidence
}

func isStockHost(host string) bool {
	return !strings.Contains(host, ".") || anyListed(host, "127. 0.0.0.0 host. foo. my", strings.HasPrefix) ||
		strings.Contains(host, "example") || anyListed(host, ".test .invalid .localhost", strings.HasSuffix)
}
