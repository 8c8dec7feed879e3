package rules

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"time"

	"github.com/universal-agent-harness/uah/engine/internal/fleet"
	"github.com/universal-agent-harness/uah/internal/paths"
)

// SystemDir holds the floor of every repository on this machine, as profile.cue, .yaml or .json.
var SystemDir = paths.System()

func (l *Loader) member(fsys fs.FS, floor string) (fleet.Member, error) {
	member := fleet.Member{Repo: l.home.Repo, Files: fsys, Cache: func() (string, error) {
		return paths.UserState(paths.Policies)
	}}
	entries, err := fs.ReadDir(fsys, filepath.ToSlash(SystemDir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return member, err
	}
	for _, entry := range entries {
		switch entry.Name() {
		case "profile.cue", "profile.yaml", "profile.yml", "profile.json":
			member.Floors = append(member.Floors, filepath.Join(SystemDir, entry.Name()))
		}
	}
	if floor != "" {
		member.Floors = append(member.Floors, floor)
	}
	return member, nil
}

// Pull fetches, verifies and caches each policy source of the profile and its floors.
func (l *Loader) Pull(ctx context.Context, floor string) ([]fleet.Pulled, error) {
	member, err := l.member(l.Files(), floor)
	if err != nil {
		return nil, err
	}
	return member.Pull(ctx, false)
}

// pullDue pulls the sources that are due. One that fails keeps its last good bundle.
func (l *Loader) pullDue(ctx context.Context, fsys fs.FS, floor string) (pulled []fleet.Pulled) {
	if member, err := l.member(fsys, floor); err == nil {
		pulled, _ = member.Pull(ctx, true) // reading the rules reports a broken profile
	}
	return pulled
}

// KeepFresh pulls sources as they fall due, until ctx ends, so that no decision waits on the network.
func (l *Loader) KeepFresh(ctx context.Context) {
	for ctx.Err() == nil {
		wait := time.Minute
		l.pullDue(ctx, l.Files(), "")
		if rules, err := l.Current(); err == nil {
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
