package home

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/internal/paths"
)

// A chain that was cut short still verifies, and a journal that was deleted just starts again.
// So the journal's head is noted in the user's state, and compared whenever the journal is opened.

// noteEvery bounds how often a journal that stays open has its head noted.
const noteEvery = time.Second

func (h *Home) notedHead() (head journal.Head, noted bool) {
	if h.User == "" {
		return head, false
	}
	// A sandbox may hide the user's folders, and then there is nothing to compare with.
	text, _ := os.ReadFile(filepath.Join(h.User, paths.JournalHead))
	fields, _ := fmt.Sscan(string(text), &head.Seq, &head.Hash) // an empty chain has no hash
	return head, fields > 0
}

// noteHead drops its errors, since the user's folders may be shut and the journal works without them.
func (h *Home) noteHead(ctx context.Context) {
	h.noted = time.Now()
	head, err := h.journal.Head(ctx)
	if was, noted := h.notedHead(); err != nil || h.User == "" || noted && was == head || os.MkdirAll(h.User, 0o700) != nil {
		return
	}
	file, err := os.OpenFile(filepath.Join(h.User, paths.JournalHead), os.O_CREATE|os.O_WRONLY, 0o600)
	if err == nil {
		// One write of a fixed length replaces the note without waiting for the disk.
		_, _ = fmt.Fprintf(file, "%20d %64s\n", head.Seq, head.Hash)
		_ = file.Close()
	}
}

// recordLoss appends an event if the journal no longer holds the head that was noted.
func (h *Home) recordLoss(ctx context.Context, noted journal.Head, startedAfresh bool) error {
	summary := "the journal that was here has been removed, and this one starts afresh"
	if !startedAfresh {
		if noted.Seq == 0 {
			return nil
		}
		for event, err := range h.journal.Events(ctx, journal.Filter{After: noted.Seq - 1, Limit: 1, Pruned: true}) {
			if err != nil || event.Hash == noted.Hash {
				return err
			}
		}
		summary = fmt.Sprintf("the journal had reached event %d, and has since been cut short or replaced", noted.Seq)
	}
	return h.journal.Update(ctx, journal.PowerLoss, func(tx *journal.Tx) error {
		_, err := tx.Append(ctx, journal.KindLost, "", journal.Note{Stamp: journal.Stamp{Time: time.Now().UTC()}, Summary: summary})
		return err
	})
}
