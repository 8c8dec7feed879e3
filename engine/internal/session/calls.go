package session

import (
	"context"
	"slices"

	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/internal/own"
	"github.com/universal-agent-harness/uah/policies"
)

// maxFilesOfCall bounds the files that one call adds to its session.
const maxFilesOfCall = 1000

// How a session came to write a file.
const (
	created = "created"
	changed = "changed"
)

// Call is what one decided call adds to its session. No text in it may hold a secret.
type Call struct {
	Outcome policies.Outcome
	// Approved is true if a person's signed approval let it through.
	Approved bool
	// Changing is true if it may change a file, and Delegates if it starts a subagent.
	Changing, Delegates bool
	// Writes are the repository's files that it names, and Creates those that were not there.
	Writes, Creates []string
	Hosts           []string
	// Untrusted names the outside content that it reads.
	Untrusted []string
}

// Add counts a call, and stores the summary. An ask counts as made, since a yes in the runtime's own prompt comes later.
func (s *Summary) Add(ctx context.Context, tx *journal.Tx, from Caller, call Call) error {
	if s.ID == "" {
		return nil
	}
	if call.Outcome == policies.Deny {
		s.Refused++
		return s.Keep(ctx, tx)
	}
	s.Calls++
	if call.Outcome == policies.Ask {
		s.Asked++
	}
	if call.Changing {
		s.Changing++
	}
	if call.Delegates {
		s.Subagents++
		s.Awaited = latest(append(s.Awaited, s.Depth(from.Agent)+1), maxAgents)
	}
	s.Untrusted = withLatest(s.Untrusted, call.Untrusted, maxUntrusted)
	// Outside content must not be able to make a host a known one, so it is added first.
	if call.Approved || call.Outcome == policies.Allow && len(s.Untrusted) == 0 {
		s.Hosts = withLatest(s.Hosts, call.Hosts, maxHosts)
	}
	if call.Outcome == policies.Allow {
		if err := s.addFiles(ctx, tx, call); err != nil {
			return err
		}
	}
	return s.Keep(ctx, tx)
}

func (s *Summary) addFiles(ctx context.Context, tx *journal.Tx, call Call) error {
	s.Written = withLatest(s.Written, call.Writes, maxWritten)
	for _, file := range call.Writes[:min(len(call.Writes), maxFilesOfCall)] {
		name, how := foldName(fileFolds, s.ID)+file, changed
		if slices.Contains(call.Creates, file) {
			how = created
		}
		was, err := tx.Fold(ctx, name, own.Key{})
		if err != nil {
			return err
		}
		if was == nil {
			s.Files++
		}
		if was == nil || how == created {
			if err := tx.KeepFold(ctx, name, []byte(how), own.Key{}); err != nil {
				return err
			}
		}
	}
	return nil
}

// Created reports whether a session was allowed to create a file, which has its absolute path if it is in
// another worktree. On any error that is false, so that removing the file asks.
func (s *Sessions) Created(ctx context.Context, id, file string) bool {
	if id == "" || !s.Home.HasJournal() {
		return false
	}
	j, err := s.Home.Journal(ctx)
	if err != nil {
		return false
	}
	how, _ := j.Fold(ctx, foldName(fileFolds, id)+file, own.Key{})
	return string(how) == created
}
