package inputs

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"unicode/utf8"

	"github.com/universal-agent-harness/uah/gates/internal/sandbox"
	"github.com/universal-agent-harness/uah/plugins/sdk"
)

// elsewhere is where a plugin opens what is not simply a worktree's file. No such file can have this name.
const elsewhere = ".git/input/"

// Served is one input, as the plugin is told of it and as the sandbox finds it.
type Served struct {
	Told  sdk.File
	Found sandbox.File
}

// Serve checks that each input is a plain file that lies where it claims to.
func Serve(root string, inputs []Input) ([]Served, error) {
	served := make([]Served, len(inputs))
	inside := map[string]error{}
	for i, input := range inputs {
		told := sdk.File{Path: input.Path, Role: input.Role, Commit: input.Commit}
		found := sandbox.File{At: input.Path, Folder: input.Folder, Name: input.Name}
		if input.Folder == "" {
			found.Folder, found.Name = root, input.Path
		}
		// JSON cannot carry a name that is not UTF-8.
		if input.Folder != "" || !utf8.ValidString(input.Path) {
			told.At = elsewhere + strconv.Itoa(i)
			found.At = told.At
		}
		if input.Spooled {
			told.Size, found.Size, found.Offset = input.Size, input.Size, input.Offset
			served[i] = Served{told, found}
			continue
		}
		info, err := stat(found, inside)
		if err != nil {
			return nil, fmt.Errorf("%s %w", input.Path, err)
		}
		told.Size, found.Size = info.Size(), info.Size()
		served[i] = Served{told, found}
	}
	return served, nil
}

// stat takes the slow way, through os.Root, only once for each folder and for links.
func stat(file sandbox.File, inside map[string]error) (fs.FileInfo, error) {
	full := filepath.Join(file.Folder, file.Name)
	err, known := inside[filepath.Dir(full)]
	if !known {
		_, err = statInside(file.Folder, filepath.Dir(file.Name))
		inside[filepath.Dir(full)] = err
	}
	if err != nil {
		return nil, err
	}
	info, err := os.Lstat(full)
	if err != nil || info.Mode()&fs.ModeSymlink != 0 {
		info, err = statInside(file.Folder, file.Name)
	}
	if err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("is not a plain file")
	}
	return info, err
}

func statInside(folder, name string) (fs.FileInfo, error) {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return nil, fmt.Errorf("cannot be read: %w", err)
	}
	defer root.Close()
	info, err := root.Stat(name)
	switch {
	case err == nil:
		return info, nil
	case errors.Is(err, fs.ErrNotExist):
		return nil, errors.New("does not exist")
	case errors.Is(err, fs.ErrPermission):
		return nil, errors.New("cannot be read: permission denied")
	}
	return nil, fmt.Errorf("is behind a symbolic link that leads outside the repository, where plugins may not read (%w)", errors.Unwrap(err))
}
