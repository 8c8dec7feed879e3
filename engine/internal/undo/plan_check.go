package undo

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// drop leaves alone each step for which there is an objection.
func (p *planner) drop(objection func(Step) string) {
	p.Steps = slices.DeleteFunc(p.Steps, func(step Step) bool {
		why := objection(step)
		if why != "" {
			p.leave(step.Place, why, false)
		}
		return why != ""
	})
}

// check drops the steps that cannot be taken, or that would harm something that is not the session's.
func (p *planner) check(ctx context.Context) error {
	if err := p.checkContents(ctx); err != nil {
		return err
	}
	p.drop(p.objectToNested)
	p.keepFilledFolders()
	targets := map[Place]Version{}
	for _, step := range p.Steps {
		targets[step.Place] = step.After
	}
	p.drop(func(step Step) string { return p.objectToFolders(step, targets) })
	p.restoreOtherCase()
	slices.SortStableFunc(p.Left, func(a, b Left) int { return a.compare(b.Place) })
	return p.checkRepository()
}

func (p *planner) checkContents(ctx context.Context) error {
	var contents, blobs []string
	for _, step := range p.Steps {
		if step.After.hasContent() {
			contents = append(contents, step.After.ID)
		}
		for _, stage := range stagesOf(step.After) {
			if stage.mode != "160000" { // a submodule's commit is in another repository
				blobs = append(blobs, stage.blob)
			}
		}
	}
	lost, err := p.fetch(ctx, contents)
	if err != nil {
		return err
	}
	pruned, err := p.missingObjects(ctx, blobs)
	p.drop(func(step Step) string {
		if lost[step.After.ID] || slices.ContainsFunc(stagesOf(step.After), func(s stage) bool { return pruned[s.blob] }) {
			return "its earlier content was left to git, which no longer has it"
		}
		return ""
	})
	return err
}

func (p *planner) objectToNested(step Step) string {
	if step.Area != Files || step.After.Kind == step.Before.Kind || step.Before.Kind == Absent {
		return ""
	}
	for _, folder := range append(step.Path.folders(), step.Path) {
		if st, _ := p.stampInside(folder.join(".git")); st.exists() {
			return "it is part of another repository, " + string(folder)
		}
	}
	return ""
}

// keepFilledFolders drops the removal of each folder that would still hold something.
func (p *planner) keepFilledFolders() {
	emptied := map[Path]bool{}
	for i, step := range slices.Backward(p.Steps) {
		if step.Area != Files {
			continue
		}
		var entries []os.DirEntry
		if step.Before.Kind == Folder && step.After.Kind != Folder {
			entries, _ = os.ReadDir(p.inWorktree(string(step.Path))) // removing it then fails, and says why
		}
		if !slices.ContainsFunc(entries, func(e os.DirEntry) bool { return !emptied[step.Path.join(e.Name())] }) {
			emptied[step.Path] = step.After.Kind == Absent
			continue
		}
		if p.Steps = slices.Delete(p.Steps, i, i+1); step.After.Kind != Absent {
			p.leave(step.Place, "it is now a folder that holds other files", false)
		}
	}
}

// objectToFolders keeps an undo from writing through a link, or under a file.
func (p *planner) objectToFolders(step Step, targets map[Place]Version) string {
	if step.Area != Files || step.After.Kind == Absent {
		return ""
	}
	for _, folder := range step.Path.folders() {
		version, planned := targets[Place{Files, folder}]
		if !planned {
			st, _ := p.stampInside(folder)
			version = st.version("", "")
		}
		if version.Kind != Folder && version.Kind != Absent {
			return string(folder) + " is no longer a folder"
		}
	}
	return ""
}

// restoreOtherCase is for file systems that ignore case. After a rename from "a" to "A" both seem
// to be there, and removing the second would remove the first.
func (p *planner) restoreOtherCase() {
	removed := map[string]bool{}
	for _, step := range p.Steps {
		if step.Area == Files && step.After.Kind == Absent {
			removed[strings.ToLower(string(step.Path))] = true
		}
	}
	for _, change := range p.unchanged {
		if change.Area == Files && change.After.Kind != Absent && change.After.Uncovered == "" && removed[strings.ToLower(string(change.Path))] {
			change.Before = Version{}
			p.Steps = append(p.Steps, Step{Change: change})
		}
	}
	slices.SortFunc(p.Steps, func(a, b Step) int { return a.compare(b.Place) })
}

// operations maps the marks that git leaves while it waits for the user to the commands that made them.
var operations = [][2]string{
	{"rebase-merge", "rebase"}, {"rebase-apply/applying", "am"}, {"rebase-apply", "rebase"},
	{"MERGE_HEAD", "merge"}, {"CHERRY_PICK_HEAD", "cherry-pick"}, {"REVERT_HEAD", "revert"},
}

// checkRepository makes sure that the index and HEAD are moved only to a state that was there before.
func (p *planner) checkRepository() error {
	p.drop(func(step Step) string {
		branch := Place{Refs, Path(step.After.ID)}
		if step.Place == (Place{Refs, headRef}) && slices.ContainsFunc(p.Left, func(left Left) bool { return left.Place == branch }) {
			return "the branch that it was on has moved since"
		}
		return ""
	})
	if !slices.ContainsFunc(p.Steps, func(step Step) bool { return step.Area != Files }) {
		return nil
	}
	for _, operation := range operations {
		if st, _ := stampOf(filepath.Join(p.Repo.GitDir, operation[0])); st.exists() {
			return fmt.Errorf("git is in the middle of a %[1]s, which only git can take back\nnext: git %[1]s --abort, then undo again", operation[1])
		}
	}
	return nil
}
