package effects

import (
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/engine/internal/effects/programs"
)

// keys follows text that is typed into a terminal of tmux or screen. A shell may be reading it, so it is judged as a command line.
func (a *Analysis) keys(c *command) {
	text := keystrokes(c)
	// A buffer is judged as it is filled, since any later call may paste it.
	for _, file := range c.All("buffer") {
		if text = c.stdin; file != "-" {
			text = a.read(file)
		}
	}
	a.typeIn(c, a.recall(text))
}

// keystrokes returns the text that send-keys types. Its words are joined with nothing between them.
func keystrokes(c *command) string {
	var text strings.Builder
	for _, word := range c.All("keys") {
		kinds := programs.Classify("(key)", word)
		switch {
		case c.Has("-l") || len(kinds) == 0:
			text.WriteString(strings.NewReplacer(`\n`, "\n", `\r`, "\n", "^M", "\n").Replace(word))
		case slices.Contains(kinds, "space"):
			text.WriteByte(' ')
		case slices.Contains(kinds, "enter"):
			text.WriteByte('\n')
		}
	}
	return text.String()
}

// punctuation is what makes a sentence fail to parse as shell code.
var punctuation = strings.NewReplacer("'", "", `"`, "", "(", " ", ")", " ", "<", " ", ">", " ", "`", ";", "|", ";", "&", ";")

func (a *Analysis) typeIn(c *command, text string) {
	if a.foreign(text, c.Command) {
		return
	}
	// The text of a file that is not there yet is no more than a script of the repository would be.
	text = a.fill(text, func(h *hole) string {
		if h.path != "" && h.secret == "" {
			return ""
		}
		return a.hole(*h)
	})
	a.subshell(func() string {
		a.typed = true
		if parses(text) {
			return a.shell(text, c.Command, "")
		}
		for part := range strings.FieldsFuncSeq(punctuation.Replace(text), func(r rune) bool { return r == ';' || r == '\n' }) {
			if parses(part) {
				a.shell(part, c.Command, "")
			}
		}
		return ""
	})
}
