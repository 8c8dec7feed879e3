package audit

import (
	"context"
	"hash/maphash"
	"slices"
	"time"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/internal/diffs"
	"github.com/universal-agent-harness/uah/internal/paths"
)

// These keep the search linear. docs/audit.md gives them. A bundle that they hide leaves its commits unchecked.
const (
	// maxSeries is how many commits a rebased change may have, and maxTries at how many places it is looked for.
	maxSeries = 100
	maxTries  = 100
	// clockSlack allows for a forge's clock being behind the signer's.
	clockSlack = 24 * time.Hour
)

// search proposes places for bundles by the names of the files that they change, which is far cheaper than a patch.
type search struct {
	*graph
	bundles []Bundle
	// files is what each commit changes in its first parent.
	files [][]diffs.File
	// byKey holds the bundles under the sum of their paths' hashes.
	byKey map[uint64][]int

	seed    maphash.Seed
	ignored cue.Globs
	hashes  map[string]uint64
}

func (g *graph) newSearch(ctx context.Context, bundles []Bundle) (_ *search, err error) {
	s := &search{
		graph: g, bundles: bundles, byKey: map[uint64][]int{}, seed: maphash.MakeSeed(), hashes: map[string]uint64{},
		ignored: cue.Globs{cue.Dir + "/goal.*", paths.State},
	}
	for _, b := range bundles {
		if b.change != nil {
			s.ignored = append(s.ignored, b.change.LeftOut...)
		}
	}
	slices.Sort(s.ignored)
	s.ignored = slices.Compact(s.ignored)
	for i, b := range bundles {
		if b.change == nil || b.change.PatchDigest == "" {
			continue
		}
		var key uint64
		for _, name := range b.change.paths {
			key += s.hash(name)
		}
		s.byKey[key] = append(s.byKey[key], i)
	}
	spans := make([]diffs.Span, len(g.commits))
	for i, c := range g.commits {
		spans[i] = diffs.Span{Onto: g.firstParent(i), Commit: c.ID}
	}
	s.files, err = diffs.Files(ctx, g.repo.Root, spans)
	return s, err
}

// hash is 0 for a file that some bundle leaves out, so that it makes no difference to a key.
func (s *search) hash(name string) uint64 {
	hash, known := s.hashes[name]
	if !known {
		if !s.ignored.Match(name) {
			hash = maphash.String(s.seed, name)
		}
		s.hashes[name] = hash
	}
	return hash
}

// singleCommits proposes each commit that may be a whole change: a squash, a merge or a cherry-pick.
func (s *search) singleCommits() (places []place) {
	for i, c := range s.commits {
		var key uint64
		for _, file := range s.files[i] {
			key += s.hash(file.Path)
		}
		for _, bundle := range s.byKey[key] {
			places = append(places, place{bundle: bundle, span: diffs.Span{Onto: s.firstParent(i), Commit: c.ID}})
		}
	}
	return places
}

// series proposes runs of commits for the bundles that have no place yet. A rebase is later than the check that it outdates.
func (s *search) series(found []place) (places []place) {
	tries := map[int]int{}
	for _, bundles := range s.byKey {
		for _, bundle := range bundles {
			tries[bundle] = maxTries
		}
	}
	for _, p := range found {
		delete(tries, p.bundle)
	}
	for tip := len(s.commits) - 1; tip >= 0 && len(tries) > 0; tip-- {
		s.eachSeries(tip, func(span diffs.Span, key uint64) {
			for _, bundle := range s.byKey[key] {
				if tries[bundle] == 0 || s.commits[tip].Time.Add(clockSlack).Before(s.bundles[bundle].change.time) {
					continue
				}
				places = append(places, place{bundle: bundle, span: span})
				if tries[bundle]--; tries[bundle] == 0 {
					delete(tries, bundle)
				}
			}
		})
	}
	return places
}

// eachSeries visits each run of several commits that ends at tip, with the key of the files that it leaves changed.
func (s *search) eachSeries(tip int, visit func(span diffs.Span, key uint64)) {
	net := map[string]diffs.File{}
	var key uint64
	for at, length, inRange := tip, 1, true; inRange && length <= maxSeries; length++ {
		for _, file := range s.files[at] {
			if later, seen := net[file.Path]; seen {
				if file.After = later.After; later.Before != later.After {
					key -= s.hash(file.Path)
				}
			}
			if net[file.Path] = file; file.Before != file.After {
				key += s.hash(file.Path)
			}
		}
		onto := s.firstParent(at)
		if length > 1 && onto != "" {
			visit(diffs.Span{Onto: onto, Commit: s.commits[tip].ID}, key)
		}
		at, inRange = s.position[onto]
	}
}
