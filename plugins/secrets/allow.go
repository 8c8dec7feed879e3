package secrets

import (
	"strings"

	"github.com/universal-agent-harness/uah/plugins/secrets/internal/eight"
)

// allowMarks are uah's inline allow, and those of gitleaks, detect-secrets and TruffleHog.
var allowMarks = [...]string{
	"uah:allow", "gitleaks:allow", "trufflehog:ignore",
	"pragma: allowlist secret", "pragma: allowlist-secret", "pragma:allowlist secret", "pragma:allowlist-secret",
	"pragma: whitelist secret", "pragma: whitelist-secret", "pragma:whitelist secret", "pragma:whitelist-secret",
}

// maxAllowDistance keeps a stray mark from excusing the whole of a minified file.
const maxAllowDistance = 1000

// lineCursor moves forwards through text, counting lines.
type lineCursor struct {
	text       string
	at, number int
}

func (c *lineCursor) seek(at int) {
	c.number += eight.Count(c.text[c.at:at], '\n')
	c.at = at
}

// allows reports whether the secret between the cursor and end has a mark on its
// first or last line, or a mark for the next line on the line above.
func (c *lineCursor) allows(end int) bool {
	before := c.text[max(c.at-maxAllowDistance, 0):c.at]
	start := strings.LastIndexByte(before, '\n') + 1
	above := before[strings.LastIndexByte(before[:max(start-1, 0)], '\n')+1 : start]
	if strings.Contains(above, nextLineMark) || isNextLinePragma(above) {
		return true
	}
	near := strings.ReplaceAll(before[start:]+c.restOfLine(c.at)+c.restOfLine(end), nextLineMark, "")
	for _, mark := range allowMarks {
		if strings.Contains(near, mark) {
			return true
		}
	}
	return false
}

const nextLineMark = "uah:allow-next-line"

// isNextLinePragma accepts detect-secrets' mark for the next line, which counts only in a comment with a line to itself.
func isNextLinePragma(line string) bool {
	comment := strings.TrimLeft(line, " \t#/*'-<!;")
	words := strings.FieldsFunc(comment, func(r rune) bool { return strings.ContainsRune(" :-", r) })
	return strings.HasPrefix(strings.Join(words, " "), "pragma allowlist nextline secret")
}

func (c *lineCursor) restOfLine(at int) string {
	line, _, _ := strings.Cut(c.text[at:min(at+maxAllowDistance, len(c.text))], "\n")
	return line
}
