package proof

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/tidwall/gjson"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/engine/internal/home"
	"github.com/universal-agent-harness/uah/engine/internal/rules"
	"github.com/universal-agent-harness/uah/evidence"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/evidence/sign"
	"github.com/universal-agent-harness/uah/gates"
	"github.com/universal-agent-harness/uah/internal/cijob"
	"github.com/universal-agent-harness/uah/internal/cyclestate"
)

// Signing says who signs a bundle, and where it goes.
type Signing struct {
	Signer sign.Signer
	File   string
	// UAH is the version of the program, for the statement.
	UAH string
}

// BundleCheck runs the gates as [Checker.Check] does, and writes the evidence
// whatever their verdict. When only the writing fails, it returns the proof with the error.
func (c Checker) BundleCheck(ctx context.Context, options CheckOptions, s Signing) (*Proof, error) {
	options.Signing, options.Record = true, true
	if _, err := os.Stat(s.File); err == nil {
		options.Replaces = s.File
	}
	// The journal must be there first, or the launches of the gates' commands would not be recorded.
	j, err := c.Home.Journal(ctx)
	if err != nil {
		return nil, err
	}
	before, err := j.Head(ctx)
	if err != nil {
		return nil, err
	}
	proof, err := c.Check(ctx, options)
	if err != nil {
		return nil, err
	}
	material := evidence.Material{Journal: j.Reader, Last: proof.Seq, Proof: proof.Seq, Source: proof.Source, UAH: s.UAH, CI: cijob.Find(os.Getenv)}
	if material.First, err = checkStart(ctx, j.Reader, before.Seq, proof.Seq); err != nil {
		return proof, err
	}
	goal := proof.goal
	if goal == nil && options.Base == "" {
		if current, err := c.Rules.Current(); err == nil { // a goal that does not load governed nothing
			goal = current.Goal
		}
	}
	if goal != nil {
		if material.Goal, err = json.Marshal(goal); err != nil {
			return proof, err
		}
		start, err := taskStart(ctx, j.Reader, goal.ID, proof.Seq)
		if err != nil {
			return proof, err
		}
		material.First = min(material.First, start)
	}
	return proof, evidence.Write(ctx, s.File, material, s.Signer)
}

// checkStart finds a check's first event: the first launch of a gate's command after it began, or else its proof.
func checkStart(ctx context.Context, r journal.Reader, before, proof int64) (int64, error) {
	for e, err := range r.Events(ctx, journal.Filter{Kinds: []string{journal.KindLaunch}, After: before}) {
		if err != nil || gjson.GetBytes(e.Payload, "for").Str == "gate" {
			return min(e.Seq, proof), err
		}
	}
	return proof, nil
}

// taskStart finds where the work on a goal began: at the start of its live cycle,
// or at the first of the calls that were made under it. Earlier work stays out of its bundle.
func taskStart(ctx context.Context, r journal.Reader, goal string, proof int64) (int64, error) {
	first := proof
	for e, err := range r.Events(ctx, journal.Filter{Kinds: []string{journal.KindCall, journal.KindCycle}, Newest: true}) {
		if err != nil {
			return 0, err
		}
		if e.Seq > proof {
			continue
		}
		named := gjson.GetBytes(e.Payload, "decided.0.input.goal.id").Str
		if e.Kind == journal.KindCycle {
			return cycleStart(ctx, r, e, goal, first)
		}
		if named == goal {
			first = e.Seq
		} else if gjson.GetBytes(e.Payload, "decided").Exists() {
			break
		}
	}
	return first, nil
}

// cycleStart returns the start of the cycle whose latest step is e, if that is live and on the goal.
func cycleStart(ctx context.Context, r journal.Reader, e journal.Event, goal string, otherwise int64) (int64, error) {
	var step journal.Step
	if err := e.Decode(&step); err != nil || cyclestate.Final(step.To) {
		return otherwise, err
	}
	for start, err := range r.Events(ctx, journal.Filter{Kinds: []string{journal.KindCycle}, Key: step.Cycle}) {
		if err != nil || gjson.GetBytes(start.Payload, "origin.goal").Str == goal {
			return start.Seq, err
		}
		break
	}
	return otherwise, nil
}

// Seal returns what the step that closes a cycle needs to sign its bundle. The bundle
// goes into the cycle's archive, and a copy of it to s.File, if that is set.
func Seal(h *home.Home, s Signing) func(ctx context.Context, id, file string) error {
	return func(ctx context.Context, id, file string) error {
		if err := bundleClosure(ctx, h, id, Signing{s.Signer, file, s.UAH}); err != nil || s.File == "" {
			return err
		}
		return evidence.Copy(file, s.File)
	}
}

// bundleClosure reads only the journal and git's objects, so it can be tried again at any time.
func bundleClosure(ctx context.Context, h *home.Home, id string, s Signing) error {
	j, err := h.Journal(ctx)
	if err != nil {
		return err
	}
	material := evidence.Material{Journal: j.Reader, UAH: s.UAH, CI: cijob.Find(os.Getenv)}
	var profileDigest string
	for e, err := range j.Events(ctx, journal.Filter{Kinds: []string{journal.KindCycle}, Key: id}) {
		var step journal.Step
		if err = errors.Join(err, e.Decode(&step)); err != nil {
			return err
		}
		if material.First == 0 {
			material.First = e.Seq
		}
		if step.Frozen != nil {
			profileDigest = step.Frozen.Profile
		}
		if step.Action != journal.ActionClose || step.Work == nil || step.Proof == nil {
			continue
		}
		material.Last, material.Proof = e.Seq, step.Proof.Event
		var profile cue.Profile
		if err := rules.ReadStored(ctx, j.Reader, profileDigest, &profile); err != nil {
			return err
		}
		if material.Source, err = h.Repo.Source(ctx, step.Work.Base, step.Work.Commit, gates.Reports(profile)...); err != nil {
			return err
		}
		return evidence.Write(ctx, s.File, material, s.Signer)
	}
	return fmt.Errorf("cycle %s has not been closed", id)
}
