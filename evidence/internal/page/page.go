// Package page draws a report as one HTML page that runs no script and asks for nothing.
package page

import (
	"embed"
	"fmt"
	"html/template"
	"io"
	"strings"
	"time"
	"unicode"

	"github.com/universal-agent-harness/uah/evidence/internal/report"
)

// maxDiffLines is how much of the diff is drawn. Browsers slow down well before a bundle's limit.
const maxDiffLines = 10_000

//go:embed page.html page.css
var files embed.FS

type view struct {
	*report.Report
	Style   template.CSS
	Drawing drawing
	Diff    []fileDiff
}

type fileDiff struct {
	report.FileChange
	Rows []diffRow
	// Cut counts the lines that are not drawn.
	Cut int
}

// diffRow is a line with its numbers before and after, which are 0 where it has none.
type diffRow struct {
	Class, Text string
	Old, New    int
}

// Write draws the page.
func Write(w io.Writer, r *report.Report) error {
	page, err := template.New("page.html").Funcs(template.FuncMap{
		"tone": tone, "count": count, "join": strings.Join, "contains": strings.Contains,
		"short": func(id string) string { return id[:min(len(id), 12)] },
		"when":  func(t time.Time) string { return t.UTC().Format("2 Jan 2006, 15:04:05 UTC") },
		"clock": func(t time.Time) string { return t.UTC().Format("2 Jan 15:04:05") },
	}).ParseFS(files, "page.html")
	if err != nil {
		return err
	}
	style, err := files.ReadFile("page.css")
	if err != nil {
		return err
	}
	v := view{Report: r, Style: template.CSS(style)}
	if r.Readable() {
		v.Drawing, v.Diff = draw(r.Timeline()), number(r.Changes())
	}
	var html strings.Builder
	if err := page.Execute(&html, v); err != nil {
		return err
	}
	_, err = io.WriteString(w, reveal(html.String()))
	return err
}

// reveal spells out the characters by which recorded text could reorder or hide what a reader sees.
func reveal(html string) string {
	var out strings.Builder
	for _, r := range html {
		if unicode.Is(unicode.Bidi_Control, r) || unicode.IsControl(r) && !strings.ContainsRune("\n\t\r", r) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else if r != '\r' {
			out.WriteRune(r)
		}
	}
	return out.String()
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// tone is the class that colours a verdict or a state.
func tone(word string) string {
	switch word {
	case "pass", "passed", "approve", "closed", "full":
		return "good"
	case "fail", "error", "deny", "not passed", "not authentic", "correction", "failed":
		return "bad"
	case "ask", "changes", "not checked", "paused", "blocked", "none":
		return "notice"
	}
	return "plain"
}

func number(changes []report.FileChange) []fileDiff {
	var diffs []fileDiff
	room := maxDiffLines
	for _, change := range changes {
		shown := change.Lines[:min(len(change.Lines), room)]
		file := fileDiff{FileChange: change, Cut: len(change.Lines) - len(shown)}
		room -= len(shown)
		var before, after int
		for _, line := range shown {
			row := diffRow{Class: "note", Text: line}
			switch line[:min(len(line), 1)] {
			case "@":
				_, second, _ := strings.Cut(line, " +")
				_, _ = fmt.Sscanf(line, "@@ -%d", &before) // a malformed header only misnumbers
				_, _ = fmt.Sscanf(second, "%d", &after)
			case "+":
				row.Class, row.New = "add", after
				after++
			case "-":
				row.Class, row.Old = "del", before
				before++
			case " ":
				row.Class, row.Old, row.New = "same", before, after
				before, after = before+1, after+1
			}
			file.Rows = append(file.Rows, row)
		}
		diffs = append(diffs, file)
	}
	return diffs
}
