package tree

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/sync/errgroup"

	"github.com/universal-agent-harness/uah/internal/git"
)

// ChangedFile is a file as it is after a change. A deleted one has only a path.
type ChangedFile struct {
	File
	// Kind is as in [Change].
	Kind string
	// Within is the outermost submodule that holds the file, if there is one.
	Within string
	// Unknown is set for a submodule whose files could not be compared,
	// because it is gone, is not checked out, or lacks its earlier commit.
	Unknown bool
	// Edited is set for work that is not committed in its submodule.
	Edited bool
	// Loose is set for such work if it is no part of [Snapshot.ID]:
	// an untracked file, or any edit where .gitmodules tells git to ignore those.
	Loose bool

	// earlier is the commit that a submodule was at.
	earlier string
}

// MayHold reports whether the file is an unknown submodule, and a glob names it or a folder above it, and leads inside.
func (c ChangedFile) MayHold(globs []string) bool {
	depth := strings.Count(c.Path, "/") + 1
	return c.Unknown && slices.ContainsFunc(globs, func(glob string) bool {
		parts := strings.Split(glob, "/")
		if deep := slices.Index(parts, "**"); deep >= 0 && deep < depth {
			return deep > 0 && doublestar.MatchUnvalidated(path.Join(parts[:deep+1]...), c.Path)
		}
		return len(parts) > depth && doublestar.MatchUnvalidated(path.Join(parts[:depth]...), c.Path)
	})
}

// submodule is one that is checked out.
type submodule struct {
	*Snapshot
	// edits is its uncommitted work, with paths from the outer root.
	edits []ChangedFile
}

// Submodule returns a submodule's repository and snapshot, which is closed with this one.
// The snapshot is nil if the submodule is not checked out, or git cannot read it.
func (s *Snapshot) Submodule(name string) (Repo, *Snapshot) {
	inner, ok := s.submodules[name]
	if !ok {
		return Repo{}, nil
	}
	return inner.repo, inner.Snapshot
}

// submoduleAt opens a submodule so that git runs nothing that its configuration names.
func (r Repo) submoduleAt(ctx context.Context, name string) (Repo, error) {
	inner, err := Find(r.path(name))
	if err != nil || inner.Root != r.path(name) {
		return Repo{}, fmt.Errorf("the submodule %s is not checked out", name)
	}
	foreign, err := git.Foreign(ctx, inner.Root)
	inner.foreign = &foreign
	return inner, err
}

// openSubmodules takes a snapshot of each submodule that is checked out.
func (s *Snapshot) openSubmodules(ctx context.Context) {
	links := slices.DeleteFunc(slices.Clone(s.Files), func(file File) bool { return !file.Submodule() || file.Untracked })
	opened := make([]submodule, len(links))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, link := range links {
		group.Go(func() (err error) {
			opened[i], err = s.openSubmodule(ctx, link)
			return err
		})
	}
	_ = group.Wait() // One that could not be opened is unknown to whoever asks.
	s.submodules = map[string]submodule{}
	for i, link := range links {
		if opened[i].Snapshot != nil {
			s.submodules[link.Path] = opened[i]
		}
	}
}

func (s *Snapshot) openSubmodule(ctx context.Context, link File) (submodule, error) {
	repo, err := s.repo.submoduleAt(ctx, link.Path)
	if err != nil {
		return submodule{}, err
	}
	inner, err := repo.Snapshot(ctx)
	if err != nil {
		return submodule{}, err
	}
	edits, err := inner.ChangedFiles(ctx, link.Blob)
	if err != nil {
		inner.Close()
		return submodule{}, err
	}
	ignored := len(edits) > 0 && s.ignoresEdits(ctx, link.Path)
	for i, edit := range edits {
		edits[i].Edited, edits[i].Loose = true, edit.Loose || edit.Untracked || ignored
	}
	return submodule{inner, s.fromRoot(link.Path, edits)}, nil
}

// ignoresEdits reports whether .gitmodules expects a submodule to be edited, as it does where a build patches one.
func (s *Snapshot) ignoresEdits(ctx context.Context, name string) bool {
	out, _ := s.git.Run(ctx, nil, "config", "--file", ".gitmodules", "--list", "-z") // With no such file, nothing is ignored.
	settings := git.Records(out)
	return slices.ContainsFunc(settings, func(setting string) bool {
		section, ok := strings.CutSuffix(setting, ".path\n"+name)
		return ok && (slices.Contains(settings, section+".ignore\ndirty") || slices.Contains(settings, section+".ignore\nall"))
	})
}

func (s *Snapshot) fromRoot(submodule string, files []ChangedFile) []ChangedFile {
	for i, file := range files {
		files[i].Path, files[i].Within = submodule+"/"+file.Path, submodule
	}
	return slices.DeleteFunc(files, func(file ChangedFile) bool { return s.leavesOut(file.Path) })
}

// countEdits makes the ids depend on the submodules' uncommitted work. An edited
// submodule gets a digest in place of its commit, so that no commit has this tree.
func (s *Snapshot) countEdits(ctx context.Context) error {
	var edited []File
	var all []ChangedFile
	for _, file := range s.Files {
		edits := s.submodules[file.Path].edits
		all = append(all, edits...)
		if firm := slices.DeleteFunc(slices.Clone(edits), isLoose); len(firm) > 0 {
			file.Blob = withEdits(file.Blob, firm)
			edited = append(edited, file)
			s.unstored = slices.DeleteFunc(s.unstored, func(name string) bool { return name == file.Path })
		}
	}
	if len(edited) > 0 {
		err := s.rewrite(ctx, edited, nil)
		if err == nil {
			s.ID, err = s.git.Line(ctx, "write-tree", "--missing-ok")
		}
		if err != nil {
			return err
		}
	}
	if s.WorkID = s.ID; slices.ContainsFunc(all, isLoose) {
		s.WorkID = withEdits(s.ID, all)
	}
	return ctx.Err()
}

func isLoose(file ChangedFile) bool { return file.Loose }

// withEdits returns an id of the same length, which stands for the given one and the edits.
func withEdits(id string, edits []ChangedFile) string {
	text := []byte(id)
	for _, edit := range edits {
		text = fmt.Appendf(text, "\x00%s %s %s", edit.Mode, edit.Blob, edit.Path)
	}
	return fmt.Sprintf("%x", sha256.Sum256(text))[:len(id)]
}

// ChangedFiles is like [Snapshot.Changes], but lists what has changed inside a submodule,
// committed there or not, in place of the submodule itself.
func (s *Snapshot) ChangedFiles(ctx context.Context, commit string) ([]ChangedFile, error) {
	own, err := s.ownChanges(ctx, commit)
	if err != nil {
		return nil, err
	}
	var files []ChangedFile
	compared := map[string]bool{}
	for _, file := range own {
		inner, ok := s.submodules[file.Path]
		if !ok {
			files = append(files, file)
			continue
		}
		inside, err := inner.ChangedFiles(ctx, file.earlier)
		if file.Unknown = err != nil; file.Unknown || len(inside) == 0 {
			files = append(files, file)
			continue
		}
		compared[file.Path] = true
		for _, changed := range s.fromRoot(file.Path, inside) {
			i, edited := slices.BinarySearchFunc(inner.edits, changed, byChangedPath)
			changed.Edited, changed.Loose = edited, edited && inner.edits[i].Loose
			files = append(files, changed)
		}
	}
	for name, inner := range s.submodules {
		if !compared[name] {
			files = append(files, inner.edits...)
		}
	}
	slices.SortFunc(files, byChangedPath)
	return files, nil
}

func byChangedPath(a, b ChangedFile) int { return strings.Compare(a.Path, b.Path) }
