package report

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/universal-agent-harness/uah/evidence/internal/bundle"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/internal/checks"
)

// Criterion is one of the goal's acceptance criteria, and what became of it.
type Criterion struct {
	ID     string `json:"id"`
	Demand string `json:"demand"`
	Met    bool   `json:"met"`
	// Answer is the gate's verdict or the reviewer's words.
	Answer string `json:"answer"`
}

// Criteria holds the goal against the gates and the review.
func (r *Report) Criteria() []Criterion {
	list := []Criterion{}
	if r.Contents.Goal == nil {
		return list
	}
	for _, c := range r.Contents.Goal.Acceptance {
		item := Criterion{ID: c.ID, Demand: c.Review, Answer: "not reviewed"}
		if review := r.Contents.Review; c.Gate != "" {
			item.Demand, item.Answer = "gate "+c.Gate+" passes", r.gateVerdict(c.Gate)
			item.Met = item.Answer == "pass"
		} else if review != nil {
			item.Met, item.Answer = review.Verdict == "approve", review.Reviewer+": "+cmp.Or(review.Answers[c.ID], review.Verdict)
		}
		list = append(list, item)
	}
	return list
}

// ScopeChecked reports whether the change was held against the goal's scope, as closure and --goal do.
func (r *Report) ScopeChecked() bool {
	return r.Statement.Kind == bundle.KindClosure || r.gateVerdict(checks.Scope.Name) != "not run"
}

// gateVerdict is the worst of a gate's workspaces.
func (r *Report) gateVerdict(name string) string {
	for _, verdict := range []string{"error", "fail", "pass", "skipped"} {
		if slices.ContainsFunc(r.Contents.Result.Gates, func(g bundle.Gate) bool {
			return (g.Name == name || g.Of == name) && g.Verdict == verdict
		}) {
			return verdict
		}
	}
	return "not run"
}

// Stay is a time that one worker spent in one state.
type Stay struct {
	State  string    `json:"state"`
	Worker string    `json:"worker"`
	From   time.Time `json:"from"`
	Until  time.Time `json:"until"`
	// Refused counts the listed refusals that fell in it.
	Refused int `json:"refused"`

	firstSeq int64
}

// Took is the stay's length, to two units.
func (s Stay) Took() string {
	switch d := s.Until.Sub(s.From); {
	case d < time.Second:
		return "<1s"
	case d < time.Minute:
		return fmt.Sprintf("%ds", d/time.Second)
	case d < time.Hour:
		return fmt.Sprintf("%dm %ds", d/time.Minute, d%time.Minute/time.Second)
	case d < 48*time.Hour:
		return fmt.Sprintf("%dh %dm", d/time.Hour, d%time.Hour/time.Minute)
	default:
		return fmt.Sprintf("%dd %dh", d/time.Hour/24, d/time.Hour%24)
	}
}

// Timeline folds the cycle's steps into stays. A state belongs to whoever acts in
// it, so a review is the reviewer's, though the producer moved the cycle there.
func (r *Report) Timeline() []Stay {
	stays := []Stay{}
	acted := false
	for _, step := range r.Contents.Story.Steps {
		handsOver := step.Action == journal.ActionRelease || step.Action == journal.ActionResume && step.From != step.To
		if n := len(stays) - 1; n >= 0 {
			last := &stays[n]
			switch {
			case handsOver || step.Worker == "" || step.Worker == last.Worker:
			case acted:
				stays = append(stays, Stay{State: last.State, Worker: step.Worker, From: last.Until, firstSeq: step.Seq})
			default:
				last.Worker = step.Worker
			}
			stays[len(stays)-1].Until, acted = step.Time, acted || !handsOver
		}
		if len(stays) == 0 || step.To != stays[len(stays)-1].State {
			stays, acted = append(stays, Stay{State: step.To, Worker: step.Worker, From: step.Time, Until: step.Time, firstSeq: step.Seq}), false
		}
	}
	for _, refusal := range r.Contents.Story.Refusals {
		if next, _ := slices.BinarySearchFunc(stays, refusal.Seq, func(s Stay, seq int64) int { return cmp.Compare(s.firstSeq, seq) }); next > 0 {
			stays[next-1].Refused++
		}
	}
	return stays
}

// FileChange is one file's part of the diff.
type FileChange struct {
	Path    string `json:"path"`
	Added   int    `json:"added"`
	Removed int    `json:"removed"`
	// Lines are its hunks, and whatever the header says of its mode or of binary content.
	Lines []string `json:"-"`
}

// Changes splits the diff by file.
func (r *Report) Changes() []FileChange {
	files := []FileChange{}
	inHunk := false
	for line := range strings.Lines(string(r.Contents.Files[bundle.DiffFile])) {
		line = strings.TrimSuffix(line, "\n")
		if name, ok := fileOf(line); ok {
			files, inHunk = append(files, FileChange{Path: name}), false
			continue
		}
		inHunk = inHunk || strings.HasPrefix(line, "@@ ")
		if len(files) == 0 || !inHunk && (strings.HasPrefix(line, "index ") || strings.HasPrefix(line, "--- ") || strings.HasPrefix(line, "+++ ")) {
			continue
		}
		file := &files[len(files)-1]
		if file.Lines = append(file.Lines, line); strings.HasPrefix(line, "+") {
			file.Added++
		} else if strings.HasPrefix(line, "-") {
			file.Removed++
		}
	}
	return files
}

// changedFiles lists a diff's files without keeping their lines.
func changedFiles(diff []byte) (files []string) {
	for line := range bytes.Lines(diff) {
		if !bytes.HasPrefix(line, []byte(diffHeader)) {
			continue
		}
		// A file that changes its type has two headers.
		if name, _ := fileOf(strings.TrimSuffix(string(line), "\n")); len(files) == 0 || files[len(files)-1] != name {
			files = append(files, name)
		}
	}
	return files
}

const diffHeader = "diff --git "

// fileOf reads the line that starts a file's part of a diff.
func fileOf(line string) (string, bool) {
	names, ok := strings.CutPrefix(line, diffHeader)
	if !ok {
		return "", false
	}
	// Renames are never detected, so both halves name the same file.
	name := names[:len(names)/2]
	if unquoted, err := strconv.Unquote(name); err == nil {
		name = unquoted
	}
	return strings.TrimPrefix(name, "a/"), true
}

// Detail is the report with all that the bundle tells, for programs.
func (r *Report) Detail() any {
	if !r.Readable() {
		return r
	}
	c := r.Contents
	return struct {
		*Report
		Goal       any              `json:"goal"`
		Criteria   []Criterion      `json:"criteria"`
		Gates      []bundle.Gate    `json:"gates"`
		Timeline   []Stay           `json:"timeline"`
		Review     *bundle.Review   `json:"review"`
		Refusals   []bundle.Refusal `json:"refusals"`
		Changes    []FileChange     `json:"changes"`
		Unconfined []bundle.Remark  `json:"unconfined"`
		Denied     []bundle.Remark  `json:"denied"`
	}{r, c.Goal, r.Criteria(), c.Result.Gates, r.Timeline(), c.Review, append([]bundle.Refusal{}, c.Story.Refusals...), r.Changes(), r.Unconfined(), r.Denied()}
}
