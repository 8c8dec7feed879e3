package term

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/gates"
)

// failures lists failing findings. Where there are too many to show, those that
// name a group in their facts, as secrets in tests do, get one line a group after the others.
func (b gateBody) failures(findings []gates.Finding) {
	if b.all || len(findings) <= shownFailures {
		b.findings("", findings, shownFailures)
		return
	}
	groups := map[string][]gates.Finding{}
	for _, f := range findings {
		groups[f.Fact("group")] = append(groups[f.Fact("group")], f)
	}
	b.findings("", groups[""], shownFailures)
	delete(groups, "")
	names := slices.SortedFunc(maps.Keys(groups), func(x, y string) int {
		return cmp.Or(len(groups[y])-len(groups[x]), cmp.Compare(x, y))
	})
	for _, name := range first(names, shownFailures, false) {
		b.group(name, groups[name])
	}
	if more := len(names) - shownFailures; more > 0 {
		b.Printf(indent+"and %d more groups\n", more)
	}
	if len(names) > 0 {
		b.Printf(indent+"%s\n", Faint.Of("--verbose lists each of them"))
	}
}

func (b gateBody) group(name string, findings []gates.Finding) {
	files, rules := map[string]bool{}, map[string]bool{}
	for _, f := range findings {
		files[f.Path], rules[f.Rule] = true, true
	}
	noun := "files"
	if len(files) == 1 {
		noun = "file"
	}
	kinds := clip(strings.Join(slices.Sorted(maps.Keys(rules)), ", "), shownHeadline, false)
	b.Printf(indent+"%s: %d in %d %s  %s\n", Strong.Of(inert(name)), len(findings), len(files), noun, Faint.Of("["+kinds+"]"))
}
