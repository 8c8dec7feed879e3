package audit

import (
	"cmp"
	"slices"

	"github.com/universal-agent-harness/uah/policies"
)

// Exception is all that one rule objects to, or warns of.
type Exception struct {
	Rule    string
	Refused bool
	Cases   []Case
}

// Case is one objection. Commit is nil if it is about the range or a bundle.
type Case struct {
	Commit  *Commit
	Message string
}

// Exceptions groups the report's objections by rule: refusals first, and then the rarest, which a long list would bury.
func (r *Report) Exceptions() []Exception {
	var list []Exception
	add := func(commit *Commit, reasons []policies.Reason, refused bool) {
		for _, reason := range reasons {
			i := slices.IndexFunc(list, func(e Exception) bool { return e.Rule == reason.Rule && e.Refused == refused })
			if i < 0 {
				i, list = len(list), append(list, Exception{Rule: reason.Rule, Refused: refused})
			}
			list[i].Cases = append(list[i].Cases, Case{commit, reason.Message})
		}
	}
	add(nil, r.Reasons, true)
	add(nil, r.Warnings, false)
	for i := range r.Commits {
		add(&r.Commits[i], r.Commits[i].Reasons, true)
		add(&r.Commits[i], r.Commits[i].Warnings, false)
	}
	order := map[bool]int{true: 0, false: 1}
	slices.SortFunc(list, func(a, b Exception) int {
		return cmp.Or(order[a.Refused]-order[b.Refused], len(a.Cases)-len(b.Cases), cmp.Compare(a.Rule, b.Rule))
	})
	return list
}
