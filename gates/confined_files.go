package gates

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/universal-agent-harness/uah/gates/internal/inputs"
	"github.com/universal-agent-harness/uah/gates/internal/workcopy"
	"github.com/universal-agent-harness/uah/internal/launch"
	"github.com/universal-agent-harness/uah/internal/paths"
)

// secure keeps a confined command from having uah read for it, through a link where a report should be.
// Each file that is not plainly the repository's own is opened, checked by where it really is, and read from a copy.
func (a *attempt) secure(files []inputs.Input) ([]inputs.Input, error) {
	if !a.confines() || a.source.Root != a.repo.Root {
		return files, nil
	}
	for i, file := range files {
		if listed, ok := a.fileAt(file.Path); file.Folder != "" || ok && listed.Regular() && !listed.Untracked {
			continue
		}
		plan, err := a.preview()
		if err != nil {
			return nil, gateErrorf("not-confined", "%v", err)
		}
		if plan.Tier == "none" {
			break
		}
		if files[i], err = a.copyUnlessHidden(file, plan); err != nil {
			return nil, gateErrorf("unreadable-file", "%v", err)
		}
	}
	return files, nil
}

func (a *attempt) copyUnlessHidden(file inputs.Input, plan launch.Preview) (inputs.Input, error) {
	if _, err := inputs.Serve(a.repo.Root, []inputs.Input{file}); err != nil {
		return file, err
	}
	opened, err := os.OpenInRoot(a.repo.Root, file.Path)
	if err != nil {
		return file, err
	}
	defer opened.Close()
	target, err := workcopy.Locate(opened)
	if err != nil {
		return file, err
	}
	hidden := slices.Concat(plan.Hide, []string{a.repo.GitDir, a.repo.CommonDir})
	if target != filepath.Join(a.repo.Root, file.Path) && nearest(hidden, target) > nearest(plan.Read, target) {
		return file, fmt.Errorf("%s leads to a file that commands may not read", file.Path)
	}
	return a.source.Copy(file.Path, file.Role, opened)
}

// returnReports puts the reports that a command wrote in the copy where the profile says, for the pipeline's later steps.
func (a *attempt) returnReports(files []inputs.Input) error {
	if a.source.Root == a.repo.Root {
		return nil
	}
	worktree, err := os.OpenRoot(a.repo.Root)
	if err != nil {
		return err
	}
	defer worktree.Close()
	protected := a.insideWorktree(slices.Concat(a.held.Hide, a.held.ReadOnly))
	for _, file := range files {
		target := filepath.Join(a.repo.Root, file.Path)
		if file.Folder != "" || nearest(protected, target) > 0 || paths.LinkUnder(a.repo.Root, target) != "" {
			continue
		}
		if _, err := inputs.Serve(a.source.Root, []inputs.Input{file}); err != nil {
			return gateErrorf("unreadable-file", "%v", err)
		}
		if err := workcopy.Return(a.source.Root, worktree, file.Path); err != nil {
			return fmt.Errorf("copy %s back to the worktree: %w", file.Path, err)
		}
	}
	return nil
}
