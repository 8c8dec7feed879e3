package inputs

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/universal-agent-harness/uah/plugins/sdk"
)

func TestShardsLoseNothingAndKeepAPathTogether(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		files := rapid.SliceOf(rapid.Custom(func(t *rapid.T) Served {
			return Served{Told: sdk.File{
				Path: rapid.StringMatching(`[a-h]`).Draw(t, "path"),
				Role: rapid.SampledFrom([]string{SourceRole, BaseRole}).Draw(t, "role"),
				Size: rapid.Int64Range(0, 40).Draw(t, "MiB") << 20,
			}}
		})).Draw(t, "files")
		baseline := Served{Told: sdk.File{Path: "baseline", Role: "baseline"}}
		home, count := map[string]int{}, 0
		for i, shard := range Shard(append(files, baseline), rapid.IntRange(1, 16).Draw(t, "cores")) {
			if shard[0] != baseline {
				t.Fatalf("shard %d lacks the baseline", i)
			}
			for _, file := range shard[1:] {
				if other, seen := home[file.Told.Path]; seen && other != i {
					t.Fatalf("%s is in shards %d and %d", file.Told.Path, other, i)
				}
				home[file.Told.Path], count = i, count+1
			}
		}
		if count != len(files) {
			t.Fatalf("%d files became %d", len(files), count)
		}
	})
}
