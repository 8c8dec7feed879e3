package term

import (
	"cmp"
	"fmt"

	"github.com/universal-agent-harness/uah/evidence"
)

// maxStoryRows is how many refusals or files are listed. JSON and the page have more.
const maxStoryRows = 30

var storyTones = map[string]Style{"pass": Good, "closed": Good, "fail": Bad, "error": Bad, "deny": Bad, "correction": Bad, "ask": Notice, "skipped": Faint}

func toned(word string) Styled { return storyTones[word].Of(word) }

// Story prints what a bundle tells, under what verifying it found.
func (s *Stream) Story(r *evidence.Report) {
	if s.Verification(r); len(r.Faults) > 0 {
		return
	}
	if goal := r.Contents.Goal; goal != nil {
		var rows [][]Styled
		for _, c := range r.Criteria() {
			met := map[bool]Styled{true: Good.Of("met"), false: Notice.Of("not shown")}[c.Met]
			rows = append(rows, []Styled{met, {text: c.ID}, {text: c.Demand + " (" + c.Answer + ")"}})
		}
		s.storyPart("Goal "+goal.ID+": "+goal.Outcome, rows)
	}
	s.storyPart("Timeline", timelineRows(r))
	var gates [][]Styled
	for _, gate := range r.Contents.Result.Gates {
		gates = append(gates, []Styled{toned(gate.Verdict), {text: gate.Name}, {text: gate.Summary}})
		for _, reason := range gate.Reasons[:min(len(gate.Reasons), maxStoryRows)] {
			gates = append(gates, []Styled{{}, {}, Faint.Of(reason)})
		}
	}
	s.storyPart("Gates", gates)
	if review := r.Contents.Review; review != nil {
		s.storyPart("Review", [][]Styled{{{text: review.Reviewer}, {text: review.Verdict}, {text: review.Note}}})
	}
	s.storyPart("Refused", refusalRows(r))
	s.storyPart("Denied by confinement", remarkRows(r.Denied(), r.Confinement.Denials))
	s.storyPart("Not confined", remarkRows(r.Unconfined(), r.Confinement.Commands-r.Confinement.Confined))
	var approvals [][]Styled
	for _, a := range r.Approvals {
		approvals = append(approvals, []Styled{{text: cmp.Or(a.Approver, "the user")}, {text: a.Text}}, []Styled{{}, Faint.Of(a.Standing())})
	}
	s.storyPart("Approvals", approvals)
	s.storyPart("Changes", changeRows(r))
}

func (s *Stream) storyPart(title string, rows [][]Styled) {
	if len(rows) > 0 {
		s.Printf("\n%s\n", Strong.Of(title))
		s.aligned("  ", rows)
	}
}

func timelineRows(r *evidence.Report) (rows [][]Styled) {
	for _, stay := range r.Timeline() {
		took := stay.Took()
		if stay.Refused > 0 {
			took += fmt.Sprintf(", %d refused", stay.Refused)
		}
		rows = append(rows, []Styled{Faint.Of(stay.From.UTC().Format(evidenceTime)), toned(stay.State), {text: stay.Worker}, Faint.Of(took)})
	}
	return rows
}

func refusalRows(r *evidence.Report) (rows [][]Styled) {
	story := r.Contents.Story
	listed := story.Refusals[:min(len(story.Refusals), maxStoryRows)]
	for _, refusal := range listed {
		rows = append(rows, []Styled{toned(refusal.Outcome), {text: refusal.Summary + map[bool]string{true: " (not enforced)"}[refusal.Unenforced]}})
		for _, reason := range refusal.Reasons {
			rows = append(rows, []Styled{{}, Faint.Of(reason.Rule + ": " + reason.Message)})
		}
	}
	if more := len(story.Refusals) + story.Unlisted - len(listed); more > 0 {
		rows = append(rows, []Styled{Faint.Of(fmt.Sprintf("and %d more", more))})
	}
	return rows
}

func remarkRows(remarks []evidence.Remark, total int) (rows [][]Styled) {
	listed := remarks[:min(len(remarks), maxStoryRows)]
	for _, remark := range listed {
		rows = append(rows, []Styled{Faint.Of(fmt.Sprint(remark.Seq)), {text: firstLine(remark.Summary) + ": " + remark.What}})
	}
	if more := total - len(listed); more > 0 {
		rows = append(rows, []Styled{Faint.Of(fmt.Sprintf("and %d more", more))})
	}
	return rows
}

func changeRows(r *evidence.Report) (rows [][]Styled) {
	changes := r.Changes()
	for _, file := range changes[:min(len(changes), maxStoryRows)] {
		rows = append(rows, []Styled{Good.Of(fmt.Sprintf("+%d", file.Added)), Bad.Of(fmt.Sprintf("-%d", file.Removed)), {text: file.Path}})
	}
	if more := len(changes) - maxStoryRows; more > 0 {
		rows = append(rows, []Styled{Faint.Of(fmt.Sprintf("and %d more", more))})
	}
	return rows
}
