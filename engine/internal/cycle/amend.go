package cycle

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/universal-agent-harness/uah/engine/internal/approval"
	"github.com/universal-agent-harness/uah/engine/internal/home"
	"github.com/universal-agent-harness/uah/engine/internal/rules"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/internal/paths"
	"github.com/universal-agent-harness/uah/policies"
)

// amend freezes the rules that the files give now. The approval is judged by the
// rules that it replaces, so an amendment cannot bring its own approver.
func (t *turn) amend(ctx context.Context, step journal.Step) error {
	proposed, err := t.loader.Current()
	if err != nil {
		return err
	}
	if proposed.Goal == nil || proposed.Goal.ID != t.state.Origin.Goal {
		return fmt.Errorf("this cycle is for the goal %s: keep that id, or abort the cycle", t.state.Origin.Goal)
	}
	if err := t.surveyWork(ctx); err != nil {
		return err
	}
	before := describe(t.rules, t.survey.files)
	if err := t.freeze(ctx, proposed, &step); err != nil {
		return err
	}
	whole := paths.ShortenHome(difference(before, describe(proposed, t.survey.files)))
	if step.Diff = home.RedactTyped(whole); step.Diff == "" {
		return errors.New("the goal, the profile, the policies and the frozen files are as they were frozen: edit them first")
	}
	change, _ := json.Marshal([]journal.Frozen{t.state.Frozen, *step.Frozen}) // only text
	request := journal.Request{
		Stamp: step.Stamp, Kind: "amendment", Digest: home.Digest(change), Text: step.Diff, Conceals: approval.Conceals(whole, step.Diff),
		Reasons: []policies.Reason{{Rule: "amendment", Message: t.Note}},
	}
	request.Decided = nil
	approvals := t.ApprovalsOf(t.state, t.rules)
	request.ID = request.Digest[:8]
	step.Approval, t.outcome.Request, t.outcome.Diff = request.ID, request.ID, step.Diff
	return t.commit(ctx, step, func(tx *journal.Tx) (bool, error) {
		claim, err := approvals.Claim(ctx, tx, request)
		if err == nil && !claim.Granted {
			t.outcome.Decision = policies.Decision{Outcome: policies.Ask, Ask: append([]policies.Reason{{
				Rule: "amendment", Message: "Frozen rules change only with a person's approval. Run this command again once it is given.",
				Next: "ask a person to run: uah approve " + request.ID,
			}}, claim.Objections...)}
		}
		return claim.Granted, err
	})
}

// describe lays the rules out as named texts that a person can compare.
func describe(r *rules.Rules, files *inventory) map[string]string {
	texts := map[string]string{}
	for name, value := range map[string]any{"goal": rules.RedactGoal(r.Goal), "profile": rules.AsStored(r.Profile), "frozen files": files.Blobs, "ignored frozen files": files.Ignored} {
		encoded, _ := json.MarshalIndent(value, "", "  ") // all of it has been JSON before
		texts[name] = string(encoded) + "\n"
	}
	layers := r.Policies.Layers()
	builtin, _ := json.Marshal(layers[0].Files) // only text
	texts["built-in policies"] = home.Digest(builtin) + "\n"
	for _, layer := range layers[1:] {
		for file, text := range layer.Files {
			texts[layer.Name+" policy "+file] = text
		}
	}
	return texts
}

func difference(before, after map[string]string) string {
	all := maps.Clone(before)
	maps.Copy(all, after)
	var out strings.Builder
	for _, name := range slices.Sorted(maps.Keys(all)) {
		_, hunks, _ := strings.Cut(string(diff.Diff(name+" (frozen)", []byte(before[name]), name+" (now)", []byte(after[name]))), "\n")
		out.WriteString(hunks)
	}
	return out.String()
}
