// Package change describes a change as facts: its commits, and the lines that it adds.
package change

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/internal/own"
)

// Change is how a snapshot differs from a base. policies/schema/gate/input.json describes its fields.
type Change struct {
	Base     string              `json:"base"`
	Commits  []Commit            `json:"commits"`
	Authors  []string            `json:"authors"`
	Trailers map[string][]string `json:"trailers"`
	Reviews  []Review            `json:"reviews"`
	// RecordsUnfetched and Shallow say that this clone may lack records, or commits.
	RecordsUnfetched bool `json:"records_unfetched,omitempty"`
	Shallow          bool `json:"shallow,omitempty"`
	// Paths is sorted.
	Paths []Path `json:"paths"`
}

// Path is one changed file.
type Path struct {
	Path string `json:"path"`
	// Kind is "added", "modified", "deleted" or "renamed". From is where a renamed file was.
	Kind    string `json:"kind"`
	From    string `json:"from,omitempty"`
	Added   int    `json:"added"`
	Removed int    `json:"removed"`
	// Lines holds the first and last of each run of added lines.
	Lines [][2]int `json:"lines"`
	// Whole is set where git gives no lines, as for a binary file. Every line then counts as added.
	Whole bool `json:"whole,omitempty"`

	hunks []*gitdiff.TextFragment
}

// Read describes the changes, which [tree.Snapshot.Changes] has listed against base.
func Read(ctx context.Context, repo tree.Repo, snapshot *tree.Snapshot, base string, changes []tree.Change) (*Change, error) {
	commits, err := Commits(ctx, repo, base)
	if err != nil {
		return nil, err
	}
	c := &Change{Base: base, Commits: commits, Authors: []string{}, Trailers: map[string][]string{}}
	for _, commit := range commits {
		c.Authors = append(c.Authors, commit.Author.Email)
		for key, values := range commit.Trailers {
			c.Trailers[key] = append(c.Trailers[key], values...)
		}
	}
	slices.Sort(c.Authors)
	c.Authors = slices.Compact(c.Authors)

	// A file that changes meanwhile, or a filter that never gives the same bytes twice, leaves no patch.
	// Each file then counts as wholly new, which can only make a gate stricter.
	var files []*gitdiff.File
	if len(changes) > 0 {
		if patch, err := snapshot.ChangedLines(ctx, base, own.Key{}); err == nil {
			files, _, _ = gitdiff.Parse(bytes.NewReader(patch))
		}
	}
	c.Paths = describe(changes, files)
	return c, nil
}

func describe(changes []tree.Change, files []*gitdiff.File) []Path {
	listed := map[string]bool{}
	for _, change := range changes {
		listed[change.Path] = true
	}
	byName, renamed := map[string]*gitdiff.File{}, map[string]bool{}
	for _, file := range files {
		name := file.NewName
		if file.IsDelete {
			name = file.OldName
		}
		// A file that becomes a link is a deletion and then an addition, which is the one to keep.
		byName[name] = file
		if file.IsRename && listed[name] {
			renamed[file.OldName] = true
		}
	}
	paths := []Path{}
	for _, change := range changes {
		if renamed[change.Path] && change.Kind == "deleted" {
			continue
		}
		path := Path{Path: change.Path, Kind: change.Kind, Lines: [][2]int{}}
		if file := byName[change.Path]; file != nil {
			path.fill(file)
		} else {
			path.Whole = true
		}
		paths = append(paths, path)
	}
	return paths
}

func (p *Path) fill(file *gitdiff.File) {
	if file.IsRename {
		p.Kind, p.From = "renamed", file.OldName
	}
	p.Whole, p.hunks = file.IsBinary, file.TextFragments
	for _, hunk := range p.hunks {
		p.Added += int(hunk.LinesAdded)
		p.Removed += int(hunk.LinesDeleted)
		eachAdded(hunk, func(number int, _ string) { p.Lines = withLine(p.Lines, number) })
	}
}

func eachAdded(hunk *gitdiff.TextFragment, visit func(number int, text string)) {
	number := int(hunk.NewPosition)
	for _, line := range hunk.Lines {
		if line.Op == gitdiff.OpAdd {
			visit(number, line.Line)
		}
		if line.New() {
			number++
		}
	}
}

func withLine(runs [][2]int, number int) [][2]int {
	if last := len(runs) - 1; last >= 0 && runs[last][1] == number-1 {
		runs[last][1] = number
		return runs
	}
	return append(runs, [2]int{number, number})
}

// Adds reports whether the change adds or rewrites a line of a file. Line 0 stands for the file as a whole.
func (c *Change) Adds(name string, line int) bool {
	i, found := slices.BinarySearchFunc(c.Paths, name, func(p Path, name string) int { return strings.Compare(p.Path, name) })
	if !found {
		return false
	}
	path := c.Paths[i]
	if line == 0 {
		return path.Whole || path.Kind != "renamed" || path.Added+path.Removed > 0
	}
	return path.Whole || slices.ContainsFunc(path.Lines, func(run [2]int) bool { return run[0] <= line && line <= run[1] })
}

// CodeLines is Lines without those that are blank, a "//" comment or only brackets, which some coverage reports count.
func (p Path) CodeLines() [][2]int {
	var runs [][2]int
	for _, hunk := range p.hunks {
		eachAdded(hunk, func(number int, text string) {
			if text = strings.Trim(text, " \t\r\n(){}[],;"); text != "" && !strings.HasPrefix(text, "//") {
				runs = withLine(runs, number)
			}
		})
	}
	return runs
}
