package journal

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/universal-agent-harness/uah/internal/paths"
)

// KindPrune is a [Pruned].
const KindPrune = "prune"

// pruneBatch keeps each transaction short, because hooks wait for it.
const pruneBatch = 5000

// prunable are the kinds that pile up. All that later decisions rest on stays: steps, approvals, pins and memory.
var prunable = []string{
	KindCall, KindResult, KindHeartbeat, KindProof, KindRefusal, KindStop, KindUnverified, KindSessionStart, KindSessionEnd,
	KindLaunch, KindDenial, KindHost, KindUnconfined,
}

// The plus keeps SQLite from picking the index of kinds for this.
var isPrunable = "+kind IN ('" + strings.Join(prunable, "', '") + "')"

// Pruned is a stretch of the journal whose bulk is in an archive. Every event keeps its link in the chain.
type Pruned struct {
	First int64 `json:"first"`
	Last  int64 `json:"last"`
	// Events counts those that lose their payloads, and Bytes is the size of these.
	Events int64 `json:"events"`
	Bytes  int64 `json:"bytes"`
	// File holds the whole stretch. It is named from the journal's folder.
	File   string `json:"file,omitempty"`
	SHA256 string `json:"sha256,omitempty"`
}

// Prunes lists the stretches that were pruned, oldest first.
func (r Reader) Prunes(ctx context.Context) (all []Pruned, err error) {
	for e, err := range r.Events(ctx, Filter{Kinds: []string{KindPrune}}) {
		if err != nil {
			return nil, err
		}
		var p Pruned
		if digest(e.Payload) != e.Digest || e.Decode(&p) != nil {
			return nil, Damage{e.Seq, "its payload was changed"}
		}
		all = append(all, p)
	}
	return all, nil
}

func (r Reader) prunedThrough(ctx context.Context) (int64, error) {
	all, err := r.Prunes(ctx)
	if len(all) == 0 {
		return 0, err
	}
	return all[len(all)-1].Last, nil
}

// PlanPrune finds the stretch that is older than before, and goes no further than event last.
func (r Reader) PlanPrune(ctx context.Context, before time.Time, last int64) (Pruned, error) {
	done, err := r.prunedThrough(ctx)
	if err != nil {
		return Pruned{}, err
	}
	plan := Pruned{First: done + 1, Last: done}
	for e, err := range r.Events(ctx, Filter{After: done}) {
		if err != nil || e.Seq > last || !e.time().Before(before) {
			return plan, err
		}
		if slices.Contains(prunable, e.Kind) {
			plan.Last, plan.Events, plan.Bytes = e.Seq, plan.Events+1, plan.Bytes+int64(len(e.Payload))
		}
	}
	return plan, nil
}

// Prune carries out a plan. No payload goes before its archive has been read
// back and recorded, and the next call finishes one that was interrupted.
func (j *Journal) Prune(ctx context.Context, plan Pruned) (Pruned, error) {
	guard := flock.New(filepath.Join(j.dir, "prune.lock"))
	if err := guard.Lock(); err != nil {
		return plan, fmt.Errorf("prune the journal: %w", err)
	}
	defer guard.Close()
	if done, err := j.prunedThrough(ctx); err != nil || done != plan.First-1 {
		return plan, errors.Join(errors.New("another prune came first: try again"), err)
	}
	if _, err := j.Verify(ctx); err != nil {
		return plan, err
	}
	if plan.Events > 0 {
		if err := j.archive(ctx, &plan); err != nil {
			return plan, err
		}
	}
	return plan, j.dropPayloads(ctx, plan.Last)
}

func (j *Journal) archive(ctx context.Context, plan *Pruned) (err error) {
	plan.File = fmt.Sprintf("%s/journal-%d-%d.jsonl.gz", paths.Archive, plan.First, plan.Last)
	file := filepath.Join(j.dir, filepath.FromSlash(plan.File))
	if plan.SHA256, err = j.writeArchive(ctx, file, *plan); err != nil {
		_ = os.Remove(file) // the journal still holds it all
		return fmt.Errorf("write %s: %w", file, err)
	}
	note := Note{Stamp{Time: time.Now().UTC()}, fmt.Sprintf("events %d to %d, into %s", plan.First, plan.Last, plan.File)}
	return j.Update(ctx, PowerLoss, func(tx *Tx) error {
		_, err := tx.Append(ctx, KindPrune, "", struct {
			Note
			Pruned
		}{note, *plan})
		return err
	})
}

func (j *Journal) dropPayloads(ctx context.Context, last int64) error {
	var first int64
	if err := j.scan(ctx, "SELECT seq FROM events WHERE seq <= ? AND payload IS NOT NULL AND "+isPrunable+" LIMIT 1", []any{last}, &first); err != nil || first == 0 {
		return err
	}
	for ; first <= last; first += pruneBatch {
		if err := j.Update(ctx, Crash, func(tx *Tx) error {
			return tx.writer.exec(ctx, "UPDATE events SET payload = NULL WHERE seq BETWEEN ? AND ? AND "+isPrunable, first, min(last, first+pruneBatch-1))
		}); err != nil {
			return err
		}
	}
	// A table that only grows at its end would never reuse the room.
	if _, err := j.db.ExecContext(ctx, "VACUUM; PRAGMA wal_checkpoint(TRUNCATE)"); err != nil {
		return fmt.Errorf("the events are archived, but the journal's file could not be made smaller: %w", err)
	}
	return nil
}
