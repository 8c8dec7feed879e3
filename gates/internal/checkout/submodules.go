package checkout

import (
	"context"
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
func (c *Checkout) Inside(ctx context.Context, base string, globs []string) (Inner, error) {
	var inner Inner
	files, err := c.Snapshot.ChangedFiles(ctx, base)
	for _, file := range files {
		if file.Within != "" && Reaches(globs, file.Within) {
			inner.Changes = append(inner.Changes, tree.Change{Path: file.Path, Kind: file.Kind})
		}
		// A link to a folder looks like any file until a glob goes on past it.
		passed := slices.ContainsFunc(globs, func(glob string) bool { return strings.HasPrefix(glob, file.Path+"/") })
		if passed || file.Unknown && Reaches(globs, file.Path) {
			inner.Unknown = append(inner.Unknown, file.Path)
		}
	}
	return inner, err
}
