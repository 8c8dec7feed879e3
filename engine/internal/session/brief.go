package session

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/universal-agent-harness/uah/engine/internal/assets"
)

// maxBrief, in bytes, keeps the brief under 400 tokens at the three bytes a token that paths and globs take.
const maxBrief = 1150

// brief tells an agent what it works towards and what binds it. What matters
// most comes first, because the rest is dropped when there is no room.
func (s *Sessions) brief(ctx context.Context) (string, error) {
	rules, err := s.Cycle.RulesInForce(ctx)
	if err != nil {
		return "", err
	}
	lines := []string{"uah checks and records every tool call here. When it refuses one, do what the message says; do not work round it."}
	if until, paused := s.PausedUntil(); paused {
		lines = append(lines, "A person has paused the checks until "+until.Format(time.RFC3339)+".")
	}
	goal := rules.Goal
	if goal == nil {
		return strings.Join(append(lines, "No goal is set. To test the work, run: uah gate check"), "\n"), nil
	}
	list := func(label string, room int, items []string) {
		if len(items) > 0 {
			lines = append(lines, label+": "+clip(strings.Join(items, "; "), room))
		}
	}
	var criteria, risks []string
	for _, c := range goal.Acceptance {
		if c.Gate != "" {
			criteria = append(criteria, fmt.Sprintf("gate %s passes", c.Gate))
		} else {
			criteria = append(criteria, c.Review)
		}
	}
	for _, risk := range goal.Risks {
		risks = append(append(risks, risk.Paths...), risk.Commands...)
	}
	list("Goal "+clip(goal.ID, 60), 240, []string{goal.Outcome})
	list("Change only", 120, goal.Scope.Include)
	list("Except", 90, goal.Scope.Exclude)
	list("Frozen", 90, goal.Frozen)
	list("Done when", 160, criteria)
	list("Constraints", 160, goal.Constraints)
	list("Needs approval", 90, risks)
	list("Do not claim", 60, goal.Claims.Forbidden)

	closing := "\nBefore you stop, run: uah gate check\nThe whole goal: uah goal check"
	if state, err := s.Cycle.State(ctx); err == nil && state.Live() {
		lock := "its lock is free"
		if state.Holder != "" {
			lock = state.Holder + " has its lock"
		}
		closing = fmt.Sprintf("\nA cycle is in the state %s, and %s. For the story so far and the next step, run: uah cycle handoff", state.Name, lock)
	}
	return clip(strings.Join(lines, "\n"), maxBrief-len(closing)) + closing, nil
}

// clip cuts text to at most room bytes, and shows that it did.
func clip(text string, room int) string {
	const mark = " …"
	if len(text) <= room {
		return text
	}
	return strings.ToValidUTF8(text[:room-len(mark)], "") + mark
}

// injection is the pack that the profile wants at a session's start. It is a help, so without it the session goes on.
func (s *Sessions) injection(ctx context.Context, from Caller) string {
	rules, err := s.Cycle.RulesInForce(ctx)
	if err != nil || rules.Goal == nil || rules.Profile.Assets.Inject == "" {
		return ""
	}
	config := rules.Profile.Assets
	config.Embeddings = nil // no hook waits on the network
	library, err := assets.Open(ctx, s.Home.Repo.Root, s.Home.Path(), config, assets.Sources{})
	if err != nil {
		return ""
	}
	defer library.Close()
	pack, err := library.Pack(ctx, assets.Query{Text: rules.Goal.Outcome, Filter: assets.Filter{Runtime: from.Runtime}}, config.Inject, 0)
	if err != nil || pack.Abstained {
		return ""
	}
	return "\n\nThis repository's material on the goal:\n\n" + pack.Text
}
