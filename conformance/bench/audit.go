package main

import (
	"context"
	"fmt"
	"path/filepath"
	"runtime/debug"
	"strconv"

	"github.com/tidwall/gjson"

	"github.com/universal-agent-harness/uah/conformance/internal/harness"
)

func init() { benchmarks["audit"] = benchAudit }

// benchAudit audits generated histories in which every tenth commit ends a change with a bundle.
func benchAudit(b *bench) error {
	const small, large = 2_500, 10_000
	// Linux counts a parent's peak memory as its child's, so making the histories must take little.
	debug.SetMemoryLimit(128 << 20)
	runs := map[int]sample{}
	for _, commits := range []int{small, large} {
		release := harness.Release{Dir: filepath.Join(b.dir, strconv.Itoa(commits)), Env: b.env, Commits: commits}
		if err := release.Make(context.Background()); err != nil {
			return err
		}
		run, err := b.run(process{dir: filepath.Join(release.Dir, "app"), args: []string{
			"uah", "audit", "start..main", "--bundles", "../evidence", "--key", "../release.pub", "--format", "json",
		}})
		if err != nil {
			return err
		}
		summary := gjson.GetBytes(run.stdout, "summary")
		if summary.Get("commits").Int() != int64(commits) || summary.Get("checked").Int() != int64(commits/10*8) || summary.Get("agent").Int() == 0 {
			return fmt.Errorf("the audit of %d commits found %s", commits, summary.Raw)
		}
		run.stdout = nil
		runs[commits] = run
	}
	note("2,500 commits with 250 bundles", runs[small].wall.Seconds(), "s")
	atMost("10,000 commits with 1,000 bundles", runs[large].wall.Seconds(), 20, "s")
	atMost("its memory", runs[large].memory, 300, "MB")
	atMost("time for four times the work", runs[large].wall.Seconds()/runs[small].wall.Seconds(), 5, "x")
	return nil
}
