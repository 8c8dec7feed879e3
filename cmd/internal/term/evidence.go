package term

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/universal-agent-harness/uah/evidence"
)

const evidenceTime = "2006-01-02 15:04 UTC"

func bundleVerdict(r *evidence.Report) Styled {
	switch {
	case r.Passed:
		return Good.Of("authentic, and passed")
	case r.Authentic:
		return Bad.Of("authentic, but did not pass")
	case len(r.Faults) > 0:
		return Bad.Of("not authentic")
	}
	return Notice.Of("the signature was not checked")
}

// Verification prints what verifying one bundle found.
func (s *Stream) Verification(r *evidence.Report) {
	s.Printf("%s: %s\n", Strong.Of(r.File), bundleVerdict(r))
	for _, fault := range r.Faults {
		s.Printf("  %s\n", fault.Error())
	}
	if len(r.Faults) > 0 {
		s.Printf("next: get the bundle again from whoever signed it, and their public key by another route\n")
		return
	}
	s.bundleFacts(r)
	for _, warning := range r.Warnings {
		s.Printf("%s %s (rule %s)\n", Notice.Of("note:"), warning.Message, warning.Rule)
	}
	var next []string
	for _, reason := range r.Reasons {
		s.Printf("%s %s (rule %s)\n", Bad.Of("refused:"), reason.Message, reason.Rule)
		if reason.Next != "" && !slices.Contains(next, reason.Next) {
			next = append(next, reason.Next)
		}
	}
	for _, step := range next {
		s.Printf("next: %s\n", step)
	}
}

func (s *Stream) bundleFacts(r *evidence.Report) {
	row := func(label, format string, args ...any) {
		s.Printf("  %-9s %s\n", Faint.Of(label), fmt.Sprintf(format, args...))
	}
	stated, source := r.Statement, r.Statement.Source
	switch {
	case !r.Authentic:
		row("signer", "claims to be %s; to check, add --key", r.Signer)
	case r.Signer.Witnessed.IsZero():
		row("signer", "%s", r.Signer)
	default:
		row("signer", "%s, witnessed %s", r.Signer, r.Signer.Witnessed.Format(evidenceTime))
	}
	row("evidence", "%s of %s, %s", stated.Kind, strings.TrimPrefix(stated.Goal+" in "+source.Repository, " in "), stated.Time.Format(evidenceTime))
	row("code", "tree %.12s, commit %.12s, base %.12s", source.Tree, cmp.Or(source.Commit, "none"), cmp.Or(source.Base, "none"))
	if match := r.Commit; match != nil && match.Onto != "" {
		row("commit", "%.12s: %s, applied to %.12s", match.Commit, match.Kind, match.Onto)
	} else if match != nil {
		row("commit", "%.12s: %s", match.Commit, match.Kind)
	}
	for _, line := range r.CI.Lines() {
		row("ci", "%s", line)
	}
	var gates []string
	for _, gate := range stated.Gates {
		gates = append(gates, gate.Name+" "+gate.Verdict+map[string]string{"reported": " (reported)"}[gate.Evidence])
	}
	row("gates", "%s", strings.Join(gates, ", "))
	if cycle := stated.Cycle; cycle != nil {
		var workers []string
		for _, worker := range cycle.Workers {
			workers = append(workers, worker.String())
		}
		row("workers", "%s; reviewed by %s", strings.Join(workers, ", "), cmp.Or(cycle.Reviewer, "nobody"))
	}
	if calls := stated.Calls; calls.Total() > 0 {
		row("calls", "%d allowed, %d asked, %d denied; hooks %s", calls.Allowed, calls.Asked, calls.Denied, r.HookStanding())
	}
	if r.Confinement.Commands > 0 {
		row("confined", "%s", r.ConfinementInWords())
	}
	row("checked", "files: %d, chained events: %d, approvals: %d", len(stated.Members), stated.Journal.Events(), len(r.Approvals))
	if replay := r.Replay; replay != nil {
		var subjects []string
		for _, subject := range slices.Sorted(maps.Keys(replay.Decisions)) {
			subjects = append(subjects, fmt.Sprintf("%d %s", replay.Decisions[subject], subject))
		}
		row("replayed", "%d decisions (%s), %d different", replay.Total(), strings.Join(subjects, ", "), replay.Different)
	}
}

// BundleRow is one of many bundles: its report, or why it has none.
type BundleRow struct {
	*evidence.Report
	Error string `json:"error,omitempty"`
}

// BundleTable is the result of verifying many bundles.
type BundleTable struct {
	Versioned
	Passed  bool        `json:"passed"`
	Bundles []BundleRow `json:"bundles"`
}

// Print gives one table, and under it what is wrong or weak in each bundle.
func (v BundleTable) Print(s *Stream) {
	table := [][]Styled{{Faint.Of("BUNDLE"), Faint.Of("AUTHENTIC"), Faint.Of("PASSED"), Faint.Of("DATE"), Faint.Of("EVIDENCE"), Faint.Of("TREE"), Faint.Of("TIER"), Faint.Of("SIGNER")}}
	answer := map[bool]Styled{true: Good.Of("yes"), false: Bad.Of("no")}
	var problems []string
	passed := 0
	for _, r := range v.Bundles {
		cells := []Styled{{text: r.File}, answer[r.Authentic], answer[r.Passed]}
		if r.Error != "" {
			cells[1], cells[2], problems = Notice.Of("error"), Notice.Of("error"), append(problems, r.Error)
		}
		if r.Authentic {
			stated := r.Statement
			cells = append(cells, Styled{text: stated.Time.Format(time.DateOnly)}, Styled{text: strings.TrimSpace(stated.Kind + " " + stated.Goal)},
				Styled{text: fmt.Sprintf("%.12s", stated.Source.Tree)}, Styled{text: r.Confinement.Tier},
				Styled{text: cmp.Or(r.Signer.Owner, r.Signer.Identity, fmt.Sprintf("%.23s", r.Signer.Key))})
		}
		for _, fault := range r.Faults {
			problems = append(problems, r.File+": "+fault.Error())
		}
		for _, reason := range r.Reasons {
			problems = append(problems, fmt.Sprintf("%s: %s (rule %s)", r.File, reason.Message, reason.Rule))
		}
		for _, warning := range r.Warnings {
			problems = append(problems, fmt.Sprintf("%s: note: %s (rule %s)", r.File, warning.Message, warning.Rule))
		}
		if table = append(table, cells); r.Passed {
			passed++
		}
	}
	s.aligned("", table)
	s.Printf("\n")
	for _, problem := range problems {
		s.Printf("%s\n", problem)
	}
	s.Printf("%d of %d bundles are authentic and passed.\n", passed, len(v.Bundles))
}

// aligned pads every cell but the last of its row.
func (s *Stream) aligned(indent string, rows [][]Styled) {
	widths := map[int]int{}
	for _, row := range rows {
		for i, cell := range row[:len(row)-1] {
			widths[i] = max(widths[i], utf8.RuneCountInString(Printable(cell.text)))
		}
	}
	for _, row := range rows {
		s.Printf("%s", indent)
		for i, cell := range row[:len(row)-1] {
			s.Printf("%-*s  ", widths[i], cell)
		}
		s.Printf("%s\n", row[len(row)-1])
	}
}

// Comparison is how two bundles differ.
type Comparison struct {
	Versioned
	Signatures  string                `json:"signatures"`
	Differences []evidence.Difference `json:"differences"`

	earlier, later *evidence.Report
}

// Compare lists how a later bundle differs from an earlier one.
func Compare(earlier, later *evidence.Report) Comparison {
	return Comparison{Signatures: earlier.Signature, Differences: evidence.Compare(earlier, later), earlier: earlier, later: later}
}

// Print gives the differences by section.
func (v Comparison) Print(s *Stream) {
	for _, r := range []*evidence.Report{v.earlier, v.later} {
		s.Printf("%s: %s of %s, signature %s\n", Strong.Of(r.File), r.Statement.Kind, r.Statement.Time.Format(evidenceTime), r.Signature)
	}
	if len(v.Differences) == 0 {
		s.Printf("\nThey do not differ in code, rules or results.\n")
	}
	section := ""
	for _, d := range v.Differences {
		if d.Section != section {
			section = d.Section
			s.Printf("\n%s\n", Strong.Of(section))
		}
		s.Printf("  %s: %s -> %s\n", d.What, Bad.Of(briefID(d.Before)), Good.Of(briefID(d.After)))
	}
}

func briefID(value string) string {
	if len(value) >= 40 && strings.Trim(value, "0123456789abcdef") == "" {
		return value[:12]
	}
	return cmp.Or(value, "(none)")
}
