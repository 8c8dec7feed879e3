package term

import (
	"cmp"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/cmd/internal/install"
)

// Setup prints what "uah init" found.
func (s *Stream) Setup(setup *install.Setup) {
	s.Printf("Profile %s, for %s. Ecosystems: %s.\n\n", Strong.Of(setup.Profile), Strong.Of(strings.Join(setup.Runtimes, ", ")),
		cmp.Or(strings.Join(setup.Ecosystems, ", "), "none found"))
}

// Diffs prints changes as one unified diff.
func (s *Stream) Diffs(changes []install.Change) {
	styles := map[byte]Style{'+': Good, '-': Bad, '@': Faint}
	for _, change := range changes {
		if change.Manifest {
			continue
		}
		for line := range strings.Lines(change.Diff) {
			for i, cell := range strings.Split(strings.TrimSuffix(line, "\n"), "\t") {
				s.Printf("%s%s", Lines(strings.Repeat("\t", min(i, 1))), styles[line[0]].Of(cell))
			}
			s.Printf("\n")
		}
	}
}

// Plan prints the diff and then the list of files, which is what stays on the screen.
func (s *Stream) Plan(plan *install.Plan) {
	if s.Diffs(plan.Changes); len(plan.Changes) == 0 {
		s.Printf("Nothing to change.")
	}
	s.Printf("\n")
	for _, change := range plan.Changes {
		s.Printf("  %-7s %s\n", Faint.Of(change.Action), change.Path)
	}
	for _, note := range plan.Notes {
		s.Printf("%s %s\n", Notice.Of("note:"), note)
	}
}

// Steps prints what is left for the user to do.
func (s *Stream) Steps(steps []install.Check) {
	if s.Printf("\n"); len(steps) > 0 {
		s.Printf("Still to do:\n")
		s.checks(steps)
		s.Printf("\n")
	}
}

func (s *Stream) checks(checks []install.Check) {
	styles := map[install.Status]Style{install.OK: Good, install.Warning: Notice, install.Failed: Bad}
	const margin = "                      "
	for _, check := range checks {
		s.Printf("  %-8s %-10s %s\n", styles[check.Status].Of(string(check.Status)), check.Name, Lines(strings.ReplaceAll(check.Detail, "\n", "\n"+margin)))
		if check.Next != "" {
			s.Printf(margin+"next: %s\n", check.Next)
		}
	}
}

// Installed is the JSON of "uah init". Its text is printed in parts, round the question whether to go on.
type Installed struct {
	Versioned
	Applied bool `json:"applied"`
	*install.Setup
	Steps []install.Check `json:"steps"`
}

// Uninstalled is the JSON of "uah uninstall". Its text is [Stream.Plan].
type Uninstalled struct {
	Versioned
	Applied bool `json:"applied"`
	*install.Plan
}

// Drift is the result of "uah verify".
type Drift struct {
	Versioned
	Matches bool             `json:"matches"`
	Drift   []install.Change `json:"drift"`
}

// Print gives the diff that would mend the rendered files.
func (v Drift) Print(out *Stream) {
	if v.Matches {
		out.Printf("The rendered files %s their source.\n", Good.Of("match"))
	}
	out.Diffs(v.Drift)
}

// Diagnosis is the result of "uah doctor".
type Diagnosis struct {
	Versioned
	install.Diagnosis
}

// Print gives the checks, and a table of what each runtime can enforce.
func (d Diagnosis) Print(s *Stream) {
	s.checks(d.Checks)
	for _, runtime := range d.Runtimes {
		s.checks(runtime.Checks)
	}
	if len(d.Runtimes) == 0 {
		return
	}
	const row = "  %-10s %-10s %-14s %-17s %-15s %-15s %s\n"
	yes := map[bool]Styled{true: Good.Of("yes"), false: Notice.Of("no")}
	s.Printf("\n"+row, "", Strong.Of("enforcing"), Strong.Of("asks a person"), Strong.Of("refuses red stop"), Strong.Of("blocks if hung"), Strong.Of("in a subfolder"), Strong.Of("tier"))
	for _, r := range d.Runtimes {
		s.Printf(row, r.Name, yes[r.Enforcing], yes[r.Can.Ask], yes[r.Can.Stop], yes[r.Can.Timeout], yes[r.Can.Subfolder], r.Tier)
	}
	s.Printf("\n")
	for _, r := range d.Runtimes {
		if r.Can.Gap != "" {
			s.Printf("  %s: %s.\n", r.Name, r.Can.Gap)
		}
	}
	if slices.ContainsFunc(d.Runtimes, func(r install.RuntimeHealth) bool { return !r.Can.Ask }) {
		s.Printf("  Where a runtime cannot ask, the call is blocked until a person runs \"uah approve\".\n")
	}
	s.Printf(`  uah-hook has a deadline of its own, below every runtime's timeout.
  What no hook saw is caught by "uah gate check --base" in CI, and at closure.
`)
}
