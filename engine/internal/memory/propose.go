package memory

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/evidence/journal"
)

const (
	// lookBack is how many of the latest events are read for candidates.
	lookBack = 5000
	// A sequence of sequenceLength different commands is a habit once it has run habit times.
	sequenceLength, habit = 3, 3
	maxCandidates         = 10
)

// Propose adds, as raw entries, what the journal suggests is worth keeping: a failure
// with the edits that fixed it, and a sequence of commands that keeps coming back.
// It returns those that are new.
func (s *Store) Propose(ctx context.Context) ([]Entry, error) {
	head, err := s.journal.Head(ctx)
	if err != nil {
		return nil, err
	}
	h := history{failing: map[string]*failure{}}
	filter := journal.Filter{Kinds: []string{journal.KindCall, journal.KindResult, journal.KindProof, journal.KindCycle}, After: head.Seq - lookBack}
	for e, err := range s.journal.Events(ctx, filter) {
		if err == nil {
			err = h.follow(e)
		}
		if err != nil {
			return nil, err
		}
	}
	proposed := []Entry{}
	for _, candidate := range slices.Concat(h.fixes[max(0, len(h.fixes)-maxCandidates):], h.habits()) {
		candidate.Provenance.Source = "journal"
		entry, added, err := s.add(ctx, candidate)
		if _, secret := errors.AsType[HoldsSecret](err); err != nil && !secret {
			return proposed, err
		}
		if added {
			proposed = append(proposed, entry)
		}
	}
	return proposed, nil
}

// history is what has been read so far.
type history struct {
	// failing holds each command and gate whose latest run failed.
	failing  map[string]*failure
	fixes    []Entry
	commands []ran
}

type failure struct {
	seq           int64
	why           string
	edited, notes []string
}

type ran struct {
	seq             int64
	command, worker string
}

// happening is the fields of the events that teach something.
type happening struct {
	journal.Stamp
	Summary, Outcome, Error, From, Note string
	Failed                              bool
	Result                              struct {
		Gates []struct {
			Name, Verdict string
			Reasons       []string
		}
	}
}

func (h *history) follow(e journal.Event) error {
	var event happening
	if err := e.Decode(&event); err != nil {
		return err
	}
	switch e.Kind {
	case journal.KindCall:
		return h.call(e.Seq, event)
	case journal.KindResult:
		if slices.ContainsFunc(h.commands, func(r ran) bool { return r.command == event.Summary }) {
			h.settle(e.Seq, "`"+event.Summary+"`", !event.Failed, event.Error, event.Worker)
		}
	case journal.KindProof:
		for _, gate := range event.Result.Gates {
			if gate.Verdict != "skipped" {
				h.settle(e.Seq, "gate "+gate.Name, gate.Verdict == "pass", strings.Join(gate.Reasons, "; "), event.Worker)
			}
		}
	case journal.KindCycle:
		for _, f := range h.failing {
			if event.From == "correction" && event.Note != "" {
				f.notes = append(f.notes, event.Note)
			}
		}
	}
	return nil
}

func (h *history) call(seq int64, event happening) error {
	if event.Outcome != "allow" || len(event.Decided) == 0 {
		return nil
	}
	var input struct {
		Call    struct{ Kind string }
		Effects struct{ Changes, Programs []string }
	}
	if err := json.Unmarshal(event.Decided[0].Input, &input); err != nil {
		return err
	}
	for _, f := range h.failing {
		f.edited = append(f.edited, input.Effects.Changes...)
	}
	// Looking around teaches nothing, and neither does driving uah.
	var detail struct{ Level int }
	_ = json.Unmarshal(event.Decided[0].Decision.Detail, &detail) // without one it counts as reading
	if input.Call.Kind == "shell" && detail.Level > 0 && !slices.Contains(input.Effects.Programs, "uah") {
		h.commands = append(h.commands, ran{seq, event.Summary, event.Worker})
	}
	return nil
}

func (h *history) settle(seq int64, what string, passed bool, why, worker string) {
	f := h.failing[what]
	if !passed && f == nil {
		h.failing[what] = &failure{seq: seq, why: why}
	}
	if !passed || f == nil {
		return
	}
	if delete(h.failing, what); len(f.edited)+len(f.notes) == 0 {
		return // it passed by itself, or by means that were not seen
	}
	edited := slices.Compact(slices.Sorted(slices.Values(f.edited)))
	text := fmt.Sprintf("When %s failed (%.500s), this fixed it: %.2000s", what, cmp.Or(f.why, "with no message"), strings.Join(f.notes, " "))
	if edited = edited[:min(len(edited), 20)]; len(edited) > 0 {
		text = strings.TrimSpace(text) + " changes to " + strings.Join(edited, ", ") + "."
	}
	h.fixes = append(h.fixes, Entry{
		Type: "error", Title: "Fixing " + what, Text: text, Entities: append(edited, strings.Trim(what, "`")),
		Provenance: Provenance{Worker: worker, Events: []int64{f.seq, seq}},
	})
}

// habits returns each repeated sequence once, however its loop is cut.
func (h *history) habits() (found []Entry) {
	seen := map[string][]int64{}
	for i := 0; i+sequenceLength <= len(h.commands) && len(found) < maxCandidates; i++ {
		set := map[string]bool{}
		var steps []string
		for _, r := range h.commands[i : i+sequenceLength] {
			set[r.command], steps = true, append(steps, r.command)
		}
		key, members := strings.Join(steps, "\n"), slices.Sorted(maps.Keys(set))
		if seen[key] = append(seen[key], h.commands[i].seq); len(set) < sequenceLength || len(seen[key]) != habit {
			continue
		}
		if !slices.ContainsFunc(found, func(e Entry) bool { return slices.Equal(e.Entities, members) }) {
			found = append(found, Entry{
				Type: "pattern", Title: "Run " + strings.Join(steps, ", then "), Entities: members,
				Text:       "These commands are run together, in this order:\n\n```sh\n" + key + "\n```",
				Provenance: Provenance{Worker: h.commands[i].worker, Events: seen[key]},
			})
		}
	}
	return found
}
