package integrity

import (
	"io/fs"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/internal/testruns"
	"github.com/universal-agent-harness/uah/plugins/sdk"
)

// A test is held against a change only after this many failures on its code, and passes on the base's.
// One that fails at random on every second run does that once in 128 times.
const (
	mixedRuns = 5
	baseRuns  = 2
	// maxRetries bounds the runs that leave out what could not be built, or what ended its package's run.
	maxRetries = 20
)

// project is the runs of one test command.
type project struct {
	testruns.Project
	// whole holds the runs of all the base's tests on the change's code, and repeats those of the tests that failed there.
	whole, repeats, base []*run
	change               *run
}

func readProject(log testruns.Log, number int, request sdk.Request, files fs.FS) (*project, error) {
	p := &project{Project: log.Projects[number]}
	for i, step := range p.Runs {
		r, err := readRun(step, testruns.Name(number, i), log.Root, request, files)
		switch {
		case err != nil:
			return nil, err
		case step.Kind == testruns.Base:
			p.base = append(p.base, r)
		case step.Kind == testruns.Change:
			p.change = r
		case len(step.Only) > 0:
			p.repeats = append(p.repeats, r)
		default:
			p.whole = append(p.whole, r)
		}
	}
	return p, nil
}

// next returns the run that is still needed. If the base's tests all pass on the new code, the first is the last.
func (p *project) next() (step testruns.Step, needed bool) {
	if len(p.whole) == 0 {
		return testruns.Step{Kind: testruns.Mixed}, true
	}
	last := p.last()
	if len(p.whole) <= maxRetries {
		if len(last.missing) > 0 && !p.Stuck {
			return testruns.Step{Kind: testruns.Mixed, Skip: last.Skip, Troubles: last.missing}, true
		}
		if crashed := last.crashed(); len(crashed) > 0 {
			return testruns.Step{Kind: testruns.Mixed, Skip: slices.Concat(last.Skip, crashed)}, true
		}
	}
	if len(p.failures()) == 0 && !p.incomplete() {
		return step, false
	}
	if len(p.base) == 0 {
		return testruns.Step{Kind: testruns.Base}, true
	}
	suspects := p.suspects()
	if p.change == nil {
		return testruns.Step{Kind: testruns.Change}, len(suspects)+len(p.unreached()) > 0
	}
	for _, id := range suspects {
		if p.change.tests[id].failed == 0 && !namesGoneCode(p.failure(id).output) {
			step.Only = append(step.Only, id.function())
		}
	}
	slices.Sort(step.Only)
	if step.Only, step.Kind = slices.Compact(step.Only), testruns.Mixed; len(p.repeats) >= mixedRuns-1 {
		step.Kind = testruns.Base
	}
	return step, len(step.Only) > 0 && len(p.base) < baseRuns
}

func (p *project) last() *run { return p.whole[len(p.whole)-1] }

// crashed names the Go tests that took the rest of their package with them.
func (r *run) crashed() (names []string) {
	for _, id := range r.order {
		t := r.tests[id]
		ended := strings.HasPrefix(t.output, "panic: ") || containsAny(t.output, "\npanic: ", "fatal error: ", "the test did not finish")
		if t.failed > 0 && id.isGo() && ended && !slices.Contains(r.Skip, id.function()) {
			names = append(names, id.function())
		}
	}
	return names
}

// incomplete reports whether some of the base's tests may not have run on the change's code.
func (p *project) incomplete() bool {
	last := p.last()
	// A hook that fails is reported under a name of its own, in place of its tests.
	unknown := func(id testID) bool {
		_, known := p.base[0].tests[id]
		return !known && !last.onlyFailures && id.parent().title == ""
	}
	return p.Trimmed || len(last.troubles) > 0 || len(p.base) > 0 && slices.ContainsFunc(last.failures(), unknown)
}

// failures lists the base's tests that failed on the change's code, the last time that all were run.
func (p *project) failures() []testID {
	failures := p.last().failures()
	for _, earlier := range p.whole {
		for _, id := range earlier.failures() {
			if _, ranLater := p.last().tests[id]; !ranLater && slices.Contains(p.last().Skip, id.function()) && !slices.Contains(failures, id) {
				failures = append(failures, id)
			}
		}
	}
	return failures
}

// failure is how a test last failed in a whole run.
func (p *project) failure(id testID) tally {
	for _, r := range slices.Backward(p.whole) {
		if t := r.tests[id]; t.failed > 0 {
			return t
		}
	}
	return tally{}
}

// suspects lists the tests that have always passed on the base, and always failed on the change's code.
func (p *project) suspects() []testID {
	return slices.DeleteFunc(p.failures(), func(id testID) bool { return !p.passedBefore(id) || p.flaky(id) })
}

func (p *project) passedBefore(id testID) bool {
	first := p.base[0]
	return first.tests[id].failed < p.failure(id).failed && (first.tests[id].passed > 0 || first.onlyFailures)
}

func (p *project) flaky(id testID) bool {
	failed := p.failure(id).failed
	passes := func(r *run) bool {
		t := r.tests[id]
		return t.failed < failed && (t.passed > 0 || r.onlyFailures)
	}
	return slices.ContainsFunc(p.repeats, passes) || slices.ContainsFunc(p.base[1:], func(r *run) bool { return r.tests[id].failed >= failed })
}

// unreached lists the tests that passed on the base, and could not be built or loaded with the change's code.
func (p *project) unreached() []testID {
	if !p.incomplete() {
		return nil
	}
	reached := func(id testID) bool {
		return slices.ContainsFunc(p.whole, func(r *run) bool {
			t := r.tests[id]
			return t.passed+t.failed > 0
		})
	}
	return slices.DeleteFunc(slices.Clone(p.base[0].order), func(id testID) bool {
		_, hasParent := p.base[0].tests[id.parent()]
		return p.base[0].tests[id].passed == 0 || reached(id) || hasParent
	})
}
