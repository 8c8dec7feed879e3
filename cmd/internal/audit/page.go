package audit

import (
	"embed"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"
	"time"
	"unicode"
)

const (
	// shownCases of each exception are in view, and up to listedCases unfold. The table of commits has them all.
	shownCases  = 3
	listedCases = 200
	// openCommits is how many commits a page may have, and still list them in one open table.
	openCommits = 100
)

//go:embed page.html page.css
var pageFiles embed.FS

type page struct {
	*Report
	Style  template.CSS
	Unit   string
	Charts []chart
	// Periods is newest first.
	Periods []period
	Open    bool
}

// WriteHTML writes the report as one page that runs no script and asks for nothing.
func (r *Report) WriteHTML(w io.Writer) error {
	layout, err := template.New("page.html").Funcs(template.FuncMap{
		"list": list, "percent": percent, "count": Count, "tone": tone,
		"sum":    func(a, b int) int { return a + b },
		"short":  func(id string) string { return id[:min(len(id), 10)] },
		"day":    func(t time.Time) string { return t.Format(time.DateOnly) },
		"shown":  func(cases []Case) []Case { return cases[:min(len(cases), shownCases)] },
		"folded": func(cases []Case) []Case { return cases[min(len(cases), shownCases):min(len(cases), listedCases)] },
		"cut":    func(cases []Case) int { return max(len(cases)-listedCases, 0) },
	}).ParseFS(pageFiles, "page.html")
	if err != nil {
		return err
	}
	style, err := pageFiles.ReadFile("page.css")
	if err != nil {
		return err
	}
	p := page{Report: r, Style: template.CSS(style), Open: len(r.Commits) <= openCommits}
	p.Unit, p.Periods = periods(r.Commits)
	p.Charts = []chart{draw("share", "Agent share", originSeries, p.Periods), draw("coverage", "Evidence coverage", coverageSeries, p.Periods)}
	if slices.Reverse(p.Periods); p.Open {
		all := period{Label: "Newest first"}
		for i := range r.Commits {
			all.Commits = append(all.Commits, &r.Commits[i])
		}
		p.Periods = []period{all}
	}
	var html strings.Builder
	if err := layout.Execute(&html, p); err != nil {
		return err
	}
	_, err = io.WriteString(w, strings.Map(visible, html.String()))
	return err
}

// visible replaces the characters by which a commit's text could reorder or hide what a reader sees.
func visible(r rune) rune {
	if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
		return unicode.ReplacementChar
	}
	return r
}

// percent never rounds to none or to all.
func percent(part, whole int) string {
	switch share := 100 * float64(part) / float64(whole); {
	case whole == 0:
		return "–"
	case part > 0 && share < 1:
		return "<1%"
	case part < whole && share > 99:
		return ">99%"
	default:
		return fmt.Sprintf("%.0f%%", share)
	}
}

// Count gives a number with its noun.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// tone is the class that colours a verdict.
func tone(verdict string) string {
	switch verdict {
	case "pass", "passed":
		return "good"
	case "fail", "error", "not passed":
		return "bad"
	case "partial", "incomplete":
		return "notice"
	}
	return "plain"
}
