package bundle

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/policies"
)

const (
	// maxRefusals is how many refusals are kept to be shown. All are counted.
	maxRefusals = 1000
	// maxStoryBytes bounds the events that are kept in memory: steps, approvals and the like.
	maxStoryBytes = 64 << 20
)

// Story is what a stretch of a journal tells, in little memory however long it is.
type Story struct {
	Stretch Stretch
	End     time.Time
	Calls   Calls
	// Steps are those that were taken, and Refusals the calls and steps that were not.
	Steps    []Step
	Refusals []Refusal
	// Unlisted counts the refusals past the limit.
	Unlisted int
	Receipts []journal.Receipt
	Watched  Watched
	Commands Commands
	// UncheckedStops counts the turns that ended without passing their check.
	UncheckedStops int

	approvals []journal.Approval
	quorums   []quorum
	proofs    map[int64]proof
	kept      int
}

// Step is a step of a cycle, with its place in the journal.
type Step struct {
	Seq int64 `json:"seq"`
	journal.Step
}

// Refusal is a call or a step that a policy objected to.
type Refusal struct {
	Seq     int64     `json:"seq"`
	Time    time.Time `json:"time"`
	Worker  string    `json:"worker,omitempty"`
	Runtime string    `json:"runtime,omitempty"`
	// Tool is empty for a step of the cycle.
	Tool    string            `json:"tool,omitempty"`
	Summary string            `json:"summary"`
	Outcome string            `json:"outcome"`
	Reasons []policies.Reason `json:"reasons"`
	// Unenforced is true when the call went ahead, because hooks were only observing.
	Unenforced bool `json:"unenforced,omitempty"`
}

// proof is what is remembered of a run of the gates: its result only by digest, since that may be large.
type proof struct {
	profile, policies, result string
	// passed names the gates that a recorded decision let pass.
	passed []string
}

func newStory() *Story {
	return &Story{
		Watched:  Watched{written: map[string]bool{}, producers: map[string]bool{}},
		Commands: newCommands(),
		proofs:   map[int64]proof{},
	}
}

// ReadStory follows the chain of journal.jsonl. It returns what it could read even with an error.
func ReadStory(r io.Reader) (*Story, error) {
	s := newStory()
	var last Event
	for e, err := range Events(r) {
		if err == nil {
			err = s.follow(e)
		}
		if err == nil {
			err = s.take(e)
		}
		if err != nil {
			return s, err
		}
		last = e
	}
	if last.Seq == 0 {
		return s, errors.New("it holds no event")
	}
	s.End = gjson.GetBytes(last.Payload, "time").Time().UTC()
	return s, nil
}

func (s *Story) follow(e Event) error {
	if s.Stretch.Head.Seq == 0 {
		s.Stretch.After = journal.Head{Seq: e.Seq - 1, Hash: e.Previous}
		s.Stretch.Head = s.Stretch.After
	}
	if e.Redacted {
		s.Stretch.Redacted++
		return s.Stretch.Head.FollowLink(e.Event)
	}
	return s.Stretch.Head.Follow(e.Event)
}

func (s *Story) take(e Event) error {
	switch e.Kind {
	case journal.KindCall:
		return s.takeCall(e)
	case journal.KindProof:
		return s.takeProof(e)
	case journal.KindCycle:
		step := Step{Seq: e.Seq}
		err := e.Decode(&step.Step)
		if step.Decided = nil; step.Cycle != "" {
			s.Steps = append(s.Steps, step)
			s.Watched.takeStep(step.Step)
		}
		return errors.Join(err, s.keep(len(e.Payload)-len(gjson.GetBytes(e.Payload, "decided").Raw)))
	case journal.KindRefusal:
		var step journal.Step
		err := e.Decode(&step)
		summary := fmt.Sprintf("uah cycle %s, in state %s", step.Action, step.From)
		return errors.Join(err, s.refuse(e, step.Stamp, Refusal{Summary: summary, Outcome: policies.Deny.String()}))
	case journal.KindResult, journal.KindUnconfined:
		s.Commands.takeResult(e, e.Kind == journal.KindUnconfined)
	case journal.KindLaunch:
		s.Commands.takeLaunch(e)
	case journal.KindDenial:
		return s.Commands.takeDenials(e)
	case journal.KindUnverified:
		s.UncheckedStops++
	case journal.KindApproval:
		var approval journal.Approval
		err := e.Decode(&approval)
		s.approvals = append(s.approvals, approval)
		return errors.Join(err, s.keep(len(e.Payload)))
	case journal.KindReceipt:
		var receipt journal.Receipt
		err := e.Decode(&receipt)
		s.Receipts = append(s.Receipts, receipt)
		return errors.Join(err, s.keep(len(e.Payload)))
	}
	return nil
}

// keep accounts for an event that stays in memory. Each costs its struct, however short its text.
func (s *Story) keep(size int) error {
	if s.kept += size + 512; s.kept > maxStoryBytes {
		return fmt.Errorf("its steps, proofs and approvals are past the limit of %d MiB", maxStoryBytes>>20)
	}
	return nil
}

func (s *Story) refuse(e Event, stamp journal.Stamp, r Refusal) error {
	if len(s.Refusals) == maxRefusals {
		s.Unlisted++
		return nil
	}
	r.Seq, r.Time, r.Worker, r.Runtime = e.Seq, stamp.Time, stamp.Worker, stamp.Runtime
	size := len(e.Payload)
	for _, record := range stamp.Decided {
		r.Reasons = slices.Concat(r.Reasons, record.Decision.Deny, record.Decision.Ask)
		size -= len(record.Input)
	}
	s.Refusals = append(s.Refusals, r)
	return s.keep(size)
}

func (s *Story) takeProof(e Event) error {
	var check journal.Check
	if err := e.Decode(&check); err != nil {
		return err
	}
	s.Commands.takeProof(e, check.Result)
	p := proof{profile: check.Profile, policies: check.Policies, result: digestJSON(check.Result)}
	size := len(p.profile) + len(p.policies)
	for _, record := range check.Decided {
		if record.Decision.Outcome == policies.Allow && gjson.GetBytes(record.Decision.Detail, "verdict").Str == "pass" {
			name := gjson.GetBytes(record.Input, "gate").Str
			p.passed, size = append(p.passed, name), size+len(name)+16
		}
	}
	s.proofs[e.Seq] = p
	return s.keep(size)
}

// digestJSON does not depend on spacing.
func digestJSON(encoded []byte) string {
	var compact bytes.Buffer
	if json.Compact(&compact, encoded) != nil {
		return ""
	}
	return digest(compact.Bytes())
}
