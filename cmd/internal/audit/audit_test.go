package audit

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/internal/provenance"
)

func TestCellsStayText(t *testing.T) {
	for cell, want := range map[string]string{
		"=1+1": "'=1+1", " @SUM(A1)": "' @SUM(A1)", "-x": "'-x", "+1": "'+1", "a;=1+1": "a;'=1+1",
		"1.10": "'1.10", "007": "'007", "12e45": "'12e45", "3/4": "'3/4", "March 3": "'March 3", "TRUE": "'TRUE",
		"declared": "declared", "12ab45": "12ab45", "2026-01-02T03:04:05Z": "2026-01-02T03:04:05Z", "Fix a - b": "Fix a - b", "": "",
	} {
		if got := asText(cell); got != want {
			t.Errorf("%q became %q", cell, got)
		}
	}
}

func TestEachCommitIsInOneBarWhateverItsDate(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		span := rapid.SampledFrom([]int64{1, 1e6, 1e7, 1e8, 1e9, 1e11}).Draw(t, "span")
		var commits []Commit
		for _, seconds := range rapid.SliceOfN(rapid.Int64Range(0, span), 1, 30).Draw(t, "times") {
			commits = append(commits, Commit{Time: time.Unix(seconds, 0).UTC()})
		}
		_, bars := periods(commits)
		drawn := 0
		for _, p := range bars {
			drawn += len(p.Commits)
		}
		if drawn != len(commits) || len(bars) > maxBars {
			t.Fatalf("%d of %d commits in %d bars", drawn, len(commits), len(bars))
		}
	})
}

func TestAWalkHoldsWhatOnlyItsTipReaches(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const size = 12
		commits := make([]provenance.Commit, size)
		reaches := make([]map[int]bool, size)
		for i := size - 1; i >= 0; i-- {
			commits[i].ID, reaches[i] = fmt.Sprint(i), map[int]bool{i: true}
			for _, parent := range rapid.SliceOfN(rapid.IntRange(i+1, size), 1, 2).Draw(t, "parents") {
				if commits[i].Parents = append(commits[i].Parents, fmt.Sprint(parent)); parent < size {
					for ancestor := range reaches[parent] {
						reaches[i][ancestor] = true
					}
				}
			}
		}
		onto := rapid.IntRange(1, size-1).Draw(t, "onto")
		var want []int
		for i := range size {
			if reaches[0][i] && !reaches[onto][i] {
				want = append(want, i)
			}
		}
		held, met := newGraph(tree.Repo{}, commits).walk(0, fmt.Sprint(onto))
		if met != reaches[0][onto] || !slices.Equal(held, want) {
			t.Fatalf("it holds %v and met is %t, but should hold %v", held, met, want)
		}
	})
}

func TestARecordsVerdictCountsOnlyForItsOwnTree(t *testing.T) {
	for recorded, want := range map[string]Gates{"same": {"pass", "record"}, "rebased": {Verdict: "unchecked"}} {
		found := provenance.Found{Status: provenance.Verified, Record: &provenance.Record{Tree: recorded, Gates: "pass"}}
		if got := describe(provenance.Commit{Tree: "same", Records: []provenance.Found{found}}).Gates; got != want {
			t.Errorf("a record for the %s tree gives %v", recorded, got)
		}
	}
}
