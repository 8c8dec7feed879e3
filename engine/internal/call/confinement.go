package call

import (
	"cmp"
	"context"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/universal-agent-harness/uah/engine/internal/session"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/internal/confine"
	"github.com/universal-agent-harness/uah/policies"
)

const (
	// ExecTool is the tool of the calls that are judged as a command starts, rather than by a hook.
	ExecTool = "uah exec"
	// runtimeTier is that of a client's own sandbox, set from the plan.
	runtimeTier = "runtime"
	// maxTwins is how many of the latest events of one command line are looked at.
	maxTwins = 32
)

// confinementInput is present only when this very command will be confined.
type confinementInput struct {
	Tier string `json:"tier"`
}

// expectConfinement tells the policies at which tier the call will run, if that is certain.
func (d *Decider) expectConfinement(ctx context.Context, j *judgement) error {
	from, profile := j.from, j.rules.Profile
	fromClient := from.Routed || from.Sandboxed
	switch {
	case j.call.Kind != KindShell, profile.Confine.Mode == "off", !fromClient && from.Tier == "":
		return nil
	case fromClient && (!profile.Confines() || profile.Permissions.Mode == "observe"):
		return nil
	}
	tier := from.Tier
	if from.Sandboxed {
		tier = runtimeTier
	} else if tier == "" {
		// The client is only expected to hand the command over, and must not have failed to before.
		if bypassed, err := d.wasBypassed(ctx, from); err != nil || bypassed {
			return err
		}
		tier = string(confine.Available())
	}
	if tier != string(confine.None) {
		j.input.Confinement = &confinementInput{tier}
	}
	return nil
}

func unconfinedKey(from session.Caller) string { return cmp.Or(from.Session, from.Runtime, "-") }

// wasBypassed reports whether a command of the session has run with no launch.
// A command that the client starts in the background may be launched just after its result.
func (d *Decider) wasBypassed(ctx context.Context, from session.Caller) (bool, error) {
	store, err := d.Home.Journal(ctx)
	if err != nil {
		return false, err
	}
	var missed []journal.Event
	for e, err := range store.Events(ctx, journal.Filter{Key: unconfinedKey(from), Kinds: []string{journal.KindUnconfined}}) {
		if err != nil {
			return false, err
		}
		missed = append(missed, e)
	}
	for _, e := range missed {
		request := gjson.GetBytes(e.Payload, "request").Str
		late, found, err := store.Last(ctx, journal.Filter{Key: request, Kinds: []string{journal.KindLaunch}, After: e.Seq})
		if err != nil || !found || gjson.GetBytes(late.Payload, "call").Int() > e.Seq {
			return true, err
		}
	}
	return false, nil
}

// Judged is a shell call's recorded decision.
type Judged struct {
	Seq int64
	journal.Call
}

// Decision is the tool policies' record, which is empty for a call that a pause let through.
func (j Judged) Decision() policies.Record {
	if len(j.Decided) == 0 {
		return policies.Record{}
	}
	return j.Decided[0]
}

// ExpectedTier is the tier that the decision counted on, or "".
func (j Judged) ExpectedTier() string {
	return gjson.GetBytes(j.Decision().Input, "confinement.tier").Str
}

// Unlaunched finds the latest decision on exactly this call that no launch has used yet.
func (d *Decider) Unlaunched(ctx context.Context, r journal.Reader, call Call) (judged Judged, found bool, err error) {
	digest := call.digest()
	var used []int64
	filter := journal.Filter{Key: digest[:requestDigits], Kinds: []string{journal.KindCall, journal.KindLaunch}, Newest: true, Limit: maxTwins}
	for e, err := range r.Events(ctx, filter) {
		if err != nil {
			return Judged{}, false, err
		}
		if e.Kind == journal.KindLaunch {
			used = append(used, gjson.GetBytes(e.Payload, "call").Int())
			continue
		}
		if slices.Contains(used, e.Seq) {
			continue
		}
		judged = Judged{Seq: e.Seq}
		if err := e.Decode(&judged.Call); err != nil {
			return Judged{}, false, err
		}
		if judged.Digest == digest && (call.Session == "" || judged.Session == call.Session) {
			// An ask that a later launch has passed by was answered no.
			return judged, judged.Outcome == policies.Allow || len(used) == 0, nil
		}
	}
	return Judged{}, false, nil
}

// accountForLaunch journals what held a command whose result has come, unless its launch has said so.
func (d *Decider) accountForLaunch(ctx context.Context, tx *journal.Tx, from session.Caller, call Call, result journal.Result) error {
	if call.Kind != KindShell || !from.Routed && !from.Sandboxed {
		return nil
	}
	call.Session = from.Session
	judged, found, err := d.Unlaunched(ctx, tx.Reader, call)
	if err != nil || !found || judged.Paused || judged.Outcome == policies.Deny || judged.Outcome == policies.Ask && result.Failed {
		return err
	}
	if from.Sandboxed {
		return recordSandboxed(ctx, tx, judged, result)
	}
	// The launch has another request if the client started the command in another folder than it had named.
	for e, err := range tx.Events(ctx, journal.Filter{Kinds: []string{journal.KindLaunch, journal.KindCall}, After: judged.Seq}) {
		isRefusal := e.Kind == journal.KindCall && gjson.GetBytes(e.Payload, "tool").Str == ExecTool && gjson.GetBytes(e.Payload, "outcome").Str != "allow"
		if err != nil || (e.Kind == journal.KindLaunch || isRefusal) && gjson.GetBytes(e.Payload, "summary").Str == result.Summary {
			return err
		}
	}
	_, err = tx.Append(ctx, journal.KindUnconfined, unconfinedKey(from), result)
	return err
}

func recordSandboxed(ctx context.Context, tx *journal.Tx, judged Judged, result journal.Result) error {
	if judged.ExpectedTier() != runtimeTier {
		return nil
	}
	_, err := tx.Append(ctx, journal.KindLaunch, result.Request, journal.Launch{
		Stamp: result.Stamp, For: "call", Call: judged.Seq, Request: result.Request, Summary: result.Summary, Tier: runtimeTier,
	})
	return err
}

// Summary is a call in the one line that the journal keeps of it.
func (d *Decider) Summary(call Call) string { return d.describe(session.Caller{}, call).Summary }
