package gates

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/gates/internal/basetests"
	"github.com/universal-agent-harness/uah/gates/internal/inputs"
	"github.com/universal-agent-harness/uah/internal/testruns"
)

// testRuns runs the tests of the base and of the change, in turn, in one scratch copy.
type testRuns struct {
	*attempt
	*testChange
	root *os.Root
	// laid holds the copy's files that differ from the worktree's.
	laid    basetests.Files
	log     testruns.Log
	outputs []inputs.Input
}

var runStages = map[testruns.Kind]string{
	testruns.Mixed: "the base's tests, on the change's code", testruns.Base: "the base's tests, on its own code", testruns.Change: "the change's tests",
}

func (a *attempt) prepareRuns(ctx context.Context, t *testChange) (*testRuns, error) {
	if a.confines() {
		shared, err := a.confinement()
		if err != nil {
			return nil, err
		}
		held := *shared
		a.held = &held
	}
	own, err := a.copyForOtherFiles(ctx, a.held, a.gate.name)
	if err != nil {
		return nil, err
	}
	if a.held != nil {
		a.held.copy = own
	}
	a.redactor = a.with(own.Root, "")
	runs := &testRuns{attempt: a, testChange: t, log: testruns.Log{Root: own.Root}}
	for _, project := range t.projects {
		edited := slices.ContainsFunc(project.touched, func(name string) bool { return t.roles[name] == basetests.Test })
		runs.log.Projects = append(runs.log.Projects, testruns.Project{Dir: project.Dir, Edited: edited})
	}
	runs.root, err = os.OpenRoot(own.Root)
	return runs, err
}

// make carries out one step, unless that is to leave out code that it cannot.
func (r *testRuns) make(ctx context.Context, step testruns.Step) error {
	project, log := r.projects[step.Project], &r.log.Projects[step.Project]
	if len(step.Troubles) > 0 {
		trimmed := basetests.Trim(step.Troubles, project.Dir, r.read)
		if log.Stuck = len(trimmed) == 0; log.Stuck {
			return nil
		}
		for name := range trimmed {
			if _, changed := r.after[name]; !changed {
				r.before[name] = r.read(name)
				r.after[name] = r.before[name]
			}
		}
		maps.Copy(r.mixed, trimmed)
		log.Trimmed, step.Troubles = true, nil
	}
	gate, files := project.planned, r.mixed
	switch step.Kind {
	case testruns.Base:
		files = r.before
	case testruns.Change:
		gate, files = project.now, nil
	}
	if err := r.switchTo(files, gate); err != nil {
		return fmt.Errorf("prepare the scratch copy: %w", err)
	}
	name := testruns.Name(step.Project, len(log.Runs))
	log.Runs = append(log.Runs, step)
	r.progress(r.gate.name, runStages[step.Kind])
	packages := project.packages(gate)
	if len(gate.Command) == 0 || len(packages) == 0 {
		return nil
	}
	if gate.Command = basetests.Arguments(gate.Command, step); gate.ecosystem == "go" {
		gate.Command = slices.Concat(gate.Command[:len(gate.Command)-1], packages)
	}
	if err := r.runNeeds(ctx, gate); err != nil {
		return err
	}
	return r.runCommand(ctx, gate, name)
}

func (r *testRuns) read(name string) *basetests.File {
	info, err := r.root.Lstat(name)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	text, err := r.root.ReadFile(name)
	if err != nil {
		return nil
	}
	return &basetests.File{Text: text, Executable: info.Mode()&0o100 != 0}
}

// switchTo makes the copy the worktree with some files in place of its own.
func (r *testRuns) switchTo(files basetests.Files, gate planned) error {
	differ := basetests.Files{}
	for name, file := range r.after {
		wanted, isWanted := files[name]
		laid, isLaid := r.laid[name]
		if isWanted != isLaid || wanted != laid {
			if differ[name] = file; isWanted {
				differ[name] = wanted
			}
		}
	}
	r.laid = maps.Clone(files)
	// Maven would go on running the compiled class of a test that is gone.
	for _, glob := range gate.Reads["reports"] {
		if module, _, isMaven := strings.Cut(glob, "target/surefire-reports"); isMaven && len(differ) > 0 {
			for module := range strings.SplitSeq(strings.Trim(module, "{}"), ",") {
				differ[path.Join(gate.Dir, module, "target")] = nil
			}
		}
	}
	return lay(r.root, differ)
}

// runNeeds builds what the tests need from the copy's files. If that fails, so will they.
func (r *testRuns) runNeeds(ctx context.Context, gate planned) error {
	for _, name := range gate.Needs {
		need := planned{Gate: r.Profile.Gates[name]}
		if !need.descriptor().ExitCodeOnly {
			continue
		}
		if err := r.runNeeds(ctx, need); err != nil {
			return err
		}
		if err := r.runCommand(ctx, need, ""); err != nil {
			return err
		}
	}
	return nil
}

// runCommand runs a gate's command in the copy, and keeps its results under a name, if it is given one.
func (r *testRuns) runCommand(ctx context.Context, gate planned, name string) (err error) {
	// A whole folder of tests may be gone with the code that it tested.
	if err := r.root.MkdirAll(cmp.Or(gate.Dir, "."), 0o755); err != nil {
		return err
	}
	gate.Env, gate.Timeout = r.environment(gate), cmp.Or(r.gate.Timeout, gate.Timeout)
	run := r.begin(gate)
	run.held, run.source.Root = r.held, r.log.Root
	if err := run.makeOwnScratch(); err != nil {
		return err
	}
	for _, glob := range gate.Reads["reports"] {
		if _, err := run.source.Clear(glob, func(string) bool { return false }); err != nil {
			return err
		}
	}
	cmd, err := run.prepareCommand()
	if err != nil {
		return err
	}
	if _, err := cmd.Run(ctx); err != nil || name == "" {
		return err
	}
	for role, file := range map[string]string{"stdout": cmd.Stdout, "stderr": cmd.Stderr} {
		r.outputs = append(r.outputs, inputs.Input{Path: name, Role: role, Folder: r.scratch, Name: filepath.Base(file)})
	}
	return r.keepReports(run, name)
}

// keepReports copies a run's reports, which the next run would overwrite.
func (r *testRuns) keepReports(run *attempt, name string) error {
	for _, glob := range run.gate.Reads["reports"] {
		found, err := run.source.Match("reports", glob)
		if err != nil {
			return err
		}
		served, err := inputs.Serve(run.source.Root, found)
		if err != nil {
			return err
		}
		for _, report := range served {
			file, err := os.OpenInRoot(report.Found.Folder, report.Found.Name)
			if err != nil {
				return err
			}
			kept, err := r.source.Copy(name, "reports", file)
			if file.Close(); err != nil {
				return err
			}
			r.outputs = append(r.outputs, kept)
		}
	}
	return nil
}

// environment keeps a command to the copy's code, and has it name each test.
func (r *testRuns) environment(gate planned) map[string]string {
	env := maps.Collect(maps.All(gate.Env))
	inherited := func(name string) string { return cmp.Or(env[name], os.Getenv(name)) }
	// An environment may have the worktree installed in it, and Python's caches go by the second.
	folder := filepath.Join(r.log.Root, gate.Dir)
	imports := []string{folder, inherited("PYTHONPATH")}
	if r.read(path.Join(gate.Dir, "src/__init__.py")) == nil {
		imports = slices.Insert(imports, 1, filepath.Join(folder, "src"))
	}
	env["PYTHONPATH"] = strings.TrimSuffix(strings.Join(imports, string(os.PathListSeparator)), string(os.PathListSeparator))
	env["PYTHONDONTWRITEBYTECODE"], env["UV_NO_SYNC"] = "1", "1"
	// Cargo's output is kept from one run to the next, and never mixed with the worktree's.
	env["CARGO_TARGET_DIR"] = filepath.Join(folder, "target")
	if manifest := r.read(path.Join(gate.Dir, "package.json")); manifest != nil {
		if script := basetests.TestScript(manifest.Text); strings.Contains(script, " --test") && !strings.Contains(script, "--test-reporter") {
			env["NODE_OPTIONS"] = inherited("NODE_OPTIONS") + " --test-reporter=tap"
		}
	}
	return env
}

// results returns the log, and what each run in it printed and reported.
func (r *testRuns) results() ([]inputs.Input, error) {
	encoded, err := json.Marshal(r.log)
	if err != nil {
		return nil, err
	}
	log, err := r.source.Copy("(runs)", testruns.RoleLog, bytes.NewReader(encoded))
	return append([]inputs.Input{log}, r.outputs...), err
}
