package watch

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"github.com/universal-agent-harness/uah/cmd/internal/term"
	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/internal/watched"
)

const (
	// A smaller terminal shows nothing, and takes no key that acts.
	leastWidth, leastHeight = 40, 12
	// frameRows are the title above a list or a page, and the two rows below it.
	frameRows = 3
	// redrawEvery keeps the ages true, which are shown in minutes.
	redrawEvery = 15 * time.Second
)

// screen is the model of the full-screen view. It shows the list, or one page, with a question below it or none.
type screen struct {
	ctx    context.Context
	person Person
	colour bool

	width, height int
	list          list
	page          *page
	question      *question
	// notice stays until the next key.
	notice span

	// busy is true while something that a key started is at work. ahead holds the keys typed meanwhile.
	busy  bool
	ahead []tea.KeyPressMsg
}

// update is the message by which work that ran aside changes the screen.
type update func() tea.Cmd

// Show runs the screen until the person leaves it or ctx ends. here is the worktree that uah was started in, or empty.
func Show(ctx context.Context, here string, person Person, colour bool) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	s := &screen{ctx: ctx, person: person, colour: colour}
	// With the profile given, Bubble Tea neither reads terminfo nor runs tmux to find one.
	program := tea.NewProgram(s, tea.WithColorProfile(colorprofile.ANSI), tea.WithoutSignalHandler())
	context.AfterFunc(ctx, program.Quit)
	go newFeed(here).follow(ctx, func(worktrees []watched.Worktree) { program.Send(worktrees) })
	if _, err := program.Run(); err != nil && ctx.Err() == nil {
		return fmt.Errorf("run the screen: %w", err)
	}
	return nil
}

// Init starts the clock.
func (s *screen) Init() tea.Cmd {
	return after(redrawEvery, func() tea.Cmd {
		s.list.show(s.list.worktrees, time.Now())
		return s.Init()
	})
}

func after(wait time.Duration, then update) tea.Cmd {
	return tea.Tick(wait, func(time.Time) tea.Msg { return then })
}

// Update takes in one key, or one change.
func (s *screen) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		s.width, s.height = msg.Width, msg.Height
	case []watched.Worktree:
		s.list.show(msg, time.Now())
		s.list.loaded = true
		if s.page != nil && s.page.follow != nil {
			cmd = s.page.follow()
		}
	case update:
		cmd = msg()
	case tea.PasteMsg:
		// What is pasted may fill in an answer, but is never a key.
		if s.question != nil && !s.busy {
			s.question.add(msg.Content)
		}
	case tea.KeyPressMsg:
		cmd = s.press(msg)
	}
	if s.page != nil && !s.tooSmall() {
		cmd = tea.Batch(cmd, s.page.lay(s.width, s.height-frameRows))
	}
	return s, cmd
}

func (s *screen) tooSmall() bool { return s.width < leastWidth || s.height < leastHeight }

func (s *screen) press(key tea.KeyPressMsg) tea.Cmd {
	name := key.String()
	switch {
	case name == "ctrl+c", name == "q" && s.tooSmall():
		return tea.Quit
	case name == "ctrl+z":
		return tea.Suspend
	case name == "ctrl+l":
		return tea.ClearScreen
	case s.tooSmall():
		return nil
	case s.busy:
		s.ahead = append(s.ahead, key)
		return nil
	}
	s.notice = span{}
	switch {
	case s.question != nil:
		return s.answer(key)
	case s.page != nil:
		return s.pressOnPage(name)
	}
	return s.pressOnList(name)
}

// work does something in a worktree without holding up the screen. What it returns then runs as part of the screen.
func (s *screen) work(doing, root string, do func(*engine.Worktree) (update, error)) tea.Cmd {
	s.busy, s.notice = true, styled(term.Faint, doing+"…")
	return func() tea.Msg {
		then, err := inWorktree(root, do)
		return update(func() (cmd tea.Cmd) {
			ahead := s.ahead
			s.busy, s.ahead, s.notice = false, nil, span{}
			if err != nil {
				s.fail(err)
				return nil
			}
			cmd = then()
			// Keys that were typed at nothing are dropped, unless they are the start of a passphrase.
			for _, key := range ahead {
				if s.question != nil && s.question.secret {
					cmd = tea.Batch(cmd, s.answer(key))
				}
			}
			return cmd
		})
	}
}

func inWorktree[T any](root string, do func(*engine.Worktree) (T, error)) (result T, err error) {
	w, err := openWorktree(root)
	if err != nil {
		return result, err
	}
	defer w.Close()
	return do(w)
}

// done returns to the list with a word on what was done.
func (s *screen) done(text string) update {
	return func() tea.Cmd {
		s.page, s.notice = nil, styled(term.Good, text)
		return nil
	}
}

// open puts a page over whatever is shown.
func (s *screen) open(p *page) update {
	return func() tea.Cmd {
		p.below, s.page = s.page, p
		return nil
	}
}

// fail gives an error a page if it needs more than a row.
func (s *screen) fail(err error) {
	text := err.Error()
	if refusal, ok := errors.AsType[term.Refusal](err); ok && refusal.Next != "" {
		text += "\nnext: " + refusal.Next
	}
	if !strings.Contains(text, "\n") && len(text) < s.width {
		s.notice = styled(term.Bad, text)
		return
	}
	s.open(&page{title: "That was not done", text: proseLines(text)})()
}

func proseLines(text string) (paragraphs []paragraph) {
	for row := range strings.Lines(text) {
		words := strings.TrimLeft(row, " ")
		indent := styled(plain, row[:len(row)-len(words)])
		paragraphs = append(paragraphs, labelled(indent, strings.TrimSuffix(words, "\n")))
	}
	return paragraphs
}

// View draws the whole screen.
func (s *screen) View() tea.View {
	var rows []string
	for _, row := range s.rows(time.Now()) {
		rows = append(rows, row.render(s.width, s.colour))
	}
	view := tea.NewView(strings.Join(rows, "\n"))
	view.AltScreen, view.WindowTitle = true, "uah watch"
	if waiting := len(s.list.requests); waiting > 0 {
		view.WindowTitle = fmt.Sprintf("uah watch: %d waiting", waiting)
	}
	return view
}

func (s *screen) rows(now time.Time) []line {
	if s.tooSmall() {
		return []line{lineOf(plain, "Too small."), lineOf(plain, fmt.Sprintf("uah watch needs %dx%d.", leastWidth, leastHeight))}
	}
	var title, status, keys line
	body := make([]line, s.height-frameRows)
	if p := s.page; p != nil {
		title, status, keys = s.pageTitle(), p.status(), s.hints(p.hints())
		copy(body, p.rows[p.top:])
	} else {
		title, keys = s.list.title(), s.hints(s.list.hints())
		copy(body, s.list.rows(s.width, len(body), now))
	}
	if s.notice.text != "" {
		status = line{s.notice}
	}
	if s.question != nil {
		status, keys = s.question.rows(s.width)
	}
	return append(append([]line{title}, body...), status, keys)
}

// pageTitle keeps the count of what waits in sight, however long the title is.
func (s *screen) pageTitle() line {
	waiting := ""
	if n := len(s.list.requests); n > 0 {
		waiting = fmt.Sprintf("  %d waiting", n)
	}
	return line{styled(term.Strong, fit(s.page.title, s.width-len(waiting))), styled(term.Notice, waiting)}
}

// hints words pairs of a key and what it does. Where they do not all fit, the last pair stays.
func (s *screen) hints(pairs []string) (row line) {
	for len(pairs) > 2 && len(strings.Join(pairs, " "))+len(pairs)/2-1 > s.width {
		pairs = append(pairs[:len(pairs)-4], pairs[len(pairs)-2:]...)
	}
	for i := 0; i < len(pairs); i += 2 {
		if i > 0 {
			row = append(row, styled(plain, "  "))
		}
		row = append(row, styled(term.Strong, pairs[i]), styled(term.Faint, " "+pairs[i+1]))
	}
	return row
}
