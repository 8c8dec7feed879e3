package audit

import (
	"encoding/csv"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/universal-agent-harness/uah/internal/patterns"
	"github.com/universal-agent-harness/uah/policies"
)

var columns = []string{
	"id", "origin", "time", "author", "subject", "agents", "records", "gates", "gates_source", "reviewer", "reviewer_identity",
	"waivers", "changed_rules", "bundles", "missing", "refused", "warnings", "audit",
}

// WriteCSV writes a row for each commit. Each row repeats the verdict, so that a copy of an incomplete audit says so.
func (r *Report) WriteCSV(w io.Writer) error {
	out := csv.NewWriter(w)
	if err := out.Write(columns); err != nil {
		return err
	}
	for _, c := range r.Commits {
		var statuses, waivers, bundles []string
		for _, found := range c.Records {
			statuses = append(statuses, string(found.Status))
		}
		for _, waiver := range c.Waivers {
			waivers = append(waivers, waiver.Gate+": "+waiver.Reason)
		}
		for _, cover := range c.Bundles {
			bundles = append(bundles, cover.File+" ("+cover.Match+")")
		}
		identity := c.Reviewer.Identity
		if c.Reviewer.Trusted {
			identity += " and trusted"
		}
		row := []string{
			c.ID, string(c.Origin), c.Time.Format(time.RFC3339), c.Author.Name + " <" + c.Author.Email + ">", c.Subject,
			list(c.Agents()), list(statuses), c.Gates.Verdict, c.Gates.Source, c.Reviewer.Name, identity,
			list(waivers), list(c.ChangedRules), list(bundles), list(c.Missing), rulesOf(c.Reasons), rulesOf(c.Warnings), r.Verdict(),
		}
		for i, cell := range row {
			row[i] = asText(cell)
		}
		if err := out.Write(row); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

// Agents names the runtime and model of each verified record or, without one, what the trailers declare.
func (c Commit) Agents() (names []string) {
	for _, found := range c.Records {
		if found.Record == nil {
			continue
		}
		if name := strings.TrimSpace(found.Record.Runtime + " " + found.Record.Model); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if names == nil {
		return c.Declared
	}
	return names
}

func list(items []string) string { return strings.Join(items, ", ") }

func rulesOf(reasons []policies.Reason) string {
	var rules []string
	for _, reason := range reasons {
		rules = append(rules, reason.Rule)
	}
	return list(slices.Compact(rules))
}

var (
	// formula finds the start of one, also where a spreadsheet that splits at semicolons or tabs would begin a cell.
	formula = patterns.Lazy(`(^|[;\t\r\n])([\s"]*[=+\-@＝＋－＠])`)
	// value is what a spreadsheet would turn into a number, a date, a time or a truth value.
	value = patterns.Lazy(`(?i)^\s*(?:[($€£.]*\d[\d\s.,:/%e+)-]*(?:am|pm)?|true|false|` +
		`[\d\s/-]*(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}[\d\s,/-]*)\s*$`)
)

// asText puts an apostrophe before whatever a spreadsheet would otherwise compute or convert.
func asText(cell string) string {
	if value().MatchString(cell) && (strings.ContainsAny(cell, "0123456789") || strings.EqualFold(cell, "true") || strings.EqualFold(cell, "false")) {
		return "'" + cell
	}
	return formula().ReplaceAllString(cell, "$1'$2")
}
