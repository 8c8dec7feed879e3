package install

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/universal-agent-harness/uah/cmd/internal/runtimes"
	"github.com/universal-agent-harness/uah/plugins/sdk"
)

const manifestVersion = 1

// manifest records what uah added in one site, so that it can tell its own from the user's.
type manifest struct {
	Version int `json:"version"`
	facts
	// Folders are those that uah created.
	Folders []string           `json:"folders,omitempty"`
	Files   map[string]*record `json:"files"`
}

// facts are what "uah init" found or was told. They are kept so that every clone renders the same.
type facts struct {
	Runtimes   []string `json:"runtimes,omitempty"`
	Ecosystems []string `json:"ecosystems,omitempty"`
	// CI is "github" or "gitlab".
	CI string `json:"ci,omitempty"`
	// GitHooks is the folder of git hooks, if the repository commits them.
	GitHooks string `json:"git_hooks,omitempty"`
	// Ignored are the files to commit that git ignored.
	Ignored []string `json:"ignored,omitempty"`
	runtimes.Facts
}

type record struct {
	// Created is true if uah made the file, with Start in it.
	Created bool   `json:"created,omitempty"`
	Start   string `json:"start,omitempty"`
	// Made lists the containers that uah made for its settings.
	Made   [][]string `json:"made,omitempty"`
	Claims []*claim   `json:"parts"`
}

// claim is a part as it was written.
type claim struct {
	Kind   kind     `json:"kind"`
	At     []string `json:"at,omitempty"`
	Digest string   `json:"digest"`
	// For lists the worktrees that need it, in a site that several share.
	For []string `json:"for,omitempty"`
}

func (c *claim) sameSlot(p part) bool {
	whole := func(k kind) bool { return k == wholeFile || k == seed }
	return (c.Kind == p.kind || whole(c.Kind) && whole(p.kind)) && slices.Equal(c.At, p.entry.Path)
}

func parseManifest(name string, data []byte) (manifest, error) {
	var m manifest
	err := json.Unmarshal(sdk.Text(data), &m)
	if m.Version > manifestVersion {
		return m, fmt.Errorf("%s has format version %d, and this uah knows version %d: upgrade uah", name, m.Version, manifestVersion)
	}
	if err == nil && (m.Version < 1 || m.Files == nil) {
		err = fmt.Errorf("it needs %q and %q", "version", "files")
	}
	for path, r := range m.Files {
		if err == nil && (r == nil || slices.Contains(r.Claims, nil)) {
			err = fmt.Errorf("the record of %s is empty", path)
		}
	}
	if err != nil {
		return m, fmt.Errorf("%s is damaged: %w\nnext: restore it, for example with git", name, err)
	}
	return m, nil
}
