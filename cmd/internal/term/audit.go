package term

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/universal-agent-harness/uah/cmd/internal/audit"
)

// auditCases is how many commits are named under each exception. The table has them all.
const auditCases = 5

// Audit prints the commits, and then the exceptions and the verdict, which are what stays in view on a terminal.
func (s *Stream) Audit(r *audit.Report) {
	table := [][]Styled{{Faint.Of("COMMIT"), Faint.Of("DATE"), Faint.Of("ORIGIN"), Faint.Of("GATES"), Faint.Of("REVIEWER"), Faint.Of("MISSING"), Faint.Of("SUBJECT")}}
	styles := map[string]Style{"pass": Good, "fail": Bad, "error": Bad, "partial": Notice, "unchecked": Faint}
	for _, c := range r.Commits {
		id := Styled{text: fmt.Sprintf("%.10s", c.ID)}
		if len(c.Reasons) > 0 {
			id.style = Bad
		}
		table = append(table, []Styled{
			id, {text: c.Time.Format(time.DateOnly)}, {text: string(c.Origin)}, styles[c.Gates.Verdict].Of(c.Gates.String()),
			{text: cmp.Or(c.Reviewer.String(), "-")}, {text: cmp.Or(strings.Join(c.Missing, ","), "-")}, {text: fmt.Sprintf("%.60s", c.Subject)},
		})
	}
	s.aligned("", table)
	for _, exception := range r.Exceptions() {
		s.auditException(exception)
	}
	s.Printf("\n")
	for _, note := range r.Notes {
		s.Printf("%s %s\n", Faint.Of("note:"), note)
	}
	s.Printf("\n")
	s.AuditVerdict(r)
}

func (s *Stream) auditException(e audit.Exception) {
	label := Notice.Of("warning")
	if e.Refused {
		label = Bad.Of("refused")
	}
	s.Printf("\n%s: %s (%d)\n", label, Strong.Of(e.Rule), len(e.Cases))
	for _, c := range e.Cases[:min(len(e.Cases), auditCases)] {
		if c.Commit == nil {
			s.Printf("  %s\n", c.Message)
		} else {
			s.Printf("  %.10s  %s\n", c.Commit.ID, c.Message)
		}
	}
	if more := len(e.Cases) - auditCases; more > 0 {
		s.Printf("  and %d more, which --format json lists\n", more)
	}
}

// AuditVerdict prints an audit's counts, its gaps, and what it comes to.
func (s *Stream) AuditVerdict(r *audit.Report) {
	n := r.Summary
	s.Printf("%s in %s%s: %d agent, %d declared, %d unknown. Gates passed on %d.\n",
		audit.Count(n.Commits, "commit"), r.Range, r.Dates(), n.Agent, n.Declared, n.Unknown, n.Checked)
	if agents := n.Agent + n.Declared; agents > 0 {
		s.Printf("Of the agents' %d: %d checked, %d reviewed.\n", agents, n.AgentChecked, n.AgentReviewed)
	}
	for _, gap := range r.Gaps {
		s.Printf("%s %s\n", Bad.Of("incomplete:"), gap.Message)
		if gap.Next != "" {
			s.Printf("next: %s\n", gap.Next)
		}
	}
	switch {
	case len(r.Gaps) > 0:
	case !r.Passed:
		s.Printf("%s Commits refused: %d. Other objections: %d.\n", Bad.Of("Not every demand is met."), n.Refused, len(r.Reasons))
	case len(r.Demands.Policies) > 0:
		s.Printf("%s\n", Good.Of("Every demand is met."))
	default:
		s.Printf("No evidence is forged or altered. Nothing more was demanded: add demands with --policy.\n")
	}
}
