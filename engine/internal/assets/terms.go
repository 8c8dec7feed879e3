package assets

import (
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/universal-agent-harness/uah/engine/internal/assets/words"
)

// stopWords are English function words, and the words with which anything is asked for.
var stopWords = sync.OnceValue(func() map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(`a about above after again all also am an and any are as at be because been before
		being below between both but by can could did do does doing down during each few for from further had has have having
		he her here hers him his how i if in into is it its just may me might more most must my no nor not of off on once only
		or other our out over own same she should so some such than that the their them then there these they this those
		through to too under until up very was we were what when where which while who whom why will with would you your
		s t m d ll ve re don
		able anything assist best currently etc find get give good hello help hey hi include including kindly know let like
		look looking need new please possible provide really show someone something specific specifically tell thanks use
		using want way well`) {
		set[word] = true
	}
	return set
})

func fields(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// terms are the words of a text that say what it is about. A text of stop words alone keeps them.
func terms(text string) []string {
	all := fields(text)
	if kept := slices.DeleteFunc(slices.Clone(all), func(word string) bool { return stopWords()[word] }); len(kept) > 0 {
		return kept
	}
	return all
}

// nameTerms reads a name as words, however it joins them: load-test, LoadTest, loadtest.
func nameTerms(name string) []string {
	var spaced strings.Builder
	runes := []rune(name)
	for i, r := range runes {
		if i > 0 && unicode.IsUpper(r) && (!unicode.IsUpper(runes[i-1]) || i+1 < len(runes) && unicode.IsLower(runes[i+1])) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(r)
	}
	parts := fields(spaced.String())
	for _, part := range parts {
		parts = append(parts, words.Split(part)...)
	}
	for _, whole := range fields(name) {
		if !slices.Contains(parts, whole) {
			parts = append(parts, whole)
		}
	}
	return parts
}

// summary is the words that say what an asset is for.
func (a Asset) summary() []string {
	return slices.Concat(nameTerms(a.ID), terms(a.Description+" "+strings.Join(slices.Concat(a.Tags, a.Capabilities), " ")))
}
