package provenance

import (
	"context"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/internal/git"
)

// History is a range of commits, and what keeps it from being the whole story.
type History struct {
	// Commits are newest first.
	Commits []Commit `json:"commits"`
	// Shallow is true if the range reaches the place where a shallow clone was cut.
	Shallow bool `json:"shallow"`
	// NoNotes is true if the clone has no [Ref]: it was never fetched, or nobody has recorded anything.
	NoNotes bool `json:"no_notes"`
}

// Read returns the commits that the revisions name, as they do for git log, each with its origin and its records.
func Read(ctx context.Context, root string, trust Trust, revisions ...string) (History, error) {
	commits, err := List(ctx, root, []string{"--topo-order"}, revisions...)
	if err != nil {
		return History{}, err
	}
	return withRecords(ctx, root, trust, commits)
}

func withRecords(ctx context.Context, root string, trust Trust, commits []Commit) (History, error) {
	history := History{Commits: commits}
	cut, err := cutCommits(ctx, root)
	if err != nil {
		return History{}, err
	}
	listed := map[string]*Commit{}
	for i := range commits {
		commit := &commits[i]
		if listed[commit.ID] = commit; slices.Contains(cut, commit.ID) {
			// It only seems to add every file.
			history.Shallow, commit.Paths, commit.Changes = true, []string{}, nil
		}
	}
	tip, err := git.Git{Root: root}.Lookup(ctx, "rev-parse", "--quiet", "--verify", Ref)
	if history.NoNotes = tip == ""; err != nil || history.NoNotes {
		return history, err
	}
	earlier, err := ancestors(ctx, root, listed)
	if err != nil {
		return History{}, err
	}
	all, err := readNotes(ctx, root, Ref, func(commit string) bool { return !earlier[commit] })
	if err != nil {
		return History{}, err
	}
	m := newMatcher(trust)
	for _, id := range slices.Sorted(maps.Keys(all.lines)) {
		for _, line := range distinct(all.lines[id]) {
			s := parse(line)
			original := s.record.Commit
			m.take(s, listed[id], listed[original] == nil && !earlier[original])
		}
	}
	if err := m.match(ctx, root, commits); err != nil {
		return History{}, err
	}
	for i, commit := range commits {
		if slices.ContainsFunc(commit.Records, func(f Found) bool { return f.Status == Verified }) {
			commits[i].Origin = Agent
		}
	}
	return history, nil
}

// cutCommits lists the commits whose parents a shallow clone lacks.
func cutCommits(ctx context.Context, root string) ([]string, error) {
	file, err := git.Git{Root: root}.Line(ctx, "rev-parse", "--path-format=absolute", "--git-path", "shallow")
	list, _ := os.ReadFile(file) // a whole clone has none
	return strings.Fields(string(list)), err
}

// ancestors returns the commits that the listed ones descend from, and that are not listed.
func ancestors(ctx context.Context, root string, listed map[string]*Commit) (map[string]bool, error) {
	var parents []byte
	for _, commit := range listed {
		for _, parent := range commit.Parents {
			if listed[parent] == nil {
				parents = append(parents, parent+"\n"...)
			}
		}
	}
	if parents == nil {
		return nil, nil
	}
	out, err := git.Git{Root: root}.Run(ctx, parents, "rev-list", "--stdin")
	earlier := map[string]bool{}
	for id := range strings.FieldsSeq(string(out)) {
		earlier[id] = listed[id] == nil
	}
	return earlier, err
}
