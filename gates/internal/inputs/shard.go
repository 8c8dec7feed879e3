package inputs

import (
	"slices"
	"strings"
)

// A run costs about what scanning minShard does, and its list of files should stay small.
const (
	minShard = 4 << 20
	maxShard = 32 << 20
	// fileCost is what opening a file takes, in bytes scanned.
	fileCost = 4 << 10
)

// Shard shares sources out among runs, keeping every version of a path together.
// Each run gets all the other files. There is always at least one run.
func Shard(files []Served, cores int) [][]Served {
	var sources, common []Served
	var total int64
	for _, file := range files {
		if isSource(file) {
			sources, total = append(sources, file), total+file.Told.Size+fileCost
		} else {
			common = append(common, file)
		}
	}
	slices.SortStableFunc(sources, func(a, b Served) int { return strings.Compare(a.Told.Path, b.Told.Path) })
	// Each core gets as many runs as the others. Several even out files that are slow for their size.
	rounds := min(max(total/int64(cores*minShard), 1), 4)
	limit := min(max(total/(rounds*int64(cores))+1, minShard/4), maxShard)
	var shards [][]Served
	var start int
	var size int64
	for i, file := range sources {
		if size >= limit && file.Told.Path != sources[i-1].Told.Path {
			shards, start, size = append(shards, slices.Concat(common, sources[start:i])), i, 0
		}
		size += file.Told.Size + fileCost
	}
	return append(shards, slices.Concat(common, sources[start:]))
}
