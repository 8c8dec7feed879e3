package effects

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// nameFilter keeps the files that fit an included glob, if there is any, and no excluded one.
// It errs towards keeping a file: a glob includes in any case, and excludes only in its own.
func nameFilter(include, exclude []string) func(string, bool) bool {
	return func(name string, isDir bool) bool {
		included := func(glob string) bool {
			return !known(glob) || fitsPath(strings.ToLower(glob), strings.ToLower(name))
		}
		if isDir || len(include) > 0 && !slices.ContainsFunc(include, included) {
			return false
		}
		return !slices.ContainsFunc(exclude, func(glob string) bool {
			return fitsPath(glob, name) || fitsPath(strings.TrimSuffix(glob, "/")+"/**", name)
		})
	}
}

// fitsPath reports whether a glob fits the end of an absolute path.
func fitsPath(glob, name string) bool {
	glob = strings.TrimPrefix(strings.TrimPrefix(glob, "./"), "/")
	if !strings.Contains(glob, "/") {
		return fitsGlob(glob, path.Base(name))
	}
	return fitsGlob("**/"+glob, strings.TrimPrefix(name, "/"))
}

func fitsGlob(glob, name string) bool {
	ok, _ := doublestar.Match(glob, name) // A malformed pattern matches nothing.
	return ok
}

// splitGlobs reads the glob of a runtime's search tool, where one text may hold several:
// Claude Code splits it at blanks, and at commas unless it has braces.
func splitGlobs(text string) (globs []string) {
	for part := range strings.FieldsSeq(text) {
		if globs = append(globs, part); strings.Contains(part, ",") && !strings.Contains(part, "{") {
			globs = append(globs[:len(globs)-1], strings.FieldsFunc(part, func(r rune) bool { return r == ',' })...)
		}
	}
	if whole := strings.TrimSpace(text); len(globs) > 1 && whole[0] != '!' {
		globs = slices.Insert(globs, 0, whole) // Other runtimes take it as one, such as "{a, b}".
	}
	return globs
}
