package gates

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/gates/internal/report"
	"github.com/universal-agent-harness/uah/gates/internal/saved"
	"github.com/universal-agent-harness/uah/plugins/sdk"
	"github.com/universal-agent-harness/uah/policies"
)

const (
	subject = "gate"
	// maxFindings is how many of a gate's findings are judged and listed. With more, it cannot pass.
	maxFindings = 50_000
)

// facts is the input of the gate policies. docs/gates/README.md describes it.
type facts struct {
	Gate         string         `json:"gate"`
	Plugin       string         `json:"plugin"`
	Auto         bool           `json:"auto"`
	Detected     bool           `json:"detected"`
	Staged       bool           `json:"staged"`
	Now          time.Time      `json:"now"`
	Edition      int            `json:"edition"`
	Distribution string         `json:"distribution"`
	Config       map[string]any `json:"config"`
	Waivers      []waiverFacts  `json:"waivers"`

	Command  *commandFacts      `json:"command,omitempty"`
	Files    map[string]int     `json:"files"`
	Missing  []saved.Missing    `json:"missing,omitempty"`
	Absent   []saved.Absent     `json:"absent,omitempty"`
	Metrics  map[string]float64 `json:"metrics"`
	Details  map[string]any     `json:"details"`
	Findings []sdk.Finding      `json:"findings"`
	Unlisted int                `json:"unlisted,omitempty"`
	// Change is the same for every gate. Earlier holds the positions of the findings on lines that it did not add.
	Change  json.RawMessage `json:"change,omitempty"`
	Earlier []int           `json:"earlier,omitempty"`
	// Accepted is set for a gate that runs the base's tests.
	Accepted *acceptedFacts `json:"accepted,omitempty"`
	// Idle says why there was nothing to run.
	Idle   string      `json:"idle,omitempty"`
	Errors []gateError `json:"errors,omitempty"`
}

// acceptedFacts says which changed tests a person has accepted: all, or those with some fingerprints.
type acceptedFacts struct {
	All   bool     `json:"all"`
	Tests []string `json:"tests"`
}

type commandFacts struct {
	Args []string `json:"args"`
	// Ran is false when the exit code is another job's word.
	Ran  bool   `json:"ran"`
	Exit int    `json:"exit"`
	Tier string `json:"tier"`
	// Refused is what a confined command was denied.
	Refused  string         `json:"refused,omitempty"`
	NotFound *notFoundFacts `json:"not_found,omitempty"`
}

// notFoundFacts is a line of output that says a program is not installed, and how many lines follow it.
type notFoundFacts struct {
	Line  string `json:"line"`
	After int    `json:"after"`
}

type waiverFacts struct {
	cue.Waiver
	// Paths holds the findings' files that the waiver's glob matches, since Rego's globs differ from a profile's.
	Paths map[string]bool `json:"paths"`
}

func (c *check) factsOf(gate planned) facts {
	f := facts{
		Gate: gate.name, Plugin: gate.Plugin, Auto: gate.Automatic, Detected: gate.detected, Staged: c.Staged,
		Now: c.now, Edition: max(c.Profile.Edition, 1), Distribution: c.Profile.Distribution, Config: c.redactMap(gate.Config), Waivers: []waiverFacts{},
		Change: c.changeFacts, Files: map[string]int{}, Metrics: map[string]float64{}, Details: map[string]any{}, Findings: []sdk.Finding{},
	}
	if c.fromBase(gate) {
		f.Distribution = c.baseGates[gate.profileName].distribution
	}
	for _, waiver := range c.Profile.Waivers {
		if waiver.Gate == gate.profileName {
			waiver.Reason, waiver.Match = c.redact(waiver.Reason), c.redact(waiver.Match)
			f.Waivers = append(f.Waivers, waiverFacts{waiver, map[string]bool{}})
		}
	}
	return f
}

// verdictDetail is the detail of the built-in policy's decision.
type verdictDetail struct {
	Verdict Verdict `json:"verdict"`
	Summary string  `json:"summary"`
	// Reasons are those of an error or a skip. A failure's are the decision's own.
	Reasons []policies.Reason `json:"reasons"`
	Next    []string          `json:"next"`
	// Details are laid over the plugin's.
	Details map[string]any `json:"details"`
	// Failing, Hidden and Waived hold positions in the findings, the last each with its waiver's.
	Failing []int    `json:"failing"`
	Hidden  []int    `json:"hidden"`
	Waived  [][2]int `json:"waived"`
	Waivers []int    `json:"waivers"`
}

func (a *attempt) decide(ctx context.Context) Gate {
	for _, finding := range a.facts.Findings {
		a.out.Findings = append(a.out.Findings, Finding{Finding: finding, Status: report.Noted})
		for _, waiver := range a.facts.Waivers {
			if waiver.Path.Match(finding.Path) {
				waiver.Paths[finding.Path] = true
			}
		}
	}
	a.facts.Earlier = a.earlierFindings()
	var r verdictDetail
	record, err := a.Policies.Decide(ctx, subject, a.facts)
	if err == nil {
		err = json.Unmarshal(record.Decision.Detail, &r)
	}
	if err != nil {
		return a.stop(Error, "policy-error: "+a.redact(err.Error()))
	}
	a.out.Decision, a.out.Verdict, a.out.Summary, a.out.Next = &record, r.Verdict, r.Summary, r.Next
	// Nobody can be asked here, so a team's "ask" fails the gate as its "deny" does.
	objections := slices.Concat(record.Decision.Deny, record.Decision.Ask)
	if r.Verdict != Error && len(objections) > 0 {
		a.out.Verdict, r.Reasons = Fail, objections
	}
	for _, reason := range r.Reasons {
		a.out.Reasons = append(a.out.Reasons, a.word(reason))
	}
	for _, reason := range record.Decision.Warn {
		a.out.Warnings = append(a.out.Warnings, a.word(reason))
	}
	a.mark(r)
	maps.Copy(a.out.Details, r.Details)
	if a.out.Command != nil && a.out.Verdict < Pass {
		a.out.Command.Output = a.lastLines(a.tail)
	}
	return a.out
}

func (a *attempt) word(reason policies.Reason) string {
	if next := a.redact(reason.Next); next != "" && !slices.Contains(a.out.Next, next) {
		a.out.Next = append(a.out.Next, next)
	}
	// A built-in rule repeats only what has been redacted already.
	if reason.Layer != "" {
		reason.Message = a.redact(reason.Message)
	}
	return reason.Rule + ": " + reason.Message
}

func (a *attempt) mark(r verdictDetail) {
	for _, i := range r.Hidden {
		a.out.Findings[i].Status = ""
	}
	for _, i := range r.Failing {
		a.out.Findings[i].Status = report.Failing
	}
	for _, pair := range r.Waived {
		finding, waiver := &a.out.Findings[pair[0]], a.facts.Waivers[pair[1]]
		finding.Status, finding.Waiver = report.Waived, fmt.Sprintf("%s (until %s)", waiver.Reason, waiver.Expires)
	}
	a.out.Findings = slices.DeleteFunc(a.out.Findings, func(f Finding) bool { return f.Status == "" })
	for _, i := range r.Waivers {
		a.out.Waivers = append(a.out.Waivers, a.facts.Waivers[i].Waiver)
	}
}
