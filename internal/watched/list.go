package watched

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/universal-agent-harness/uah/internal/paths"
)

// Note puts a worktree on the user's list, under a name that stands for it.
// It drops its errors, since the user's folders may be shut and only watching needs the list.
func Note(name, root string) {
	file, err := paths.UserState(paths.Repositories, name)
	if was, _ := os.ReadFile(file); err == nil && string(was) != root && os.MkdirAll(filepath.Dir(file), 0o700) == nil {
		_ = os.WriteFile(file, []byte(root), 0o600)
	}
}

// Folders returns the folders that [Roots] reads. The notes of sessions are all that release 1 leaves.
func Folders() (folders []string) {
	for _, name := range []string{paths.Repositories, paths.Sessions} {
		if folder, err := paths.UserState(name); err == nil {
			folders = append(folders, folder)
		}
	}
	return folders
}

// Roots lists, sorted, the worktrees in which uah has worked for this user and that are still there.
func Roots() (roots []string) {
	for _, folder := range Folders() {
		notes, _ := os.ReadDir(folder) // a new user has no such folder
		for _, note := range notes {
			// A note with an extension is about a session's shell or its parent.
			if !note.Type().IsRegular() || filepath.Ext(note.Name()) != "" {
				continue
			}
			if root, err := os.ReadFile(filepath.Join(folder, note.Name())); err == nil && filepath.IsAbs(string(root)) {
				roots = append(roots, string(root))
			}
		}
	}
	slices.Sort(roots)
	return slices.DeleteFunc(slices.Compact(roots), func(root string) bool {
		_, err := os.Stat(root)
		return errors.Is(err, fs.ErrNotExist)
	})
}
