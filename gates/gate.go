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
	"github.com/universal-agent-harness/uah/gates/internal/checkout"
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
	// held is nil unless the gate works in files that confined commands can write.
	held *confinement
	// carried holds the files that another job saved for this gate, beside its command's results.
	carried []inputs.Input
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
	case gate.descriptor().Given == checks.Runs:
		if why := c.hidesNothing(); why != "" {
			return a.stop(Skipped, why)
		}
		a.judgeTests(ctx)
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
	a := &attempt{check: c, redactor: c.withSecretsOf(gate.Gate), gate: gate}
	a.source = inputs.Source{Root: c.repo.Root, Dir: gate.Dir, Files: c.snapshot.Files, Checkout: c.checkout, Config: gate.Config}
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
	if c.Base == "" || len(gate.Paths) == 0 {
		return false
	}
	touched := slices.ContainsFunc(slices.Concat(c.changes, c.inner.Changes), func(change tree.Change) bool {
		return gate.Paths.Match(change.Path) || c.isRule(change.Path)
	})
	return !touched && !slices.ContainsFunc(c.inner.Unknown, func(folder string) bool { return checkout.Reaches(gate.Paths, folder) })
}

// canStart reports whether the gate has a folder to work in. Where the checkout
// has left all its files off the disk, the facts say so, and Rego decides what that means.
func (a *attempt) canStart(ctx context.Context) (_ bool, err error) {
	if a.From != "" && saved.Has(a.From, a.gate.name) {
		return true, nil
	}
	if len(a.gate.Command) > 0 {
		if a.facts.Absent, err = a.absentFiles(ctx); err != nil || len(a.facts.Absent) > 0 && a.facts.Absent[0].Whole {
			return false, err
		}
	}
	inGit := slices.ContainsFunc(a.checkout.Gaps, func(gap checkout.Gap) bool { return under(gap.Path, a.gate.Dir) })
	if info, err := os.Stat(filepath.Join(a.repo.Root, a.gate.Dir)); !inGit && (err != nil || !info.IsDir()) {
		return false, gateErrorf("missing-file", "the gate's dir, %s, is not a folder in this repository", a.gate.Dir)
	}
	return true, nil
}

func (a *attempt) makeOwnScratch() (err error) {
	if a.source.Scratch, err = os.MkdirTemp(a.scratch, ""); err == nil {
		a.redactor = a.with(a.source.Scratch, inputs.ScratchName)
	}
	return err
}

func (a *attempt) measure(ctx context.Context) (err error) {
	if ok, err := a.canStart(ctx); !ok {
		return err
	}
	if err := a.makeOwnScratch(); err != nil {
		return err
	}
	if err := errors.Join(a.readCarried(), a.enterConfinement()); err != nil {
		return err
	}
	files, err := a.results(ctx)
	if err != nil || a.gate.descriptor().ExitCodeOnly {
		return err
	}
	a.progress(a.gate.name, "measuring")
	declared, err := a.declared(ctx, false)
	if err != nil {
		return err
	}
	gathered, err := a.gather(ctx)
	if err != nil {
		return err
	}
	files = slices.Concat(files, declared, gathered)
	if a.usesCarried(files) {
		a.out.Evidence = reported
	}
	if err := a.saveCarried(files); err != nil {
		return err
	}
	report, err := a.callPlugin(ctx, files)
	if err != nil {
		return err
	}
	a.keep(report)
	if report.Error != "" {
		return gateErrorf("could-not-measure", "%s", report.Error)
	}
	return nil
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
		if files, err = a.gatherSources(ctx); err == nil && a.History {
			var past []inputs.Input
			past, err = a.wholeHistory(ctx)
			files = append(files, past...)
		}
	case checks.Dependencies:
		if files, err = inputs.Dependencies(ctx, a.source); err == nil && len(a.carried) > 0 {
			files, err = a.source.AddCarriedTexts(files, a.carried)
		}
	case checks.Packages:
		files, err = a.gatherPackages(ctx)
	case checks.Docs:
		files, err = a.gatherClaims(ctx)
	case checks.Paths:
		files, err = a.gatherPaths(ctx)
	}
	if a.gate.descriptor().RunsTests {
		a.askForClaimedTests()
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
