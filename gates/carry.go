package gates

import (
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/gates/internal/inputs"
	"github.com/universal-agent-harness/uah/gates/internal/saved"
	"github.com/universal-agent-harness/uah/internal/paths"
	"github.com/universal-agent-harness/uah/plugins/licence"
)

// A job that signs has none of the first job's tools, caches or build output. So beside a command's
// results, --save keeps the other files that a gate read and that a fresh checkout would lack.

// carries reports whether a file may come from another job. One that says
// what is right, such as a golden set or a baseline, never may.
func (a *attempt) carries(file inputs.Input) bool {
	switch {
	case a.source.InTree(file.Path):
		return false
	case produces(a.gate.Gate, file.Role):
		return len(a.gate.Command) == 0 // A command's are saved with it.
	}
	return slices.Contains([]string{"sboms", "run", licence.RoleText}, file.Role) || strings.HasPrefix(file.Path, inputs.ScratchName+"/")
}

func (a *attempt) saveCarried(files []inputs.Input) error {
	if a.Save == "" {
		return nil
	}
	files = slices.DeleteFunc(slices.Clone(files), func(file inputs.Input) bool { return !a.carries(file) })
	if err := a.checkSaveFolder(); err != nil {
		return err
	}
	return saved.WriteCarried(a.Save, a.gate.name, a.source.Root, a.snapshot.ID, files)
}

func (a *attempt) readCarried() error {
	if a.From == "" {
		return nil
	}
	files, err := saved.ReadCarried(a.From, a.gate.name, a.snapshot.ID)
	if err != nil {
		return gateErrorf("not-run", "%v", err)
	}
	a.carried = slices.DeleteFunc(files, func(file inputs.Input) bool { return !a.carries(file) })
	return nil
}

// usesCarried reports whether some of what a gate reads is another job's word.
func (a *attempt) usesCarried(files []inputs.Input) bool {
	return len(a.carried) > 0 && slices.ContainsFunc(files, func(file inputs.Input) bool { return file.Folder == a.carried[0].Folder })
}

// checkSaveFolder keeps a confined command from having uah write for it, through a link where results are saved.
func (a *attempt) checkSaveFolder() error {
	if link := paths.LinkUnder(a.repo.Root, a.Save); a.confines() && link != "" {
		return gateErrorf("not-saved", "--save would write through the symbolic link %s", link)
	}
	return nil
}
