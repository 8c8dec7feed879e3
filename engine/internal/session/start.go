package session

import (
	"context"
	"crypto/sha256"
	"slices"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/internal/own"
)

const (
	// markSize is how much of a digest stands for a changed file in the record of a start.
	markSize = 12
	// maxStrays bounds the paths that are stored with one event.
	maxStrays = 500
)

// Start is the worktree as a session found it.
type Start struct {
	Commit string `json:"commit,omitempty"`
	Tree   string `json:"tree"`
}

// found is a start, with the files that had changed before it.
type found struct {
	Start
	changed []tree.ChangedFile
}

// look needs no goal, and does without the profile if that is broken: the stop will want the start all the same.
func (s *Sessions) look(ctx context.Context, repo tree.Repo) (start found, err error) {
	if start.Commit, err = repo.Head(ctx); err != nil {
		return start, err
	}
	var profile cue.Profile
	if inForce, err := s.Cycle.RulesInForce(ctx); err == nil {
		profile = inForce.Profile
	}
	work, err := s.survey(ctx, repo, profile, "")
	start.Tree, start.changed = work.tree, work.changed
	return start, err
}

// keep stores a session's first start. A session starts again when it is resumed or compacted.
func (f found) keep(ctx context.Context, tx *journal.Tx, summary *Summary) error {
	if summary.Start != nil || summary.ID == "" {
		return nil
	}
	summary.Start = &f.Start
	if len(f.changed) == 0 {
		return nil
	}
	return tx.KeepFold(ctx, foldName(startFolds, summary.ID), f.marks(), own.Key{})
}

func (f found) marks() (marks []byte) {
	for _, file := range f.changed {
		marks = append(marks, markOf(file.File)...)
	}
	return marks
}

func markSet(marks []byte) map[string]bool {
	set := map[string]bool{}
	for mark := range slices.Chunk(marks, markSize) {
		set[string(mark)] = true
	}
	return set
}

// markOf stands for a file's name and content. A name itself could be redacted on its way into the journal, or not be text.
func markOf(file tree.File) string {
	sum := sha256.Sum256([]byte(file.Path + "\x00" + file.Blob))
	return string(sum[:markSize])
}

// strays lists, for the start's event, the first changed files that the goal does not let change, or any if there is no goal.
func (f found) strays(goal *cue.Goal) map[string]string {
	strays := map[string]string{}
	for _, file := range f.changed {
		if len(strays) < maxStrays && (goal == nil || goal.Frozen.Match(file.Path) || !inScope(goal, file.Path)) {
			strays[file.Path] = file.Blob
		}
	}
	return strays
}

// NoteStart records what a session finds, for one whose start no hook reported. It is
// called before the session's first change. If it fails, the stop says that the start is unknown.
func (s *Sessions) NoteStart(ctx context.Context, from Caller) {
	if _, recorded, _ := s.startEvent(ctx, from.Session); recorded {
		return
	}
	if start, err := s.look(ctx, s.Home.Repo); err == nil {
		_ = s.Home.Update(ctx, journal.Crash, func(tx *journal.Tx) error {
			return update(ctx, tx, from, func(summary *Summary) error { return start.keep(ctx, tx, summary) })
		})
	}
}

// beginning is what the stop knows of a session's start.
type beginning struct {
	Start
	// inherited holds the marks of the files that had changed before it.
	inherited map[string]bool
	// lost is true for a session that was at work, and whose start is not on record.
	lost bool
	// unrecorded is true if some of its changes came before any snapshot.
	unrecorded bool
}

func (s *Sessions) beginningOf(ctx context.Context, r journal.Reader, summary Summary) (beginning, error) {
	b := beginning{inherited: map[string]bool{}}
	if summary.Start != nil {
		marks, err := r.Fold(ctx, foldName(startFolds, summary.ID), own.Key{})
		return beginning{Start: *summary.Start, inherited: markSet(marks)}, err
	}
	// Release 1 kept the start in its event alone.
	event, recorded, err := s.startEvent(ctx, summary.ID)
	if err != nil || event.Payload == nil {
		b.lost = recorded || summary.Changing > 0
		return b, err
	}
	var start journal.Session
	err = event.Decode(&start)
	b.Commit = start.Commit
	for path, blob := range start.Strays {
		b.inherited[markOf(tree.File{Path: path, Blob: blob})] = true
	}
	return b, err
}

// startEvent returns a session's first start. If that was pruned, it has no payload.
func (s *Sessions) startEvent(ctx context.Context, id string) (event journal.Event, recorded bool, err error) {
	if id == "" || !s.Home.HasJournal() {
		return event, false, nil
	}
	j, err := s.Home.Journal(ctx)
	if err != nil {
		return event, false, err
	}
	for event, err := range j.Events(ctx, journal.Filter{Kinds: []string{journal.KindSessionStart}, Key: id, Limit: 1, Pruned: true}) {
		return event, err == nil, err
	}
	return event, false, nil
}
