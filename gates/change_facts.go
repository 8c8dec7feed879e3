package gates

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"math"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/gates/internal/change"
	"github.com/universal-agent-harness/uah/gates/internal/inputs"
	"github.com/universal-agent-harness/uah/internal/checks"
	"github.com/universal-agent-harness/uah/plugins/sdk"
)

// describeChange reads the change for the policies. Without a base, it does so only if a gate asks
// about changed lines, and only on a branch that has left another.
func (c *check) describeChange(ctx context.Context, plan []planned) (err error) {
	since, changes := c.base, c.changes
	if c.Base == "" {
		if !slices.ContainsFunc(plan, func(p planned) bool { return asksAboutLines(p.Gate) }) {
			return nil
		}
		upstream, err := c.repo.Upstream(ctx)
		if err != nil || upstream == "" || upstream == c.repo.Branch() {
			return err
		}
		if since, err = c.repo.MergeBase(ctx, upstream); err != nil {
			return err
		}
		if changes, err = c.snapshot.Changes(ctx, since); err != nil {
			return err
		}
		if c.Goal == nil {
			c.note(fmt.Sprintf("Changes are measured against %s; name another ref with --base.", upstream))
		}
	}
	if c.change, err = change.Read(ctx, c.repo, c.snapshot, since, changes); err != nil {
		return err
	}
	if err := c.describeOrigins(ctx); err != nil {
		return err
	}
	var decoded map[string]any
	encoded, err := json.Marshal(c.change)
	if err == nil {
		err = json.Unmarshal(encoded, &decoded)
	}
	if err == nil {
		c.changeFacts, err = json.Marshal(c.redactMap(decoded))
	}
	return err
}

func asksAboutLines(gate cue.Gate) bool {
	thresholds, _ := gate.Config["thresholds"].(map[string]any)
	for metric := range thresholds {
		if strings.HasPrefix(metric, "diff_") && checks.Of(gate.Plugin).RunsTests {
			return true
		}
	}
	return gate.Config["only_added"] == true
}

// earlierFindings lists the positions of the findings that lie on lines which the base already had.
// One that is in history, or that names no file of the repository, is never among them.
func (a *attempt) earlierFindings() []int {
	if a.change == nil {
		return nil
	}
	var positions []int
	for i, finding := range a.facts.Findings {
		if finding.Commit == "" && a.hasFile(finding.Path) && !a.change.Adds(finding.Path, finding.Line) {
			positions = append(positions, i)
		}
	}
	return positions
}

func (c *check) fileAt(name string) (tree.File, bool) {
	i, found := slices.BinarySearchFunc(c.snapshot.Files, name, func(file tree.File, name string) int { return strings.Compare(file.Path, name) })
	if !found {
		return tree.File{}, false
	}
	return c.snapshot.Files[i], true
}

func (c *check) hasFile(name string) bool {
	_, found := c.fileAt(name)
	return found
}

// changedFile is what the tests check is told of one file, to measure the coverage of a change.
type changedFile struct {
	Path string `json:"path"`
	// Import is the name by which a Go profile knows the file.
	Import string   `json:"import,omitempty"`
	Lines  [][2]int `json:"lines"`
}

// gatherPaths gives a check that reads coverage the names of the repository's files, and the lines that the change adds.
// Only with the names can it tell two files of one name from one file under two.
func (a *attempt) gatherPaths(ctx context.Context) ([]inputs.Input, error) {
	if len(a.gate.Reads["coverage"]) == 0 {
		return nil, nil
	}
	var names strings.Builder
	for _, file := range a.snapshot.Files {
		names.WriteString(file.Path + "\n")
	}
	list, err := a.source.Copy("(paths)", "paths", strings.NewReader(names.String()))
	if err != nil || a.change == nil {
		return []inputs.Input{list}, err
	}
	files, worktree := []changedFile{}, a.checkout.FS(ctx)
	for _, changed := range a.change.Paths {
		file := changedFile{Path: changed.Path, Lines: changed.CodeLines()}
		if changed.Whole && changed.Kind != "deleted" {
			file.Lines = [][2]int{{1, math.MaxInt32}}
		}
		if len(file.Lines) > 0 && a.source.Under(file.Path) {
			file.Import = a.importPath(worktree, file.Path)
			files = append(files, file)
		}
	}
	encoded, err := json.Marshal(files)
	if err != nil {
		return nil, err
	}
	lines, err := a.source.Copy("(changes)", "changes", bytes.NewReader(encoded))
	return []inputs.Input{list, lines}, err
}

func (c *check) importPath(worktree fs.FS, file string) string {
	if path.Ext(file) != ".go" {
		return ""
	}
	for dir := path.Dir(file); ; dir = path.Dir(dir) {
		if manifest := path.Join(dir, "go.mod"); c.hasFile(manifest) {
			text, _ := fs.ReadFile(worktree, manifest) // The file is then listed as not in the report.
			return path.Join(modfile.ModulePath(sdk.Text(text)), strings.TrimPrefix(file, dir+"/"))
		}
		if dir == "." {
			return ""
		}
	}
}
