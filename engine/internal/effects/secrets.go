package effects

import (
	"strings"
	"unicode"
)

const (
	hiddenSecret = "[redacted:argument]"
	// A secret shorter than this is hidden only where it stands as a word, or "root" would cut up "chroot".
	shortSecretBytes = 8
)

// Secrets are the values that a call gives to programs as passwords and the like.
type Secrets struct {
	// values are without their quotes and backslashes.
	values []string
}

func newSecrets(values []string) (s Secrets) {
	for _, value := range values {
		if bare, _ := unquoted(value); bare != "" {
			s.values = append(s.values, bare)
		}
	}
	return s
}

// Hide replaces each secret in text, however a shell's quotes and backslashes split it.
func (s Secrets) Hide(text string) string {
	if len(s.values) == 0 || text == "" {
		return text
	}
	if len(s.values) > maxSecrets {
		return hiddenSecret // There are more than were kept.
	}
	bare, offsets := unquoted(text)
	hidden := make([]bool, len(text))
	for _, value := range s.values {
		for at := 0; ; at += len(value) {
			i := strings.Index(bare[at:], value)
			if i < 0 {
				break
			}
			at += i
			start, end := offsets[at], offsets[at+len(value)-1]+1
			if len(value) >= shortSecretBytes || standsAlone(text[:start], text[end:]) {
				for i := start; i < end; i++ {
					hidden[i] = true
				}
			}
		}
	}
	var shown strings.Builder
	for i := range len(text) {
		if !hidden[i] {
			shown.WriteByte(text[i])
		} else if i == 0 || !hidden[i-1] {
			shown.WriteString(hiddenSecret)
		}
	}
	return shown.String()
}

// unquoted returns text without the shell's quoting, and where each byte that is left came from.
func unquoted(text string) (string, []int) {
	bare, offsets := make([]byte, 0, len(text)), make([]int, 0, len(text))
	for i := range len(text) {
		if c := text[i]; c != '\'' && c != '"' && c != '\\' {
			bare, offsets = append(bare, c), append(offsets, i)
		}
	}
	return string(bare), offsets
}

// standsAlone reports whether what lies between two texts is a word, or is joined only to a flag or an escape, as in -pVALUE.
func standsAlone(before, after string) bool {
	isWordPart := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	if after != "" && isWordPart(rune(after[0])) {
		return false
	}
	const longestFlags = 4
	before = before[max(len(before)-longestFlags-1, 0):]
	stem := strings.TrimRightFunc(before, isWordPart)
	return stem == before || strings.HasSuffix(stem, "-") || strings.HasSuffix(stem, `\`)
}
