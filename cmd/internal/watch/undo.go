package watch

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/universal-agent-harness/uah/cmd/internal/term"
	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/internal/paths"
)

// showUndo shows what taking back the session's last change would do, or all of its changes, in the worktree that it changed last.
func (s *screen) showUndo(entry item, all bool) tea.Cmd {
	return s.work("Reading", entry.worktree.Root, func(origin *engine.Worktree) (update, error) {
		report, err := origin.Session(s.ctx, entry.session.ID)
		if err != nil {
			return nil, err
		}
		root := origin.Repo.Root
		if n := len(report.Undo); n > 0 {
			root = cmp.Or(report.Undo[n-1].Worktree, root)
		}
		return inWorktree(root, func(w *engine.Worktree) (update, error) {
			p, err := s.undoPage(w, entry, all)
			return s.open(p), err
		})
	})
}

func (s *screen) undoPage(w *engine.Worktree, entry item, all bool) (*page, error) {
	points, err := w.UndoPoints(s.ctx, entry.session.ID)
	if err != nil {
		return nil, err
	}
	// The id may be the start of another's.
	points = slices.DeleteFunc(points, func(point engine.UndoPoint) bool { return point.Session != entry.session.ID })
	if len(points) == 0 {
		return nil, errors.New("there is nothing to undo: no snapshot holds a change by this session")
	}
	request, which := engine.UndoRequest{From: points[len(points)-1].ID}, "the last change"
	if all {
		request.From, which = points[0].ID, "all changes"
	}
	planned, err := w.Undo(s.ctx, request, func(engine.UndoReport) bool { return false })
	if err != nil || len(planned.Calls) == 0 {
		return nil, cmp.Or(err, errors.New("there is nothing to undo"))
	}
	var plan strings.Builder
	(&term.Stream{Writer: &plan}).UndoPlan(planned)
	root := w.Repo.Root
	p := &page{title: "Undo " + which + " by " + sessionName(entry)}
	p.text = append([]paragraph{prose(term.Faint, "in "+paths.ShortenHome(root)), {}}, proseLines(plan.String())...)
	if len(planned.Changes) == 0 {
		p.closed = "This would change nothing."
		return p, nil
	}
	if session := entry.session; session.Halt == nil && !session.Ended {
		p.text = append(p.text, prose(term.Notice, "The session is not halted, so it may change these files again."))
	}
	p.actions = []action{{"y", "undo this", true, func() tea.Cmd { return s.undo(root, request, planned) }}}
	return p, nil
}

// undo goes on only if it would still do what was shown.
func (s *screen) undo(root string, request engine.UndoRequest, shown engine.UndoReport) tea.Cmd {
	return s.work("Undoing", root, func(w *engine.Worktree) (update, error) {
		report, err := w.Undo(s.ctx, request, func(planned engine.UndoReport) bool {
			return len(planned.Calls) == len(shown.Calls) && slices.Equal(planned.Changes, shown.Changes)
		})
		if err == nil && !report.Applied {
			err = errors.New("the worktree has changed since this was shown, so nothing was undone")
		}
		return s.done("Undone. To take that back, press u again, or run: uah undo " + report.ID), err
	})
}
