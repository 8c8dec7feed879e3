package report

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
)

// Write gives the result in a format for other programs: "json", "sarif", "sarif-github",
// "junit", "markdown", or "github" for the commands that annotate a pull request.
func (r *Result) Write(w io.Writer, format string) error {
	write, ok := map[string]func(io.Writer) error{
		"json":         func(w io.Writer) error { return writeJSON(w, r) },
		"sarif":        func(w io.Writer) error { return r.writeSARIF(w, false) },
		"sarif-github": func(w io.Writer) error { return r.writeSARIF(w, true) },
		"junit":        r.writeJUnit,
		"markdown":     r.writeMarkdown,
		"github":       r.writeGitHub,
	}[format]
	if !ok {
		return fmt.Errorf("there is no format called %q", format)
	}
	if err := write(w); err != nil {
		return fmt.Errorf("write the result as %s: %w", format, err)
	}
	return nil
}

func writeJSON(w io.Writer, v any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(v)
}

// unexplained is true of an error or a failure that is no gate's, so that only the notes say why.
func (r *Result) unexplained() bool {
	return r.Verdict < Pass && !slices.ContainsFunc(r.Gates, func(gate Gate) bool { return gate.Verdict == r.Verdict })
}

// Tally counts the gates by verdict, as in "1 failed, 2 passed".
func (r *Result) Tally() string {
	var counts [Skipped + 1]int
	for _, gate := range r.Gates {
		counts[gate.Verdict]++
	}
	var parts []string
	for verdict, word := range []string{"could not run", "failed", "passed", "skipped"} {
		if counts[verdict] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[verdict], word))
		}
	}
	if parts == nil {
		return "no gates"
	}
	return strings.Join(parts, ", ")
}

// Headline is the gate in one line: its summary, or why it did not start, or its first metrics.
func (g Gate) Headline() string {
	const shown = 6
	if g.Verdict == Skipped && len(g.Reasons) > 0 {
		_, why, _ := strings.Cut(g.Reasons[0], ": ")
		return why
	}
	if g.Summary != "" {
		return g.Summary
	}
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(g.Metrics)) {
		parts = append(parts, name+" "+strings.TrimSuffix(strings.TrimRight(fmt.Sprintf("%.4f", g.Metrics[name]), "0"), "."))
	}
	if len(parts) == 0 && g.Command != nil {
		return strings.Join(g.Command.Args, " ")
	}
	return strings.Join(parts[:min(len(parts), shown)], ", ")
}

// Having returns the gate's findings that have one status.
func (g Gate) Having(status string) []Finding {
	return slices.DeleteFunc(slices.Clone(g.Findings), func(f Finding) bool { return f.Status != status })
}

// String gives the finding in one line.
func (f Finding) String() string {
	return strings.TrimPrefix(f.Place()+": ", ": ") + f.Message + " [" + f.Rule + "]"
}

// New reports whether the finding is of something that the change itself lets pass, such as an inline allow.
func (f Finding) New() bool { return strings.HasPrefix(f.Rule, "new-") || f.Facts["new"] == true }

// Notes returns the findings that fail nothing, the new ones first.
func (g Gate) Notes() []Finding {
	notes := g.Having(Noted)
	added := slices.DeleteFunc(slices.Clone(notes), func(f Finding) bool { return !f.New() })
	return append(added, slices.DeleteFunc(notes, Finding.New)...)
}
