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
	_ = w.rooms().home.Create() // without it the index is kept in memory
	return assets.Open(ctx, w.Repo.Root, w.rooms().home.Path(), profile.Assets, w.sources(profile))
}

// SearchAssets is quicker than [Worktree.Assets] for one search.
func (w *Worktree) SearchAssets(ctx context.Context, query AssetQuery) (assets.Answer, error) {
	_ = w.rooms().home.Create() // without it the index is kept in memory
	return assets.Search(ctx, w.Repo.Root, w.rooms().home.Path(), func() (cue.Assets, assets.Sources, error) {
		profile, err := w.Profile()
		return profile.Assets, w.sources(profile), err
	}, query)
}
