package gates

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/gates/internal/inputs"
	"github.com/universal-agent-harness/uah/gates/internal/saved"
	"github.com/universal-agent-harness/uah/internal/checks"
	"github.com/universal-agent-harness/uah/plugins/sdk"
)

// attempt is one gate on its way to a verdict.
type attempt struct {
	*check
	// redactor also knows the gate's scratch folder.
	redactor
	gate   planned
	source inputs.Source
	facts  facts
	out    Gate
	// awaited holds the results of the gates that this one waited for.
	awaited []Gate
	// tail is the end of what the command printed.
	tail string
}

// gateError is why a gate could not be measured, under the rule that names it.
type gateError struct {
	Rule    string `json:"rule"`
	Message string `json:"message"`
}

func (e gateError) Error() string { return e.Message }

func gateErrorf(rule, format string, args ...any) error {
	return gateError{rule, fmt.Sprintf(format, args...)}
}

func (c *check) run(ctx context.Context, gate planned, needed []Gate) Gate {
	a := c.begin(gate)
	a.awaited = needed
	for _, need := range needed {
		if need.Verdict < Pass && slices.Contains(gate.Needs, cmp.Or(need.Of, need.Name)) {
			return a.stop(need.Verdict, fmt.Sprintf("needs: it was not run, because gate %s did not pass", need.Name))
		}
	}
	switch {
	case c.untouched(gate):
		return a.stop(Skipped, "paths-unchanged: nothing in "+strings.Join(gate.Paths, ", ")+" has changed")
	case detects(gate.Gate):
		a.facts.Idle = "no tests were found for Go, Node, Python, Rust, Maven or Gradle"
	default:
		if err := a.measure(ctx); err != nil {
			a.addError(err)
		}
	}
	return a.decide(ctx)
}

func (c *check) begin(gate planned) *attempt {
	a := &attempt{check: c, redactor: c.redactor, gate: gate}
	a.source = inputs.Source{Root: c.repo.Root, Dir: gate.Dir, Files: c.snapshot.Files, Config: gate.Config}
	a.facts = c.factsOf(gate)
	a.out = Gate{
		Name: gate.name, Plugin: gate.Plugin,
		Reasons: []string{}, Metrics: a.facts.Metrics, Details: a.facts.Details, Findings: []Finding{},
	}
	if gate.name != gate.profileName {
		a.out.Of = gate.profileName
	}
	return a
}

// stop ends a gate that never started, so that there is nothing for Rego to judge.
func (a *attempt) stop(verdict Verdict, reason string) Gate {
	a.out.Verdict, a.out.Reasons = verdict, []string{reason}
	return a.out
}

func (a *attempt) addError(err error) {
	cause := gateError{Rule: "could-not-run"}
	errors.As(err, &cause)
	cause.Message = a.redact(err.Error())
	a.facts.Errors = append(a.facts.Errors, cause)
}

// untouched is true only against a base: in a fresh checkout nothing differs from HEAD, yet all is to be checked.
func (c *check) untouched(gate planned) bool {
	return c.Base != "" && len(gate.Paths) > 0 && !slices.ContainsFunc(c.changes, func(change tree.Change) bool {
		return gate.Paths.Match(change.Path) || c.isRule(change.Path)
	})
}

func (a *attempt) measure(ctx context.Context) (err error) {
	if info, err := os.Stat(filepath.Join(a.repo.Root, a.gate.Dir)); err != nil || !info.IsDir() {
		return gateErrorf("missing-file", "the gate's dir, %s, is not a folder in this repository", a.gate.Dir)
	}
	if a.source.Scratch, err = os.MkdirTemp(a.scratch, ""); err != nil {
		return err
	}
	a.redactor = a.with(a.source.Scratch, inputs.ScratchName)
	files, err := a.results(ctx)
	if err != nil || a.gate.descriptor().ExitCodeOnly {
		return err
	}
	a.progress(a.gate.name, "measuring")
	declared, err := a.declared(false)
	if err != nil {
		return err
	}
	gathered, err := a.gather(ctx)
	if err != nil {
		return err
	}
	report, err := a.callPlugin(ctx, slices.Concat(files, declared, gathered))
	if err != nil {
		return err
	}
	a.keep(report)
	if report.Error != "" {
		return gateErrorf("could-not-measure", "%s", report.Error)
	}
	return nil
}

// declared finds the files that the profile names: those that a run produces, or the others.
func (a *attempt) declared(produced bool) ([]inputs.Input, error) {
	var files []inputs.Input
	for _, role := range slices.Sorted(maps.Keys(a.gate.Reads)) {
		if produces(a.gate.Gate, role) != produced || a.isAccepted(role) {
			continue
		}
		seen := map[string]bool{}
		for _, glob := range a.gate.Reads[role] {
			found, err := a.source.Match(role, glob)
			if err != nil {
				return nil, err
			}
			// What a run should have produced is for the policy to miss, after the plugin has said why.
			if len(found) == 0 && produced {
				a.facts.Missing = append(a.facts.Missing, saved.Missing{Role: role, Path: glob})
			} else if len(found) == 0 && (role != inputs.FilesRole || inputs.Literal(glob)) {
				return nil, gateErrorf("missing-file", "the gate's %s names %s, and there is no such file", role, glob)
			}
			for _, file := range found {
				if !seen[file.Path] {
					seen[file.Path], files = true, append(files, file)
				}
			}
		}
		if len(seen) == 0 && !produced {
			return nil, gateErrorf("missing-file", "no file matches the gate's %s: %s", role, strings.Join(a.gate.Reads[role], ", "))
		}
	}
	return files, nil
}

// gather finds the files that a check reads without being told of them.
func (a *attempt) gather(ctx context.Context) ([]inputs.Input, error) {
	accepted, err := a.readAccepted()
	if err != nil {
		return nil, err
	}
	var files []inputs.Input
	switch a.gate.descriptor().Given {
	case checks.Sources:
		files, err = a.gatherSources(ctx)
	case checks.Dependencies:
		files, err = inputs.Dependencies(ctx, a.source)
	case checks.Docs:
		files, err = a.gatherClaims(ctx)
	}
	return append(files, accepted...), err
}

// keep adds a plugin's report to the facts, with no secret left in it.
func (a *attempt) keep(report sdk.Report) {
	for name, value := range report.Metrics {
		a.facts.Metrics[a.redact(name)] = value
	}
	maps.Copy(a.facts.Details, a.redactMap(report.Details))
	a.facts.Findings = append(a.facts.Findings, report.Findings...)
	findings := a.facts.Findings
	for i, finding := range findings {
		findings[i] = a.redactFinding(finding)
		if a.gate.descriptor().ForeignPaths {
			findings[i].Path = inputs.Place(findings[i].Path, a.snapshot.Files)
		}
	}
	slices.SortStableFunc(findings, compareFindings)
	a.facts.Findings = findings[:min(len(findings), maxFindings)]
	a.facts.Unlisted = len(findings) - len(a.facts.Findings)
}
