package session

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/universal-agent-harness/uah/engine/internal/home"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/internal/own"
	"github.com/universal-agent-harness/uah/internal/watched"
)

// These bounds keep a summary the same size however long its session runs.
const (
	maxWritten   = 20
	maxUntrusted = 20
	maxHosts     = 50
	maxAgents    = 50
)

// Summary is what a session's events add up to. Each event updates it in the transaction that appends the event.
type Summary struct {
	ID      string    `json:"id"`
	Runtime string    `json:"runtime"`
	Began   time.Time `json:"began"`
	Last    time.Time `json:"last"`
	Ended   bool      `json:"ended,omitempty"`
	// Model is the last that was reported for the session's own agent.
	Model string `json:"model,omitempty"`
	// After is the journal's last event before the session's first.
	After int64 `json:"after"`

	// Calls counts those that were not refused. Asked are among them.
	Calls   int64 `json:"calls"`
	Asked   int64 `json:"asked,omitempty"`
	Refused int64 `json:"refused,omitempty"`
	// Changing counts the calls that may have changed a file.
	Changing int64 `json:"changing,omitempty"`

	// Files counts the files that calls named as written, and Written holds the latest.
	Files   int64    `json:"files,omitempty"`
	Written []string `json:"written,omitempty"`
	// Untrusted names the outside content that was read.
	Untrusted []string `json:"untrusted,omitempty"`
	// Hosts were reached before any outside content was read, or with a person's approval.
	Hosts []string `json:"hosts,omitempty"`

	Subagents int64   `json:"subagents,omitempty"`
	Agents    []agent `json:"agents,omitempty"`
	// Awaited holds the depth of each subagent that was started and has made no call yet.
	Awaited []int64 `json:"awaited,omitempty"`

	Spend Spend `json:"spend,omitzero"`
	// Start is what the session found, once that has been recorded.
	Start *Start `json:"start,omitempty"`

	// Halt is nil unless a person has halted the session.
	Halt       *watched.Halt `json:"halt,omitempty"`
	TurnedDown []TurnedDown  `json:"turned_down,omitempty"`

	// stored is set by [List] to the name that follows each prefix of the session's folds.
	stored string
}

// Spend is what a runtime reports that a session has used so far. Zero means that it has not said.
type Spend struct {
	Tokens  int64   `json:"tokens,omitempty"`
	CostUSD float64 `json:"cost_usd,omitempty"`
}

// agent is a subagent that has made a call.
type agent struct {
	ID    string `json:"id"`
	Depth int64  `json:"depth"`
}

// The prefixes of the journal's folds.
const (
	summaryFolds = "session/"
	fileFolds    = "session-file/"
	startFolds   = "session-start/"
)

// foldName is a digest, because a session's id is the runtime's to choose, and the names of folds are not redacted.
func foldName(prefix, id string) string { return prefix + home.Digest([]byte(id))[:24] + "/" }

// Read returns the summary of a caller's session, as it stands before the event that the caller reports now.
func Read(ctx context.Context, r journal.Reader, from Caller, now time.Time) (Summary, error) {
	stored, err := r.Fold(ctx, foldName(summaryFolds, from.Session), own.Key{})
	if err != nil {
		return Summary{}, err
	}
	summary := newSummary(from, now)
	if stored == nil {
		head, err := r.Head(ctx)
		summary.After, summary.Halt = head.Seq, markedHalt(from)
		return summary, err
	}
	if err := json.Unmarshal(stored, &summary); err != nil {
		return Summary{}, fmt.Errorf("read the summary of session %s: %w", summary.ID, err)
	}
	summary.ID = from.Session // the stored one may be redacted
	summary.hear(from, now)
	return summary, nil
}

// Of is [Read] outside a transaction. It creates no journal.
func (s *Sessions) Of(ctx context.Context, from Caller, now time.Time) (Summary, error) {
	if from.Session == "" || !s.Home.HasJournal() {
		summary := newSummary(from, now)
		summary.Halt = markedHalt(from)
		return summary, nil
	}
	j, err := s.Home.Journal(ctx)
	if err != nil {
		return Summary{}, err
	}
	return Read(ctx, j.Reader, from, now)
}

func newSummary(from Caller, now time.Time) Summary {
	summary := Summary{ID: from.Session, Runtime: from.Runtime, Began: now}
	summary.hear(from, now)
	return summary
}

// hear takes in what any report says of its session.
func (s *Summary) hear(from Caller, now time.Time) {
	s.Last, s.Ended = now, false
	if from.Agent == "" && from.Model != "" {
		s.Model = from.Model
	}
	s.Spend.Tokens = max(s.Spend.Tokens, from.Spend.Tokens)
	s.Spend.CostUSD = max(s.Spend.CostUSD, from.Spend.CostUSD)
	if from.Agent == "" || s.Depth(from.Agent) > 0 {
		return
	}
	// Runtimes do not say who started a subagent, so it gets the greatest depth that is awaited.
	depth := int64(1)
	if len(s.Awaited) == 0 {
		s.Subagents++ // no hook saw it started
	} else {
		depth = slices.Max(s.Awaited)
		i := slices.Index(s.Awaited, depth)
		s.Awaited = slices.Delete(s.Awaited, i, i+1)
	}
	s.Agents = latest(append(s.Agents, agent{ID: agentName(from.Agent), Depth: depth}), maxAgents)
}

func agentName(id string) string { return home.Digest([]byte(id))[:8] }

// Depth is 0 for the session's own agent, 1 for a subagent that it started, and so on.
func (s *Summary) Depth(id string) int64 {
	if id == "" {
		return 0
	}
	name := agentName(id)
	for _, known := range s.Agents {
		if known.ID == name {
			return known.Depth
		}
	}
	return 0
}

// Keep stores the summary. A caller that names no session has none.
func (s *Summary) Keep(ctx context.Context, tx *journal.Tx) error {
	if s.ID == "" {
		return nil
	}
	encoded, err := json.Marshal(s)
	if err != nil {
		return err
	}
	return tx.KeepFold(ctx, foldName(summaryFolds, s.ID), encoded, own.Key{})
}

// update changes the summary of a caller's session.
func update(ctx context.Context, tx *journal.Tx, from Caller, change func(*Summary) error) error {
	summary, err := Read(ctx, tx.Reader, from, time.Now().UTC())
	if err == nil {
		err = change(&summary)
	}
	if err != nil {
		return err
	}
	return summary.Keep(ctx, tx)
}

func latest[T any](list []T, most int) []T { return list[max(len(list)-most, 0):] }

// withLatest moves names to the end of a list, and drops the oldest past a bound.
func withLatest(list, names []string, most int) []string {
	names = latest(names, most)
	list = slices.DeleteFunc(slices.Clone(list), func(name string) bool { return slices.Contains(names, name) })
	return latest(append(list, names...), most)
}
