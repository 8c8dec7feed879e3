package report

import (
	"fmt"

	"github.com/universal-agent-harness/uah/internal/cijob"
)

// CI is the job that signed a bundle.
type CI struct {
	Provider    string `json:"provider,omitempty"`
	Repository  CIFact `json:"repository,omitzero"`
	Workflow    CIFact `json:"workflow,omitzero"`
	Run         CIFact `json:"run,omitzero"`
	Ref         CIFact `json:"ref,omitzero"`
	PullRequest CIFact `json:"pull_request,omitzero"`
	Actor       CIFact `json:"actor,omitzero"`
}

// CIFact is one thing that is known of a job, and how.
type CIFact struct {
	Value string `json:"value"`
	// Identity is "signed" if a verified certificate gives the value, and "declared" if only a variable did.
	Identity string `json:"identity"`
	// Declared is what the variables said, where the certificate says otherwise.
	Declared string `json:"declared,omitempty"`
}

func (f CIFact) String() string {
	if f.Declared != "" {
		return fmt.Sprintf("%s (%s; the job declared %s)", f.Value, f.Identity, f.Declared)
	}
	return fmt.Sprintf("%s (%s)", f.Value, f.Identity)
}

// JoinCI lays what a verified certificate says over what the job declared. With neither, it is nil.
func JoinCI(declared, signed cijob.Job) *CI {
	ci := CI{
		Provider:    declared.Provider,
		Repository:  ciFact(declared.Repository, signed.Repository),
		Workflow:    ciFact(declared.Workflow, signed.Workflow),
		Run:         ciFact(declared.Run, signed.Run),
		Ref:         ciFact(declared.Ref, signed.Ref),
		PullRequest: ciFact(declared.PullRequest, signed.PullRequest),
		Actor:       ciFact(declared.Actor, signed.Actor),
	}
	if ci == (CI{}) {
		return nil
	}
	return &ci
}

func ciFact(declared, signed string) CIFact {
	switch {
	case signed == "" && declared == "":
		return CIFact{}
	case signed == "":
		return CIFact{Value: declared, Identity: "declared"}
	case signed == declared:
		return CIFact{Value: signed, Identity: "signed"}
	}
	return CIFact{Value: signed, Identity: "signed", Declared: declared}
}

// Lines gives each known fact in words.
func (c *CI) Lines() (lines []string) {
	if c == nil {
		return nil
	}
	names := []string{"repository", "workflow", "run", "ref", "pull request", "actor"}
	for i, fact := range []CIFact{c.Repository, c.Workflow, c.Run, c.Ref, c.PullRequest, c.Actor} {
		if fact.Value != "" {
			lines = append(lines, names[i]+" "+fact.String())
		}
	}
	return lines
}
