package identify

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// A word is a unit of comparison. Case, punctuation, numbering, markup and
// addresses are left out, since copies of one licence differ in all of them.
type word struct {
	text string // in lower case
	line int
	// name is true for a word that is capitalised or part of a file's name.
	name bool
}

func split(text string) []word {
	words := make([]word, 0, len(text)/6)
	line := 1
	for at := 0; at < len(text); {
		end := endOfLetters(text, at)
		if end == at {
			switch c := text[at]; {
			case c == '\n':
				line++
			case c == '@':
				at = endOfAddress(text, at) - 1
			case c >= '1' && c <= '9' && len(words) > 0 && words[len(words)-1].text == "version":
				words = append(words, word{text: "#" + text[at:at+1], line: line, name: true})
			}
			at++
			continue
		}
		if strings.HasPrefix(text[end:], "://") || text[at:end] == "www" {
			at = endOfAddress(text, end)
			continue
		}
		inPath := joins(text, end) || joins(text, at-1)
		words = appendWord(words, word{text: strings.ToLower(text[at:end]), line: line, name: text[at]-'a' >= 26 || inPath})
		at = end
	}
	return words
}

// joins reports whether the byte at a place ties two parts of a file's or a host's name.
func joins(text string, at int) bool {
	return at > 0 && at+1 < len(text) && (text[at] == '.' || text[at] == '_') && text[at-1] > ' ' && text[at+1]-'a' < 26
}

func endOfLetters(text string, at int) int {
	for at < len(text) {
		if c := text[at]; (c|0x20)-'a' < 26 {
			at++
		} else if r, size := utf8.DecodeRuneInString(text[at:]); c >= utf8.RuneSelf && unicode.IsLetter(r) {
			at += size
		} else {
			break
		}
	}
	return at
}

func endOfAddress(text string, at int) int {
	for at < len(text) && text[at] > ' ' {
		at++
	}
	return at
}

// appendWord evens out spellings, and drops what numbers a list.
func appendWord(words []word, w word) []word {
	switch w.text {
	case "ii", "iii", "iv", "vi", "vii", "viii", "ix", "quot", "lt", "gt", "br", "li":
		return words
	case "licence", "licences", "licenced", "sublicence":
		w.text = strings.Replace(w.text, "licenc", "licens", 1)
	case "noninfringement", "noncommercial", "nonexclusive":
		words = append(words, word{"non", w.line, w.name})
		w.text = w.text[3:]
	}
	if len(w.text) == 1 {
		return words
	}
	if n := len(words); n > 0 && words[n-1].text == "sub" {
		words[n-1].text += w.text
		return words
	}
	return append(words, w)
}

// firstWeighty is the least code of a word that cannot be added to a licence, or
// taken from it, without changing the terms.
const firstWeighty = 208

// code reduces a word to one byte. That is enough to align two texts, and keeps
// the fingerprints of all licences small enough to load on every run.
func code(text string) byte {
	hash := uint32(2166136261)
	for i := range len(text) {
		hash = (hash ^ uint32(text[i])) * 16777619
	}
	hash ^= hash >> 15
	switch text {
	case "not", "no", "non", "never", "cannot", "only", "solely", "except", "excluding", "unless", "without", "must", "may", "shall",
		"commercial", "commercially", "noncommercially", "profit", "evil", "military", "educational", "academic", "personal", "evaluation",
		"research", "internal", "nuclear", "government", "ethical", "lawful", "paid",
		"prohibited", "forbidden", "fee", "charge", "sell", "sublicense", "modify", "distribute", "redistribute", "publish",
		"irrevocable", "revocable", "perpetual", "exclusive", "granted", "permitted",
		"mozilla", "apache", "gnu", "eclipse", "affero", "lesser", "later", "#1", "#2", "#3", "#4":
		return firstWeighty + byte(hash%(256-firstWeighty))
	}
	return byte(hash % firstWeighty)
}

func encode(words []word) string {
	codes := make([]byte, len(words))
	for i, w := range words {
		codes[i] = code(w.text)
	}
	return string(codes)
}

// Fingerprint returns one byte for each word of a text.
func Fingerprint(text string) string {
	return encode(split(text))
}
