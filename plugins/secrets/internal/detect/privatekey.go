package detect

import "strings"

const (
	maxKey = 16 << 10
	// maxKeyGap is the most that may separate two lines of a key: armour headers,
	// or the quotes and indentation of a string in code.
	maxKeyGap = 200
	// minKeyMaterial is just under the size of the smallest key, Ed25519's, in base64.
	minKeyMaterial = 60
)

// privateKey follows "BEGIN " to a PEM, OpenSSH or PGP private key. A header
// with no key after it is only code that handles keys.
func (s *scan) privateKey(_ *clue, at int) {
	end := skip(s.upTo(at, maxName), at, func(c byte) bool { return isUpper(c) || isDigit(c) || c == ' ' })
	label := s.text[at:end]
	if at >= s.keysFrom && strings.HasPrefix(s.text[at:], "BEGIN OpenVPN Static key V1-") {
		s.keyMaterial(at, at+len("BEGIN OpenVPN Static key V1-"), Likely)
	}
	if at < s.keysFrom || !strings.Contains(label, "PRIVATE KEY") || s.byteAt(end) != '-' {
		return
	}
	confidence := Certain
	if strings.Contains(label, "ENCRYPTED SIGSTORE") || strings.Contains(label, "ENCRYPTED COSIGN") {
		confidence = Possible // made to be committed
	}
	s.keyMaterial(skipBack(s.text, at, 5, func(c byte) bool { return c == '-' }), end, confidence)
}

func (s *scan) puttyKey(c *clue, at int) {
	if at >= s.keysFrom {
		s.keyMaterial(at, at+len(c.text), Certain)
	}
}

// keyMaterial reads lines of base64 from at on, however they are quoted or escaped.
func (s *scan) keyMaterial(start, at int, confidence Confidence) {
	s.far = true
	text := s.upTo(at, maxKey)
	size, end := 0, at
	for at < len(text) && at-end < maxKeyGap {
		if strings.HasPrefix(text[at:], "-END ") || strings.HasPrefix(text[at:], "- END ") {
			end = skip(text, at+1, func(c byte) bool { return isUpper(c) || isDigit(c) || c == ' ' })
			end = skip(s.upTo(end, 5), end, func(c byte) bool { return c == '-' })
			break
		}
		stop := skip(text, at, isBase64)
		if line := text[at:stop]; len(line) >= 16 && (size > 0 || oddness(line) >= 45 && classes(line) >= 2) {
			if size == 0 && isPatterned(line) && !strings.HasPrefix(line, "b3BlbnNzaC1rZXk") || hasWord(line, "example") || hasWord(line, "xxxxxxxx") {
				confidence = Possible
			}
			size, end = size+len(line), stop
		}
		at = max(stop, at+1)
	}
	// A key that is cut short with dots after a line or two illustrates the format.
	if size < minKeyMaterial || size < 200 && strings.Contains(s.text[start:min(end+3, len(s.text))], "...") {
		confidence = Possible
	}
	if size > 0 {
		s.keysFrom = end
		s.add(Match{Kind: "private-key", Start: start, End: end, Confidence: confidence})
	}
}
