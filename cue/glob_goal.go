package cue

import (
	"errors"
	"io/fs"
	"regexp"
	"slices"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/universal-agent-harness/uah/internal/own"
)

// A habit is another tool's way to write a pattern. In a glob it matches no file that anyone has.
type habit struct {
	pattern *regexp.Regexp
	advice  string
}

var habits = sync.OnceValue(func() []habit {
	const fromRoot = `write it from the repository's root, such as "src/**"`
	return []habit{
		{regexp.MustCompile(`^(~/|~$|[A-Za-z]:[/\\]|\$\{?[A-Z_]+\}?/|%\w+%[/\\]|:[(/!]|\w+://?)`), fromRoot},
		{regexp.MustCompile(`^['"‘“].*['"’”]$`), "the quotes are part of the pattern; take them out"},
		{regexp.MustCompile(`[!@+]\(|[?*]\([^)]*\||\([^)]*\|`), "write alternatives as {a,b}"},
		{regexp.MustCompile(`^\^|\$$|/\.\+|\\d[+*]`), "this is a regular expression; * matches within a folder, and ** across folders"},
		{regexp.MustCompile(`(^|/)\.\.\.$`), "write ** for all that is below a folder"},
		{regexp.MustCompile(`\{\w+\.\.\w+\}|\[\[:\w+:\]\]`), "write a range as [0-9] or {1,2,3}"},
		{regexp.MustCompile(`^[^{}\[]*(\*([,;|]| +\S*[/*])|[,;|] *\S*[/*])`), "give each pattern its own item in the list"},
		{regexp.MustCompile(`[\x{200b}-\x{200f}\x{feff}\n\t]`), "it holds a character that cannot be seen; type it again"},
	}
})

// checkPatterns refuses a goal's patterns that would protect nothing, unless a file has that very name.
func (g Goal) checkPatterns(fsys fs.FS, files sources) (faults []Error) {
	check := func(p place, globs Globs) {
		for i, pattern := range globs {
			found := slices.IndexFunc(habits(), func(h habit) bool { return h.pattern.MatchString(pattern) })
			if found >= 0 && !matchesAny(fsys, pattern) {
				faults = append(faults, files.fault(p.then(i), "%s: bad glob %q: %s", p.then(i), pattern, habits()[found].advice))
			}
		}
	}
	check(place{"scope", "include"}, g.Scope.Include)
	check(place{"scope", "exclude"}, g.Scope.Exclude)
	check(place{"frozen"}, g.Frozen)
	for i, risk := range g.Risks {
		check(place{"risks", i, "paths"}, risk.Paths)
	}
	return faults
}

// Unmatched lists the patterns that should protect files and match none today. Such a
// pattern is either for files to come or mistyped, and only a person can tell which.
func (g Goal) Unmatched(worktree fs.FS, _ own.Key) []string {
	protecting := slices.Concat(g.Scope.Exclude, g.Frozen)
	for _, risk := range g.Risks {
		protecting = append(protecting, risk.Paths...)
	}
	return slices.DeleteFunc(protecting, func(pattern string) bool { return matchesAny(worktree, pattern) })
}

var errMatched = errors.New("a file matches")

func matchesAny(fsys fs.FS, pattern string) bool {
	return slices.ContainsFunc(Globs{pattern}.Readings(own.Key{}), func(reading string) bool {
		err := doublestar.GlobWalk(fsys, reading, func(string, fs.DirEntry) error { return errMatched }, doublestar.WithNoFollow())
		return errors.Is(err, errMatched)
	})
}
