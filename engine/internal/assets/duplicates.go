package assets

import (
	"fmt"
	"hash/fnv"
	"slices"
	"strings"
)

const (
	// alike is the share of three-word runs that two texts have in common when one repeats the other.
	alike = 0.8
	// Only texts that share one of their smallest hashes are compared, which keeps this linear.
	probes, comparedPerProbe = 4, 16
)

func (s allAssets) duplicates() (problems []Problem) {
	runs := make([][]uint64, len(s.assets))
	sharing := map[uint64][]int{}
	named := map[string]Asset{}
	for i, a := range s.assets {
		if a.Status != current {
			continue
		}
		if first, taken := named[a.ID]; taken {
			// Each runtime reads its own folder, so copies between those are needed.
			if topFolder(first) == topFolder(a) || first.Description != a.Description {
				problems = append(problems, Problem{"duplicate", a.place(), fmt.Sprintf("%s is also called %s, and a search offers only one", first.place(), a.ID)})
			}
			continue
		}
		named[a.ID], runs[i] = a, wordRuns(s.bodies[i])
		if len(runs[i]) < probes {
			runs[i] = wordRuns(a.Description + " " + s.bodies[i])
		}
		var earlier []int
		for _, hash := range runs[i][:min(len(runs[i]), probes)] {
			earlier = append(earlier, sharing[hash][:min(len(sharing[hash]), comparedPerProbe)]...)
			sharing[hash] = append(sharing[hash], i)
		}
		if j := slices.IndexFunc(earlier, func(j int) bool { return jaccard(runs[i], runs[j]) >= alike }); j >= 0 {
			other := s.assets[earlier[j]]
			problems = append(problems, Problem{"duplicate", a.place(), fmt.Sprintf("it repeats %s: merge %s and %s with uah assets consolidate", other.place(), other.ID, a.ID)})
		}
	}
	return problems
}

func topFolder(a Asset) string {
	top, _, _ := strings.Cut(a.place(), "/")
	return top
}

// wordRuns returns the sorted hashes of a text's three-word runs.
func wordRuns(text string) []uint64 {
	var hashes []uint64
	for all := fields(text); len(all) >= 3; all = all[1:] {
		sum := fnv.New64a()
		sum.Write([]byte(strings.Join(all[:3], " ")))
		hashes = append(hashes, sum.Sum64())
	}
	slices.Sort(hashes)
	return slices.Compact(hashes)
}

func jaccard(a, b []uint64) float64 {
	shared := 0
	for _, hash := range a {
		if _, ok := slices.BinarySearch(b, hash); ok {
			shared++
		}
	}
	return float64(shared) / float64(len(a)+len(b)-shared)
}
