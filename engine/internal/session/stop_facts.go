package session

import (
	"context"
	"slices"

	"github.com/universal-agent-harness/uah/engine/internal/cycle"
	"github.com/universal-agent-harness/uah/engine/internal/home"
	"github.com/universal-agent-harness/uah/engine/internal/rules"
	"github.com/universal-agent-harness/uah/engine/internal/undo"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/policies"
)

// stopFacts is the input of package uah.stop. policies/schema/stop/input.json explains each field.
type stopFacts struct {
	Goal         string            `json:"goal"`
	Runtime      string            `json:"runtime"`
	Mode         string            `json:"mode"`
	Tree         string            `json:"tree"`
	Changed      int               `json:"changed"`
	Code         int               `json:"code"`
	StartLost    bool              `json:"start_lost"`
	Frozen       []string          `json:"frozen"`
	OutOfScope   []string          `json:"out_of_scope"`
	Gates        map[string]string `json:"gates"`
	FailedBefore []string          `json:"failed_before"`
	Hidden       *hiddenTests      `json:"hidden_tests,omitempty"`
	Attempt      attemptFacts      `json:"attempt"`
	Worktree     string            `json:"worktree,omitempty"`

	// root is empty for the worktree where the session began.
	root string
}

type attemptFacts struct {
	Refusable   bool `json:"refusable"`
	TreeRefused bool `json:"tree_refused"`
	Refusals    int  `json:"refusals"`
}

// stopFacts looks at the worktree where the session began, and at each other that it has worked in and that is still there.
func (s *Sessions) stopFacts(ctx context.Context, from Caller, attempt Attempt, summary Summary, inForce *rules.Rules) ([]stopFacts, error) {
	j, err := s.Home.Journal(ctx)
	if err != nil {
		return nil, err
	}
	start, err := s.beginningOf(ctx, j.Reader, summary)
	if err != nil {
		return nil, err
	}
	if state, err := s.Cycle.State(ctx); err == nil && state.Live() {
		start.Commit, start.lost = state.Origin.Commit, false
	}
	repos, starts := []tree.Repo{s.Home.Repo}, []beginning{start}
	visited, err := visits(ctx, j.Reader, summary.ID)
	if err != nil {
		return nil, err
	}
	for _, v := range visited {
		// One that has since got a goal of its own is under that one. Under confinement, a script could have written it.
		if repo, present := s.open(v); present && (inForce.Profile.Confines() || s.Cycle.Reaches(ctx, repo)) {
			repos, starts = append(repos, repo), append(starts, v.beginning(ctx, repo))
		}
	}
	all := make([]stopFacts, len(repos))
	for i, repo := range repos {
		if all[i], err = s.factsIn(ctx, j.Reader, from, repo, starts[i], inForce); err != nil {
			return nil, err
		}
		if all[i].Attempt, err = all[i].attempt(ctx, j.Reader, from, attempt); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(all, func(facts stopFacts) bool { return facts.Changed == 0 && !facts.StartLost }), nil
}

func (s *Sessions) factsIn(ctx context.Context, r journal.Reader, from Caller, repo tree.Repo, start beginning, inForce *rules.Rules) (stopFacts, error) {
	facts := stopFacts{Runtime: from.Runtime, Mode: inForce.Profile.Permissions.Mode, Frozen: []string{}, OutOfScope: []string{}}
	work, err := s.survey(ctx, repo, inForce.Profile, start.Commit)
	if err != nil {
		return facts, err
	}
	facts.Tree, facts.StartLost = work.tree, start.lost
	inherited := func(file tree.ChangedFile) bool { return start.inherited[markOf(file.File)] }
	work.changed = slices.DeleteFunc(work.changed, func(file tree.ChangedFile) bool { return file.Loose && inherited(file) })
	own := slices.DeleteFunc(slices.Clone(work.changed), inherited)
	if inForce.Goal != nil {
		facts.Goal = inForce.Goal.ID
		facts.addStrays(inForce, own)
	} else if !start.unrecorded {
		own = changedByCalls(repo, from, own)
	}
	if facts.Changed = len(own); repo != s.Home.Repo {
		facts.Worktree, facts.root = home.WorktreeID(repo), repo.Root
	} else if inForce.Goal != nil {
		facts.Changed = len(work.changed) // all the work towards a goal needs a proof, whoever did it
	}
	for _, file := range own {
		if !cycle.IsDoc(inForce.Profile.Cycle.Docs, file.Path) {
			facts.Code++
		}
	}
	if err = facts.addGates(ctx, r, inForce.Profile, work, start.Tree); err == nil && facts.Hidden != nil {
		err = facts.Hidden.noteReported(ctx, r, from)
	}
	return facts, err
}

func (f *stopFacts) addStrays(inForce *rules.Rules, files []tree.ChangedFile) {
	for _, file := range files {
		switch {
		case len(f.Frozen)+len(f.OutOfScope) == maxStrays:
			return
		case inForce.Goal.Frozen.Match(file.Path) || file.MayHold(inForce.Goal.Frozen):
			f.Frozen = append(f.Frozen, file.Path)
		case rules.IsStray(inForce, file):
			f.OutOfScope = append(f.OutOfScope, file.Path)
		}
	}
}

// changedByCalls leaves out what somebody else changed between the session's calls, where its snapshots tell.
func changedByCalls(repo tree.Repo, from Caller, files []tree.ChangedFile) []tree.ChangedFile {
	points, err := undo.Of(repo).Points(undo.Session{Runtime: from.Runtime, ID: from.Session})
	if err != nil || len(points) == 0 {
		return files
	}
	own := map[string]bool{}
	for _, change := range undo.ChangedFiles(points...) {
		own[string(change.Path)] = true
	}
	// Snapshots do not cover submodules.
	return slices.DeleteFunc(files, func(file tree.ChangedFile) bool { return !own[file.Path] && file.Within == "" })
}

// attempt finds out how often the agent has been sent back already.
func (f *stopFacts) attempt(ctx context.Context, r journal.Reader, from Caller, attempt Attempt) (facts attemptFacts, err error) {
	facts.Refusable = attempt.Refusable
	_, facts.TreeRefused, err = newestStop(ctx, r, f.Tree, func(s journal.Stop) bool { return s.Goal == f.Goal && s.Outcome == policies.Deny })
	if err != nil || !attempt.Again {
		return facts, err
	}
	last, _, err := newestStop(ctx, r, "", func(s journal.Stop) bool { return s.Session == from.Session })
	facts.Refusals = last.InARow
	return facts, err
}

func newestStop(ctx context.Context, r journal.Reader, tree string, wanted func(journal.Stop) bool) (journal.Stop, bool, error) {
	for e, err := range r.Events(ctx, journal.Filter{Kinds: []string{journal.KindStop}, Key: tree, Newest: true, Limit: lookBack}) {
		var stop journal.Stop
		if err == nil {
			err = e.Decode(&stop)
		}
		if err != nil || wanted(stop) {
			return stop, err == nil, err
		}
	}
	return journal.Stop{}, false, nil
}
