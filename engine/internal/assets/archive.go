package assets

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/internal/paths"
)

const (
	manifestFile   = "manifest.json"
	archiveVersion = 1
)

// Archive is one pruning: the assets that it took out, and each of their files' SHA-256.
type Archive struct {
	Version int `json:"version"`
	// Name is empty for a dry run.
	Name   string            `json:"name,omitempty"`
	Assets []Asset           `json:"assets"`
	Files  map[string]string `json:"files"`
}

// DamagedArchive is an archive that does not match its hashes.
type DamagedArchive struct{ Name, Reason string }

func (d DamagedArchive) Error() string {
	return fmt.Sprintf("archive %s fails its check, so nothing was restored: %s", d.Name, d.Reason)
}

func (l *Library) archiveDir(name string) string {
	return filepath.Join(l.state, paths.Archive, "assets", name)
}

// Prune lists the repository's historical assets and, with apply, moves them to an archive.
func (l *Library) Prune(ctx context.Context, apply bool) (Archive, error) {
	all, err := l.load(ctx, "1")
	if err != nil {
		return Archive{}, err
	}
	archive := Archive{Version: archiveVersion, Assets: []Asset{}, Files: map[string]string{}}
	for _, c := range all {
		if c.Status != current && c.Library == "" && l.holds(c.Path) {
			archive.Assets = append(archive.Assets, c.Asset)
			if err := l.hashFiles(c.Path, archive.Files); err != nil {
				return Archive{}, err
			}
		}
	}
	if !apply || len(archive.Assets) == 0 {
		return archive, nil
	}
	archive.Name = l.today.Format("20060102T150405.000Z")
	return archive, l.moveOut(archive)
}

// holds is false for a file reached through a link, which is not this repository's to remove.
func (l *Library) holds(file string) bool {
	root, _ := filepath.EvalSymlinks(l.root)
	resolved, err := filepath.EvalSymlinks(filepath.Join(l.root, file))
	return err == nil && resolved == filepath.Join(root, file)
}

// hashFiles takes a skill's whole folder.
func (l *Library) hashFiles(asset string, into map[string]string) error {
	if strings.EqualFold(path.Base(asset), skillFile) {
		asset = path.Dir(asset)
	}
	root := os.DirFS(l.root)
	return fs.WalkDir(root, asset, func(file string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := fs.ReadFile(root, file)
		into[file] = fmt.Sprintf("%x", sha256.Sum256(content))
		return err
	})
}

// moveOut removes nothing until the archive is written and has passed its check.
func (l *Library) moveOut(archive Archive) error {
	dir := l.archiveDir(archive.Name)
	manifest, _ := json.MarshalIndent(archive, "", "  ") // only strings
	if err := errors.Join(copyFiles(archive, l.root, filepath.Join(dir, "files")), create(filepath.Join(dir, manifestFile), manifest, 0o644)); err != nil {
		return fmt.Errorf("write the archive: %w", err)
	}
	if _, err := l.openArchive(archive.Name); err != nil {
		return err
	}
	for file := range archive.Files {
		if err := os.Remove(filepath.Join(l.root, file)); err != nil {
			return err
		}
		for folder := path.Dir(file); folder != "." && os.Remove(filepath.Join(l.root, folder)) == nil; {
			folder = path.Dir(folder) // it was left empty
		}
	}
	return nil
}

// Restore puts an archive's files back. It restores all or nothing, and replaces no file.
func (l *Library) Restore(name string) (Archive, error) {
	archive, err := l.openArchive(name)
	if err != nil {
		return Archive{}, err
	}
	for file := range archive.Files {
		if _, err := os.Lstat(filepath.Join(l.root, file)); err == nil {
			return Archive{}, fmt.Errorf("%s exists, so nothing was restored: move it away first", file)
		}
	}
	return archive, copyFiles(archive, filepath.Join(l.archiveDir(name), "files"), l.root)
}

func (l *Library) openArchive(name string) (Archive, error) {
	dir := l.archiveDir(name)
	if _, err := os.Stat(dir); err != nil || name != filepath.Base(name) {
		return Archive{}, fmt.Errorf("there is no archive %q in %s", name, l.archiveDir(""))
	}
	var archive Archive
	if manifest, err := os.ReadFile(filepath.Join(dir, manifestFile)); err != nil || json.Unmarshal(manifest, &archive) != nil || len(archive.Files) == 0 {
		return Archive{}, DamagedArchive{name, "its manifest cannot be read"}
	}
	if archive.Version != archiveVersion {
		return Archive{}, fmt.Errorf("archive %s has format version %d, and this uah knows version %d", name, archive.Version, archiveVersion)
	}
	for _, file := range slices.Sorted(maps.Keys(archive.Files)) {
		// DirFS refuses a path that leaves the folder.
		content, err := fs.ReadFile(os.DirFS(filepath.Join(dir, "files")), file)
		if err != nil || fmt.Sprintf("%x", sha256.Sum256(content)) != archive.Files[file] {
			return Archive{}, DamagedArchive{name, file + " is missing or was changed"}
		}
	}
	return archive, nil
}

func copyFiles(archive Archive, from, to string) error {
	for file := range archive.Files {
		info, err := os.Stat(filepath.Join(from, file))
		if err != nil {
			return err
		}
		content, err := os.ReadFile(filepath.Join(from, file))
		if err != nil {
			return err
		}
		if err := create(filepath.Join(to, file), content, info.Mode().Perm()); err != nil {
			return err
		}
	}
	return nil
}
