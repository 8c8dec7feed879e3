package inputs

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/gates/internal/manifest"
	"github.com/universal-agent-harness/uah/plugins/licence"
)

// withSubmodules adds to a list of files those of each submodule that is checked out, at any depth.
func (s *survey) withSubmodules(ctx context.Context, files []tree.File) ([]tree.File, error) {
	all := slices.Clone(files)
	for i := 0; i < len(all); i++ {
		submodule := all[i]
		holdsGate := strings.HasPrefix(s.Dir+"/", submodule.Path+"/")
		if !submodule.Submodule() || submodule.Untracked || !s.Under(submodule.Path) && !holdsGate || !s.checkedOut(submodule.Path) {
			continue
		}
		repo, err := tree.Find(filepath.Join(s.Root, submodule.Path))
		if err != nil {
			return nil, err
		}
		inner, err := repo.Files(ctx, "HEAD")
		if err != nil {
			return nil, err
		}
		for _, file := range inner {
			file.Path = submodule.Path + "/" + file.Path
			all = append(all, file)
		}
	}
	if len(all) > len(files) {
		slices.SortFunc(all, func(a, b tree.File) int { return strings.Compare(a.Path, b.Path) })
	}
	return all, nil
}

func (s *survey) checkedOut(submodule string) bool {
	_, err := os.Lstat(filepath.Join(s.Root, submodule, ".git"))
	return err == nil
}

// copyHeld takes out of git the licence texts and lists that a sparse checkout or Git LFS keeps off the disk.
func (s *survey) copyHeld(ctx context.Context) error {
	var wanted []tree.File
	for _, gap := range s.Checkout.Gaps {
		name := path.Base(gap.Path)
		isList := name == "go.mod" || name == "go.work" || slices.Contains(readLocks, name) || isSBOM(name) || manifest.Is(gap.Path)
		if gap.Regular() && (isList || licence.IsText(name) || path.Base(path.Dir(gap.Path)) == "LICENSES") {
			wanted = append(wanted, gap.File)
		}
	}
	copies, err := s.copyOut(ctx, wanted)
	for _, held := range copies {
		s.held[held.Path] = held
	}
	return err
}

// input gives a file of the repository to the check, from git if the disk lacks it.
func (s *survey) input(file, role string) Input {
	held := s.held[file]
	return Input{Path: file, Role: role, Folder: held.Folder, Name: held.Name}
}

// content reads a file of the repository, from git if the disk lacks it.
func (s *survey) content(file string) ([]byte, error) {
	if held, ok := s.held[file]; ok {
		return os.ReadFile(filepath.Join(held.Folder, held.Name))
	}
	if !s.readable(file) {
		return nil, fs.ErrNotExist
	}
	return os.ReadFile(filepath.Join(s.Root, file))
}

// readable reports whether a file is plain, or a link to a plain file in the repository.
func (s *survey) readable(file string) bool {
	if _, ok := s.held[file]; ok {
		return true
	}
	info, err := statInside(s.Root, file)
	return err == nil && info.Mode().IsRegular()
}

func (s *survey) has(name string) bool {
	_, found := slices.BinarySearchFunc(s.Files, name, byPath)
	return found
}

// texts adds the licence files that are in dir under base, as if they were in the
// folder called label. It reports whether dir is there.
func (s *survey) texts(label, base, dir string) (there bool) {
	isText := func(name string) bool {
		return licence.IsText(name) || name == "package.json" && strings.Contains(dir, "node_modules/")
	}
	added := map[string]bool{}
	first, _ := slices.BinarySearchFunc(s.Files, dir+"/", byPath)
	for _, file := range s.Files[first:] {
		name, inside := strings.CutPrefix(file.Path, dir+"/")
		if base != s.Root || !inside {
			break
		}
		there = true
		if held, ok := s.held[file.Path]; ok && !strings.Contains(name, "/") && isText(name) {
			added[name] = true
			s.inputs = append(s.inputs, Input{Path: path.Join(label, name), Role: licence.RoleText, Folder: held.Folder, Name: held.Name})
		}
	}
	root, err := os.OpenRoot(base)
	if err != nil {
		return there
	}
	defer root.Close()
	entries, err := fs.ReadDir(root.FS(), dir)
	for _, entry := range entries {
		if name := entry.Name(); entry.Type().IsRegular() && isText(name) && !added[name] {
			s.inputs = append(s.inputs, Input{Path: path.Join(label, name), Role: licence.RoleText, Folder: base, Name: path.Join(dir, name)})
		}
	}
	return there || err == nil
}
