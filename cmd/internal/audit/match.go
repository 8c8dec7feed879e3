package audit

import (
	"bytes"
	"context"
	"crypto/sha256"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/universal-agent-harness/uah/evidence"
	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/internal/diffs"
	"github.com/universal-agent-harness/uah/internal/own"
)

// How a bundle relates to a commit.
const (
	exactTree = "exact tree"
	samePatch = "same patch"
	within    = "within"
)

// change is the code that a bundle is about.
type change struct {
	tree.Source
	time  time.Time
	paths []string
	// blobs tells a patch that gives exactly these files from one that only has the same lines.
	blobs [sha256.Size]byte
}

func changeOf(v *evidence.Report) *change {
	c := &change{Source: v.Statement.Source, time: v.Statement.Time, blobs: blobsOf(v.Contents.Files["changes.diff"])}
	for _, file := range v.Changes() {
		c.paths = append(c.paths, strings.Clone(file.Path))
	}
	c.paths = slices.Compact(c.paths)
	return c
}

func blobsOf(patch []byte) [sha256.Size]byte {
	var ids []byte
	for line := range bytes.Lines(patch) {
		if bytes.HasPrefix(line, []byte("index ")) {
			ids = append(ids, line...)
		}
	}
	return sha256.Sum256(ids)
}

// place is where in history a bundle's change may be.
type place struct {
	bundle int
	span   diffs.Span
	match  string
}

type cover struct {
	bundle int
	match  string
}

// matchBundles returns, for each commit, the bundles that speak for it, oldest first.
func (g *graph) matchBundles(ctx context.Context, bundles []Bundle) ([][]cover, error) {
	covers := make([][]cover, len(g.commits))
	if !slices.ContainsFunc(bundles, func(b Bundle) bool { return b.change != nil }) {
		return covers, nil
	}
	places, err := g.findPlaces(ctx, bundles)
	if err != nil {
		return nil, err
	}
	// A stable sort keeps an exact match before the same patch.
	slices.SortStableFunc(places, func(a, b place) int { return a.bundle - b.bundle })
	note := func(commit, bundle int, match string) {
		if last := len(covers[commit]) - 1; last < 0 || covers[commit][last].bundle != bundle {
			covers[commit] = append(covers[commit], cover{bundle, match})
		} else if covers[commit][last].match == within {
			covers[commit][last].match = match
		}
	}
	for _, p := range places {
		note(g.position[p.span.Commit], p.bundle, p.match)
		for _, commit := range g.between(ctx, p.span) {
			note(commit, p.bundle, within)
		}
	}
	return covers, nil
}

// findPlaces tries the cheap ways first, and looks for a rebased series only where those found nothing.
func (g *graph) findPlaces(ctx context.Context, bundles []Bundle) ([]place, error) {
	places := g.sameTrees(bundles)
	named, err := g.asNamed(ctx, bundles)
	if err != nil {
		return nil, err
	}
	search, err := g.newSearch(ctx, bundles)
	if err != nil {
		return nil, err
	}
	confirmed, err := g.confirm(ctx, bundles, append(named, search.singleCommits()...))
	if err != nil {
		return nil, err
	}
	places = append(places, confirmed...)
	confirmed, err = g.confirm(ctx, bundles, search.series(places))
	return append(places, confirmed...), err
}

// sameTrees lets only the oldest commit with a bundle's tree speak for the commits before it.
// A later one got there by a revert, and what it reverted was never checked.
func (g *graph) sameTrees(bundles []Bundle) (places []place) {
	byTree := map[string][]string{}
	for _, c := range slices.Backward(g.commits) {
		byTree[c.Tree] = append(byTree[c.Tree], c.ID)
	}
	for i, b := range bundles {
		if b.change == nil {
			continue
		}
		for n, id := range byTree[b.change.Tree] {
			span := diffs.Span{Commit: id}
			if n == 0 && b.change.PatchDigest != "" {
				span.Onto = b.change.Base
			}
			places = append(places, place{i, span, exactTree})
		}
	}
	return places
}

// asNamed proposes the commits that each bundle names itself, where a goal or a report keeps the trees from being equal.
func (g *graph) asNamed(ctx context.Context, bundles []Bundle) (places []place, err error) {
	var bases []string
	for i, b := range bundles {
		if b.change == nil || b.change.Base == "" {
			continue
		}
		if at, ok := g.position[b.change.Commit]; ok && g.commits[at].Tree != b.change.Tree {
			places = append(places, place{bundle: i, span: diffs.Span{Onto: b.change.Base, Commit: b.change.Commit}})
			bases = append(bases, b.change.Base)
		}
	}
	present, err := g.present(ctx, bases)
	return slices.DeleteFunc(places, func(p place) bool { return !present[p.span.Onto] }), err
}

// confirm keeps the proposed places whose patch is their bundle's.
func (g *graph) confirm(ctx context.Context, bundles []Bundle, proposed []place) (confirmed []place, err error) {
	// One run of git serves all the bundles that leave out the same files.
	groups := map[string]map[diffs.Span][]int{}
	for _, p := range proposed {
		key := strings.Join(bundles[p.bundle].change.LeftOut, "\x00")
		if groups[key] == nil {
			groups[key] = map[diffs.Span][]int{}
		}
		groups[key][p.span] = append(groups[key][p.span], p.bundle)
	}
	for _, group := range groups {
		spans := slices.Collect(maps.Keys(group))
		leftOut := bundles[group[spans[0]][0]].change.LeftOut
		err := g.repo.EachPatch(ctx, spans, leftOut, func(i int, patch []byte, digest string) {
			for _, bundle := range group[spans[i]] {
				if match := bundles[bundle].change.match(spans[i], patch, digest); match != "" {
					confirmed = append(confirmed, place{bundle, spans[i], match})
				}
			}
		}, own.Key{})
		if err != nil {
			return nil, err
		}
	}
	slices.SortFunc(confirmed, func(a, b place) int { return strings.Compare(a.match, b.match) })
	return confirmed, nil
}

func (c *change) match(span diffs.Span, patch []byte, digest string) string {
	switch {
	case digest != c.PatchDigest:
		return ""
	case span.Onto == c.Base && blobsOf(patch) == c.blobs:
		return exactTree
	}
	return samePatch
}
