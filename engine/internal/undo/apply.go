package undo

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
)

const (
	// partial is what a file is called until it is whole. The name is fixed, so
	// that finishing an undo that was killed also clears what that left.
	partial = ".uah-undo.tmp"
	// savedRefs keeps each commit that an undo goes back past.
	savedRefs = "refs/uah/undo/"
)

// Apply carries out a plan, unless the worktree has changed since it was made. What it replaces
// is kept and logged first, as a change of the same session, so that it can be undone in turn.
func (s Store) Apply(ctx context.Context, plan *Plan) error {
	s.patience = longPatience
	return s.update(ctx, func(u update) error {
		current, err := u.plan(ctx, plan.request)
		if err != nil {
			return err
		}
		if !slices.Equal(current.Steps, plan.Steps) {
			return errors.New("the worktree changed while uah was waiting, so nothing was undone\nnext: run the same command again")
		}
		if len(plan.Steps) == 0 {
			return nil
		}
		point, err := u.logUndo(plan)
		if err != nil {
			return err
		}
		// From here on, stopping half way helps nobody.
		ctx := context.WithoutCancel(ctx)
		err = errors.Join(u.applyToFiles(ctx, plan.Steps), u.applyToIndex(ctx, plan.Steps), u.applyToRefs(ctx, plan))
		if err != nil {
			return errors.Join(u.hideFromOpenCalls(ctx), fmt.Errorf("the undo is not complete: %w\nnext: mend that, and run uah undo to finish", err))
		}
		plan.ID = point.ID
		return errors.Join(u.log(point.Session, record{Reported: point.ID}), u.hideFromOpenCalls(ctx))
	})
}

func (u update) logUndo(plan *Plan) (Point, error) {
	first := plan.Calls[0]
	point := u.newPoint(Call{Session: first.Session, Tool: "uah", Summary: "undo " + first.ID})
	point.Undid, point.Names = first.ID, plan.request.paths
	var changes []Change
	for _, step := range plan.Steps {
		if changes = append(changes, step.Change); !step.Before.hasContent() {
			continue
		}
		if now, err := u.keepNamed(step.Path); err != nil || now != step.Before {
			return point, errors.Join(fmt.Errorf("%s could not be kept as it is, so nothing was undone", step.Path), err)
		}
	}
	if err := u.log(point.Session, record{Points: []Point{point}, Changes: changes}); err != nil || len(u.Open) == 0 {
		return point, err
	}
	// This is saved at once, so that it holds if the undo is killed.
	for _, change := range changes {
		u.Undone = append(u.Undone, change.Place)
	}
	return point, u.saveCalls()
}

// hideFromOpenCalls keeps the undo's own changes from being put down to a call, such as the one that ran it.
// Whatever else has changed meanwhile is still put down to the calls that are running.
func (u update) hideFromOpenCalls(ctx context.Context) error {
	if len(u.Open) == 0 {
		return nil
	}
	for _, call := range u.Open {
		for name := range call.Seen {
			var err error
			if call.Seen[name], err = u.keepNamed(name); err != nil {
				return err
			}
		}
	}
	_, err := u.observe(ctx, nil)
	return err
}

// applyToFiles takes the steps, which are sorted by path, and goes on past one that fails.
func (s Store) applyToFiles(ctx context.Context, steps []Step) error {
	root, err := os.OpenRoot(s.Repo.Root)
	if err != nil {
		return err
	}
	defer root.Close()
	steps = slices.DeleteFunc(slices.Clone(steps), func(step Step) bool { return step.Area != Files })
	var errs []error
	for _, step := range steps {
		if step.Before.Kind == Folder {
			errs = append(errs, root.Chmod(string(step.Path), step.Before.Mode|0o700))
		}
	}
	for _, step := range slices.Backward(steps) {
		replaced := step.Before.Kind != Folder && step.After.hasContent()
		if step.Before.Kind != Absent && step.Before.Kind != step.After.Kind && !replaced {
			errs = append(errs, root.Remove(string(step.Path)))
		}
	}
	for _, step := range steps {
		if err := s.write(ctx, root, string(step.Path), step.After); err != nil {
			errs = append(errs, fmt.Errorf("restore %s: %w", step.Path, err))
		}
	}
	// A folder gets its mode last, since that may not let it be written.
	for _, step := range slices.Backward(steps) {
		if step.After.Kind == Folder {
			errs = append(errs, root.Chmod(string(step.Path), step.After.Mode))
		}
	}
	return errors.Join(errs...)
}

func (s Store) write(ctx context.Context, root *os.Root, name string, v Version) error {
	switch v.Kind {
	case Absent:
		return nil
	case Folder:
		return root.MkdirAll(name, 0o777)
	}
	temp := path.Join(path.Dir(name), partial)
	if err := root.MkdirAll(path.Dir(name), 0o777); err != nil {
		return err
	}
	if err := root.Remove(temp); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	err := s.create(ctx, root, temp, v)
	if err == nil {
		err = root.Rename(temp, name)
	}
	if err != nil {
		_ = root.Remove(temp) // it may never have been made
	}
	return err
}

func (s Store) create(ctx context.Context, root *os.Root, name string, v Version) error {
	if v.Kind == Link {
		var target strings.Builder
		if err := s.Content(ctx, v, &target); err != nil {
			return err
		}
		return root.Symlink(target.String(), name)
	}
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(s.Content(ctx, v, file), file.Chmod(v.Mode), file.Close())
}

func (s Store) applyToIndex(ctx context.Context, steps []Step) error {
	var removed, added, sparse []byte
	for _, step := range steps {
		if step.Area != Index {
			continue
		}
		for _, stage := range stagesOf(step.Before) {
			removed = fmt.Appendf(removed, "0 %s\t%s\x00", stage.blob, step.Path)
		}
		for _, stage := range stagesOf(step.After) {
			if added = fmt.Appendf(added, "%s %s %s\t%s\x00", stage.mode, stage.blob, stage.number, step.Path); stage.tag == "S" {
				sparse = fmt.Appendf(sparse, "%s\x00", step.Path)
			}
		}
	}
	if removed == nil && added == nil {
		return nil
	}
	if _, err := s.git().Run(ctx, append(removed, added...), "update-index", "-z", "--index-info"); err != nil {
		return err
	}
	if sparse != nil {
		if _, err := s.git().Run(ctx, sparse, "update-index", "--skip-worktree", "-z", "--stdin"); err != nil {
			return err
		}
	}
	// Without the files' times, git's plumbing would take them all for modified.
	_, _ = s.git().Run(ctx, nil, "update-index", "-q", "--unmerged", "--refresh")
	return nil
}

// applyToRefs moves the branches, and then HEAD, whose name sorts before theirs.
func (s Store) applyToRefs(ctx context.Context, plan *Plan) error {
	const why = "uah undo"
	for _, step := range slices.Backward(plan.Steps) {
		if step.Area != Refs {
			continue
		}
		if err := s.saveCommit(ctx, plan, step); err != nil {
			return err
		}
		ref, from, to := string(step.Path), step.Before.ID, step.After.ID
		args := []string{"update-ref", "-m", why, ref, to, from}
		switch {
		case strings.HasPrefix(to, "refs/"):
			args = []string{"symbolic-ref", "-m", why, ref, to}
		case ref == headRef:
			args = []string{"update-ref", "-m", why, "--no-deref", ref, to}
		case to == "":
			args = []string{"update-ref", "-m", why, "-d", ref, from}
		}
		if _, err := s.git().Run(ctx, nil, args...); err != nil {
			return err
		}
	}
	return nil
}

// saveCommit gives a ref of its own to the commit that a step leaves, unless the step only goes forward.
func (s Store) saveCommit(ctx context.Context, plan *Plan, step Step) error {
	commit := step.Before.ID
	if commit == "" || strings.HasPrefix(commit, "refs/") {
		return nil
	}
	if base, _ := s.git().Lookup(ctx, "merge-base", commit, step.After.ID); base == commit {
		return nil
	}
	ref := savedRefs + commit[:12]
	plan.Saved = append(plan.Saved, ref)
	_, err := s.git().Run(ctx, nil, "update-ref", ref, commit)
	return err
}
