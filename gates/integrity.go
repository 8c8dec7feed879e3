package gates

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"path"
	"slices"

	"github.com/universal-agent-harness/uah/gates/internal/basetests"
	"github.com/universal-agent-harness/uah/gates/internal/inputs"
	"github.com/universal-agent-harness/uah/gates/internal/saved"
	"github.com/universal-agent-harness/uah/internal/testruns"
	"github.com/universal-agent-harness/uah/plugins/sdk"
)

// maxListedTestFiles bounds the changed test files that a result names.
const maxListedTestFiles = 50

// hidesNothing returns why a gate that runs the base's tests has none to run, or "" if it has some.
func (c *check) hidesNothing() string {
	switch t, err := c.testChange(); {
	case err != nil || len(t.projects) > 0:
		return ""
	case t.base == "":
		return "no-change: there is no change to judge; name its base with --base"
	}
	return "tests-unchanged: no test or test setting has changed"
}

// judgeTests measures the base's tests on the change's code. Whether it is an error that they could not be run is for Rego to say.
func (a *attempt) judgeTests(ctx context.Context) {
	report, err := a.measureTests(ctx)
	if err == nil && report.Error != "" {
		err = errors.New(report.Error)
	}
	if err != nil {
		report = sdk.Report{Findings: []sdk.Finding{{Rule: "not-run", Message: err.Error()}}}
	}
	a.keep(report)
	a.facts.Accepted = &acceptedFacts{All: a.AcceptTests, Tests: append([]string{}, a.AcceptedTests...)}
}

func (a *attempt) measureTests(ctx context.Context) (report sdk.Report, err error) {
	t, err := a.testChange()
	if err != nil {
		return report, err
	}
	touched := t.touched()
	a.keep(sdk.Report{
		Metrics: map[string]float64{"files": float64(len(touched))},
		Details: map[string]any{"base": t.base, "files": anys(touched[:min(len(touched), maxListedTestFiles)])},
	})
	if err := a.makeOwnScratch(); err != nil {
		return report, err
	}
	sources, err := a.testSources(t)
	if err != nil {
		return report, err
	}
	switch {
	case a.NoRun && a.From == "":
		return report, errors.New("--no-run cannot run the base's tests; where commands do run, add --save DIR, and here add --from DIR")
	case a.NoRun:
		a.out.Evidence = reported
		run, err := saved.Read(a.From, a.gate.name, a.identifyTests(t))
		if err != nil {
			return report, err
		}
		report, next, err := a.askForRun(ctx, slices.Concat(run.Inputs, sources))
		if next != nil {
			err = errors.New("the saved runs of the base's tests are not complete")
		}
		return report, err
	case a.Signing && a.Base != "":
		return report, errors.New("a change's code must not run beside a signing key: use --save DIR in another job")
	}
	a.out.Evidence = measured
	return a.runTests(ctx, t, sources)
}

func (t *testChange) touched() (names []string) {
	for _, project := range t.projects {
		names = append(names, project.touched...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func anys(texts []string) (values []any) {
	for _, text := range texts {
		values = append(values, text)
	}
	return values
}

// identifyTests says whose tests were run, and on which tree, in the form that is saved.
func (a *attempt) identifyTests(t *testChange) saved.Run {
	run := saved.Run{Tree: a.snapshot.ID, Args: []string{"the tests of", t.base}}
	for _, project := range t.projects {
		run.Args = append(run.Args, path.Join(project.profileName, project.ecosystem, project.Dir))
	}
	return run
}

// testSources gives the plugin both sides of each changed file that may hold tests.
func (a *attempt) testSources(t *testChange) (sources []inputs.Input, err error) {
	for _, name := range slices.Sorted(maps.Keys(t.before)) {
		if !basetests.IsSource(name) || t.roles[name] != basetests.Test && path.Ext(name) != ".rs" {
			continue
		}
		for role, file := range map[string]*basetests.File{testruns.RoleBefore: t.before[name], testruns.RoleAfter: t.after[name]} {
			if file == nil {
				continue
			}
			source, err := a.source.Copy(name, role, bytes.NewReader(file.Text))
			if err != nil {
				return nil, err
			}
			sources = append(sources, source)
		}
	}
	return sources, nil
}

// askForRun returns the plugin's report, or else the run that it needs first.
func (a *attempt) askForRun(ctx context.Context, files []inputs.Input) (report sdk.Report, next *testruns.Step, err error) {
	clear(a.facts.Files)
	if report, err = a.callPlugin(ctx, files); err != nil {
		return report, nil, err
	}
	encoded, err := json.Marshal(report.Details["next"])
	if err == nil {
		err = json.Unmarshal(encoded, &next)
	}
	return report, next, err
}

// runTests makes each run that the plugin asks for, and saves them all if another job is to read them.
func (a *attempt) runTests(ctx context.Context, t *testChange, sources []inputs.Input) (report sdk.Report, err error) {
	if a.Save != "" {
		if err := errors.Join(a.checkSaveFolder(), saved.Forget(a.Save, a.gate.name)); err != nil {
			return report, err
		}
	}
	runs, err := a.prepareRuns(ctx, t)
	if err != nil {
		return report, err
	}
	defer runs.root.Close()
	var results []inputs.Input
	for next := (&testruns.Step{Kind: testruns.Mixed}); next != nil; {
		if err := runs.make(ctx, *next); err != nil {
			return report, err
		}
		if results, err = runs.results(); err != nil {
			return report, err
		}
		if report, next, err = a.askForRun(ctx, slices.Concat(results, sources)); err != nil {
			return report, err
		}
	}
	if a.Save == "" {
		return report, nil
	}
	if err := a.checkSaveFolder(); err != nil {
		return report, err
	}
	run := a.identifyTests(t)
	run.Inputs = results
	return report, saved.Write(a.Save, a.gate.name, a.source.Root, run)
}
