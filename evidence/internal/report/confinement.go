package report

import (
	"fmt"
	"strings"

	"github.com/universal-agent-harness/uah/evidence/internal/bundle"
)

// Unconfined lists the earliest commands that nothing confined.
func (r *Report) Unconfined() []bundle.Remark { return r.Contents.Story.Commands.Unconfined() }

// Denied lists the earliest things that confined commands tried and were refused.
func (r *Report) Denied() []bundle.Remark {
	return append([]bundle.Remark{}, r.Contents.Story.Commands.Denied...)
}

// PercentConfined rounds down, so that only all of them are 100.
func (r *Report) PercentConfined() int {
	return 100 * r.Confinement.Confined / max(1, r.Confinement.Commands)
}

// ConfinementInWords gives the share of commands that were confined, and the weakest tier.
func (r *Report) ConfinementInWords() string {
	c := r.Confinement
	if c.Commands == 0 {
		return "no command is recorded"
	}
	parts := []string{fmt.Sprintf("%d of %d commands (%d%%), weakest tier %s", c.Confined, c.Commands, r.PercentConfined(), c.Tier)}
	if c.Unlaunched > 0 {
		parts = append(parts, fmt.Sprintf("%d ran with no launch", c.Unlaunched))
	}
	if c.Reported > 0 {
		parts = append(parts, fmt.Sprintf("%d as another job reported", c.Reported))
	}
	if c.Denials > 0 {
		parts = append(parts, fmt.Sprintf("denials: %d", c.Denials))
	}
	return strings.Join(parts, "; ")
}
