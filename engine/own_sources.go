package engine

import (
	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/engine/internal/assets"
)

func (w *Worktree) sources(profile cue.Profile) assets.Sources {
	return assets.SourcesOf(w.rooms().home, w.rooms().rules.Files(), func() (cue.Profile, error) { return profile, nil })
}

// Sources returns the MCP servers that the register names.
func (o ownWorktree) Sources() assets.Sources {
	return assets.SourcesOf(o.w.rooms().home, o.w.rooms().rules.Files(), o.w.Profile)
}
