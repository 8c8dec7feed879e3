package detect

import (
	"encoding/base64"
	"encoding/hex"
	"strings"
)

// maxDepth is how many layers of encoding are removed.
const maxDepth = 3

// unmarked recognises the two common secrets that have no clue in them.
func (s *scan) unmarked(start, end int) {
	kind := ""
	switch {
	case end-start == 40 && strings.Contains(s.text[max(start-64, 0):start], "AKIA") && classes(s.text[start:end]) >= 3:
		kind = "aws-credential" // as the console's CSV file has it
	case end-start <= 28 && oneOf(s.text[start], "MNO") && s.byteAt(end) == '.' && s.byteAt(end+7) == '.' && all(s.ahead(end+1, 6), inRun):
		last := skip(s.upTo(end, 64), end+8, inRun)
		if last-end-8 < 27 {
			return
		}
		kind, end = "discord-bot-token", last
	default:
		return
	}
	if value := s.text[start:end]; isRandom(value) {
		s.add(Match{Kind: kind, Start: start, End: end, Confidence: judgeToken(kind, value)})
	}
}

// encoded searches a run that decodes to text, and returns where the run ends.
func (s *scan) encoded(start, end int) int {
	if s.byteAt(start-1) == '\\' {
		start++
	}
	encoding, decode := "base64", decodeBase64
	if all(s.text[start:start+16], isHex) {
		encoding, decode = "hex", decodeHex
	}
	if s.depth == maxDepth || !mayBeText(s.text[start:start+16], encoding) {
		return end
	}
	run, end := s.unwrap(start, end)
	plain, _ := decode(run)
	inner := scan{text: plain, least: s.least, depth: s.depth + 1}
	var best Match
	for _, m := range inner.run() {
		if m.Confidence > best.Confidence {
			best = m
		}
	}
	// The claims of a JWT are not settings.
	if best.Generic && s.byteAt(start-1) == '.' {
		return end
	}
	best.Start, best.End, best.Encoding = start, skip(s.upTo(end, 2), end, func(c byte) bool { return c == '=' }), encoding
	s.add(best)
	return end
}

// mayBeText decodes the first sixteen characters of a run, without allocating.
func mayBeText(head, encoding string) bool {
	var from, to [16]byte
	copy(from[:], head)
	var n int
	if encoding == "hex" {
		n, _ = hex.Decode(to[:], from[:])
	} else {
		n, _ = base64.RawStdEncoding.Decode(to[:], from[:])
	}
	return n >= 6 && all(strings.TrimPrefix(string(to[:n]), "\ufeff"), isPrintable)
}

// unwrap joins the lines of a run that an encoder folded at a fixed width.
func (s *scan) unwrap(start, end int) (string, int) {
	if width := end - start; width < 60 || width > 80 || width%4 != 0 {
		return s.text[start:end], end
	}
	s.far = true
	var joined strings.Builder
	for line, width := start, end-start; ; {
		joined.WriteString(s.text[line:end])
		next := s.skipBlanks(end + 1)
		if end-line != width || s.byteAt(end) != '\n' || !inRun(s.byteAt(next)) {
			return joined.String(), end
		}
		line, end = next, skip(s.text, next, inRun)
	}
}

func isPrintable(c byte) bool { return c >= ' ' && c < 0x7f || c == '\n' || c == '\r' || c == '\t' }

// decodeBase64 decodes as much as it can of either alphabet, and reports whether all of it was text.
func decodeBase64(run string) (string, bool) {
	encoding := base64.RawStdEncoding
	if strings.ContainsAny(run, "-_") {
		encoding = base64.RawURLEncoding
	}
	data, err := encoding.DecodeString(strings.TrimRight(run, "="))
	plain := strings.TrimRight(string(data), "\r\n")
	return plain, err == nil && plain != "" && all(plain, isPrintable)
}

func decodeHex(run string) (string, bool) {
	data, err := hex.DecodeString(run)
	return string(data), err == nil
}
