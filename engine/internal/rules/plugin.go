package rules

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/plugins"
)

// DraftPlugin writes a small working plugin, in "go" or "c", and returns its folder's path from the root.
func (l *Loader) DraftPlugin(name, language string) (string, error) {
	if !regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$`).MatchString(name) {
		return "", fmt.Errorf("%q cannot name a plugin: use letters, digits, dashes and underscores", name)
	}
	files, err := plugins.Project(name, language)
	if err != nil {
		return "", err
	}
	dir := path.Join(cue.Dir, "plugins", name)
	if _, err := os.Lstat(filepath.Join(l.home.Repo.Root, dir)); !errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("%s is already there: choose another name", dir)
	}
	for name, text := range files {
		file := filepath.Join(l.home.Repo.Root, dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, []byte(text), 0o644)); err != nil {
			return "", fmt.Errorf("write the plugin: %w", err)
		}
	}
	return dir, nil
}
