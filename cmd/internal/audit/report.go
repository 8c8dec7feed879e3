package audit

import (
	"time"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/evidence/sign"
	"github.com/universal-agent-harness/uah/internal/provenance"
	"github.com/universal-agent-harness/uah/policies"
)

// Report is one answer for a range of commits. docs/audit.md describes its fields. The zero value has not passed.
type Report struct {
	Version    int    `json:"version"`
	Repository string `json:"repository"`
	Range      string `json:"range"`
	Since      string `json:"since,omitempty"`
	Until      string `json:"until,omitempty"`
	// Passed is true when there is no gap, and no policy objects to the range or to a commit.
	Passed bool `json:"passed"`
	// Gaps are what could not be looked at.
	Gaps     []policies.Reason `json:"gaps"`
	Reasons  []policies.Reason `json:"reasons"`
	Warnings []policies.Reason `json:"warnings"`
	// Notes say how to read the report.
	Notes   []string `json:"notes"`
	Demands Demands  `json:"demands"`
	Summary Summary  `json:"summary"`
	// Commits is newest first.
	Commits []Commit `json:"commits"`
	Bundles []Bundle `json:"bundles"`
}

// Demands are the terms on which a report was made, so that a signed one says what its pass means.
type Demands struct {
	// Policies names the auditor's files, and Digest is that of all the rules that decided.
	Policies []string `json:"policies"`
	Digest   string   `json:"digest"`
	// Trusted describes each signer that was believed.
	Trusted []string `json:"trusted"`
}

// Summary counts commits.
type Summary struct {
	Commits  int `json:"commits"`
	Agent    int `json:"agent"`
	Declared int `json:"declared"`
	Unknown  int `json:"unknown"`
	// Checked counts those whose gates passed, and Reviewed those that have a reviewer.
	Checked  int `json:"checked"`
	Reviewed int `json:"reviewed"`
	// AgentChecked and AgentReviewed count the same among the agent and declared ones.
	AgentChecked  int `json:"agent_checked"`
	AgentReviewed int `json:"agent_reviewed"`
	// Refused counts those that miss a demand.
	Refused int `json:"refused"`
}

// Commit is all that is known of one commit.
type Commit struct {
	ID      string            `json:"id"`
	Origin  provenance.Origin `json:"origin"`
	Time    time.Time         `json:"time"`
	Author  provenance.Person `json:"author"`
	Subject string            `json:"subject"`
	Merge   bool              `json:"merge"`
	// Paths are the files that it changes. A merge has only those that it edits itself.
	Paths    []string           `json:"paths"`
	Declared []string           `json:"declared"`
	Records  []provenance.Found `json:"records"`
	Gates    Gates              `json:"gates"`
	Reviewer Reviewer           `json:"reviewer,omitzero"`
	Waivers  []cue.Waiver       `json:"waivers"`
	// ChangedRules are the paths that govern the repository.
	ChangedRules []string `json:"changed_rules"`
	Bundles      []Cover  `json:"bundles"`

	// The policies give these.
	Missing  []string          `json:"missing"`
	Reasons  []policies.Reason `json:"reasons"`
	Warnings []policies.Reason `json:"warnings"`
}

// Gates is the last word on a commit's checks.
type Gates struct {
	// Verdict is "pass", "fail", "error", "partial" or "unchecked".
	Verdict string `json:"verdict"`
	// Source is "bundle" or "record".
	Source string `json:"source,omitempty"`
}

// Reviewer is who approved of a commit.
type Reviewer struct {
	Name string `json:"name"`
	// Identity is "declared", "observed" or "signed". Trusted is true if the auditor lists the key that signed.
	Identity string `json:"identity"`
	Trusted  bool   `json:"trusted"`
}

// Cover is a bundle that speaks for a commit.
type Cover struct {
	File string `json:"file"`
	// Match is "exact tree", "same patch", or "within" a change of which only the end was checked.
	Match  string `json:"match"`
	Passed bool   `json:"passed"`
}

// Bundle is one file of evidence.
type Bundle struct {
	File      string `json:"file"`
	SHA256    string `json:"sha256,omitempty"`
	Authentic bool   `json:"authentic"`
	Passed    bool   `json:"passed"`
	// Problem says why it is not authentic, or did not pass.
	Problem string         `json:"problem,omitempty"`
	Signer  sign.Signatory `json:"signer,omitzero"`
	Time    time.Time      `json:"time,omitzero"`
	// Gates holds each gate's verdict, and CI the job that signed, as "uah evidence verify" gives it.
	Gates    map[string]string `json:"gates,omitempty"`
	CI       any               `json:"ci,omitempty"`
	Warnings []policies.Reason `json:"warnings,omitempty"`
	// Commits counts those of the range that it speaks for.
	Commits int `json:"commits"`

	change   *change
	verdict  string
	reviewer Reviewer
	waivers  []cue.Waiver
}

// Verdict is "passed", "not passed" or "incomplete".
func (r *Report) Verdict() string {
	switch {
	case len(r.Gaps) > 0:
		return "incomplete"
	case r.Passed:
		return "passed"
	}
	return "not passed"
}

// ByAgent reports whether a record or a trailer says that an agent had a part in the commit.
func (c Commit) ByAgent() bool { return c.Origin != provenance.Unknown }

func (s *Summary) add(c Commit) {
	count := func(counter *int, counts bool) {
		if counts {
			*counter++
		}
	}
	checked, reviewed := c.Gates.Verdict == "pass", c.Reviewer.Name != ""
	s.Commits++
	count(&s.Agent, c.Origin == provenance.Agent)
	count(&s.Declared, c.Origin == provenance.Declared)
	count(&s.Unknown, !c.ByAgent())
	count(&s.Checked, checked)
	count(&s.Reviewed, reviewed)
	count(&s.AgentChecked, checked && c.ByAgent())
	count(&s.AgentReviewed, reviewed && c.ByAgent())
	count(&s.Refused, len(c.Reasons) > 0)
}

// String gives the verdict, and where it comes from.
func (g Gates) String() string {
	if g.Source == "" {
		return g.Verdict
	}
	return g.Verdict + " (" + g.Source + ")"
}

// String gives the name, and how far it can be believed.
func (r Reviewer) String() string {
	switch {
	case r.Name == "":
		return ""
	case r.Identity == "signed" && !r.Trusted:
		return r.Name + " (signed, key not listed)"
	}
	return r.Name + " (" + r.Identity + ")"
}
