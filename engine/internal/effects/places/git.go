package places

import (
	"context"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/universal-agent-harness/uah/internal/git"
)

// gitTimeout keeps a slow repository within the hook's own deadline.
const gitTimeout = 3 * time.Second

// A checkout is the repository, or a submodule or another clone inside it. Its queries change nothing.
type checkout struct {
	ctx context.Context
	dir string
}

// ask runs a query with the time that one question to git may take.
func (m *Map) ask(query func(checkout) ([]string, error)) ([]string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), gitTimeout)
	defer cancel()
	return query(checkout{ctx, m.Root})
}

// askEach puts a query about some names to the checkout that holds each.
func (m *Map) askEach(names []string, query func(checkout, []string) ([]string, error)) ([]string, error) {
	if m.Worktrees.Find != nil {
		return m.inEachWorktree(names, func(one *Map, names []string) ([]string, error) { return one.askEach(names, query) })
	}
	return m.ask(func(root checkout) (found []string, err error) {
		byHolder := map[string][]string{}
		for _, name := range names {
			holder := m.holderOf(name)
			byHolder[holder] = append(byHolder[holder], strings.TrimPrefix(name, holder+"/"))
		}
		for holder, inner := range byHolder {
			answer, err := query(root.at(holder), inner)
			if err != nil {
				return nil, err
			}
			found = append(found, under(holder, answer)...)
		}
		slices.Sort(found)
		return found, nil
	})
}

// holderOf returns the innermost checkout above a name. One that git ignores is a download, and part of what is ignored.
func (m *Map) holderOf(name string) string {
	for dir := path.Dir(name); dir != "." && dir != "/"; dir = path.Dir(dir) {
		if Exists(m.Root+"/"+dir+"/.git") && !m.Ignored([]string{dir})[dir] {
			return dir
		}
	}
	return "."
}

func under(dir string, names []string) []string {
	for i, name := range names {
		names[i] = path.Join(dir, name)
	}
	return names
}

func (c checkout) at(dir string) checkout { return checkout{c.ctx, path.Join(c.dir, dir)} }

func (c checkout) run(stdin string, args ...string) ([]byte, error) {
	return git.Git{Root: c.dir}.Run(c.ctx, []byte(stdin), args...)
}

// records returns a query's NUL-separated records.
func (c checkout) records(stdin string, args ...string) ([]string, error) {
	out, err := c.run(stdin, args...)
	return git.Records(out), err
}

func literal(names []string, args ...string) []string {
	args = append(args, "--")
	for _, name := range names {
		args = append(args, ":(literal)"+name)
	}
	return args
}

// An indexed file is one line of git's index.
type indexed struct {
	name, mode, object string
	// unwatched is set if git status takes it for unchanged without looking, as it was told to.
	unwatched bool
}

func (f indexed) isSubmodule() bool { return f.mode == "160000" }

// index lists the tracked files at or under the names, but for those that a sparse checkout leaves off the disk.
func (c checkout) index(names []string) (files []indexed, err error) {
	records, err := c.records("", literal(names, "ls-files", "-z", "-v", "--stage")...)
	for _, record := range records {
		head, name, _ := strings.Cut(record, "\t")
		fields := strings.Fields(head) // tag, mode, object, stage
		file := indexed{name, fields[1], fields[2], fields[0] == "S" || fields[0] != strings.ToUpper(fields[0])}
		if !file.unwatched || Exists(c.dir+"/"+name) {
			files = append(files, file)
		}
	}
	return files, err
}

// Tracked returns the files that git tracks at or under the names.
func (m *Map) Tracked(names ...string) ([]string, error) {
	return m.askEach(names, func(c checkout, names []string) (tracked []string, err error) {
		files, err := c.index(names)
		for _, file := range files {
			tracked = append(tracked, file.name)
		}
		return tracked, err
	})
}

// Untracked returns the files at or under the names that git neither tracks nor ignores.
func (m *Map) Untracked(names ...string) ([]string, error) {
	return m.askEach(names, func(c checkout, names []string) ([]string, error) {
		return c.records("", literal(names, "ls-files", "-z", "--others", "--exclude-standard")...)
	})
}

// Edited returns the files at or under the names that have changes which are neither staged nor in conflict.
func (m *Map) Edited(names ...string) ([]string, error) {
	return m.askEach(names, func(c checkout, names []string) (edited []string, err error) {
		changes, err := c.status(names)
		for _, change := range changes {
			if change.state[1] == 'M' {
				edited = append(edited, change.name)
			}
		}
		return edited, err
	})
}

// Ignored returns those of the names that git ignores. If git cannot say, that is none.
func (m *Map) Ignored(names []string) map[string]bool {
	listed, _ := m.inEachWorktree(names, func(one *Map, names []string) ([]string, error) { return one.ignored(names), nil })
	ignored := map[string]bool{}
	for _, name := range listed {
		ignored[name] = true
	}
	return ignored
}

func (m *Map) ignored(names []string) []string {
	var asked strings.Builder
	for _, name := range names {
		asked.WriteString("./" + name + "\x00")
	}
	listed, _ := m.ask(func(c checkout) ([]string, error) { return c.records(asked.String(), "check-ignore", "-z", "--stdin") })
	for i, name := range listed {
		listed[i] = strings.TrimPrefix(name, "./")
	}
	return listed
}

// DefaultBranches returns the branch that each remote's HEAD names.
func (m *Map) DefaultBranches() ([]string, error) {
	return m.ask(func(c checkout) ([]string, error) {
		out, err := c.run("", "for-each-ref", "--format=%(symref:lstrip=3)", "refs/remotes/*/HEAD")
		return strings.Fields(string(out)), err
	})
}

// HasOwnCommits reports whether a branch has commits that no other ref leads to.
func (m *Map) HasOwnCommits(branch string) bool {
	own, _ := m.ask(func(c checkout) ([]string, error) { // A branch that is not there has none.
		return c.records("", "rev-list", "-1", "refs/heads/"+branch, "--not", "--exclude="+branch, "--branches", "--remotes", "--tags", "--")
	})
	return len(own) > 0
}

// HeldElsewhere reports whether each branch exists, and another ref has all of its commits or the
// branch named kept has the same changes, as after a cherry-pick. If git cannot say, they are not.
func (m *Map) HeldElsewhere(branches []string, kept string) bool {
	others := []string{"--not"}
	for _, branch := range branches {
		others = append(others, "--exclude="+branch)
	}
	others = append(others, "--branches", "--remotes", "--tags", "--")
	own, err := m.ask(func(c checkout) ([]string, error) {
		for _, branch := range branches {
			ref := "refs/heads/" + branch
			own, err := c.records("", append([]string{"rev-list", "-1", ref}, others...)...)
			if len(own) > 0 && kept != "" && !slices.Contains(branches, kept) {
				own, err = c.records("", "rev-list", "--cherry-pick", "--right-only", "refs/heads/"+kept+"..."+ref, "--")
			}
			if len(own) > 0 || err != nil {
				return own, err
			}
		}
		return nil, nil
	})
	return err == nil && len(own) == 0
}

// IsCommitted reports whether git tracks a file, and HEAD has it as it is on the disk.
func (m *Map) IsCommitted(name string) bool {
	ids, err := m.ask(func(c checkout) ([]string, error) {
		committed, err := c.run("", "rev-parse", "--verify", "HEAD:"+name)
		if err != nil {
			return nil, err
		}
		present, err := c.run("", "hash-object", "--no-filters", "--", name)
		return []string{string(committed), string(present)}, err
	})
	return err == nil && ids[0] == ids[1]
}
