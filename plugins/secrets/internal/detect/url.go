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

// urlSignature hides the signature of a signed address, which gives access until it expires.
func (s *scan) urlSignature(c *clue, at int) {
	name := skipBack(s.text, at, maxName, isName)
	if at < s.namesFrom || !oneOf(s.byteAt(name-1), `?&;\`) { // JSON may write & as \u0026, and HTML as &amp;
		return
	}
	start := at + len(c.text)
	s.namesFrom = skip(s.text, start, isToken)
	if s.namesFrom-start >= minPassword {
		s.add(Match{Kind: "url-signature", Start: start, End: s.namesFrom, Confidence: Possible, Generic: true})
	}
}

// dataSource follows "@tcp(" back to the password of Go's MySQL driver: USER:PASSWORD@tcp(HOST).
func (s *scan) dataSource(c *clue, at int) {
	start := skipBack(s.text, at, maxName, isUnquoted)
	if scheme := strings.Index(s.text[start:at], "://"); scheme >= 0 {
		start += scheme + len("://")
	}
	if colon := strings.IndexByte(s.text[start:at], ':'); colon >= 0 {
		s.addURLPassword(start+colon+1, at, at+len(c.text))
	}
}

// oracleURL reads jdbc:oracle:thin:USER/PASSWORD@HOST.
func (s *scan) oracleURL(_ *clue, at int) {
	end := skip(s.upTo(at, maxAuthority), at, func(c byte) bool { return isUnquoted(c) && c != '@' })
	if slash := strings.IndexByte(s.text[at:end], '/'); slash >= 0 && s.byteAt(end) == '@' {
		s.addURLPassword(at+slash+1, end, skip(s.upTo(end, 3), end+1, func(c byte) bool { return c == '/' }))
	}
}

func (s *scan) addURLPassword(start, end, host int) {
	if secret := s.text[start:end]; secret != "" && !isReference(secret) && secret[0] != '%' {
		confidence := judgeURLPassword(secret, s.text[host:skip(s.upTo(host, maxName), host, isName)])
		s.add(Match{Kind: "url-password", Start: start, End: end, Confidence: confidence, Generic: true})
	}
}
