package assets

import (
	"context"
	"slices"

	"github.com/universal-agent-harness/uah/cue"
)

// Search is [Open] and [Library.Search] in one. Looking at every file takes as long as all
// the rest, so the index is searched meanwhile, and the answer kept only if no file has changed.
func Search(ctx context.Context, root, state string, settings func() (cue.Assets, Sources, error), query Query) (answer Answer, err error) {
	own := make(chan inventory, 1)
	go func() { own <- newLibraryAt(root, state, cue.Assets{}).ownInventory() }()
	config, sources, err := settings()
	if err != nil {
		return Answer{}, err
	}
	l := newLibraryAt(root, state, config)
	l.takeCopies(sources)
	answer, searched := l.searchAsIndexed(ctx, query)
	found := l.withLibraries(<-own)
	if searched == found.fingerprint() {
		answer.Skipped = slices.Concat(found.problems, l.Skipped)
		return answer, nil
	}
	if err := l.open(ctx, found); err != nil {
		return Answer{}, err
	}
	defer l.Close()
	answer, err = l.Search(ctx, query)
	answer.Skipped = l.Skipped
	return answer, err
}

// searchAsIndexed returns the fingerprint of the files that its answer holds for, or "".
func (l *Library) searchAsIndexed(ctx context.Context, query Query) (Answer, string) {
	// An endpoint must not be asked twice, or be sent what has since been removed.
	if l.config.Embeddings != nil || l.attach(l.indexAddress()) != nil {
		return Answer{}, ""
	}
	defer l.Close()
	fingerprint, err := l.derived(ctx, "fingerprint")
	if err != nil || l.db.QueryRowContext(ctx, "SELECT count(*) FROM assets").Scan(&l.size) != nil || l.noteUnreadable(ctx) != nil {
		return Answer{}, ""
	}
	answer, err := l.Search(ctx, query)
	if err != nil {
		return Answer{}, ""
	}
	return answer, string(fingerprint)
}
