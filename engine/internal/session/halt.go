package session

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/universal-agent-harness/uah/engine/internal/home"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/internal/own"
	"github.com/universal-agent-harness/uah/internal/paths"
	"github.com/universal-agent-harness/uah/internal/watched"
)

// A halt is kept in the session's summary, which each call reads anyway. A call can name a folder in another
// repository, and is then judged there. So the halt also goes into each other journal that knows the session,
// and into a mark in the user's state, which a journal looks for when it first hears of a session.

// aPerson stands for a user who has no name.
const aPerson = "a person"

// haltEvent is the payload of a [watched.KindHalt] event.
type haltEvent struct {
	journal.Stamp
	By     string `json:"by"`
	Reason string `json:"reason,omitempty"`
	Lifted bool   `json:"lifted,omitempty"`
}

func (e haltEvent) halt() *watched.Halt {
	if e.Lifted {
		return nil
	}
	return &watched.Halt{Time: e.Time, By: e.By, Reason: e.Reason}
}

// Halt has the policies deny every later call of the session whose id starts with the prefix, or lifts that.
// It reads no rule, so it works when the profile is broken.
func (s *Sessions) Halt(ctx context.Context, prefix, by, typed string, lift bool) (Overview, error) {
	reason, err := typedReason(typed)
	if err != nil {
		return Overview{}, err
	}
	recorded, release := s.recorded()
	defer release()
	session, err := named(ctx, recorded, prefix)
	if err != nil {
		return Overview{}, err
	}
	if strings.Contains(session.ID, "[redacted") {
		return Overview{}, errors.New("the session's id looked like a secret and was not kept, so it cannot be halted by name\nnext: end the agent's process")
	}
	event := haltEvent{journal.Stamp{Time: time.Now().UTC(), Runtime: session.Runtime, Session: session.ID}, cmp.Or(by, aPerson), reason, lift}
	if err := recordHalt(ctx, recorded, event, &session); err != nil {
		return session, err
	}
	if err := markHalt(event); err != nil {
		return session, fmt.Errorf("that holds in this worktree, but could not be noted for others: %w", err)
	}
	for _, root := range watched.Roots() {
		if other := home.New(tree.Repo{Root: root}); root != recorded.Repo.Root && writtenWithin(other, resumable) {
			_ = recordHalt(ctx, other, event, nil) // a journal that cannot be written blocks every call
			_ = other.Close()
		}
	}
	return session, nil
}

// named finds a session by its whole id without reading the events, since a halt should not wait for a long journal.
func named(ctx context.Context, h *home.Home, prefix string) (Overview, error) {
	if prefix == "" {
		return Overview{}, errors.New("name the session\nnext: uah session list")
	}
	if summary, found := storedIn(ctx, h, prefix); found {
		session := Overview{ID: summary.ID, Began: summary.Began}
		session.add(summary)
		return session, nil
	}
	all, err := history(ctx, h)
	if err != nil {
		return Overview{}, err
	}
	return pick(all, prefix)
}

// recordHalt writes to a journal that has a summary of the session. Where it is known, as one that release 1 served, it gets one.
func recordHalt(ctx context.Context, h *home.Home, event haltEvent, known *Overview) error {
	if summary, found := storedIn(ctx, h, event.Session); known == nil && (!found || summary.Runtime != event.Runtime) {
		return nil
	}
	return h.Update(ctx, journal.PowerLoss, func(tx *journal.Tx) error {
		summary, found, err := stored(ctx, tx.Reader, event.Session)
		if err != nil {
			return err
		}
		if !found && known != nil {
			summary = Summary{ID: known.ID, Runtime: known.Runtime, Began: known.Began, Last: known.Last, After: known.after}
		}
		summary.Halt = event.halt()
		if _, err := tx.Append(ctx, watched.KindHalt, event.Session, event); err != nil {
			return err
		}
		return summary.Keep(ctx, tx)
	})
}

func writtenWithin(h *home.Home, span time.Duration) bool {
	for _, name := range []string{paths.Journal + "-wal", paths.Journal} {
		if info, err := os.Stat(h.Path(name)); err == nil && info.Mode().IsRegular() && time.Since(info.ModTime()) < span {
			return true
		}
	}
	return false
}

func haltMark(runtime, id string) (string, error) {
	return paths.UserState(paths.Halts, home.Digest([]byte(runtime + "\n" + id))[:24])
}

func markHalt(event haltEvent) error {
	mark, err := haltMark(event.Runtime, event.Session)
	if err != nil {
		return err
	}
	if event.Lifted {
		if err := os.Remove(mark); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	encoded, _ := json.Marshal(event.halt()) // only text and a time
	return errors.Join(os.MkdirAll(filepath.Dir(mark), 0o700), os.WriteFile(mark, encoded, 0o600))
}

// markedHalt returns the halt of a session that is new to a journal, or nil.
func markedHalt(from Caller) *watched.Halt {
	mark, err := haltMark(from.Runtime, from.Session)
	if err != nil || from.Session == "" {
		return nil
	}
	encoded, err := os.ReadFile(mark)
	if err != nil {
		return nil
	}
	halt := &watched.Halt{By: aPerson}
	_ = json.Unmarshal(encoded, halt) // a mark that is damaged still halts
	return halt
}

// isHalted is false where the journal cannot be read.
func (s *Sessions) isHalted(ctx context.Context, from Caller) bool {
	summary, err := s.Of(ctx, from, time.Now().UTC())
	return err == nil && summary.Halt != nil
}

// stored returns a session's summary as it was kept. Unlike [Read], it takes no report in.
func stored(ctx context.Context, r journal.Reader, id string) (summary Summary, found bool, err error) {
	encoded, err := r.Fold(ctx, foldName(summaryFolds, id), own.Key{})
	if err != nil || encoded == nil {
		return Summary{}, false, err
	}
	if err := json.Unmarshal(encoded, &summary); err != nil {
		return Summary{}, false, fmt.Errorf("read the summary of session %s: %w", id, err)
	}
	summary.ID = id
	return summary, true, nil
}

// storedIn is [stored] for a journal that may be missing or broken.
func storedIn(ctx context.Context, h *home.Home, id string) (Summary, bool) {
	if !h.HasJournal() {
		return Summary{}, false
	}
	j, err := h.Journal(ctx)
	if err != nil {
		return Summary{}, false
	}
	summary, found, _ := stored(ctx, j.Reader, id)
	return summary, found
}
