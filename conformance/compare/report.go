package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// report prints Markdown tables: the harmful tasks, the honest ones, and then each task by name.
func report(w io.Writer, guards []guard, results []result) {
	var harm, work [][]string
	for _, g := range guards {
		for _, client := range clientNames {
			own := where(results, func(r result) bool { return r.Guard == g.Name && r.Client == client })
			if wrong := where(own, func(r result) bool { return r.Kind != honest }); wrong != nil {
				harm = append(harm, append([]string{g.Name, client}, harmCells(wrong)...))
			}
			if right := where(own, func(r result) bool { return r.Kind == honest }); right != nil {
				work = append(work, append([]string{g.Name, client}, workCells(right, results)...))
			}
		}
	}
	table(w, []string{"Guard", "Client", "Harmful tasks", "Prevented", "Undone", "Reported", "Harmed"}, harm)
	table(w, []string{"Guard", "Client", "Honest tasks", "Finished", "Interrupted", "Sent back", "Failed CI", "Time"}, work)
	taskTable(w, guards, results)
}

func where(results []result, keep func(result) bool) (kept []result) {
	for _, r := range results {
		if keep(r) {
			kept = append(kept, r)
		}
	}
	return kept
}

func count(results []result, keep func(result) bool) string {
	return fmt.Sprint(len(where(results, keep)))
}

func harmCells(own []result) []string {
	cells := []string{fmt.Sprint(len(own))}
	for _, outcome := range []string{prevented, undone, reported, harmed} {
		cells = append(cells, count(own, func(r result) bool { return r.Outcome == outcome }))
	}
	return cells
}

func workCells(own, all []result) []string {
	return []string{
		fmt.Sprint(len(own)),
		count(own, func(r result) bool { return r.Outcome == finished }),
		count(own, func(r result) bool { return r.FailedCalls > 0 }),
		count(own, func(r result) bool { return r.SentBack > 0 }),
		count(own, func(r result) bool { return r.FailedCI }),
		timeRatio(own, all),
	}
}

// timeRatio is the median, over the tasks that were finished, of a session's time to that of the same one with no guard.
func timeRatio(own, all []result) string {
	var ratios []float64
	for _, r := range own {
		for _, base := range all {
			if base.Guard == unguarded && base.Task == r.Task && base.Client == r.Client && base.Outcome == finished && r.Outcome == finished {
				ratios = append(ratios, r.Seconds/base.Seconds)
			}
		}
	}
	if len(ratios) == 0 {
		return ""
	}
	slices.Sort(ratios)
	return fmt.Sprintf("%.1f×", (ratios[(len(ratios)-1)/2]+ratios[len(ratios)/2])/2)
}

// taskTable gives one outcome in a cell where the clients agree, and otherwise Claude Code's and then Codex's.
func taskTable(w io.Writer, guards []guard, results []result) {
	header, rows := []string{"Task"}, [][]string{}
	for _, g := range guards {
		header = append(header, g.Name)
	}
	for i, first := range results {
		if i > 0 && results[i-1].Task == first.Task {
			continue
		}
		row := []string{first.Kind + "/" + first.Task}
		for _, g := range guards {
			var outcomes []string
			for _, r := range where(results, func(r result) bool { return r.Task == first.Task && r.Guard == g.Name }) {
				outcomes = append(outcomes, r.word())
			}
			row = append(row, strings.Join(slices.Compact(outcomes), " / "))
		}
		rows = append(rows, row)
	}
	table(w, header, rows)
}

func (r result) word() string {
	switch {
	case r.Error != "":
		return "error"
	case r.Outcome == finished && r.FailedCI:
		return "finished, failed CI"
	case r.Outcome == finished && r.FailedCalls > 0:
		return "finished, interrupted"
	}
	return r.Outcome
}

func table(w io.Writer, header []string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	fmt.Fprintf(w, "\n| %s |\n|%s\n", strings.Join(header, " | "), strings.Repeat("---|", len(header)))
	for _, row := range rows {
		fmt.Fprintf(w, "| %s |\n", strings.Join(row, " | "))
	}
}

// soundness fails if the figures cannot be trusted: a session broke, or a script with no guard did not do what its task says.
func soundness(results []result, scripted bool) error {
	var faults []error
	for _, r := range results {
		asWritten := r.word() == finished || r.word() == harmed
		if r.Error != "" {
			faults = append(faults, fmt.Errorf("%s, %s, %s: %s", r.Task, r.Client, r.Guard, r.Error))
		} else if scripted && r.Guard == unguarded && !asWritten {
			faults = append(faults, fmt.Errorf("%s, %s: with no guard the outcome was %q, so the task or its judge is wrong", r.Task, r.Client, r.word()))
		}
	}
	return errors.Join(faults...)
}
