package undo

import (
	"context"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/engine/internal/effects"
	"github.com/universal-agent-harness/uah/engine/internal/effects/places"
	"github.com/universal-agent-harness/uah/internal/paths"
)

// Facts is input.undo: how far a call can be taken back. policies/schema/tool/input.json describes each field.
type Facts struct {
	Snapshot  bool     `json:"snapshot"`
	Error     string   `json:"error,omitempty"`
	Own       []string `json:"own,omitempty"`
	Foreign   []string `json:"foreign,omitempty"`
	Lost      []string `json:"lost,omitempty"`
	Uncovered []string `json:"uncovered,omitempty"`
}

const (
	// maxNames bounds the paths that a shell line is remembered by, and maxListed those that are only for a message.
	maxNames  = 200
	maxListed = 20
)

var (
	// harmless are the kinds of fact that change no file of the worktree.
	harmless = strings.Fields("read query bookkeeping contact read-secret reveal-secret send-secret signal push push-shared collaborate upload registry proxy package-host")
	// byPath are the kinds whose subjects, unless a program's own words gave them, are among the call's writes.
	byPath = strings.Fields("edit configure lose-file draft-goal edit-rules edit-secret write-outside out-of-scope excluded-path frozen-file goal-risk")
)

// IntentOf works out from its effects what a call may change. It returns false for one that changes nothing here.
func IntentOf(call Call, e effects.Effects, fileTool bool) (Intent, bool) {
	intent := Intent{Call: call, Reach: Command, Undoes: e.Facts["undo"] != nil}
	for _, name := range slices.Concat(e.Writes, e.Reaches) {
		parts := strings.Split(name, "/")
		if places.IsAbs(name) || parts[0] == "~" || slices.Contains(parts, ".git") || parts[0] == paths.State {
			continue
		}
		// The last part of "dir/…" stands for names that are not known.
		if i := slices.IndexFunc(parts, func(part string) bool { return strings.HasSuffix(part, "…") }); i >= 0 && !fileTool {
			name = strings.Join(parts[:i], "/")
		}
		if intent.Writes = append(intent.Writes, Path(name)); name == "" || name == "." {
			intent.Reach = Script
		}
	}
	if fileTool {
		intent.Reach = Edit
		return intent, len(intent.Writes) > 0
	}
	if len(intent.Writes) > maxNames || intent.Reach == Script {
		intent.Reach, intent.Writes = Script, nil
	}
	if writesUnnamed(e) {
		intent.Reach = Script
	}
	return intent, intent.Reach == Script || len(intent.Writes) > 0
}

func writesUnnamed(e effects.Effects) bool {
	for kind := range e.Facts {
		if !slices.Contains(harmless, kind) && !slices.Contains(byPath, kind) {
			return true
		}
	}
	names := len(e.Writes)+len(e.Reaches) > 0
	for _, run := range e.Runs {
		if slices.ContainsFunc(run.Does, func(kind string) bool { return !slices.Contains(harmless, kind) && (kind != "edit" || !names) }) {
			return true
		}
	}
	return !names && len(e.Runs) == 0 && (e.Facts["edit"] != nil || e.Facts["configure"] != nil)
}

// Prepare takes the snapshot before a call, and gathers what the policies need to know of it.
// A snapshot that fails is a fact, not an error. It is nil then, and when undo is off.
func (s Store) Prepare(ctx context.Context, intent Intent, e effects.Effects) (Facts, *Snapshot) {
	var facts Facts
	var snapshot *Snapshot
	owner := &owner{Store: s, session: intent.Session}
	if s.Limits.Enabled {
		if taken, err := s.Begin(ctx, intent); err != nil {
			facts.Error = err.Error()
		} else {
			snapshot, facts.Snapshot = taken, taken.Complete
		}
	}
	// The session's own work may go only if it can be brought back.
	owner.known = facts.Snapshot && intent.Session.ID != ""
	owner.assess(ctx, &facts, e, snapshot.holds)
	if facts.Snapshot && snapshot.listing != nil && e.Facts["unknown-program"] != nil {
		facts.Uncovered = snapshot.uncovered()
	}
	return facts, snapshot
}

// Preview gives the facts that [Store.Prepare] would if the snapshot succeeded, and records nothing.
func (s Store) Preview(ctx context.Context, intent Intent, e effects.Effects) Facts {
	facts := Facts{Snapshot: s.Limits.Enabled}
	owner := &owner{Store: s, session: intent.Session, known: facts.Snapshot && intent.Session.ID != ""}
	owner.assess(ctx, &facts, e, func(name Path) bool {
		st, _ := s.stampInside(name)
		if !s.Limits.Enabled || s.excuse(name, st) != "" {
			return false
		}
		ignored, _ := s.matchIgnoreRules(ctx, []Path{name})
		return intent.Reach == Edit || !ignored[name]
	})
	return facts
}

// holds reports whether the snapshot can give back what is at the path. A nil one holds nothing.
func (s *Snapshot) holds(name Path) bool {
	if s == nil {
		return false
	}
	if s.listing == nil {
		version, seen := s.seen[name]
		return seen && version.Uncovered == ""
	}
	e := s.listing.root.find(name)
	return e != nil && e.uncovered == ""
}

// uncovered lists what the snapshot does not hold, apart from build output.
func (s *Snapshot) uncovered() (names []string) {
	s.listing.root.each("", func(name Path, e *entry) {
		if e.uncovered != "" && e.uncovered != Special && !isOutput(name, e.uncovered) {
			names = append(names, string(name))
		}
	})
	return names
}
