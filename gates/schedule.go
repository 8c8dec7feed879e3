package gates

import (
	"context"
	"slices"
	"sync"
	"time"
)

// runAll runs each gate as soon as it may. Gates that only read go first, since a
// command can change, for a while or for good, the files that they would be reading.
func (c *check) runAll(ctx context.Context, plan []planned) {
	results := make([]Gate, len(plan))
	done := make([]chan struct{}, len(plan))
	var readers, all sync.WaitGroup
	reads := func(p planned) bool { return len(p.Command) == 0 && len(p.Needs) == 0 }
	for i, p := range plan {
		done[i] = make(chan struct{})
		if reads(p) {
			readers.Add(1)
		}
	}
	for i, p := range plan {
		all.Go(func() {
			defer close(done[i])
			defer c.progress(p.name, "")
			if reads(p) {
				defer readers.Done()
			} else {
				readers.Wait()
			}
			var needed []Gate
			for j, other := range plan {
				if slices.Contains(p.Needs, other.family) {
					<-done[j]
					needed = append(needed, results[j])
				}
			}
			start := time.Now()
			results[i] = c.run(ctx, p, needed)
			results[i].Took = time.Since(start)
		})
	}
	all.Wait()
	c.result.Gates = append(c.result.Gates, results...)
}
