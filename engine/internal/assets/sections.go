package assets

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// countTokens leans high, so that a pack fits its budget under any model's
// tokeniser: three letters make a token, and so does each digit, sign and line.
func countTokens(text string) (tokens int) {
	letters := 0
	for _, r := range text {
		switch {
		case r < utf8.RuneSelf && unicode.IsLetter(r):
			if letters%3 == 0 {
				tokens++
			}
			letters++
			continue
		case r != ' ' || letters == 0: // a word carries the space after it
			tokens += max(1, utf8.RuneLen(r)-1)
		}
		letters = 0
	}
	return tokens
}

// split cuts Markdown before each line that starts a part, but never inside a code block.
func split(text string, starts func(line, previous string) bool) []string {
	var parts []string
	start, offset, previous, fenced := 0, 0, "", false
	for line := range strings.Lines(text) {
		if !fenced && starts(line, previous) {
			parts, start = append(parts, text[start:offset]), offset
		}
		if trimmed := strings.TrimSpace(line); strings.HasPrefix(trimmed, "```") || strings.HasPrefix(trimmed, "~~~") {
			fenced = !fenced
		}
		offset, previous = offset+len(line), line
	}
	parts = append(parts, text[start:])
	for i, part := range parts {
		parts[i] = strings.Trim(part, "\n") + "\n\n"
	}
	return slices.DeleteFunc(parts, func(part string) bool { return strings.TrimSpace(part) == "" })
}

func sections(text string) []string {
	return split(text, func(line, _ string) bool {
		return strings.HasPrefix(line, "#") && strings.HasPrefix(strings.TrimLeft(line, "#"), " ")
	})
}

func paragraphs(text string) []string {
	return split(text, func(_, previous string) bool { return strings.TrimSpace(previous) == "" })
}

// compress returns a body whole if it fits, and otherwise the sections that say most about the query, in their own order.
func compress(body, query string, budget int) (text string, whole bool) {
	parts := sections(body)
	if text = strings.Join(parts, ""); countTokens(text) <= budget {
		return text, true
	}
	if text = choose(parts, query, budget); text == "" {
		text = choose(paragraphs(body), query, budget)
	}
	return text, false
}

func choose(parts []string, query string, budget int) string {
	relevance, order := make([]int, len(parts)), make([]int, len(parts))
	for i, part := range parts {
		relevance[i], order[i] = mentions(part, terms(query)), i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(relevance[b], relevance[a]) })
	kept := make([]string, len(parts))
	for n, i := range order {
		cost := countTokens(parts[i])
		// Lesser parts are no use without the best one, and unrelated ones only fill the context.
		if n == 0 && cost > budget || n > 0 && relevance[i] == 0 {
			break
		}
		if cost <= budget {
			kept[i], budget = parts[i], budget-cost
		}
	}
	return strings.Join(kept, "")
}

// mentions counts the query's words in a part, by their first letters. One in the first line counts double.
func mentions(part string, query []string) (count int) {
	const stem = 5
	heading, _, _ := strings.Cut(part, "\n")
	for _, text := range []string{part, heading} {
		all := fields(text)
		for _, word := range query {
			if slices.ContainsFunc(all, func(w string) bool { return strings.HasPrefix(w, word[:min(len(word), stem)]) }) {
				count++
			}
		}
	}
	return count
}
