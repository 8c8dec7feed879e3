package provenance

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/universal-agent-harness/uah/internal/git"
)

// Uncommitted is the origin of a line that no commit holds yet.
const Uncommitted Origin = "uncommitted"

// Line is one line of a file, and where it comes from.
type Line struct {
	Number int    `json:"line"`
	Origin Origin `json:"origin"`
	// Commit wrote it. One that only reformatted it is passed over.
	Commit  string `json:"commit,omitempty"`
	Runtime string `json:"runtime,omitempty"`
	Model   string `json:"model,omitempty"`
	Session string `json:"session,omitempty"`
	Text    string `json:"text"`
}

// version is a file in a commit. With no commit, it is the worktree's.
type version struct{ commit, path string }

// source is a line in the commit that git blames for it.
type source struct {
	version
	previous version
	number   int
	text     string
}

type blamer struct {
	git    git.Git
	blobs  *Blobs
	blames map[version][]source
	// reformatted gives, for the lines of a version that were only reformatted, their numbers in the previous one.
	reformatted map[version]map[int]int
}

// Blame gives the origin of each line of a file in the worktree, and the commits that wrote them.
func Blame(ctx context.Context, root string, trust Trust, path string) ([]Line, History, error) {
	blobs, err := OpenBlobs(ctx, root)
	if err != nil {
		return nil, History{}, err
	}
	defer blobs.Close()
	b := blamer{git.Git{Root: root}, blobs, map[version][]source{}, map[version]map[int]int{}}
	now, err := b.blame(ctx, version{path: path})
	if err != nil {
		return nil, History{}, err
	}
	firsts, ids := make([]source, len(now)), map[string]bool{"HEAD": true}
	for i, line := range now {
		if firsts[i], err = b.first(ctx, line); err != nil {
			return nil, History{}, err
		}
		ids[firsts[i].commit] = true
	}
	delete(ids, "")
	commits, err := List(ctx, root, []string{"--no-walk"}, slices.Sorted(maps.Keys(ids))...)
	if err != nil {
		return nil, History{}, err
	}
	history, err := withRecords(ctx, root, trust, commits)
	byID := map[string]Commit{"": {Origin: Uncommitted}}
	for _, commit := range history.Commits {
		byID[commit.ID] = commit
	}
	lines := make([]Line, len(now))
	for i, first := range firsts {
		lines[i] = byID[first.commit].origin(first)
		lines[i].Number, lines[i].Text = i+1, now[i].text
	}
	return lines, history, err
}

// origin does not stretch a commit's record to the lines that it leaves out.
func (c Commit) origin(s source) Line {
	for _, found := range c.Records {
		if r := found.Record; r != nil && slices.ContainsFunc(r.Files, func(f File) bool { return f.Path == s.path && f.Has(s.number) }) {
			return Line{Origin: Agent, Commit: c.ID, Runtime: r.Runtime, Model: r.Model, Session: r.Session}
		}
	}
	if c.Origin == Agent {
		return Line{Origin: Unknown, Commit: c.ID}
	}
	return Line{Origin: c.Origin, Commit: c.ID}
}

// first follows a line back through the commits that only reformatted it.
func (b blamer) first(ctx context.Context, s source) (source, error) {
	for s.commit != "" && s.previous.commit != "" {
		moved, err := b.reformattedIn(s)
		if err != nil || moved[s.number] == 0 {
			return s, err
		}
		earlier, err := b.blame(ctx, s.previous)
		if err != nil || moved[s.number] > len(earlier) {
			return s, err
		}
		s = earlier[moved[s.number]-1]
	}
	return s, nil
}

func (b blamer) reformattedIn(s source) (map[int]int, error) {
	if moved, known := b.reformatted[s.version]; known {
		return moved, nil
	}
	before, err := b.blobs.Read(s.previous.commit+":"+s.previous.path, MaxTextBytes)
	if err != nil {
		return nil, err
	}
	after, err := b.blobs.Read(s.commit+":"+s.path, MaxTextBytes)
	if err != nil {
		return nil, err
	}
	moved, was, is := map[int]int{}, strings.Split(string(before), "\n"), strings.Split(string(after), "\n")
	for i, from := range Trace(NewText(before), NewText(after)) {
		// Git has followed the lines that differ in spacing alone.
		if from != New && !slices.Equal(strings.Fields(was[from]), strings.Fields(is[i])) {
			moved[i+1] = from + 1
		}
	}
	b.reformatted[s.version] = moved
	return moved, nil
}

func (b blamer) blame(ctx context.Context, v version) ([]source, error) {
	if sources, known := b.blames[v]; known {
		return sources, nil
	}
	args := slices.DeleteFunc([]string{"blame", "--line-porcelain", "-w", "--no-textconv", v.commit, "--", v.path}, func(arg string) bool { return arg == "" })
	out, err := b.git.Run(ctx, nil, args...)
	var sources []source
	var s source
	for line := range strings.Lines(string(out)) {
		line = strings.TrimRight(line, "\r\n")
		switch key, value, _ := strings.Cut(line, " "); {
		case strings.HasPrefix(line, "\t"):
			s.text = line[1:]
			sources, s = append(sources, s), source{}
		case s.number == 0:
			number, _, _ := strings.Cut(value, " ")
			s.number, _ = strconv.Atoi(number) // git wrote it
			s.commit = unlessZero(key)
		case key == "filename":
			s.path = unquoted(value)
		case key == "previous":
			commit, path, _ := strings.Cut(value, " ")
			s.previous = version{commit, unquoted(path)}
		}
	}
	b.blames[v] = sources
	return sources, err
}

// unquoted reads a path that git has put in quotes because of what it holds.
func unquoted(path string) string {
	if plain, err := strconv.Unquote(path); err == nil && path[0] == '"' {
		return plain
	}
	return path
}
