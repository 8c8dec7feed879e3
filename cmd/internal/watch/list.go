package watch

import (
	"cmp"
	"path/filepath"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/universal-agent-harness/uah/cmd/internal/term"
	"github.com/universal-agent-harness/uah/internal/paths"
	"github.com/universal-agent-harness/uah/internal/watched"
)

// list is the first view: what waits, and then the sessions.
type list struct {
	worktrees []watched.Worktree
	loaded    bool
	// earlier lists the whole day's sessions, and hidden counts those that are left out without it.
	earlier bool
	hidden  int

	requests, sessions []item
	problems           []string

	// cursor names an item and not a position, so no change to the list puts it on another.
	// If that item leaves the list, the cursor is on nothing until it is moved.
	cursor itemName
	// chosen is true once the person has pressed a key with the cursor where it is.
	chosen bool
}

// item is a request, with its session if that is known, or a session.
type item struct {
	worktree watched.Worktree
	// repository is a short name for the worktree.
	repository string
	request    *watched.Request
	session    *watched.Session
}

type itemName struct{ root, digest, session string }

func (i item) name() itemName {
	if i.request != nil {
		return itemName{root: i.worktree.Root, digest: i.request.Digest}
	}
	return itemName{root: i.worktree.Root, session: i.session.ID}
}

func (l *list) items() []item { return slices.Concat(l.requests, l.sessions) }

func position(items []item, name itemName) int {
	return slices.IndexFunc(items, func(i item) bool { return i.name() == name })
}

func (l *list) current() (item, bool) {
	items := l.items()
	if i := position(items, l.cursor); i >= 0 {
		return items[i], true
	}
	return item{}, false
}

// show takes in the worktrees. Requests go newest first, and sessions by when they began, so that work does not shuffle them.
func (l *list) show(worktrees []watched.Worktree, now time.Time) {
	l.worktrees, l.requests, l.sessions, l.problems, l.hidden = worktrees, nil, nil, nil, 0
	for _, worktree := range worktrees {
		l.add(item{worktree: worktree, repository: repositoryName(worktree.Root, worktrees)}, now)
	}
	slices.SortStableFunc(l.requests, func(a, b item) int { return b.request.Time.Compare(a.request.Time) })
	rank := func(i item) int {
		if i.session.Ended && i.session.Halt == nil {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(l.sessions, func(a, b item) int {
		return cmp.Or(rank(a)-rank(b), b.session.Began.Compare(a.session.Began))
	})
	l.placeCursor()
}

// placeCursor moves only a cursor that the person has not put where it is, and never from one request to another.
func (l *list) placeCursor() {
	onRequest := l.cursor.digest != ""
	if onRequest && len(l.requests) == 0 {
		l.cursor, l.chosen = itemName{}, false
	}
	yields := !l.chosen && !onRequest && len(l.requests) > 0
	if items := l.items(); len(items) > 0 && (yields || l.cursor == itemName{}) {
		l.cursor = items[0].name()
	}
}

func (l *list) add(base item, now time.Time) {
	worktree := base.worktree
	if problem := problemOf(worktree, now); problem != "" {
		l.problems = append(l.problems, paths.ShortenHome(worktree.Root)+": "+problem)
	}
	for _, request := range worktree.Requests {
		entry := base
		entry.request = &request
		if i := slices.IndexFunc(worktree.Sessions, func(s watched.Session) bool { return s.ID == request.Session }); i >= 0 {
			entry.session = &worktree.Sessions[i]
		}
		l.requests = append(l.requests, entry)
	}
	for _, session := range worktree.Sessions {
		entry := base
		if entry.session = &session; l.earlier || isLive(session, now) || entry.name() == l.cursor {
			l.sessions = append(l.sessions, entry)
		} else {
			l.hidden++
		}
	}
}

// repositoryName is the worktree's folder, with its parent if another in use has the same name.
func repositoryName(root string, all []watched.Worktree) string {
	name := filepath.Base(root)
	isNamesake := func(other watched.Worktree) bool {
		return other.Root != root && len(other.Sessions)+len(other.Requests) > 0 && filepath.Base(other.Root) == name
	}
	if slices.ContainsFunc(all, isNamesake) {
		return filepath.Join(filepath.Base(filepath.Dir(root)), name)
	}
	return name
}

// move goes by a number of items. From nothing, it goes to the first.
func (l *list) move(by int) {
	items := l.items()
	if i := position(items, l.cursor); i >= 0 {
		l.cursor = items[max(min(i+by, len(items)-1), 0)].name()
	} else if len(items) > 0 {
		l.cursor = items[0].name()
	}
}

// switchPane goes to the first request, or from a request to the first session.
func (l *list) switchPane() {
	if position(l.requests, l.cursor) >= 0 && len(l.sessions) > 0 {
		l.cursor = l.sessions[0].name()
	} else if items := l.items(); len(items) > 0 {
		l.cursor = items[0].name()
	}
}

// passOn moves the cursor from a request that the person has answered to the next, or else to its session.
func (l *list) passOn(answered item) {
	if l.cursor != answered.name() {
		return
	}
	others := slices.DeleteFunc(slices.Clone(l.requests), func(i item) bool { return i.name() == l.cursor })
	switch {
	case len(others) > 0:
		l.cursor = others[max(min(position(l.requests, l.cursor), len(others)-1), 0)].name()
	case answered.session != nil:
		l.cursor, l.chosen = itemName{root: answered.worktree.Root, session: answered.session.ID}, false
	default:
		l.cursor = itemName{}
	}
}

func (s *screen) pressOnList(key string) tea.Cmd {
	l := &s.list
	all := len(l.requests) + len(l.sessions)
	steps := map[string]int{
		"down": 1, "j": 1, "up": -1, "k": -1, "pgdown": s.height / 2, "pgup": -s.height / 2, "G": all, "end": all, "g": -all, "home": -all,
	}
	l.chosen = l.chosen || all > 0
	switch key {
	case "q":
		return tea.Quit
	case "tab", "shift+tab":
		l.switchPane()
	case "e":
		l.earlier = !l.earlier
		l.show(l.worktrees, time.Now())
	case "?":
		return s.open(helpPage())()
	case "!":
		return s.open(problemsPage(l.problems))()
	case "enter", "right", "a", "w", "r", "t", "d", "u", "U", "h":
		return s.pressOnItem(key)
	default:
		if by, moves := steps[key]; moves {
			l.move(by)
		}
	}
	return nil
}

// pressOnItem approves nothing. Its keys for that open the request, where the person sees what they answer.
func (s *screen) pressOnItem(key string) tea.Cmd {
	current, found := s.list.current()
	opens, answers := key == "enter" || key == "right", key == "a" || key == "w" || key == "r"
	switch {
	case !found:
		s.notice = styled(term.Notice, "The cursor is on nothing. Move it first.")
	case current.request != nil && key == "r":
		return s.askReason(current)
	case current.request != nil && (opens || answers):
		return s.open(s.requestPage(current))()
	case answers:
		s.notice = styled(term.Notice, "The cursor is not on a request. Tab goes to the first that waits.")
	case current.session == nil:
		s.notice = styled(term.Notice, "This request came from no session.")
	case opens:
		return s.showTimeline(current)
	default:
		actions := s.sessionActions(current)
		return actions[slices.IndexFunc(actions, func(a action) bool { return a.key == key })].run()
	}
	return nil
}

func (l *list) hints() []string {
	current, found := l.current()
	switch {
	case !found:
		return []string{"j/k", "move", "q", "quit", "?", "keys"}
	case current.request != nil:
		return []string{"a", "approve", "r", "refuse", "t", "timeline", "d", "diff", "u", "undo", "h", "halt", "q", "quit", "?", "keys"}
	}
	return []string{"t", "timeline", "d", "diff", "u", "undo", "h", haltVerb(*current.session), "tab", "requests", "q", "quit", "?", "keys"}
}
