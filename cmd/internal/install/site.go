package install

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// maxFileSize is the largest file that is edited, in bytes.
const maxFileSize = 4 << 20

// site is a set of files with one manifest. There are three: what the repository
// commits, what one clone keeps for itself, and the user's own settings.
type site struct {
	// dir is what paths start from. It is "" for the user's site, where they are absolute.
	dir string
	// root is the worktree, from which paths are shown.
	root string
	// owner names the worktree, where several share the site.
	owner string
	// confined forbids paths that lead out of dir, since a committed manifest is anyone's input.
	confined bool

	manifestPath string
	manifest     manifest
	// recorded is the manifest's file, or nil if there is none.
	recorded []byte
}

func (s *site) load() (err error) {
	if s.manifestPath, err = s.resolve(s.manifestPath); err != nil {
		return err
	}
	data, _, err := s.read(s.manifestPath)
	s.manifest = manifest{Version: manifestVersion, Files: map[string]*record{}}
	if s.recorded = data; err != nil || data == nil {
		return err
	}
	s.manifest, err = parseManifest(s.show(s.manifestPath), data)
	return err
}

func (s *site) absolute(path string) string { return filepath.Join(s.dir, filepath.FromSlash(path)) }

func (s *site) relative(absolute string) string {
	if path, err := filepath.Rel(s.dir, absolute); err == nil && s.dir != "" {
		return filepath.ToSlash(path)
	}
	return filepath.ToSlash(absolute)
}

func (s *site) show(path string) string { return shown(s.root, s.absolute(path)) }

// shown names a file from the worktree's root or the user's home, if it is below either.
func shown(root, absolute string) string {
	if path, ok := below(root, absolute); ok {
		return path
	}
	if path, ok := below(home(), absolute); ok {
		return "~/" + path
	}
	return absolute
}

func below(dir, absolute string) (string, bool) {
	path, err := filepath.Rel(dir, absolute)
	return filepath.ToSlash(path), err == nil && filepath.IsLocal(path)
}

// resolve follows symbolic links, so that a link stays a link and two names for one file get one edit.
func (s *site) resolve(path string) (string, error) {
	existing, rest := s.absolute(path), ""
	for !exists(existing) && existing != filepath.Dir(existing) {
		existing, rest = filepath.Dir(existing), filepath.Join(filepath.Base(existing), rest)
	}
	target, err := filepath.EvalSymlinks(existing)
	if err != nil {
		return "", fmt.Errorf("%s is a link to nothing: %w", shown(s.root, existing), err)
	}
	resolved := s.relative(filepath.Join(target, rest))
	if s.confined && (!filepath.IsLocal(resolved) || slices.Contains(strings.Split(strings.ToLower(resolved), "/"), ".git")) {
		return "", fmt.Errorf("%s leads out of the repository's files, where uah does not write: make it a plain file or folder", path)
	}
	return resolved, nil
}

func exists(absolute string) bool {
	_, err := os.Lstat(absolute)
	return err == nil
}

// read gives nil for a file that is not there.
func (s *site) read(path string) ([]byte, fs.FileMode, error) {
	info, err := os.Stat(s.absolute(path))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, 0, nil
	case err != nil:
		return nil, 0, err
	case !info.Mode().IsRegular():
		return nil, 0, fmt.Errorf("%s is not a plain file: move it away", s.show(path))
	case info.Size() > maxFileSize:
		return nil, 0, fmt.Errorf("%s is larger than the limit of %d MiB", s.show(path), maxFileSize>>20)
	}
	data, err := os.ReadFile(s.absolute(path))
	return data, info.Mode().Perm(), err
}

func home() string {
	dir, _ := os.UserHomeDir()
	if resolved, err := filepath.EvalSymlinks(dir); err == nil && dir != "" {
		return resolved
	}
	return dir
}
