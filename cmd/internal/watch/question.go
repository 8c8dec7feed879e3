package watch

import (
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/universal-agent-harness/uah/cmd/internal/term"
)

// question takes a line of text at the foot of the screen. It is bound to what it is about when it is put.
type question struct {
	text string
	// secret hides what is typed.
	secret bool
	typed  []rune
	submit func(answer string) tea.Cmd
}

func (q *question) add(text string) {
	q.typed = append(q.typed, []rune(strings.ReplaceAll(strings.TrimRight(text, "\r\n"), "\n", " "))...)
}

func (s *screen) answer(key tea.KeyPressMsg) tea.Cmd {
	q := s.question
	switch key.String() {
	case "esc":
		s.question = nil
	case "enter", "ctrl+j":
		s.question = nil
		return q.submit(string(q.typed))
	case "backspace", "ctrl+h":
		q.typed = q.typed[:max(len(q.typed)-1, 0)]
	case "ctrl+u":
		q.typed = nil
	case "ctrl+w":
		text := strings.TrimRight(string(q.typed), " ")
		q.typed = []rune(text[:strings.LastIndexByte(text, ' ')+1])
	default:
		q.add(key.Text)
	}
	return nil
}

// rows shows the end of an answer that is longer than the row.
func (q *question) rows(width int) (asked, answered line) {
	const prompt, caret = "> ", "_"
	typed := visible(string(q.typed))
	if q.secret {
		typed = ""
	}
	if over := ansi.StringWidth(prompt+typed+caret) - width; over > 0 {
		typed = ansi.TruncateLeft(typed, over+2, "…")
	}
	return line{styled(term.Notice, q.text), styled(term.Faint, "  (esc cancels)")}, line{styled(term.Strong, prompt), styled(plain, typed+caret)}
}
