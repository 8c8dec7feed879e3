package memory

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/engine/internal/approval"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/policies"
)

// Store is one worktree's memory, as one worker uses it.
type Store struct {
	journal *journal.Journal
	setting Setting
}

// Setting is what a store needs to know of its worktree.
type Setting struct {
	// Root is the worktree, and Validated the folder where asset search finds validated entries.
	Root, Validated string
	Worker, Commit  string
	Rules           cue.Memory
	Approvals       approval.Approvals
}

// New returns the memory that a journal holds.
func New(j *journal.Journal, setting Setting) *Store { return &Store{j, setting} }

// event is a journal.KindMemory. The latest one for an id holds the entry.
type event struct {
	journal.Note
	Entry Entry `json:"entry"`
}

func (s *Store) stamp() journal.Stamp {
	return journal.Stamp{Time: s.setting.Approvals.Now.UTC(), Worker: s.setting.Worker, Cycle: s.setting.Approvals.Cycle}
}

// entries returns the entries with an id or, with none, all of them, oldest first.
func entries(ctx context.Context, r journal.Reader, id string) ([]Entry, error) {
	var all []Entry
	position := map[string]int{}
	for e, err := range r.Events(ctx, journal.Filter{Kinds: []string{journal.KindMemory}, Key: id}) {
		var payload event
		if err == nil {
			err = e.Decode(&payload)
		}
		if err != nil {
			return nil, err
		}
		if i, known := position[payload.Entry.ID]; known {
			all[i] = payload.Entry
		} else {
			position[payload.Entry.ID], all = len(all), append(all, payload.Entry)
		}
	}
	return all, nil
}

func (s *Store) record(ctx context.Context, tx *journal.Tx, entry Entry, what string, decided ...policies.Record) error {
	stamp := s.stamp()
	if stamp.Decided = decided; len(decided) > 0 {
		if err := tx.KeepRules(ctx, s.setting.Approvals.Policies.Digest(), s.setting.Approvals.Policies.Bytes()); err != nil {
			return err
		}
	}
	_, err := tx.Append(ctx, journal.KindMemory, entry.ID, event{journal.Note{Stamp: stamp, Summary: entry.ID + " " + what}, entry})
	return err
}

// Add stores the type, title, text, entities and tags of a draft as a raw entry.
// If an equal entry exists, it returns that one.
func (s *Store) Add(ctx context.Context, draft Entry) (entry Entry, added bool, err error) {
	draft.File, draft.Provenance = "", Provenance{Source: "added", Worker: s.setting.Worker}
	return s.add(ctx, draft)
}

func (s *Store) add(ctx context.Context, entry Entry) (_ Entry, added bool, err error) {
	entry.Provenance.Time, entry.Provenance.Cycle, entry.Provenance.Commit = s.stamp().Time, s.setting.Approvals.Cycle, s.setting.Commit
	if err := entry.admit(); err != nil {
		return Entry{}, false, err
	}
	err = s.journal.Update(ctx, journal.PowerLoss, func(tx *journal.Tx) error {
		if known, err := entries(ctx, tx.Reader, entry.ID); err != nil || len(known) > 0 {
			entry = append(known, entry)[0]
			return err
		}
		added = true
		return s.record(ctx, tx, entry, "added: "+entry.Title)
	})
	return entry, added, err
}

// moveInput is described by policies/schema/memory/input.json.
type moveInput struct {
	Version    int       `json:"version"`
	Now        time.Time `json:"now"`
	Entry      Entry     `json:"entry"`
	To         string    `json:"to"`
	Worker     string    `json:"worker"`
	MinQuality float64   `json:"min_quality"`
}

func (s *Store) decide(ctx context.Context, entry Entry, to string) (policies.Record, error) {
	return s.setting.Approvals.Policies.Decide(ctx, "memory", moveInput{1, s.stamp().Time, entry, to, s.setting.Worker, s.setting.Rules.MinQuality})
}

// change runs on one entry, which nothing else can change meanwhile.
func (s *Store) change(ctx context.Context, id, reason string, change func(*journal.Tx, *Entry) error) (entry Entry, err error) {
	if err := refuseSecrets(reason, s.setting.Worker); err != nil {
		return Entry{}, err
	}
	err = s.journal.Update(ctx, journal.PowerLoss, func(tx *journal.Tx) error {
		found, err := entries(ctx, tx.Reader, id)
		if err != nil || id == "" || len(found) == 0 {
			return errors.Join(err, fmt.Errorf("there is no entry %q: see uah memory search", id))
		}
		entry = found[0]
		return change(tx, &entry)
	})
	return entry, err
}

// Promote moves an entry up one tier, if the policies allow. A refusal is recorded too.
func (s *Store) Promote(ctx context.Context, id, reason string) (Entry, policies.Decision, error) {
	var record policies.Record
	entry, err := s.change(ctx, id, reason, func(tx *journal.Tx, entry *Entry) (err error) {
		to := promoted
		if entry.Tier == raw {
			to = validated
		}
		if record, err = s.decide(ctx, *entry, to); err != nil {
			return err
		}
		if record.Decision.Outcome != policies.Allow {
			return s.record(ctx, tx, *entry, "was not "+to, record)
		}
		entry.Tier = to
		if err := s.publish(entry); err != nil {
			return err
		}
		return s.record(ctx, tx, *entry, withReason(to, reason), record)
	})
	if err != nil {
		return Entry{}, policies.Decision{}, err
	}
	return entry, record.Decision, nil
}

// Reject marks an entry as wrong and takes it out of packs. A promoted entry's file is the team's, and stays.
func (s *Store) Reject(ctx context.Context, id, reason string) (Entry, error) {
	return s.change(ctx, id, reason, func(tx *journal.Tx, entry *Entry) error {
		entry.Status = rejected
		return errors.Join(s.unshelve(*entry), s.record(ctx, tx, *entry, withReason(rejected, reason)))
	})
}

func withReason(what, reason string) string {
	if reason == "" {
		return what
	}
	return what + ": " + reason
}

// Filter picks entries. An empty field picks all.
type Filter struct{ Type, Entity, Tag, Tier, Status string }

func (f Filter) admits(e Entry) bool {
	has := func(want string, values ...string) bool { return want == "" || slices.Contains(values, want) }
	return has(f.Type, e.Type) && has(f.Entity, e.Entities...) && has(f.Tag, e.Tags...) && has(f.Tier, e.Tier) && has(f.Status, e.Status)
}
