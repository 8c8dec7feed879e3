package gates

import (
	"cmp"
	"context"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/universal-agent-harness/uah/gates/internal/command"
	"github.com/universal-agent-harness/uah/gates/internal/inputs"
	"github.com/universal-agent-harness/uah/gates/internal/report"
	"github.com/universal-agent-harness/uah/gates/internal/saved"
)

// commandTime is the timeout of a gate that sets none.
const commandTime = 30 * time.Minute

// How a gate came by what it judged.
const (
	measured = "measured"
	reported = "reported"
)

// results returns what the gate's command produced: just now, in another job, or at some time unknown.
func (a *attempt) results(ctx context.Context) ([]inputs.Input, error) {
	a.out.Evidence = reported
	if len(a.gate.Command) > 0 {
		a.out.Command = &report.Command{Args: a.redactArgs(a.gate.Command), Dir: a.gate.Dir}
	}
	switch {
	case a.out.Command != nil && !a.NoRun:
		a.out.Evidence = measured
		return a.execute(ctx)
	case a.out.Command != nil && a.From != "":
		return a.savedResults()
	}
	files, err := a.declared(ctx, true)
	if a.out.Command != nil && err == nil && len(files) == 0 {
		return nil, gateErrorf("not-run", "--no-run found no report to read; where the command does run, add --save DIR, and here add --from DIR")
	}
	if a.out.Command == nil && len(files)+len(a.facts.Missing)+len(a.gate.Reads["run"]) == 0 {
		a.out.Evidence = measured
	}
	if a.out.Command == nil && len(files) == 0 && len(a.facts.Missing) > 0 {
		return nil, gateErrorf("missing-report", "there is no report at %s; write it first, or give the gate a command", a.facts.Missing[0].Path)
	}
	return files, err
}

func (a *attempt) savedResults() ([]inputs.Input, error) {
	run, err := saved.Read(a.From, a.gate.name, a.identify())
	if err != nil {
		return nil, gateErrorf("not-run", "%v", err)
	}
	a.out.Command.Args, a.out.Command.Tier, a.out.Command.Plan = a.redactArgs(run.Args), run.Tier, a.redact(run.Plan)
	a.tail, a.facts.Missing, a.facts.Absent = run.Output, run.Missing, run.Absent
	for i, absent := range run.Absent {
		a.facts.Absent[i].Path = a.redact(absent.Path)
	}
	a.exited(run.Exit)
	return run.Inputs, nil
}

// identify says which command this is, and on which tree, in the form that is saved.
func (a *attempt) identify() saved.Run {
	run := saved.Run{Tree: a.snapshot.ID, Args: a.out.Command.Args}
	if a.gate.detected {
		run.Detected = path.Join(a.gate.ecosystem, a.gate.Dir)
	}
	return run
}

func (a *attempt) exited(code int) {
	a.out.Command.Exit = &code
	a.facts.Command = &commandFacts{Args: a.out.Command.Args, Exit: code, Ran: !a.NoRun, Tier: cmp.Or(a.out.Command.Tier, "none")}
	if code == 0 {
		return
	}
	if line, after := command.NotFound(a.lastLines(a.tail)); line != "" {
		a.facts.Command.NotFound = &notFoundFacts{Line: line, After: after}
	}
}

func (a *attempt) execute(ctx context.Context) ([]inputs.Input, error) {
	if a.Save != "" {
		if err := a.checkSaveFolder(); err != nil {
			return nil, err
		}
		if err := saved.Forget(a.Save, a.gate.name); err != nil {
			return nil, err
		}
	}
	spared, err := a.clearReports()
	if err != nil {
		return nil, err
	}
	a.progress(a.gate.name, strings.Join(a.out.Command.Args, " "))
	cmd, err := a.prepareCommand()
	if err != nil {
		return nil, err
	}
	before := a.lastSeen()
	outcome, err := cmd.Run(ctx)
	a.out.Command.Tier, a.out.Command.Plan = outcome.Tier, outcome.Plan
	if a.tail = outcome.Tail; err != nil {
		return nil, err
	}
	a.exited(outcome.Exit)
	a.facts.Command.Refused = a.redact(strings.TrimSpace(strings.TrimPrefix(outcome.Refused, "uah: ")))
	if err := a.watchTree(ctx, before); err != nil {
		a.addError(err)
	}
	files, err := a.declared(ctx, true)
	if err != nil {
		return nil, err
	}
	files = slices.DeleteFunc(files, func(file inputs.Input) bool {
		leftOver := a.source.Untouched(file.Path, spared[file.Path])
		if leftOver {
			a.facts.Missing = append(a.facts.Missing, saved.Missing{Role: file.Role, Path: file.Path})
		}
		return leftOver
	})
	if err := a.returnReports(files); err != nil {
		return nil, err
	}
	for role, file := range map[string]string{"stdout": cmd.Stdout, "stderr": cmd.Stderr} {
		files = append(files, inputs.Input{Path: "(" + role + ")", Role: role, Folder: a.scratch, Name: filepath.Base(file)})
	}
	slices.SortStableFunc(files, func(a, b inputs.Input) int { return strings.Compare(a.Role, b.Role) })
	if a.Save == "" || len(a.facts.Errors) > 0 {
		return files, nil
	}
	if err := a.checkSaveFolder(); err != nil {
		return nil, err
	}
	run := a.identify()
	run.Tier, run.Plan = outcome.Tier, outcome.Plan
	run.Exit, run.Output, run.Missing, run.Absent, run.Inputs = outcome.Exit, a.lastLines(a.tail), a.facts.Missing, a.facts.Absent, files
	return files, saved.Write(a.Save, a.gate.name, a.source.Root, run)
}

func (a *attempt) prepareCommand() (command.Command, error) {
	expand := strings.NewReplacer(inputs.ScratchName, a.source.Scratch).Replace
	cmd := command.Command{
		Dir: filepath.Join(a.source.Root, a.gate.Dir), Timeout: cmp.Or(a.gate.Timeout.Duration, commandTime),
		Stdout: a.source.Scratch + ".stdout", Stderr: a.source.Scratch + ".stderr",
	}
	for _, arg := range a.gate.Command {
		cmd.Args = append(cmd.Args, expand(arg))
	}
	for name, value := range a.gate.Env {
		cmd.Env = append(cmd.Env, name+"="+expand(value))
	}
	err := a.confine(&cmd)
	return cmd, err
}

func (a *attempt) clearReports() (map[string]fs.FileInfo, error) {
	spared := map[string]fs.FileInfo{}
	for role, globs := range a.gate.Reads {
		if !produces(a.gate.Gate, role) {
			continue
		}
		for _, glob := range globs {
			kept, err := a.source.Clear(glob, inputs.Tracked(a.snapshot))
			if err != nil {
				return nil, err
			}
			maps.Copy(spared, kept)
			// An old report in the worktree must not outlast a run in the copy that writes none.
			if worktree := a.source; worktree.Root != a.repo.Root {
				worktree.Root = a.repo.Root
				if _, err := worktree.Clear(glob, inputs.Tracked(a.snapshot)); err != nil {
					return nil, err
				}
			}
		}
	}
	return spared, nil
}
