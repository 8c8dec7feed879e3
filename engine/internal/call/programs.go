package call

import (
	"context"
	"slices"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/engine/internal/approval"
	"github.com/universal-agent-harness/uah/policies"
)

const unknownProgram = "unknown-program"

// approvedPrograms returns those of a call's unknown programs that a person has approved before.
// It is nil if there is no unknown program, or if the profile lets no approval stand for good.
func (d *Decider) approvedPrograms(ctx context.Context, in *toolInput, terms cue.Approvals) ([]string, error) {
	unknown := in.Effects.Facts[unknownProgram]
	if len(unknown) == 0 || terms.Reuse != "always" {
		return nil, nil
	}
	if !d.Home.HasJournal() {
		return []string{}, nil
	}
	store, err := d.Home.Journal(ctx)
	if err != nil {
		return nil, err
	}
	approved, err := approval.Programs(ctx, store.Reader, terms)
	return slices.DeleteFunc(approved, func(program string) bool { return !slices.Contains(unknown, program) }), err
}

// programsAsked returns the unknown programs that a yes to a call approves, as its question says.
func (j *judgement) programsAsked() (programs []string) {
	asked := slices.ContainsFunc(j.event.Decided[0].Decision.Ask, func(reason policies.Reason) bool {
		return reason.Rule == unknownProgram && reason.Layer == ""
	})
	if !asked || j.input.ApprovedPrograms == nil {
		return nil
	}
	for _, run := range j.input.Effects.Runs {
		if slices.Contains(run.Does, unknownProgram) && run.Verb == "" && !slices.Contains(programs, run.Command) {
			programs = append(programs, run.Command)
		}
	}
	return programs
}
