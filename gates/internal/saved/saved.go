// Package saved carries a command's results from the job that ran it to a job that must not.
package saved

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/universal-agent-harness/uah/gates/internal/inputs"
)

const (
	version     = 1
	indexFile   = "run.json"
	maxIndexLen = 16 << 20
)

// Run is how one gate's command ended.
type Run struct {
	Version int      `json:"version"`
	Tree    string   `json:"tree"`
	Args    []string `json:"args"`
	// Detected names the ecosystem and folder of a command that uah chose. Its arguments depend on what a job has installed.
	Detected string `json:"detected,omitempty"`
	Exit     int    `json:"exit"`
	Output   string `json:"output,omitempty"`
	// Tier and Plan say what confined the command.
	Tier string `json:"tier,omitempty"`
	Plan string `json:"plan,omitempty"`
	// Files are kept beside the index, each under its position in this list.
	Files   []file    `json:"files"`
	Missing []Missing `json:"missing,omitempty"`
	Absent  []Absent  `json:"absent,omitempty"`

	Inputs []inputs.Input `json:"-"`
}

// Missing is a declared report that the command did not write.
type Missing struct {
	Role string `json:"role"`
	Path string `json:"path"`
}

// Absent counts the files of a gate that git held and the disk lacked, for one cause.
// policies/schema/gate/input.json describes its fields.
type Absent struct {
	Cause   string `json:"cause"`
	Path    string `json:"path"`
	Files   int    `json:"files"`
	Tests   int    `json:"tests"`
	Changed int    `json:"changed"`
	Named   bool   `json:"named"`
	Whole   bool   `json:"whole"`
}

type file struct {
	Role string `json:"role"`
	Path string `json:"path"`
}

func folderOf(gate string) string { return gate + ".run" }

// Forget removes an earlier run, so that one that breaks leaves nothing to be mistaken for it.
func Forget(dir, gate string) error { return os.RemoveAll(filepath.Join(dir, folderOf(gate))) }

// Write saves a run, and a copy of its inputs, in a folder of its own under dir.
func Write(dir, gate, root string, run Run) error {
	folder := filepath.Join(dir, folderOf(gate))
	served, err := inputs.Serve(root, run.Inputs)
	if err != nil {
		return err
	}
	// The command may have left links here.
	if err := errors.Join(Forget(dir, gate), os.MkdirAll(folder, 0o755)); err != nil {
		return fmt.Errorf("save the results: %w", err)
	}
	run.Version = version
	for i, input := range served {
		run.Files = append(run.Files, file{input.Told.Role, input.Told.Path})
		from, err := os.OpenInRoot(input.Found.Folder, input.Found.Name)
		if err == nil {
			err = errors.Join(inputs.WriteFile(filepath.Join(folder, strconv.Itoa(i)), from), from.Close())
		}
		if err != nil {
			return fmt.Errorf("save the results: %w", err)
		}
	}
	index, err := json.MarshalIndent(run, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, indexFile), index, 0o644)
}

// carriedBy is the name under which a gate's other files are saved. No gate can have it.
func carriedBy(gate string) string { return gate + "+files" }

// WriteCarried saves the files, other than a command's results, that a gate read and another checkout would lack.
func WriteCarried(dir, gate, root, tree string, files []inputs.Input) error {
	// An empty list is written too, since a pipeline cannot hand on an empty folder.
	if err := Forget(dir, carriedBy(gate)); err != nil {
		return err
	}
	return Write(dir, carriedBy(gate), root, Run{Tree: tree, Inputs: files})
}

// ReadCarried returns what [WriteCarried] saved for this tree, if anything. The caller decides which roles to believe.
func ReadCarried(dir, gate, tree string) ([]inputs.Input, error) {
	if !Has(dir, carriedBy(gate)) {
		return nil, nil
	}
	run, err := read(dir, carriedBy(gate), tree)
	return run.Inputs, err
}

// Has reports whether anything was saved for a gate.
func Has(dir, gate string) bool {
	_, err := os.Lstat(filepath.Join(dir, folderOf(gate), indexFile))
	return !errors.Is(err, fs.ErrNotExist)
}

// Read returns a gate's saved run, if it was of the same tree and command as want.
func Read(dir, gate string, want Run) (Run, error) {
	run, err := read(dir, gate, want.Tree)
	if err != nil {
		return Run{}, err
	}
	sameProject := want.Detected != "" && run.Detected == want.Detected && len(run.Args) > 0
	if !sameProject && !slices.Equal(run.Args, want.Args) {
		return Run{}, fmt.Errorf("the results in %s are of another command: %s", dir, strings.Join(run.Args, " "))
	}
	for _, f := range run.Files {
		// A saved "qrels" or "baseline" would let the change bring its own answers.
		if !slices.Contains([]string{"reports", "coverage", "run", "stdout", "stderr"}, f.Role) {
			return Run{}, fmt.Errorf("%s lists a file with the role %q, which no command produces", filepath.Join(dir, folderOf(gate), indexFile), f.Role)
		}
	}
	return run, nil
}

// read opens a folder that comes from the change's own code, so nothing in it can name a file outside it.
func read(dir, gate, tree string) (Run, error) {
	name := filepath.Join(dir, folderOf(gate), indexFile)
	info, err := os.Lstat(name)
	if errors.Is(err, fs.ErrNotExist) {
		return Run{}, fmt.Errorf("%s holds no results of this gate; they are written by: uah gate check --save %[1]s", dir)
	}
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxIndexLen {
		return Run{}, fmt.Errorf("%s is not a plain file of at most %d MiB", name, maxIndexLen>>20)
	}
	run := Run{Exit: -1}
	index, err := os.ReadFile(name)
	if err == nil {
		err = json.Unmarshal(index, &run)
	}
	switch {
	case run.Version > version:
		return Run{}, fmt.Errorf("%s has format version %d, and this uah knows version %d", name, run.Version, version)
	case err != nil:
		return Run{}, fmt.Errorf("read %s: %w", name, err)
	case !slices.Contains([]string{"", "none", "basic", "full"}, run.Tier):
		return Run{}, fmt.Errorf("%s names the tier %.20q, which there is not", name, run.Tier)
	case run.Tree != tree:
		return Run{}, fmt.Errorf("the results in %s are for tree %.12s, and this is tree %.12s; check out the same commit in both jobs", dir, run.Tree, tree)
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return Run{}, err
	}
	for i, f := range run.Files {
		run.Inputs = append(run.Inputs, inputs.Input{Path: f.Path, Role: f.Role, Folder: dir, Name: folderOf(gate) + "/" + strconv.Itoa(i)})
	}
	return run, nil
}
