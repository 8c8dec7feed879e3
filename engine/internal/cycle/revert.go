package cycle

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/engine/internal/undo"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/internal/paths"
)

// revert undoes every change that closure would refuse, as far as the step's own checkpoint has kept it.
func (t *turn) revert(ctx context.Context) error {
	v := t.survey
	now, err := t.readCheckpoint(*t.state.steps[len(t.state.steps)-1].Work)
	if err != nil {
		return err
	}
	var unkept []string
	keptOf := func(names []string) []string {
		return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
			_, ignored := v.files.Ignored[name]
			lacks := ignored || v.inSubmodule(name) || now.files.Files[undo.Path(name)].Uncovered != ""
			if lacks {
				unkept = append(unkept, name)
			}
			return lacks
		})
	}
	var errs []error
	if stray := keptOf(v.outOfScope); len(stray) > 0 {
		errs = append(errs, t.putBack(ctx, journal.Work{Commit: v.Base}, stray...))
	}
	if frozen := keptOf(v.frozenChanged); len(frozen) > 0 {
		errs = append(errs, t.putBack(ctx, t.state.frozenAt, frozen...))
	}
	if v.goalChanged {
		errs = append(errs, t.revertGoal())
	}
	if len(unkept) > 0 {
		errs = append(errs, fmt.Errorf("git does not keep %q, and nor does a checkpoint, so put that back by hand", unkept))
	}
	return errors.Join(errs...)
}

// revertGoal sets the edited goal aside, because a checkpoint leaves goals out.
func (t *turn) revertGoal() error {
	files := t.survey.files
	text, err := t.stored(files.GoalText)
	if err != nil {
		return err
	}
	file, err := cue.Find(os.DirFS(t.Repo.Root), "goal")
	if err != nil {
		return err
	}
	aside := t.home.Path(paths.Checkpoints, fmt.Sprintf("%d-%s", t.state.last().Seq, filepath.Base(file)))
	if err := errors.Join(os.MkdirAll(filepath.Dir(aside), 0o700), os.Rename(filepath.Join(t.Repo.Root, file), aside)); err != nil {
		return err
	}
	t.outcome.Files = append(t.outcome.Files, files.GoalFile)
	return os.WriteFile(filepath.Join(t.Repo.Root, files.GoalFile), text, 0o644)
}
