package checkout

import (
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/internal/git"
)

func (c *Checkout) checkedOut(submodule string) bool {
	_, err := os.Lstat(c.path(submodule + "/.git"))
	return err == nil
}

// fixedFolder returns the path that every match of a glob starts with, or "" if there is none.
func fixedFolder(glob string) string {
	folder, _ := doublestar.SplitPattern(glob + "/*")
	if folder == "." {
		return ""
	}
	return folder
}

func within(name, folder string) bool { return name == folder || strings.HasPrefix(name, folder+"/") }

// Enters reports whether a glob starts with a folder's own name, so that it matches nothing outside.
func Enters(globs []string, folder string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return within(fixedFolder(glob), folder) })
}

// Names reports whether a glob enters a folder, or starts with the name of one above it and could match inside.
func Names(globs []string, folder string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return fixedFolder(glob) != "" && Reaches([]string{glob}, folder) })
}

// Reaches reports whether a glob could match something inside a folder. In doubt, it says yes.
func Reaches(globs []string, folder string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		fixed := fixedFolder(glob)
		if within(fixed, folder) {
			return true
		}
		if fixed != "" && !within(folder, fixed) {
			return false
		}
		if strings.Contains(glob, "**") || strings.Contains(glob, "{") {
			return true
		}
		patterns, names := strings.Split(glob, "/"), strings.Split(folder, "/")
		depth := min(len(patterns), len(names))
		return doublestar.MatchUnvalidated(strings.Join(patterns[:depth], "/"), strings.Join(names[:depth], "/"))
	})
}

// SubmoduleFiles lists the plain files of a submodule that is checked out, from this repository's root.
func (c *Checkout) SubmoduleFiles(ctx context.Context, submodule string) ([]string, error) {
	out, err := git.Git{Root: c.path(submodule), Env: []string{git.Offline}}.Run(ctx, nil, "ls-files", "-z", "--recurse-submodules")
	var names []string
	for _, name := range git.Records(out) {
		if info, err := os.Lstat(c.path(submodule + "/" + name)); err == nil && info.Mode().IsRegular() {
			names = append(names, submodule+"/"+name)
		}
	}
	return names, err
}

// Inner is what has changed inside submodules. Its paths are from this repository's root.
type Inner struct {
	Changes []tree.Change
	// Unknown lists the changed paths that hold files which could not be compared,
	// such as a submodule that is not checked out, or that lacks its earlier commit.
	Unknown []string
}

// Inside compares with base the submodules that the globs could reach, uncommitted edits included.
// changes is how this repository itself differs from base.
func (c *Checkout) Inside(ctx context.Context, base string, changes []tree.Change, globs []string) Inner {
	var inner Inner
	compared := map[string]bool{}
	reached := map[string]bool{}
	for _, file := range c.Snapshot.Files {
		if !file.Submodule() || !Reaches(globs, file.Path) {
			continue
		}
		reached[file.Path] = true
		if found, err := c.compareSubmodule(ctx, base, file.Path); err == nil {
			compared[file.Path] = true
			inner.Changes = append(inner.Changes, found.Changes...)
			inner.Unknown = append(inner.Unknown, found.Unknown...)
		}
	}
	for _, change := range changes {
		// A submodule that is gone, or a link to a folder, looks like any file until a glob goes on past it.
		passed := slices.ContainsFunc(globs, func(glob string) bool {
			return glob != change.Path && Enters([]string{glob}, change.Path)
		})
		if !compared[change.Path] && (reached[change.Path] || passed) {
			inner.Unknown = append(inner.Unknown, change.Path)
		}
	}
	return inner
}

func (c *Checkout) compareSubmodule(ctx context.Context, base, submodule string) (Inner, error) {
	repo, err := tree.Find(c.path(submodule))
	if err != nil || repo.Root != c.path(submodule) {
		return Inner{}, errors.New("it is not checked out")
	}
	own, err := git.Foreign(ctx, repo.Root)
	if err != nil {
		return Inner{}, err
	}
	// If the base lacks the submodule, all its files count as added.
	var before string
	if base != "" {
		before, err = git.Git{Root: c.Repo.Root}.Lookup(ctx, "rev-parse", "--quiet", "--verify", base+":"+submodule)
	}
	if before == "" && err == nil {
		before, err = own.Line(ctx, "hash-object", "-t", "tree", "--stdin")
	}
	if err != nil {
		return Inner{}, err
	}
	committed, err := own.Run(ctx, nil, "diff-tree", "-r", "-z", "--raw", "--no-renames", "--ignore-submodules=none", before, "HEAD", "--")
	if err != nil {
		return Inner{}, err
	}
	edited, err := own.Run(ctx, nil, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=dirty")
	if err != nil {
		return Inner{}, err
	}
	return readInner(submodule, committed, edited), nil
}

// readInner joins git's raw diff of a submodule's commits with the status of its worktree.
func readInner(submodule string, committed, edited []byte) Inner {
	var inner Inner
	kinds := map[string]string{}
	kindOf := func(status string) string {
		switch {
		case strings.Contains(status, "D"):
			return "deleted"
		case strings.ContainsAny(status, "A?"):
			return "added"
		}
		return "modified"
	}
	for pair := range slices.Chunk(git.Records(committed), 2) {
		name := submodule + "/" + pair[1]
		fields := strings.Fields(strings.TrimPrefix(pair[0], ":"))
		kinds[name] = kindOf(fields[4])
		if (tree.File{Mode: fields[0]}).Submodule() || (tree.File{Mode: fields[1]}).Submodule() {
			inner.Unknown = append(inner.Unknown, name)
		}
	}
	for _, record := range git.Records(edited) {
		kinds[submodule+"/"+strings.TrimSuffix(record[3:], "/")] = kindOf(record[:2])
	}
	for _, name := range slices.Sorted(maps.Keys(kinds)) {
		inner.Changes = append(inner.Changes, tree.Change{Path: name, Kind: kinds[name]})
	}
	return inner
}
