package proof

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/google/renameio/v2/maybe"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/engine/internal/rules"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/internal/checks"
	"github.com/universal-agent-harness/uah/plugins/secrets"
	"github.com/universal-agent-harness/uah/policies"
)

// Standing is how a claim's status compares with its proof.
type Standing struct {
	ID      string   `json:"id"`
	Says    string   `json:"says"`
	Status  string   `json:"status"`
	Gates   []string `json:"gates"`
	Missing string   `json:"missing,omitempty"`
	Holds   bool     `json:"holds"`
	// Supported is the highest status that the proof reaches, and Why what keeps it from a higher one.
	Supported string `json:"supported"`
	Why       string `json:"why,omitempty"`
}

// Standings lists the claims that the check judged, by id.
func (p *Proof) Standings() ([]Standing, error) {
	rows := map[string]Standing{}
	for _, gate := range p.Gates {
		if checks.Of(gate.Plugin).JudgesGates {
			encoded, err := json.Marshal(gate.Details["claims"])
			if err = errors.Join(err, json.Unmarshal(encoded, &rows)); err != nil {
				return nil, err
			}
		}
	}
	standings := []Standing{}
	for _, id := range slices.Sorted(maps.Keys(rows)) {
		row := rows[id]
		row.ID = id
		standings = append(standings, row)
	}
	return standings, nil
}

// Restatement asks for a claim to have another status. policies/schema/claim/input.json describes it for rules.
type Restatement struct {
	Claim string `json:"claim"`
	// Action is "promote", which runs the gates, or "demote".
	Action string `json:"action"`
	To     string `json:"to"`
	Reason string `json:"reason"`
	Worker string `json:"worker"`
}

type claimInput struct {
	Version int       `json:"version"`
	Now     time.Time `json:"now"`
	Restatement
	From      string `json:"from"`
	Supported string `json:"supported"`
	Why       string `json:"why"`
}

// Restate records the decision and, if it allows, rewrites the claim's status in the register.
func (c Checker) Restate(ctx context.Context, change Restatement) (policies.Decision, error) {
	rules, err := c.Rules.Current()
	if err != nil {
		return policies.Decision{}, err
	}
	file, input, err := c.claimInput(ctx, rules, change)
	if err != nil {
		return policies.Decision{}, err
	}
	rewritten, err := cue.RewriteStatus(os.DirFS(c.Home.Repo.Root), file, change.Claim, input.From, change.To)
	if err != nil {
		return policies.Decision{}, err
	}
	record, err := rules.Policies.Decide(ctx, "claim", input)
	if err != nil {
		return policies.Decision{}, err
	}
	j, err := c.Home.Journal(ctx)
	if err != nil {
		return policies.Decision{}, err
	}
	err = j.Update(ctx, journal.PowerLoss, func(tx *journal.Tx) error {
		_, err := tx.Append(ctx, journal.KindClaim, change.Claim, journal.Note{
			Stamp:   journal.Stamp{Time: input.Now, Worker: input.Worker, Decided: []policies.Record{record}},
			Summary: fmt.Sprintf("%s %s from %s to %s: %s", change.Action, change.Claim, input.From, change.To, input.Reason),
		})
		if err = errors.Join(err, tx.KeepRules(ctx, rules.Policies.Digest(), rules.Policies.Bytes())); err != nil || record.Decision.Outcome != policies.Allow {
			return err
		}
		return maybe.WriteFile(filepath.Join(c.Home.Repo.Root, file), rewritten, 0o644)
	})
	if err != nil {
		return policies.Decision{}, err
	}
	return record.Decision, nil
}

func (c Checker) claimInput(ctx context.Context, rules *rules.Rules, change Restatement) (file string, input claimInput, err error) {
	root := c.Rules.Files()
	if file, err = cue.Find(root, "claims"); file == "" {
		return "", input, errors.Join(err, errors.New("there is no register of claims: write "+cue.Dir+"/claims.cue"))
	}
	register, err := cue.LoadRegister(root, file, rules.Profile)
	if err != nil {
		return "", input, err
	}
	claim, ok := register.Claims[change.Claim]
	if !ok {
		return "", input, fmt.Errorf("%s has no claim %q: %s", file, change.Claim, cue.Suggest(change.Claim, slices.Collect(maps.Keys(register.Claims))))
	}
	change.Reason = c.Home.OneLine(change.Reason, "")
	change.Worker, _ = secrets.Redact(change.Worker)
	input = claimInput{Version: 1, Now: time.Now().UTC(), Restatement: change, From: claim.Status}
	if change.Action != "promote" {
		return file, input, nil
	}
	proof, err := c.Check(ctx, CheckOptions{Record: true})
	if err != nil {
		return "", input, err
	}
	standings, err := proof.Standings()
	i := slices.IndexFunc(standings, func(s Standing) bool { return s.ID == change.Claim })
	if i < 0 {
		return "", input, errors.Join(err, errors.New("the claims gate could not run: see uah gate check"))
	}
	input.Supported, input.Why = standings[i].Supported, standings[i].Why
	return file, input, nil
}
