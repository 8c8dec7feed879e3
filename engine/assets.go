package engine

import (
	"context"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/engine/internal/assets"
)

// What a search of the worktree's skills, runbooks and docs takes and gives.
type (
	// Library searches, packs and tends assets.
	Library = assets.Library
	// AssetFilter says which assets may be offered.
	AssetFilter = assets.Filter
	// AssetQuery is what to look for.
	AssetQuery = assets.Query
	// DamagedArchive is the error for an archive of assets that does not match its hashes.
	DamagedArchive = assets.DamagedArchive
)

// Assets opens the worktree's assets as their files are now. The caller closes the library.
func (w *Worktree) Assets(ctx context.Context) (*Library, error) {
	profile, err := w.Profile()
	if err != nil {
		return nil, err
	}
	_ = w.makeStateDir() // without it the index is kept in memory
	return assets.Open(ctx, w.Repo.Root, w.statePath(), profile.Assets)
}

// SearchAssets is quicker than [Worktree.Assets] for one search.
func (w *Worktree) SearchAssets(ctx context.Context, query AssetQuery) (assets.Answer, error) {
	_ = w.makeStateDir() // without it the index is kept in memory
	return assets.Search(ctx, w.Repo.Root, w.statePath(), func() (cue.Assets, error) {
		profile, err := w.Profile()
		return profile.Assets, err
	}, query)
}

// injection is the pack that the profile wants at a session's start. It is a help, so without it the session goes on.
func (w *Worktree) injection(ctx context.Context, from Caller) string {
	rules, err := w.RulesInForce(ctx)
	if err != nil || rules.Goal == nil || rules.Profile.Assets.Inject == "" {
		return ""
	}
	config := rules.Profile.Assets
	config.Embeddings = nil // no hook waits on the network
	library, err := assets.Open(ctx, w.Repo.Root, w.statePath(), config)
	if err != nil {
		return ""
	}
	defer library.Close()
	pack, err := library.Pack(ctx, AssetQuery{Text: rules.Goal.Outcome, Filter: AssetFilter{Runtime: from.Runtime}}, config.Inject, 0)
	if err != nil || pack.Abstained {
		return ""
	}
	return "\n\nThis repository's material on the goal:\n\n" + pack.Text
}
