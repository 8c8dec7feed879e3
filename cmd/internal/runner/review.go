package runner

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/universal-agent-harness/uah/cmd/internal/runtimes"
	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/gates"
)

const (
	// reviewTries is how many sessions a reviewer gets to give a usable verdict.
	reviewTries = 3
	unreliable  = "CONTEXT_UNRELIABLE"
)

// verdict is a reviewer's answer.
type verdict struct {
	Verdict string            `json:"verdict"`
	Note    string            `json:"note"`
	Answers map[string]string `json:"answers"`
}

// review has no fallback: who judges the work is the user's choice.
func (r *run) review(ctx context.Context, status engine.Status) error {
	before, err := r.tree(ctx)
	if err != nil {
		return err
	}
	var fault string
	for range reviewTries {
		prompt, err := r.prompt(ctx, r.reviewer, fault)
		if err != nil {
			return err
		}
		var v verdict
		_, t, err := r.turn(ctx, r.reviewer, status, prompt, func(answer string) (err error) {
			v, err = readVerdict(answer, status.Goal.Acceptance)
			return err
		})
		if err != nil {
			return err
		}
		// The hook keeps a client from writing. This also catches a script, and a plain command.
		if after, err := r.tree(ctx); err != nil {
			return err
		} else if after != before {
			return stop{journal.ActionBlock, unreliable + ": files changed while " + t.Worker + " was reviewing them"}
		}
		if status, err = r.worktree.Status(ctx, ""); err != nil || status.State != "review" {
			return err // it gave its verdict to the engine itself
		}
		switch t.Ending {
		case done:
			r.redGates = ""
			return r.must(ctx, r.reviewer, engine.Move{Action: journal.ActionReview, Verdict: v.Verdict, Note: v.Note, Answers: v.Answers})
		case quota:
			return stop{journal.ActionPause, stopped(t)}
		}
		fault = t.Detail
	}
	return stop{journal.ActionBlock, fmt.Sprintf("%s: %s gave no usable verdict in %d tries: %s", unreliable, r.reviewer.name, reviewTries, fault)}
}

func (r *run) tree(ctx context.Context) (string, error) {
	rules, err := r.worktree.RulesInForce(ctx)
	if err != nil {
		return "", err
	}
	return r.worktree.Repo.ID(ctx, gates.Reports(rules.Profile)...)
}

// readVerdict finds the one verdict in an answer, which may have prose or a code fence round it.
func readVerdict(answer string, criteria []cue.Criterion) (v verdict, err error) {
	var found []string
	for _, d := range runtimes.Documents(answer) {
		if gjson.GetBytes(d, "verdict").Exists() && !slices.Contains(found, string(d)) {
			found = append(found, string(d))
		}
	}
	if len(found) != 1 {
		return v, fmt.Errorf(`the answer holds %d JSON objects with a "verdict", and needs one`, len(found))
	}
	if err := json.Unmarshal([]byte(found[0]), &v); err != nil {
		return v, errors.New(`"verdict", "note" and each of "answers" must be strings`)
	}
	if v.Verdict != "approve" && v.Verdict != "changes" {
		return v, fmt.Errorf(`the verdict is "approve" or "changes", not %.40q`, v.Verdict)
	}
	if v.Note = strings.TrimSpace(clip(v.Note, engine.MaxNote/2)); v.Note == "" {
		return v, errors.New(`the verdict needs a "note": what was checked, and what was found`)
	}
	given := v.Answers
	v.Answers = map[string]string{}
	for _, c := range criteria {
		switch text := strings.TrimSpace(clip(given[c.ID], engine.MaxNote/2)); {
		case c.Review == "":
		case text != "":
			v.Answers[c.ID] = text
		case v.Verdict == "approve":
			return v, fmt.Errorf(`an approval must answer criterion %q under "answers"`, c.ID)
		}
	}
	return v, nil
}
