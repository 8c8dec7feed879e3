package notify

import (
	"fmt"
	"strings"
	"unicode"
)

// maxField is how many characters of one piece of recorded text a message shows.
const maxField = 300

// inert returns text as one line from which no chat program or desktop makes a link, a mention or markup.
// Escaping is not enough, since they all find bare addresses by themselves, and a receiver may pass the text on.
func inert(text string) string {
	runes := []rune(text)
	if len(runes) > maxField {
		runes = append(runes[:maxField], ' ', '…')
	}
	at := func(i int) rune {
		if i < 0 || i >= len(runes) {
			return ' '
		}
		return runes[i]
	}
	var out strings.Builder
	for i, r := range runes {
		switch {
		case r == '<':
			out.WriteRune('‹')
		case r == '`':
			out.WriteRune('\'')
		case r == '(' && strings.HasSuffix(out.String(), "]"):
			out.WriteString(" (")
		case r == '@' || r == '＠':
			out.WriteString("[at]")
		case !unicode.IsPrint(r):
			out.WriteString(strings.Trim(fmt.Sprintf("%+q", r), "'"))
		case r == '-' && strings.TrimSpace(out.String()) == "", activates(at(i-1), r, at(i+1)):
			out.WriteString("[" + string(r) + "]")
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

// activates reports whether r, between its neighbours, makes a scheme, a host's name or a channel's.
func activates(before, r, after rune) bool {
	switch r {
	case ':':
		return before != ' ' && after != ' '
	case '.', '。', '．', '｡':
		return !strings.ContainsRune(" ./", before) && !strings.ContainsRune(" ./", after)
	case '#':
		return after != ' '
	}
	return false
}
