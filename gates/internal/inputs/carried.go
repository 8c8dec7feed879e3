package inputs

import (
	"bytes"
	"encoding/json"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/plugins/licence"
)

// InTree reports whether the repository itself has a file, so that another checkout of it will too.
func (s Source) InTree(name string) bool { return Tracked(s.Checkout.Snapshot)(name) || s.listed(name) }

func (s Source) listed(name string) bool {
	_, found := slices.BinarySearchFunc(s.Files, name, byPath)
	return found
}

// MatchCarried returns the files from another job that a declared glob names. None stands in for a file of the repository.
func (s Source) MatchCarried(carried []Input, role, glob string) []Input {
	globs := cue.Globs(FromRoot(s.Dir, glob))
	if rest, ok := strings.CutPrefix(glob, ScratchName); ok {
		globs = cue.Globs{escaper.Replace(ScratchName) + rest}
	}
	return slices.DeleteFunc(slices.Clone(carried), func(input Input) bool {
		return input.Role != role || !globs.Match(input.Path) || s.InTree(input.Path)
	})
}

// AddCarriedTexts takes from another job the licence texts of the dependencies that are not installed in this one.
// Which dependencies there are is still what this job found, since the change's code could edit what was carried.
func (s Source) AddCarriedTexts(gathered, carried []Input) ([]Input, error) {
	own := map[string]bool{}
	for _, input := range gathered {
		if input.Role == licence.RoleText {
			own[path.Dir(input.Path)] = true
		}
	}
	for _, file := range s.Files {
		own[path.Dir(file.Path)] = true
	}
	added := map[string]bool{}
	for _, input := range carried {
		if folder := path.Dir(input.Path); input.Role == licence.RoleText && !own[folder] {
			gathered, added[folder] = append(gathered, input), true
		}
	}
	i := slices.IndexFunc(gathered, func(input Input) bool { return input.Role == licence.RoleFolders })
	if i < 0 || len(added) == 0 {
		return gathered, nil
	}
	var folders []licence.Folder
	list, err := os.ReadFile(filepath.Join(gathered[i].Folder, gathered[i].Name))
	if err == nil {
		err = json.Unmarshal(list, &folders)
	}
	if err != nil {
		return nil, err
	}
	for j, folder := range folders {
		if added[folder.Texts] {
			folders[j].Absent = ""
		}
	}
	if list, err = json.Marshal(folders); err != nil {
		return nil, err
	}
	gathered[i], err = s.Copy(gathered[i].Path, licence.RoleFolders, bytes.NewReader(list))
	return gathered, err
}
