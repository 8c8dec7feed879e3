package watch

import (
	"fmt"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/universal-agent-harness/uah/cmd/internal/term"
)

// settle is how long a page has been shown in full before it takes a yes. A key that was meant for the list cannot give one.
const settle = 300 * time.Millisecond

// page is text that scrolls. Its keys are bound to what it shows, whatever becomes of the list.
type page struct {
	title   string
	text    []paragraph
	actions []action
	// closed says why the page no longer takes a yes.
	closed string
	// follow, if set, is called when the worktrees have changed.
	follow func() tea.Cmd
	// fromEnd opens it at its last row, and keeps it there as it grows.
	fromEnd bool
	below   *page

	width, height int
	rows          []line
	top           int
	// seen counts the rows, from the first on and with no gap, that have been on the screen.
	seen int
	// settling is true once that is all of them, and read a moment later.
	settling, read bool
}

// action is a key of a page.
type action struct {
	key, does string
	// yes marks one that needs the whole page to have been shown.
	yes bool
	run func() tea.Cmd
}

// lay fits the page to the screen, and notes what is on it.
func (p *page) lay(width, height int) tea.Cmd {
	atEnd := p.top >= len(p.rows)-p.height
	if width != p.width {
		p.width, p.rows = width, nil
		for _, paragraph := range p.text {
			p.rows = append(p.rows, paragraph.rows(width)...)
		}
		if !p.settling && p.takesYes() {
			p.top, p.seen = 0, 0 // the rows that were counted are no longer these
		}
		if p.fromEnd && atEnd {
			p.top = len(p.rows)
		}
	}
	p.height, p.top = height, max(min(p.top, len(p.rows)-height), 0)
	if p.top <= p.seen {
		p.seen = max(p.seen, p.top+height)
	}
	if p.settling || p.seen < len(p.rows) || !p.takesYes() {
		return nil
	}
	p.settling = true
	return after(settle, func() tea.Cmd {
		p.read = true
		return nil
	})
}

// rewrite has the next [page.lay] wrap a new text.
func (p *page) rewrite(text []paragraph) { p.text, p.width = text, 0 }

func (p *page) takesYes() bool {
	return slices.ContainsFunc(p.actions, func(a action) bool { return a.yes })
}

func (s *screen) pressOnPage(key string) tea.Cmd {
	p := s.page
	switch key {
	case "esc", "q", "left":
		s.page = p.below
		if s.page != nil && s.page.follow != nil {
			return s.page.follow()
		}
	case "down", "j", "enter":
		p.top++
	case "up", "k":
		p.top--
	case "space", "pgdown", "ctrl+f":
		p.top += p.height - 1
	case "b", "pgup", "ctrl+b":
		p.top -= p.height - 1
	case "g", "home":
		p.top = 0
	case "G", "end":
		p.top = len(p.rows)
	default:
		i := slices.IndexFunc(p.actions, func(a action) bool { return a.key == key })
		if i >= 0 && p.offers(p.actions[i]) {
			return p.actions[i].run()
		}
	}
	return nil
}

func (p *page) offers(a action) bool { return !a.yes || p.read && p.closed == "" }

func (p *page) status() line {
	position := fmt.Sprintf("Rows %d-%d of %d.", p.top+1, min(p.top+p.height, len(p.rows)), len(p.rows))
	switch {
	case p.closed != "":
		return lineOf(term.Bad, p.closed)
	case p.takesYes() && !p.settling && p.top > p.seen:
		return lineOf(term.Notice, fmt.Sprintf("%s Go back to row %d: a yes needs all of it shown.", position, p.seen+1))
	case p.takesYes() && !p.settling:
		return lineOf(term.Notice, position+" Read on with space: a yes needs all of it shown.")
	case len(p.rows) > p.height:
		return lineOf(term.Faint, position)
	}
	return nil
}

func (p *page) hints() (pairs []string) {
	for _, a := range p.actions {
		if p.offers(a) {
			pairs = append(pairs, a.key, a.does)
		}
	}
	if len(p.rows) > p.height {
		pairs = append(pairs, "space", "next", "b", "previous")
	}
	return append(pairs, "esc", "back")
}
