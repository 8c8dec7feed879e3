package detect

import "strings"

// maxManifest is how far on each side of its kind a Kubernetes Secret, or a JSON Web Key, is read.
const maxManifest = 16 << 10

// kubernetesSecret follows "kind: Secret" to the entries of its data, whose names need not say that they are secret.
func (s *scan) kubernetesSecret(c *clue, at int) {
	if at < s.manifestsFrom || s.byteAt(at-1) != '\n' || s.byteAt(at+len(c.text)) > ' ' {
		return
	}
	s.far = true
	start, end := max(at-maxManifest, s.manifestsFrom), len(s.upTo(at, maxManifest))
	start += strings.LastIndex(s.text[start:at], "\n---") + 1
	if next := strings.Index(s.text[at:end], "\n---"); next >= 0 {
		end = at + next
	}
	s.manifestsFrom = end
	inData := false
	for line := range strings.Lines(s.text[start:end]) {
		name, _, found := strings.Cut(line, ":")
		if line[0] > ' ' && line[0] != '#' {
			inData = name == "data" || name == "stringData"
		} else if inData && found && !describes(name) {
			s.secretEntry(s.skipBlanks(start + len(name) + 1))
		}
		start += len(line)
	}
}

func (s *scan) secretEntry(at int) {
	v, ok := s.lineValue(at)
	if !ok {
		return
	}
	text := s.text[v.start:v.end]
	if plain, wrapped := decodeBase64(text); wrapped {
		text = plain
	}
	if len(text) <= maxValue && judgePassword(text) == Certain {
		s.add(Match{Kind: "generic-secret", Start: v.start, End: v.end, Confidence: Likely, Generic: true})
	}
}

// webKey follows "kty" to the private part of a JSON Web Key.
func (s *scan) webKey(_ *clue, at int) {
	if at < s.manifestsFrom {
		return
	}
	s.far = true
	inObject := func(c byte) bool { return c != '{' && c != '}' }
	start := skipBack(s.text, at, min(maxManifest, at-s.manifestsFrom), inObject)
	s.manifestsFrom = skip(s.upTo(at, maxManifest), at, inObject)
	for _, field := range [...]string{`"d":`, `"k":`} {
		found := strings.Index(s.text[start:s.manifestsFrom], field)
		if found < 0 {
			continue
		}
		v, ok := s.literal(s.skipSpace(start+found+len(field)), false)
		if key := s.text[v.start:v.end]; ok && len(key) >= 32 && isRandom(key) && !isPlaceholder(key) {
			s.add(Match{Kind: "private-key", Start: v.start, End: v.end, Confidence: Likely})
		}
	}
}
