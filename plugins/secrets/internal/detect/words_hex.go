package detect

import (
	"slices"
	"strings"
)

const (
	// minHexWord leaves abbreviated ids, and those of 12 bytes that MongoDB gives.
	minHexWord = 25
	// shownOfID is how much stays of a word that has a commit id's length: enough to find the commit.
	shownOfID = 7
	// maxHexContext is how far back a word may say what a hexadecimal one is.
	maxHexContext = 120
)

const (
	// idWords say that the hexadecimal words after them are ids or digests.
	idWords = `git gh glab jj hg docker podman nerdctl crictl cosign uah commit commits tree blob rev revision ref base head
		id ids uuid guid account accounts zone zones trace etag sha hash digest checksum fingerprint md sum shasum`
	// keyWords say that the word which they name is neither.
	keyWords = `key keys apikey appid auth salt seed pepper secret token`
)

// hexWord hides a long hexadecimal word, as many keys are, unless the text before it says that it is an id.
func (s *scan) hexWord(start, end int) {
	word := s.text[start:end]
	if len(word) < minHexWord || !all(strings.TrimPrefix(word, "0x"), isHex) || !isHexadecimal(word) || isPatterned(word) {
		return
	}
	before := s.text[skipBack(s.text, start, maxHexContext, func(c byte) bool { return !oneOf(c, "\n;|") }):start]
	words := lowerWords(before)
	isKey := len(words) > 0 && listed(words[len(words)-1], keyWords)
	if !isKey && slices.ContainsFunc(words, func(word string) bool { return listed(word, idWords) }) {
		return
	}
	if !isKey && (len(word) == 40 || len(word) == 64) {
		start += shownOfID
	}
	s.addUnmarked(start, end)
}

// lowerWords splits text into runs of letters, also where camel case starts a word.
func lowerWords(text string) (words []string) {
	for at := 0; at < len(text); {
		capitals := skip(text, at, isUpper)
		end := skip(text, capitals, isLower)
		if end > at {
			words = append(words, strings.ToLower(text[at:end]))
		}
		at = max(end, at+1)
	}
	return words
}
