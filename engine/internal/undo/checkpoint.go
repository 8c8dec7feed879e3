package undo

import (
	"context"
	"fmt"
	"maps"
	"slices"
)

// Checkpoint is some files as they were at one moment. Its contents stay in the store until [Store.Release].
type Checkpoint struct {
	Version int              `json:"version"`
	Files   map[Path]Version `json:"files"`
}

// Keep takes a checkpoint of files, and of the absence of those that are not there.
func (s Store) Keep(ctx context.Context, names []string) (Checkpoint, error) {
	checkpoint := Checkpoint{Version: formatVersion, Files: map[Path]Version{}}
	err := s.update(ctx, func(u update) error {
		var pins []byte
		for _, name := range names {
			version, err := u.keepNamed(Path(name))
			if err != nil {
				return err
			}
			if version.Kind == Folder {
				version.Uncovered = Nested // git lists no other folder
				if st, _ := u.stampInside(Path(name).join(".git")); !st.exists() {
					version = Version{}
				}
			}
			if checkpoint.Files[Path(name)] = version; version.hasContent() {
				pins = fmt.Appendln(pins, version.ID)
			}
		}
		return appendTo(u.path(pinnedFile), pins)
	})
	return checkpoint, err
}

// Release lets the contents of every checkpoint so far be pruned.
func (s Store) Release() error { return removeIfThere(s.path(pinnedFile)) }

// Holds reports whether the store has all the contents of a checkpoint.
func (s Store) Holds(checkpoint Checkpoint) bool {
	for _, version := range checkpoint.Files {
		if st, _ := stampOf(s.path(objectsDir, version.ID)); version.hasContent() && !st.exists() {
			return false
		}
	}
	return true
}

// Restore puts a checkpoint's files back, and returns those that it did. The caller has kept what is there now.
func (s Store) Restore(ctx context.Context, checkpoint Checkpoint) (restored []string, left []Left, err error) {
	if checkpoint.Version > formatVersion {
		return nil, nil, fmt.Errorf("the checkpoint has format version %d, and this uah knows version %d: upgrade uah", checkpoint.Version, formatVersion)
	}
	err = s.update(ctx, func(u update) error {
		p := &planner{update: u, Plan: &Plan{}}
		for _, name := range slices.Sorted(maps.Keys(checkpoint.Files)) {
			place, was := Place{Files, name}, checkpoint.Files[name]
			now, err := p.current(ctx, place)
			switch {
			case err != nil:
				return err
			case was == now && was.Uncovered != "":
			case was.Uncovered != "":
				p.leave(place, "it is "+string(was.Uncovered), false)
			case now.Uncovered != "":
				p.leave(place, "it is "+string(now.Uncovered), false)
			default:
				p.Steps = append(p.Steps, Step{Change: Change{Place: place, Before: now, After: was}})
			}
		}
		if err := p.check(ctx); err != nil {
			return err
		}
		for _, step := range p.Steps {
			restored = append(restored, string(step.Path))
		}
		left = p.Left
		return u.applyToFiles(ctx, p.Steps)
	})
	return restored, left, err
}
