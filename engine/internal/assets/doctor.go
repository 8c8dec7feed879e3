package assets

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"
)

// allAssets is every asset with its text, for the checks that compare them.
type allAssets struct {
	*Library
	assets []Asset
	bodies []string
	byName map[string]Asset
}

// Examine finds what would mislead a reader: unreadable, stale and duplicate
// assets, broken links, and links from current assets to history.
func (l *Library) Examine(ctx context.Context) ([]Problem, error) {
	all, err := l.load(ctx, "1")
	if err != nil {
		return nil, err
	}
	s := allAssets{Library: l, byName: map[string]Asset{}}
	problems := append([]Problem{}, l.Skipped...)
	for _, c := range all {
		f := l.file(c.Library, c.Path)
		_, body, err := read(f)
		if err != nil {
			problems = append(problems, unreadable(f, err))
			continue
		}
		s.assets, s.bodies, s.byName[c.place()] = append(s.assets, c.Asset), append(s.bodies, body), c.Asset
		if other, taken := s.byName[c.ID]; !taken || other.Status != current {
			s.byName[c.ID] = c.Asset
		}
	}
	for i, a := range s.assets {
		problems = slices.Concat(problems, s.staleness(a), s.linkProblems(a, s.bodies[i]))
	}
	problems = append(problems, s.duplicates()...)
	slices.SortFunc(problems, func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Message, b.Message))
	})
	return slices.Compact(problems), nil
}

func (s allAssets) staleness(a Asset) []Problem {
	due := s.today.AddDate(0, 0, -s.config.StaleAfterDays).Format(time.DateOnly)
	switch {
	case a.Status == expired:
		return []Problem{{"stale", a.place(), fmt.Sprintf("it expired on %s: renew it, or prune it", cmp.Or(a.Expires, "its author's word"))}}
	case a.Status == current && a.Reviewed != "" && a.Reviewed < due:
		return []Problem{{"stale", a.place(), fmt.Sprintf("it was last reviewed on %s, over %d days ago", a.Reviewed, s.config.StaleAfterDays)}}
	}
	return nil
}

func (s allAssets) linkProblems(a Asset, body string) (problems []Problem) {
	add := func(rule, format string, args ...any) {
		problems = append(problems, Problem{rule, a.place(), fmt.Sprintf(format, args...)})
	}
	if _, ok := s.byName[a.SupersededBy]; a.SupersededBy != "" && !ok {
		add("broken-link", "it is superseded by %s, which does not exist", a.SupersededBy)
	}
	if a.Status != current {
		return problems
	}
	names := slices.Clone(a.Links)
	if !a.Fetched.IsZero() {
		body = "" // its links lead to no file here
	}
	for _, file := range linkedFiles(a.Path, body) {
		if _, err := os.Stat(s.file(a.Library, file).onDisk); err != nil {
			add("broken-link", "it links to %s, which does not exist", file)
		} else if _, ok := s.byName[placeIn(a.Library, file)]; ok {
			names = append(names, placeIn(a.Library, file))
		}
	}
	for _, name := range names {
		switch target, ok := s.byName[name]; {
		case !ok:
			add("broken-link", "it links to %s, which does not exist", name)
		case target.Status == current || target.SupersededBy == a.ID:
		case target.SupersededBy != "":
			add("superseded-link", "it links to %s, which %s has superseded", name, target.SupersededBy)
		default:
			add("superseded-link", "it links to %s, which is %s", name, target.Status)
		}
	}
	return problems
}

// markdownLink matches a link's target, or else code, in which links do not count.
const markdownLink = "(?s)```.*?```|`[^`\n]*`|\\]\\(<?([^)\\s>]+)"

// linkedFiles returns the files that a page's Markdown links name, from the root.
func linkedFiles(page, body string) (files []string) {
	if !strings.Contains(body, "](") {
		return nil
	}
	for _, m := range regexp.MustCompile(markdownLink).FindAllStringSubmatch(body, -1) {
		// An absolute path is a web site's, and so is one without an extension.
		if link, err := url.Parse(m[1]); err == nil && isLocal(link) && path.Ext(link.Path) != "" && path.Ext(link.Path) != ".html" {
			files = append(files, path.Join(path.Dir(page), link.Path))
		}
	}
	return files
}

func isLocal(link *url.URL) bool {
	return link.Scheme == "" && link.Host == "" && link.Path != "" && !path.IsAbs(link.Path)
}
