package command

import (
	"context"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/engine/internal/call"
	"github.com/universal-agent-harness/uah/engine/internal/cycle"
	"github.com/universal-agent-harness/uah/engine/internal/launches"
	"github.com/universal-agent-harness/uah/engine/internal/plan"
	"github.com/universal-agent-harness/uah/engine/internal/rules"
	"github.com/universal-agent-harness/uah/engine/internal/session"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/internal/confine"
	"github.com/universal-agent-harness/uah/internal/launch"
	"github.com/universal-agent-harness/uah/policies"
)

// setting is what a plan is made under.
type setting struct {
	state *cycle.State
	rules *rules.Rules
	site  *plan.Site
}

func (c Commands) setting(ctx context.Context, env []string) (s setting, err error) {
	if s.state, err = c.Cycle.State(ctx); err != nil {
		return s, err
	}
	if s.rules, err = c.Cycle.RulesOf(ctx, s.state); err != nil {
		return s, err
	}
	if s.site, err = plan.NewSite(ctx, c.Home.Repo, env); err == nil {
		s.site.RuleFiles = s.rules.Profile.Files
	}
	return s, err
}

// settingOf is the setting of a judged call. Its site is the worktree that the call is made in.
func (c Commands) settingOf(ctx context.Context, env []string, decision policies.Record) (setting, error) {
	s, err := c.setting(ctx, env)
	worktrees := c.WorktreesOf(decision)
	if err != nil || worktrees == nil {
		return s, err
	}
	if worktrees[0] != c.Home.Repo {
		if s.site, err = plan.NewSite(ctx, worktrees[0], env); err != nil {
			return s, err
		}
		s.site.RuleFiles = s.rules.Profile.Files
		s.site.Guard(c.Home.Repo.Root)
	}
	for _, repo := range worktrees {
		s.site.Visit(repo.Root)
	}
	return s, nil
}

func (s setting) input(purpose, tier string) plan.Input {
	input := plan.NewInput(purpose, tier, s.rules.Profile, s.rules.Goal)
	input.Git, input.Reviewing = s.site.Git(), s.state.Live() && s.state.Name == "review"
	return input
}

// decide returns a plan under which the command may start. Nobody can be asked about a plan, so a team's ask refuses too.
func (s setting) decide(ctx context.Context, input plan.Input) (*plan.Decided, error) {
	decided, err := plan.Decide(ctx, s.rules.Policies, input)
	if err == nil && decided.Record.Decision.Outcome != policies.Allow {
		err = refusedFor(slices.Concat(decided.Record.Decision.Deny, decided.Record.Decision.Ask))
	}
	return decided, err
}

// visit lets the command work in each linked worktree that its call runs something in.
func (s setting) visit(dir string, judged *plan.Call) {
	s.site.Visit(dir)
	if judged != nil {
		for _, run := range judged.Runs {
			s.site.Visit(run.Dir)
		}
	}
}

// order expands a plan, and journals the launch.
func (c Commands) order(ctx context.Context, s setting, event journal.Launch, decided *plan.Decided) (order launch.Order, err error) {
	if order.Plan, err = s.site.Expand(ctx, decided); err != nil {
		return launch.Order{}, err
	}
	order.Root, order.Set = c.Home.Repo.Root, s.site.Variables(decided)
	if slices.Contains(order.Plan.Make, s.site.Temp) {
		order.Temp = s.site.Temp
	}
	err = c.Home.Update(ctx, journal.Crash, func(tx *journal.Tx) error {
		launched, err := launches.Append(ctx, tx, event, decided)
		if err == nil {
			order.Launch = launched.Seq
		}
		return err
	})
	if err != nil {
		return launch.Order{}, err
	}
	return order, nil
}

// Plan returns the plan that a shell call would get now, whatever the edition. It records nothing.
// With no command, it is a script's plan.
func (c Commands) Plan(ctx context.Context, shellCall call.Call, env []string) (_ launch.Plan, err error) {
	tier := string(confine.Available())
	var record policies.Record
	if shellCall.Command != "" {
		if record, err = c.ExplainAs(ctx, session.Caller{Runtime: shellCall.Runtime, Tier: tier}, shellCall); err != nil {
			return launch.Plan{}, err
		}
	}
	s, err := c.settingOf(ctx, env, record)
	if err != nil {
		return launch.Plan{}, err
	}
	// The lists are wanted even where nothing here can enforce them, for a client's own sandbox.
	input := s.input(plan.ForCall, strings.Replace(tier, string(confine.None), string(confine.Full), 1))
	input.Demanded = true
	if shellCall.Command != "" {
		if input.Call, err = plan.CallOf(record, record.Decision.Outcome == policies.Ask); err != nil {
			return launch.Plan{}, err
		}
		s.visit(shellCall.Dir, input.Call)
	}
	s.site.Temp = s.site.NewTemp("LAUNCH")
	decided, err := plan.Decide(ctx, s.rules.Policies, input)
	if err != nil {
		return launch.Plan{}, err
	}
	expanded, err := s.site.Expand(ctx, decided)
	if err != nil {
		return launch.Plan{}, err
	}
	if tier == string(confine.None) && expanded.Tier != tier {
		expanded.Tier, expanded.Why = tier, "nothing here can confine"
	}
	return *expanded, nil
}
