package cycle

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/engine/internal/home"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/internal/paths"
)

func (t *turn) checkpoint(ctx context.Context) (*journal.Work, error) {
	if err := t.surveyWork(ctx); err != nil {
		return nil, err
	}
	return t.keep(ctx, t.survey)
}

// keep stores the uncommitted work as a patch.
func (m *Machine) keep(ctx context.Context, v *survey) (*journal.Work, error) {
	work := v.Work
	if len(v.uncommitted) == 0 {
		return &work, nil
	}
	patch, err := v.snapshot.Diff(ctx, v.Commit)
	if err == nil {
		work.Patch, err = m.store(ctx, patch)
	}
	if err != nil {
		return nil, fmt.Errorf("keep the uncommitted work: %w", err)
	}
	return &work, nil
}

// store keeps content by its digest, beside the journal. What must come back byte
// for byte cannot be redacted, so it stays out of the journal, and so out of evidence.
func (m *Machine) store(ctx context.Context, content []byte) (string, error) {
	// Opening the journal makes the state folder ignore itself.
	if _, err := m.home.Journal(ctx); err != nil {
		return "", err
	}
	sum := home.Digest(content)
	_ = m.writeForUser(filepath.Join(paths.Checkpoints, sum), content) // a second copy, out of reach of "git clean -x"
	return sum, writeFile(m.home.Path(paths.Checkpoints, sum), content)
}

// stored returns what store kept, or nothing for no digest.
func (m *Machine) stored(sum string) ([]byte, error) {
	if sum == "" {
		return nil, nil
	}
	for _, dir := range []string{m.home.Path(), m.home.User} {
		if content, err := os.ReadFile(filepath.Join(dir, paths.Checkpoints, sum)); err == nil && home.Digest(content) == sum {
			return content, nil
		}
	}
	return nil, fmt.Errorf("the checkpoint %s is missing or was changed", m.home.Path(paths.Checkpoints, sum))
}

// findCheckpoint returns the event that the move names, or else the latest that kept some work.
func (t *turn) findCheckpoint() (int64, error) {
	for _, e := range slices.Backward(t.state.steps) {
		latest := t.Number == 0 && e.Action != journal.ActionRestore
		if e.Work != nil && e.Work.Patch != "" && (latest || e.Seq == int64(t.Number)) {
			_, err := t.stored(e.Work.Patch)
			return e.Seq, err
		}
	}
	return 0, errors.New("there is no such checkpoint with uncommitted work in it\nnext: uah cycle log")
}

func (t *turn) restore(ctx context.Context) error {
	wanted := t.state.steps[len(t.state.steps)-1].Restored
	i := slices.IndexFunc(t.state.steps, func(e entry) bool { return e.Seq == wanted })
	return t.putBack(ctx, *t.state.steps[i].Work)
}

// revert undoes every change that closure would refuse. The step has just kept them all.
func (t *turn) revert(ctx context.Context) error {
	v := t.survey
	var lost []string
	frozen := slices.DeleteFunc(slices.Clone(v.frozenChanged), func(name string) bool {
		_, ignored := v.files.Ignored[name]
		if ignored {
			lost = append(lost, name)
		}
		return ignored
	})
	var errs []error
	if len(v.outOfScope) > 0 {
		errs = append(errs, t.putBack(ctx, journal.Work{Commit: v.Base}, v.outOfScope...))
	}
	if len(frozen) > 0 {
		errs = append(errs, t.putBack(ctx, t.state.frozenAt, frozen...))
	}
	if v.goalChanged {
		errs = append(errs, t.revertGoal())
	}
	if len(lost) > 0 {
		errs = append(errs, fmt.Errorf("git does not keep %q, so put that back by hand", lost))
	}
	return errors.Join(errs...)
}

func (t *turn) putBack(ctx context.Context, work journal.Work, paths ...string) error {
	patch, err := t.stored(work.Patch)
	if err != nil {
		return err
	}
	restored, err := t.Repo.Restore(ctx, work.Commit, patch, paths...)
	t.outcome.Files = append(t.outcome.Files, restored...)
	return err
}

// revertGoal sets the edited goal aside, because a patch leaves goals out.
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
