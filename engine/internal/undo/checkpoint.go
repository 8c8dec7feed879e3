package undo

import (
	"cmp"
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
		room := u.Limits.MaxSizeMB * megabyte
		for _, name := range names {
			version, k, err := u.look(Path(name), func(string) bool { return room > 0 })
			if err != nil {
				return err
			}
			if u.Used, room = u.Used+k.written, room-k.written; version.hasContent() && !k.copied {
				version.Uncovered = NoRoom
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
// It only reads the store, so it takes no lock.
func (s Store) Restore(ctx context.Context, checkpoint Checkpoint) (restored []string, left []Left, err error) {
	if checkpoint.Version > formatVersion {
		return nil, nil, fmt.Errorf("the checkpoint has format version %d, and this uah knows version %d: upgrade uah", checkpoint.Version, formatVersion)
	}
	p := &planner{Store: s, Plan: &Plan{}}
	for _, name := range slices.Sorted(maps.Keys(checkpoint.Files)) {
		place, was := Place{Files, name}, checkpoint.Files[name]
		now, err := p.current(ctx, place)
		switch reason := cmp.Or(was.Uncovered, now.Uncovered); {
		case err != nil:
			return nil, nil, err
		case reason == "":
			p.Steps = append(p.Steps, Step{Change: Change{Place: place, Before: now, After: was}})
		case was != now && was.Uncovered != Nested:
			p.leave(place, "it is "+string(reason), false)
		}
	}
	if err := p.check(ctx); err != nil {
		return nil, nil, err
	}
	for _, step := range p.Steps {
		restored = append(restored, string(step.Path))
	}
	return restored, p.Left, s.applyToFiles(ctx, p.Steps)
}

// Uncommitted lists, sorted, the files that differ from HEAD or that git does not track. It hashes no untracked file.
func (s Store) Uncommitted(ctx context.Context) (names []string, err error) {
	files, err := s.status(ctx, s.Repo.Root, nil, true)
	for _, file := range files {
		if !file.isIgnored {
			names = append(names, string(file.path))
		}
	}
	slices.Sort(names)
	return slices.Compact(names), err
}
