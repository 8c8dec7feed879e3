package engine

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/universal-agent-harness/uah/engine/internal/fleet"
)

// Pulled is how the pull of one policy source went.
type Pulled = fleet.Pulled

// systemDir holds the floor of every repository on this machine, as profile.cue, .yaml or .json.
var systemDir = func() string {
	if runtime.GOOS == "windows" {
		return filepath.Join(cmp.Or(os.Getenv("ProgramData"), `C:\ProgramData`), "uah")
	}
	return "/etc/uah"
}()

func (w *Worktree) fleet(fsys fs.FS, floor string) (fleet.Member, error) {
	member := fleet.Member{Repo: w.Repo, Files: fsys, Cache: func() (string, error) {
		dir, err := UserStateDir()
		return filepath.Join(dir, "policies"), err
	}}
	entries, err := fs.ReadDir(fsys, filepath.ToSlash(systemDir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return member, err
	}
	for _, entry := range entries {
		switch entry.Name() {
		case "profile.cue", "profile.yaml", "profile.yml", "profile.json":
			member.Floors = append(member.Floors, filepath.Join(systemDir, entry.Name()))
		}
	}
	if floor != "" {
		member.Floors = append(member.Floors, floor)
	}
	return member, nil
}

// PullPolicies fetches, verifies and caches each policy source of the profile and its floors.
func (w *Worktree) PullPolicies(ctx context.Context, floor string) ([]Pulled, error) {
	member, err := w.fleet(&watchedFiles{root: w.Repo.Root}, floor)
	if err != nil {
		return nil, err
	}
	return member.Pull(ctx, false)
}

// refreshPolicies pulls the sources that are due. One that fails keeps its last good bundle.
func (w *Worktree) refreshPolicies(ctx context.Context, fsys fs.FS, floor string) (pulled []Pulled) {
	if member, err := w.fleet(fsys, floor); err == nil {
		pulled, _ = member.Pull(ctx, true) // reading the rules reports a broken profile
	}
	return pulled
}

// KeepPoliciesFresh pulls sources as they fall due, until ctx ends, so that no decision waits on the network.
func (w *Worktree) KeepPoliciesFresh(ctx context.Context) {
	for ctx.Err() == nil {
		wait := time.Minute
		w.refreshPolicies(ctx, &watchedFiles{root: w.Repo.Root}, "")
		if rules, err := w.Rules(); err == nil {
			for _, source := range rules.Profile.Policies.Sources {
				wait = max(time.Second, min(wait, source.Refresh.Duration))
			}
		}
		select {
		case <-ctx.Done():
		case <-time.After(wait):
		}
	}
}
