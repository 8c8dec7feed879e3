package claims

import (
	"slices"
	"strings"
	"unicode"

	"github.com/universal-agent-harness/uah/plugins/sdk"
)

// withoutCode blanks code blocks and code spans, and keeps every line where it was.
func withoutCode(page string, restructured bool) string {
	lines := strings.Split(page, "\n")
	fence, indented, previous, lastText := "", false, "", ""
	for i, line := range lines {
		trimmed := strings.TrimSpace(line)
		deep := strings.HasPrefix(line, "    ") || strings.HasPrefix(line, "\t") || restructured && strings.HasPrefix(line, "  ")
		// Under a list item, indented text is still prose.
		opens := previous == "" && !isListItem(lastText) && (!restructured || strings.Contains(lastText, "::"))
		if trimmed != "" {
			indented = deep && (indented || opens)
		}
		if previous = trimmed; trimmed != "" && !deep {
			lastText = trimmed
		}
		switch {
		case fence != "":
			if lines[i] = ""; strings.HasPrefix(trimmed, fence) && strings.Trim(trimmed, fence[:1]) == "" {
				fence = ""
			}
		case indented:
			lines[i] = ""
		case opensFence(trimmed, restructured):
			lines[i], fence = "", trimmed[:len(trimmed)-len(strings.TrimLeft(trimmed, trimmed[:1]))]
		default:
			lines[i] = blankBetween(blankBetween(line, "``", "``"), "`", "`")
		}
	}
	return strings.Join(lines, "\n")
}

// opensFence knows that tildes underline a title in reStructuredText, and that ```a``` is a span.
func opensFence(line string, restructured bool) bool {
	return strings.HasPrefix(line, "```") && !strings.Contains(strings.TrimLeft(line, "`"), "`") || strings.HasPrefix(line, "~~~") && !restructured
}

func isListItem(line string) bool {
	marker, _, _ := strings.Cut(line, " ")
	return slices.Contains([]string{"-", "*", "+"}, marker) || marker != "" && strings.Trim(marker, "0123456789.)") == ""
}

// blankBetween removes what lies between each pair of marks, but for its line breaks. A mark with no partner hides nothing.
func blankBetween(text, open, shut string) string {
	var out strings.Builder
	for {
		before, rest, opened := strings.Cut(text, open)
		inside, after, closed := strings.Cut(rest, shut)
		if !opened || !closed {
			return out.String() + text
		}
		out.WriteString(before + " \x00 " + strings.Repeat("\n", strings.Count(inside, "\n")))
		text = after
	}
}

// word is a word in lower case or, with empty text, the end of a clause.
type word struct {
	text string
	line int
}

// words ignores hyphens, emphasis and line breaks, so that "**Production**\nready" is "production-ready".
func words(text string) (all []word) {
	line, start := 0, -1
	text = strings.ToLower(strings.ReplaceAll(text, "’", "'")) + "\n"
	for i, r := range text {
		inWord := unicode.IsLetter(r) || unicode.IsDigit(r) || r == '%' || r == '\'' && start >= 0
		if inWord && start < 0 {
			start = i
		} else if !inWord && start >= 0 {
			all, start = append(all, word{strings.TrimRight(text[start:i], "'"), line}), -1
		}
		startsItem := r == '\n' && isListItem(strings.TrimLeft(text[i+1:min(len(text), i+12)], " "))
		if strings.ContainsRune(".,;:!?|#—()\x00", r) || startsItem {
			all = append(all, word{"", line})
		}
		if r == '\n' {
			line++
		}
	}
	return all
}

// phrases finds each forbidden phrase that the page asserts in its own voice.
func phrases(page string, forbidden []string) (findings []sdk.Finding) {
	if len(forbidden) == 0 {
		return nil
	}
	line := 1
	for paragraph := range strings.SplitSeq(blankBetween(page, "<!--", "-->"), "\n\n") {
		said := words(withoutQuotes(paragraph))
		for _, phrase := range forbidden {
			want := slices.DeleteFunc(words(phrase), func(w word) bool { return w.text == "" })
			for i := range said {
				if startsWith(said[i:], want) && !negated(said[:i]) {
					findings = append(findings, sdk.Finding{
						Rule: "forbidden-phrase", Line: line + said[i].line, Facts: map[string]any{"phrase": phrase},
						Message: `"` + phrase + `" may not be written without proof`,
					})
				}
			}
		}
		line += strings.Count(paragraph, "\n") + 2
	}
	return findings
}

// startsWith lets a stop fall inside a number, as in "99.9% uptime".
func startsWith(said, want []word) bool {
	for i := 0; len(want) > 0 && i < len(said); i++ {
		if said[i].text == want[0].text {
			want = want[1:]
		} else if i == 0 || said[i].text != "" || said[i-1].text == "" || !unicode.IsDigit(rune(said[i-1].text[0])) {
			return false
		}
		if len(want) == 0 {
			return true
		}
	}
	return false
}

func withoutQuotes(paragraph string) string {
	lines := strings.Split(paragraph, "\n")
	// A GitHub alert, such as "> [!NOTE]", is the author's own voice.
	for i := 0; i < len(lines) && !strings.Contains(paragraph, "[!"); i++ {
		if strings.HasPrefix(strings.TrimSpace(lines[i]), ">") {
			lines[i] = ""
		}
	}
	text := " " + strings.Join(lines, "\n")
	for _, pair := range [][2]string{{`"`, `"`}, {"“", "”"}, {"«", "»"}, {"‘", "’"}, {" '", "'"}, {"](", ")"}, {"~~", "~~"}} {
		text = blankBetween(text, pair[0], pair[1])
	}
	return text
}

// negated looks back through the clause that the words end in.
func negated(before []word) bool {
	const reach = 8
	for i := len(before) - 1; i >= max(0, len(before)-reach); i-- {
		switch w := before[i].text; w {
		case "", "and", "but", "so", "because", "only", "just", "now", "doubt":
			return false // "not only", "no doubt" and a new clause all assert
		case "not", "no", "never", "nor", "neither", "cannot", "non", "nothing", "none", "hardly", "until", "unless", "before", "whether":
			return true
		case "from":
			if i > 0 && before[i-1].text == "far" {
				return true
			}
		default:
			if strings.HasSuffix(w, "n't") {
				return true
			}
		}
	}
	return false
}
