package undo

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/internal/git"
)

const headRef = "HEAD"

// head is what is checked out. The branch is a full name, or empty when HEAD is detached.
// The commit is empty before the branch's first.
type head struct{ branch, commit string }

func (h head) version() Version { return value(cmp.Or(h.branch, h.commit)) }

func (s Store) readHead(ctx context.Context) (h head, err error) {
	if branch := s.Repo.Branch(); branch != "" {
		h.branch = "refs/heads/" + branch
	}
	h.commit, err = s.commitOf(ctx, cmp.Or(h.branch, headRef))
	return h, err
}

// commitOf returns "" for a ref that does not exist. It starts git only for one that has no file of its own.
func (s Store) commitOf(ctx context.Context, ref string) (string, error) {
	dir := s.Repo.CommonDir
	if ref == headRef {
		dir = s.Repo.GitDir
	}
	if text, err := os.ReadFile(filepath.Join(dir, ref)); err == nil && len(text) > 0 && !bytes.HasPrefix(text, []byte("ref:")) {
		return string(bytes.TrimSpace(text)), nil
	}
	return s.git().Lookup(ctx, "rev-parse", "--quiet", "--verify", "--end-of-options", ref+"^{commit}")
}

// scanRepository finds the changes to HEAD, to its branch and to the index.
func (c *scan) scanRepository(ctx context.Context, first bool) error {
	was := c.head
	now, err := c.readHead(ctx)
	if err != nil {
		return err
	}
	c.head, c.dirty = now, now != was
	if c.newIndex = c.restamp(&c.index, c.Repo.GitDir, "index") || first; c.newIndex {
		before := c.lastStaged()
		if c.staged, err = c.readStaged(ctx); err != nil {
			return err
		}
		if c.staged.unsaved = before.text == nil || !bytes.Equal(before.text, c.staged.text); c.staged.unsaved && before.text != nil && !first {
			c.changes = before.changesTo(c.staged)
		}
	}
	if !first && now != was {
		if err := c.noteHead(ctx, was, now); err != nil {
			return err
		}
	}
	for i, change := range c.changes {
		c.changes[i].at = c.index.stamp.changed
		// Git may be letting go of the content, so the file is read again and no longer left to it.
		if e := c.root.find(change.Path); change.Area == Index && e != nil && e.id != "" && !e.has(copied) {
			e.mark(copied|recent, true)
		}
	}
	return nil
}

func (c *scan) noteHead(ctx context.Context, was, now head) (err error) {
	if was.version() != now.version() {
		c.changes = append(c.changes, Change{Place: Place{Refs, headRef}, Before: was.version(), After: now.version()})
	}
	if was.branch == "" {
		return nil
	}
	// A branch that was left is noted even if it did not move, so that going back to it finds out if it has since.
	tip, err := c.commitOf(ctx, was.branch)
	c.changes = append(c.changes, Change{Place: Place{Refs, Path(was.branch)}, Before: value(was.commit), After: value(tip)})
	return err
}

// staged is git's index as "git ls-files --stage -t -z" prints it: records of "TAG MODE BLOB STAGE\tPATH", sorted by path.
type staged struct {
	text    []byte
	records []string
	unsaved bool
}

func (s Store) readStaged(ctx context.Context) (*staged, error) {
	text, err := s.git().Run(ctx, nil, "ls-files", "--stage", "-t", "-z")
	return &staged{text: append([]byte{}, text...)}, err
}

// lastStaged is the index as it was last read. Its text is nil if it never was.
func (c *scan) lastStaged() *staged {
	if c.staged == nil {
		c.staged = &staged{text: c.load(indexFile)}
	}
	return c.staged
}

// from returns the records from the first whose path is not before the given one.
func (s *staged) from(name Path) []string {
	if s.records == nil {
		s.records = git.Records(s.text)
	}
	i, _ := slices.BinarySearchFunc(s.records, name, func(record string, name Path) int { return cmp.Compare(stagedPath(record), name) })
	return s.records[i:]
}

func stagedPath(record string) Path {
	_, name, _ := strings.Cut(record, "\t")
	return Path(name)
}

// holds reports whether git tracks the path, or anything under it.
func (s *staged) holds(name Path) bool {
	under := s.from(name + "/")
	return s.at(name).Kind != Absent || len(under) > 0 && stagedPath(under[0]).within(name)
}

func (s *staged) at(name Path) Version {
	v, _ := take(s.from(name), name)
	return v
}

// take joins the records of one path, of which a conflict has several, and returns those that follow.
func take(records []string, name Path) (Version, []string) {
	var stages []string
	for len(records) > 0 && stagedPath(records[0]) == name {
		stage, _, _ := strings.Cut(records[0], "\t")
		stages, records = append(stages, stage), records[1:]
	}
	return value(strings.Join(stages, ",")), records
}

func (s *staged) changesTo(later *staged) (changes []Change) {
	was, now := s.from(""), later.from("")
	for len(was)+len(now) > 0 {
		var change Change
		switch {
		case len(was) > 0 && len(now) > 0 && was[0] == now[0] && was[0][0] != 'M':
			was, now = was[1:], now[1:]
			continue
		case len(now) == 0 || len(was) > 0 && stagedPath(was[0]) < stagedPath(now[0]):
			change.Place = Place{Index, stagedPath(was[0])}
		default:
			change.Place = Place{Index, stagedPath(now[0])}
		}
		change.Before, was = take(was, change.Path)
		change.After, now = take(now, change.Path)
		if change.Before != change.After {
			changes = append(changes, change)
		}
	}
	return changes
}

// stage is one record of the index, without its path.
type stage struct{ tag, mode, blob, number string }

func stagesOf(v Version) (stages []stage) {
	for text := range strings.SplitSeq(v.ID, ",") {
		if fields := strings.Fields(text); len(fields) == 4 {
			stages = append(stages, stage{fields[0], fields[1], fields[2], fields[3]})
		}
	}
	return stages
}

// matchIgnoreRules returns the paths that git's ignore rules match, tracked or not.
func (s Store) matchIgnoreRules(ctx context.Context, names []Path) (map[Path]bool, error) {
	if len(names) == 0 {
		return nil, nil
	}
	var asked []byte
	for _, name := range names {
		asked = fmt.Appendf(asked, "./%s\x00", name) // a leading colon would be magic
	}
	check := s.git().Command(ctx, "check-ignore", "--no-index", "--stdin", "-z")
	check.Stdin, check.Env = bytes.NewReader(asked), append(check.Env, "GIT_FLUSH=0")
	out, err := check.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
		return nil, nil // none matches
	} else if ok {
		return nil, fmt.Errorf("git check-ignore: %s", cmp.Or(strings.TrimSpace(string(exit.Stderr)), err.Error()))
	}
	matched := map[Path]bool{}
	for _, name := range git.Records(out) {
		matched[Path(strings.TrimPrefix(name, "./"))] = true
	}
	return matched, err
}

// committedBlobs returns the contents that a commit holds. If git cannot say, they are copied like any other.
func (s Store) committedBlobs(ctx context.Context, commit string) map[string]bool {
	if commit == "" {
		return nil
	}
	files, _ := s.Repo.Files(ctx, commit)
	blobs := make(map[string]bool, len(files))
	for _, file := range files {
		blobs[file.Blob] = true
	}
	return blobs
}

// missingObjects returns those of the ids that git does not have.
func (s Store) missingObjects(ctx context.Context, ids []string) (map[string]bool, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	out, err := s.git().Run(ctx, []byte(strings.Join(ids, "\n")+"\n"), "cat-file", "--batch-check")
	missing := map[string]bool{}
	for line := range strings.Lines(string(out)) {
		if id, ok := strings.CutSuffix(line, " missing\n"); ok {
			missing[id] = true
		}
	}
	return missing, err
}

func (s Store) git() git.Git { return git.Git{Root: s.Repo.Root} }
