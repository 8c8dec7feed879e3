package watch

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/universal-agent-harness/uah/cmd/internal/term"
	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/internal/own"
	"github.com/universal-agent-harness/uah/internal/paths"
	"github.com/universal-agent-harness/uah/internal/watched"
)

// rereadEvery bounds how often an open timeline is read again, which takes the session's whole journal.
const rereadEvery = time.Second

// sessionActions are the keys that act on a session. The first two only show it.
func (s *screen) sessionActions(entry item) []action {
	return []action{
		{key: "t", does: "timeline", run: func() tea.Cmd { return s.showTimeline(entry) }},
		{key: "d", does: "diff", run: func() tea.Cmd { return s.showDiff(entry) }},
		{key: "u", does: "undo", run: func() tea.Cmd { return s.showUndo(entry, false) }},
		{key: "U", does: "undo all", run: func() tea.Cmd { return s.showUndo(entry, true) }},
		{key: "h", does: haltVerb(*entry.session), run: func() tea.Cmd { return s.askHalt(entry) }},
	}
}

func haltVerb(session watched.Session) string {
	if session.Halt != nil {
		return "lift halt"
	}
	return "halt"
}

func sessionName(entry item) string {
	return entry.session.Runtime + " " + shortID(entry.session.ID) + " in " + entry.repository
}

func (s *screen) showTimeline(entry item) tea.Cmd {
	read := func(w *engine.Worktree) ([]paragraph, error) {
		report, err := w.Session(s.ctx, entry.session.ID)
		return timeline(report), err
	}
	return s.work("Reading", entry.worktree.Root, func(w *engine.Worktree) (update, error) {
		text, err := read(w)
		p := &page{title: "Timeline of " + sessionName(entry), text: text, fromEnd: true, actions: s.sessionActions(entry)[1:]}
		p.follow = s.rereader(p, entry, read)
		return s.open(p), err
	})
}

// rereader returns a function that reads a page again if its session has moved on, one reading at a time.
func (s *screen) rereader(p *page, entry item, read func(*engine.Worktree) ([]paragraph, error)) func() tea.Cmd {
	shown, reading := entry.session.Last, false
	name := itemName{root: entry.worktree.Root, session: entry.session.ID}
	return func() tea.Cmd {
		i := position(s.list.sessions, name)
		if reading || s.page != p || i < 0 {
			return nil
		}
		current := s.list.sessions[i]
		if p.actions = s.sessionActions(current)[1:]; current.session.Last.Equal(shown) {
			return nil
		}
		shown, reading = current.session.Last, true
		return func() tea.Msg {
			text, err := inWorktree(name.root, read)
			return update(func() tea.Cmd {
				if err == nil { // the list reports a journal that cannot be read
					p.rewrite(text)
				}
				return after(rereadEvery, func() tea.Cmd {
					reading = false
					return p.follow()
				})
			})
		}
	}
}

// timeline puts a session's calls, and what their commands were denied, in the order of time.
func timeline(report engine.SessionReport) (text []paragraph) {
	type moment struct {
		at   time.Time
		fate span
		what string
	}
	moments := []moment{{report.Session.Began, styled(term.Faint, "began"), "session " + report.Session.ID}}
	for _, call := range report.Calls {
		what := strings.TrimSpace(call.Tool + " " + call.Summary)
		if why := cmp.Or(call.Error, strings.Join(call.Rules, ", ")); why != "" {
			what += "  (" + why + ")"
		}
		if call.Agent != "" {
			what += "  [subagent " + shortID(call.Agent) + "]"
		}
		fate := term.FateOf(call)
		moments = append(moments, moment{call.Time, styled(fate.Style(), fate.Text()), what})
	}
	for _, denial := range report.Denials {
		moments = append(moments, moment{denial.Time, styled(term.Bad, "denied"), denial.Access + " " + denial.Target})
	}
	slices.SortStableFunc(moments[1:], func(a, b moment) int { return a.at.Compare(b.at) })
	for _, m := range moments {
		lead := line{styled(term.Faint, m.at.Local().Format(time.TimeOnly)+"  "), styled(m.fate.style, fit(m.fate.text, len("unconfined ")))}
		text = append(text, paragraph{lead: lead, body: styled(plain, m.what)})
	}
	text = append(text, paragraph{})
	facts := [][2]string{
		{"Files", fmt.Sprint(len(report.Files), " changed")}, {"Gates", gateList(report.Gates)},
		{"Hosts", strings.Join(report.Hosts, ", ")}, {"Untrusted", strings.Join(report.Untrusted, ", ")},
	}
	if stop := report.Stop; stop != nil {
		facts = append(facts, [2]string{"Stop", strings.TrimSuffix(stop.Outcome+": "+strings.Join(stop.Rules, ", "), ": ")})
	}
	for _, fact := range facts {
		if fact[1] != "" {
			text = append(text, labelled(styled(term.Strong, fit(fact[0], len("Untrusted "))), fact[1]))
		}
	}
	return text
}

func (s *screen) showDiff(entry item) tea.Cmd {
	return s.work("Reading", entry.worktree.Root, func(w *engine.Worktree) (update, error) {
		report, err := w.Session(s.ctx, entry.session.ID)
		if err != nil {
			return nil, err
		}
		roots := []string{w.Repo.Root}
		for _, other := range report.Worktrees {
			if !other.Removed {
				roots = append(roots, other.Path)
			}
		}
		p := &page{title: "Changes by " + sessionName(entry), actions: s.sessionActions(entry)[2:4]}
		for _, root := range roots {
			diff, err := inWorktree(root, func(w *engine.Worktree) (string, error) {
				return w.Own(own.Key{}).Diff(s.ctx, entry.session.Runtime, entry.session.ID)
			})
			if err != nil {
				return nil, err
			}
			if diff != "" {
				p.text = slices.Concat(p.text, []paragraph{prose(term.Faint, "in "+paths.ShortenHome(root))}, diffLines(diff))
			}
		}
		if p.text == nil {
			p.text, p.actions = proseLines("\nNo snapshot holds a change by this session."), nil
		}
		return s.open(p), nil
	})
}

// diffLines keeps each line's sign in a column of its own, so that a line which goes on cannot pass for a new one.
func diffLines(diff string) (text []paragraph) {
	styles := map[byte]term.Style{'+': term.Good, '-': term.Bad, ' ': plain, '@': term.Faint, '\\': term.Notice}
	for row := range strings.Lines(diff) {
		style, inHunk := styles[row[0]]
		if !inHunk {
			text = append(text, paragraph{}, prose(term.Strong, strings.TrimSuffix(row, "\n")))
			continue
		}
		body := strings.ReplaceAll(strings.TrimSuffix(row[1:], "\n"), "\t", "    ")
		text = append(text, paragraph{lead: lineOf(style, row[:1]), margin: ">", body: styled(style, body), verbatim: true})
	}
	return text
}

func (s *screen) askHalt(entry item) tea.Cmd {
	lift := entry.session.Halt != nil
	asked, result := "Halt "+sessionName(entry)+"? Give a reason, or just enter.", "Halted "+sessionName(entry)+". Every later call is denied; h lifts that."
	if lift {
		asked, result = "Let "+sessionName(entry)+" go on? Enter says yes.", sessionName(entry)+" may go on."
	}
	s.question = &question{text: asked, submit: func(reason string) tea.Cmd {
		return s.work("Recording", entry.worktree.Root, func(w *engine.Worktree) (update, error) {
			_, err := w.Own(own.Key{}).Halt(s.ctx, entry.session.ID, s.person.Name, reason, lift)
			return s.done(result), err
		})
	}}
	return nil
}
