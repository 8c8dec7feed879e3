package watch

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/universal-agent-harness/uah/cmd/internal/term"
	"github.com/universal-agent-harness/uah/internal/paths"
	"github.com/universal-agent-harness/uah/internal/watched"
)

const (
	requestRows = 3
	// detailRows tell of the session under the cursor, after a blank row.
	detailRows = 4
)

func (l *list) title() line {
	inUse := map[string]bool{}
	for _, entry := range l.items() {
		inUse[entry.worktree.Root] = true
	}
	waiting := styled(term.Faint, "nothing waits")
	if len(l.requests) > 0 {
		waiting = styled(term.Notice, fmt.Sprintf("%d waiting", len(l.requests)))
	}
	counts := ", " + counted(len(l.sessions), "session", "sessions") + " in " + counted(len(inUse), "repository", "repositories")
	if l.hidden > 0 {
		counts += fmt.Sprintf(" (e shows %d earlier)", l.hidden)
	}
	if !l.loaded {
		return lineOf(term.Strong, "uah watch")
	}
	return line{styled(term.Strong, "uah watch  "), waiting, styled(term.Faint, counts)}
}

// rows gives the requests up to two thirds of the room, and more if the sessions do not need it.
func (l *list) rows(width, height int, now time.Time) (rows []line) {
	if n := len(l.problems); n > 0 {
		rows = append(rows, lineOf(term.Bad, fmt.Sprintf("! %s (press !): %s", counted(n, "problem", "problems"), l.problems[0])))
	}
	if len(l.requests) > 0 {
		room := max(height-len(rows)-len(l.sessions)-detailRows-2, height*2/3)
		rows = append(rows, l.requestPane(max((room-2)/requestRows, 1), now)...)
	}
	rows = append(rows, nil)
	switch {
	case len(l.sessions) > 0:
		return append(rows, l.sessionPane(width, height-len(rows), now)...)
	case l.loaded:
		return append(rows, prose(plain, "No agent has been at work in the last hour. A session shows here at its first call, in any repository where uah init has been run.").rows(width)...)
	}
	return rows
}

// window returns the items that fit with the one under the cursor, and says which they are if that is not all.
func (l *list) window(items []item, room int) (shown []item, which string) {
	start := max(position(items, l.cursor), 0) / room * room
	shown = items[start:min(start+room, len(items))]
	if len(shown) < len(items) {
		which = fmt.Sprintf("%d-%d of %d", start+1, start+len(shown), len(items))
	}
	return shown, which
}

// marked starts an item's row. The mark is a character, so that it needs no colour.
func (l *list) marked(entry item, first string) line {
	if entry.name() == l.cursor {
		return lineOf(selected, "> "+first)
	}
	return line{styled(plain, "  "), styled(term.Strong, first)}
}

func (l *list) requestPane(room int, now time.Time) []line {
	shown, which := l.window(l.requests, room)
	rows := []line{nil, {styled(term.Strong, "WAITING  "), styled(term.Notice, which)}}
	for _, entry := range shown {
		request := entry.request
		var effects []string
		for _, effect := range request.Effects {
			effects = append(effects, effect.Kind+": "+subjectsOf(effect))
		}
		if effects == nil && len(request.Reasons) > 0 {
			effects = []string{request.Reasons[0].Message}
		}
		summary, _, cut := strings.Cut(strings.TrimSpace(request.Summary), "\n")
		if cut {
			summary += " …"
		}
		about := fmt.Sprintf("  %s  %s  %s  ", ansi.Truncate(visible(entry.repository), widestName, "…"), asker(*request), age(request.Time, now))
		rows = append(rows,
			append(l.marked(entry, request.ID), styled(plain, about), styled(term.Notice, ruleNames(request.Reasons))),
			lineOf(plain, "    "+summary),
			lineOf(term.Faint, "    "+strings.Join(effects, "; ")))
	}
	return rows
}

// widestName bounds a column of names on a wide screen.
const widestName = 24

func tierOf(session watched.Session) span {
	if session.Tier == "none" {
		return styled(term.Notice, session.Tier)
	}
	return styled(plain, cmp.Or(session.Tier, "-"))
}

func cellsOf(entry item, now time.Time) []span {
	session := *entry.session
	state := stateOf(session, entry.worktree.Requests, now)
	if state.text == "idle" {
		state.text += " " + age(session.Last, now)
	}
	return []span{
		styled(plain, entry.repository), styled(plain, session.Runtime), styled(term.Faint, shortID(session.ID)), state,
		tierOf(session), worstGate(session.Gates), styled(plain, spendOf(session.Spend)), styled(plain, lastCall(session.LastCall)),
	}
}

func (l *list) sessionPane(width, height int, now time.Time) []line {
	var details []line
	if i := position(l.sessions, l.cursor); i >= 0 && height >= 2*detailRows-1 {
		details = sessionDetails(l.sessions[i])
	}
	shown, which := l.window(l.sessions, max(height-1-len(details), 1))
	table := [][]span{nil}
	for _, heading := range []string{"REPO", "AGENT", "SESSION", "STATE", "TIER", "GATES", "SPEND", strings.TrimSpace("LAST CALL  " + which)} {
		table[0] = append(table[0], styled(term.Strong, heading))
	}
	for _, entry := range shown {
		table = append(table, cellsOf(entry, now))
	}
	widths := make([]int, len(table[0])-1)
	for _, cells := range table {
		for i := range widths {
			widths[i] = min(max(widths[i], ansi.StringWidth(cells[i].text)), widestName, max(width/6, idLetters))
		}
	}
	gap := " "
	if width >= 100 {
		gap = "  "
	}
	var rows []line
	for r, cells := range table {
		row := lineOf(term.Strong, "  "+fit(cells[0].text, widths[0]))
		if r > 0 {
			row = l.marked(shown[r-1], fit(cells[0].text, widths[0]))
		}
		for i, cell := range cells[1:len(widths)] {
			row = append(row, styled(cell.style, gap+fit(cell.text, widths[i+1])))
		}
		rows = append(rows, append(row, styled(plain, gap), cells[len(widths)]))
	}
	return append(rows, details...)
}

func sessionDetails(entry item) []line {
	session := entry.session
	counts := fmt.Sprintf("%s, %d refused", counted(int(session.Calls), "call", "calls"), session.Refused)
	if session.Subagents > 0 {
		counts += ", " + counted(int(session.Subagents), "subagent", "subagents")
	}
	first := line{styled(term.Faint, "  in    "), styled(plain, paths.ShortenHome(entry.worktree.Root)+": "+counts)}
	if session.Halt != nil {
		first = line{styled(term.Faint, "  is    "), styled(term.Bad, haltOf(*session.Halt))}
	}
	return []line{
		nil, first,
		{styled(term.Faint, "  last  "), styled(plain, lastCall(session.LastCall))},
		{styled(term.Faint, "  gates "), styled(plain, gateList(session.Gates))},
	}
}
