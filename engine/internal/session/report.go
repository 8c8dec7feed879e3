package session

import (
	"context"
	"slices"
	"time"

	"github.com/universal-agent-harness/uah/engine/internal/undo"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/evidence/tree"
)

// Report is what one session did. A worktree is given by its absolute path, which is empty for the one that was asked.
type Report struct {
	Session   Overview     `json:"session"`
	Worktrees []Worktree   `json:"worktrees"`
	Files     []FileChange `json:"files"`
	// Calls are oldest first, as are Denials and Undo.
	Calls     []CallLine   `json:"calls"`
	Denials   []DenialLine `json:"denials"`
	Hosts     []string     `json:"hosts"`
	Untrusted []string     `json:"untrusted"`
	// Checks counts the runs of the gates while the session ran. Gates holds each gate's last verdict in them.
	Checks int               `json:"checks"`
	Gates  map[string]string `json:"gates"`
	// Stop is the last one that was judged.
	Stop *StopLine   `json:"stop,omitempty"`
	Undo []UndoPoint `json:"undo"`
}

// Worktree is another one that the session worked in.
type Worktree struct {
	Path    string `json:"path"`
	Removed bool   `json:"removed"`
}

// FileChange is what all of the session's calls together did to a file.
type FileChange struct {
	Path string `json:"path"`
	// Action is "added", "modified" or "deleted". With no snapshots to tell, it is "named": a call was to write it.
	Action   string `json:"action"`
	Worktree string `json:"worktree,omitempty"`
}

// CallLine is one tool call, and what became of it.
type CallLine struct {
	Time    time.Time `json:"time"`
	Request string    `json:"request"`
	Tool    string    `json:"tool"`
	// Kind is as in the tool policies' input. It is empty for a call that was not judged.
	Kind    string `json:"kind"`
	Summary string `json:"summary"`
	Outcome string `json:"outcome"`
	// Rules are those that denied it or asked, and Error is why it could not be judged.
	Rules []string `json:"rules,omitempty"`
	Error string   `json:"error,omitempty"`
	// Result is "ran" or "failed", if the runtime reported one.
	Result string `json:"result,omitempty"`
	// Paused marks a call that passed unjudged, and Unconfined one that went round its plan.
	Paused     bool   `json:"paused,omitempty"`
	Unconfined bool   `json:"unconfined,omitempty"`
	Agent      string `json:"agent,omitempty"`
	Worktree   string `json:"worktree,omitempty"`
}

// DenialLine is something that a command's plan did not give it.
type DenialLine struct {
	Time    time.Time `json:"time"`
	Summary string    `json:"summary"`
	journal.Denial
}

// StopLine is how the session last tried to end its turn.
type StopLine struct {
	// Outcome is "verified", "sent back" or "unverified".
	Outcome string   `json:"outcome"`
	Rules   []string `json:"rules,omitempty"`
}

// UndoPoint is a call that "uah undo" can go back to, in the worktree that it changed.
type UndoPoint struct {
	ID       string    `json:"id"`
	Time     time.Time `json:"time"`
	Tool     string    `json:"tool"`
	Summary  string    `json:"summary"`
	Worktree string    `json:"worktree,omitempty"`
}

// Report describes the session whose id starts with the prefix or, with none, the latest. It changes nothing.
func (s *Sessions) Report(ctx context.Context, prefix string) (Report, error) {
	recorded, release := s.recorded()
	defer release()
	all, err := history(ctx, recorded)
	if err != nil {
		return Report{}, err
	}
	session, err := pick(all, prefix)
	if err != nil {
		return Report{}, err
	}
	j, err := recorded.Journal(ctx)
	if err != nil {
		return Report{}, err
	}
	visited, err := visits(ctx, j.Reader, session.ID)
	if err != nil {
		return Report{}, err
	}
	r := newReading(session, recorded.Repo, s.Home.Repo.Root, visited)
	if err := r.readEvents(ctx, j.Reader); err != nil {
		return Report{}, err
	}
	if err := r.readSnapshots(recorded.Repo.Root, true); err != nil {
		return Report{}, err
	}
	for _, v := range visited {
		_, present := s.open(v)
		r.Worktrees = append(r.Worktrees, Worktree{Path: v.Root, Removed: !present})
		if err := r.readSnapshots(v.Root, present); err != nil {
			return Report{}, err
		}
	}
	slices.SortStableFunc(r.Undo, func(a, b UndoPoint) int { return a.Time.Compare(b.Time) })
	return r.Report, nil
}

// readSnapshots adds one worktree's changes. A worktree that is gone has no point to go back to.
func (r *reading) readSnapshots(root string, present bool) error {
	worktree := r.nameOf(root)
	points, err := undo.Of(tree.Repo{Root: root}).Points(undo.Session{Runtime: r.Session.Runtime, ID: r.Session.ID})
	for _, change := range undo.ChangedFiles(points...) {
		r.Files = append(r.Files, FileChange{Path: string(change.Path), Action: change.Action(), Worktree: worktree})
	}
	for _, point := range points {
		if present && len(point.Changes) > 0 {
			r.Undo = append(r.Undo, UndoPoint{ID: point.ID, Time: point.Time, Tool: point.Tool, Summary: point.Summary, Worktree: worktree})
		}
	}
	if len(points) == 0 {
		slices.Sort(r.named[worktree])
		for _, name := range slices.Compact(r.named[worktree]) {
			r.Files = append(r.Files, FileChange{Path: name, Action: "named", Worktree: worktree})
		}
	}
	return err
}
