package bundle

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/evidence/internal/archive"
	"github.com/universal-agent-harness/uah/evidence/journal"
)

// Contents are a bundle's members, as read.
type Contents struct {
	// Files holds every member but the journal, which Story stands for.
	Files map[string][]byte
	Story *Story

	Result    Result
	Goal      *cue.Goal
	Review    *Review
	Approvals []Approval
}

// decode reads the members that have a structure. Its error is an [archive.Fault].
func (c *Contents) decode() error {
	var listed approvals
	for _, member := range []struct {
		name     string
		into     any
		optional bool
	}{
		{GatesFile, &c.Result, false}, {ApprovalsFile, &listed, false}, {GoalFile, &c.Goal, true}, {ReviewFile, &c.Review, true},
	} {
		content, there := c.Files[member.name]
		if !there && member.optional {
			continue
		}
		if err := json.Unmarshal(content, member.into); err != nil {
			return archive.Faultf(member.name, "it is missing or malformed: %v", err)
		}
	}
	c.Approvals = listed.Approvals
	return nil
}

// summarise works out what the statement must say. goal is the digest of a goal
// that no cycle froze, which the journal therefore cannot give.
func (c *Contents) summarise(proofSeq int64, goal string) (Summary, error) {
	proof, found := c.Story.proofs[proofSeq]
	if !found {
		return Summary{}, archive.Faultf(JournalFile, "event %d is not a run of the gates", proofSeq)
	}
	s := Summary{
		Kind: KindCheck, Time: c.Story.End, Verdict: c.Result.Verdict, Cycle: c.Story.cycle(),
		Gates: []GateVerdict{}, Omitted: c.Result.Omitted, Staged: c.Result.Staged,
		Hooks: hooks(c.Story.Calls), Calls: c.Story.Calls, Confinement: c.Story.Commands.Confinement(), Journal: c.Story.Stretch,
		Digests: Digests{Goal: goal, Profile: proof.profile, Policies: proof.policies, Plugins: map[string]string{}},
	}
	s.Journal.Proof = proofSeq
	if c.Story.closing() != nil {
		s.Kind = KindClosure
		s.Digests.Goal = c.Story.frozenGoal()
	}
	if c.Goal != nil {
		s.Goal = c.Goal.ID
	}
	for _, gate := range c.Result.Gates {
		s.Gates = append(s.Gates, GateVerdict{gate.Name, gate.Verdict, gate.Evidence})
		s.Waivers = append(s.Waivers, gate.Waivers...)
		if gate.SHA256 != "" {
			s.Digests.Plugins[gate.Plugin] = gate.SHA256
		}
	}
	return s, nil
}

func hooks(calls Calls) string {
	switch {
	case calls.Total() == 0:
		return "none"
	case calls.Unenforced == 0:
		return "enforcing"
	case calls.Unenforced == calls.Total():
		return "observing"
	}
	return "partly enforcing"
}

// closing returns the step that closed the cycle, if the story ends with one.
func (s *Story) closing() *Step {
	if n := len(s.Steps); n > 0 && s.Steps[n-1].Action == journal.ActionClose && s.Steps[n-1].Seq == s.Stretch.Head.Seq {
		return &s.Steps[n-1]
	}
	return nil
}

func (s *Story) frozenGoal() string {
	for _, step := range slices.Backward(s.Steps) {
		if step.Frozen != nil {
			return step.Frozen.Goal
		}
	}
	return ""
}

func (s *Story) review() *Review {
	for _, step := range slices.Backward(s.Steps) {
		if step.Review != nil {
			return &Review{Version, step.Worker, step.Identity, step.Time, step.Note, *step.Review}
		}
	}
	return nil
}

// identities are the ways of knowing a worker's name, weakest first.
var identities = []string{"declared", "observed", "signed"}

func (s *Story) cycle() *Cycle {
	if len(s.Steps) == 0 {
		return nil
	}
	c := &Cycle{ID: s.Steps[0].Cycle, Workers: []Worker{}}
	if review := s.review(); review != nil {
		c.Reviewer = review.Reviewer
	}
	for _, step := range s.Steps {
		if step.Origin != nil {
			c.Previous, c.Corrections = step.Origin.Previous, step.Origin.Corrections
		}
		if step.To == "correction" && step.From != step.To && step.Action != journal.ActionResume {
			c.Corrections++
		}
		switch step.Action {
		case journal.ActionAmend:
			c.Amendments++
		case journal.ActionRecover:
			c.Recoveries++
		}
		c.note(Worker{step.Worker, cmp.Or(step.Identity, identities[0])})
	}
	return c
}

func (c *Cycle) note(worker Worker) {
	i := slices.IndexFunc(c.Workers, func(w Worker) bool { return w.Name == worker.Name })
	switch {
	case worker.Name == "":
	case i < 0:
		c.Workers = append(c.Workers, worker)
	case slices.Index(identities, worker.Identity) < slices.Index(identities, c.Workers[i].Identity):
		c.Workers[i] = worker
	}
}

func (w Worker) String() string { return fmt.Sprintf("%s (%s)", w.Name, w.Identity) }
