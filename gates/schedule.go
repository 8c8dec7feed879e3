package gates

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/internal/checks"
)

// runAll runs each gate as soon as it may. Gates that only read go first, since a
// command can change, for a while or for good, the files that they would be reading.
func (c *check) runAll(ctx context.Context, plan []planned) {
	results := make([]Gate, len(plan))
	done := make([]chan struct{}, len(plan))
	var readers, all sync.WaitGroup
	var turn sync.Mutex
	reads := func(p planned) bool { return len(p.Command) == 0 && len(p.Needs) == 0 && !runsLate(p.descriptor()) }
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
				if slices.Contains(p.Needs, other.profileName) || c.awaits(p, other) {
					<-done[j]
					needed = append(needed, results[j])
				}
			}
			if sharesReports(p, plan) {
				turn.Lock()
				defer turn.Unlock()
			}
			start := time.Now()
			results[i] = c.run(ctx, p, needed)
			results[i].Began, results[i].Took = start, time.Since(start)
		})
	}
	all.Wait()
	c.result.Gates = append(c.result.Gates, results...)
}

// awaits reports whether a gate must wait for another that it does not name.
func (c *check) awaits(gate, other planned) bool {
	// Two runs of one project's tests would compete for its ports and build folders.
	if c.fromBase(gate) && len(gate.Command) > 0 && !c.fromBase(other) && other.profileName == c.baseGates[gate.profileName].standsFor {
		return !c.restsOnClaims(other.profileName)
	}
	if gate.descriptor().Given == checks.Runs {
		return !c.restsOn(other.profileName, runsLate) && !c.restsOn(c.baseGates[other.profileName].standsFor, runsLate)
	}
	return gate.descriptor().JudgesGates && !c.restsOnClaims(other.profileName)
}

func (c *check) restsOnClaims(name string) bool {
	return c.restsOn(name, func(d checks.Descriptor) bool { return d.JudgesGates })
}

// restsOn reports whether a gate is of some kind, or needs one that is.
func (c *check) restsOn(name string, kind func(checks.Descriptor) bool) bool {
	gate := c.Profile.Gates[name]
	return kind(checks.Of(gate.Plugin)) || slices.ContainsFunc(gate.Needs, func(need string) bool { return c.restsOn(need, kind) })
}

// runsLate is true of the gates that wait for others without naming them.
func runsLate(d checks.Descriptor) bool { return d.JudgesGates || d.Given == checks.Runs }

// sharesReports is true of gates that must take turns, or one could pass on the other's report.
func sharesReports(gate planned, plan []planned) bool {
	own := outputs(gate.Gate)
	return slices.ContainsFunc(plan, func(other planned) bool {
		return other.name != gate.name && slices.ContainsFunc(outputs(other.Gate), func(glob string) bool {
			return slices.ContainsFunc(own, func(mine string) bool {
				return mine == glob || cue.Globs{mine}.Match(glob) || cue.Globs{glob}.Match(mine)
			})
		})
	})
}
