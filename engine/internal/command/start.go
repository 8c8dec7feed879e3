// Package command is the engine's side of "uah exec". It answers a supervisor at each step: it ties a command to its
// call's decision and plans it, serves the programs that the command starts, and explains what was denied.
package command

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"mvdan.cc/sh/v3/syntax"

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

// How long after its decision a command may start. A person may take a while over a client's prompt.
const (
	allowedLife  = 24 * time.Hour
	promptedLife = 4 * time.Hour
)

// Commands answers the supervisors of one worktree.
type Commands struct {
	*call.Decider
}

// Refused is a command that may not start.
type Refused struct {
	call.Verdict
}

func (r Refused) Error() string { return "the command may not start" }

// Answer answers one request. The error is a [Refused] if the rules said no.
func (c Commands) Answer(ctx context.Context, request launch.Request) (launch.Order, error) {
	switch {
	case request.Step == launch.End:
		return c.end(ctx, request)
	case len(request.Argv) == 0:
		return launch.Order{}, errors.New("there is no command to run")
	case request.Step == launch.Start:
		return c.start(ctx, request)
	case request.Step == launch.Serve:
		return c.serve(ctx, request)
	}
	return launch.Order{}, fmt.Errorf("there is no step %q", request.Step)
}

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

func (s setting) input(purpose, tier string) plan.Input {
	input := plan.NewInput(purpose, tier, s.rules.Profile, s.rules.Goal)
	input.Git, input.Reviewing = s.site.Git(), s.state.Live() && s.state.Name == "review"
	return input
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

func (c Commands) start(ctx context.Context, request launch.Request) (launch.Order, error) {
	shellCall := callOf(request, request.Dir, request.Argv)
	if request.Line != "" {
		shellCall.Command = request.Line
	}
	if _, paused := c.Sessions.PausedUntil(); paused {
		return c.startPaused(ctx, request, shellCall), nil
	}
	judged, err := c.decision(ctx, request, shellCall)
	if err != nil {
		return launch.Order{}, err
	}
	order, err := c.launch(ctx, request, judged)
	if err != nil {
		// Without this, the client's report of the failure would look like a command that went round the plan.
		_ = c.Block(ctx, callerOf(request), shellCall, err.Error())
	}
	return order, err
}

// startPaused reads no rule, and goes on if the journal cannot be written: either may be the reason for the pause.
func (c Commands) startPaused(ctx context.Context, request launch.Request, shellCall call.Call) launch.Order {
	const why = "the checks are paused"
	if judged, err := c.decision(ctx, request, shellCall); err == nil {
		event := launchOf(judged)
		event.Tier, event.Why = string(confine.None), why
		_ = c.Home.Update(ctx, journal.Crash, func(tx *journal.Tx) error {
			_, err := tx.Append(ctx, journal.KindLaunch, event.Request, event)
			return err
		})
	}
	return launch.Order{Plan: &launch.Plan{Tier: string(confine.None), Why: why}}
}

func launchOf(judged call.Judged) journal.Launch {
	event := journal.Launch{Stamp: judged.Stamp, For: plan.ForCall, Call: judged.Seq, Request: judged.Request, Summary: judged.Summary}
	event.Time, event.Decided = time.Now().UTC(), nil
	return event
}

func callerOf(request launch.Request) session.Caller {
	return session.Caller{
		Runtime: request.Runtime, Session: request.Session, Worker: launch.Getenv(request.Env, "UAH_WORKER"),
		Routed: request.Line != "", Tier: request.Tier,
	}
}

func callOf(request launch.Request, dir string, argv []string) call.Call {
	c := call.Call{
		Runtime: request.Runtime, Session: request.Session, Tool: call.ExecTool, Kind: call.KindShell,
		Dir: dir, Command: Line(argv), Env: map[string]string{},
	}
	for _, name := range call.Env() {
		c.Env[name] = launch.Getenv(request.Env, name)
	}
	return c
}

// Line writes a command's words as the shell line that means exactly them.
func Line(argv []string) string {
	words := make([]string, len(argv))
	for i, arg := range argv {
		var err error
		if words[i], err = syntax.Quote(arg, syntax.LangBash); err != nil {
			words[i] = strconv.Quote(arg) // it holds a NUL, so it cannot be started either
		}
	}
	return strings.Join(words, " ")
}

// decision returns the hook's decision on this very line, or else judges the command now.
func (c Commands) decision(ctx context.Context, request launch.Request, shellCall call.Call) (call.Judged, error) {
	store, err := c.Home.Journal(ctx)
	if err != nil {
		return call.Judged{}, err
	}
	if request.Line != "" {
		if judged, found, err := c.hooksDecision(ctx, store.Reader, request, shellCall); err != nil || found {
			return judged, err
		}
	}
	verdict, err := c.Decide(ctx, callerOf(request), shellCall)
	if err != nil {
		return call.Judged{}, err
	}
	if verdict.Outcome != policies.Allow {
		return call.Judged{}, Refused{verdict}
	}
	judged, found, err := c.Unlaunched(ctx, store.Reader, shellCall)
	if err == nil && (!found || judged.Outcome != policies.Allow) {
		err = errors.New("the command's decision is not in the journal")
	}
	return judged, err
}

func (c Commands) hooksDecision(ctx context.Context, r journal.Reader, request launch.Request, shellCall call.Call) (call.Judged, bool, error) {
	judged, found, err := c.Unlaunched(ctx, r, shellCall)
	if real, unresolved := filepath.EvalSymlinks(shellCall.Dir); err == nil && !found && unresolved == nil && real != shellCall.Dir {
		shellCall.Dir = real
		judged, found, err = c.Unlaunched(ctx, r, shellCall)
	}
	if err != nil || !found {
		return judged, false, err
	}
	// A decision that counted on a better tier than this supervisor has does not hold.
	if expected := judged.ExpectedTier(); expected != "" && expected != request.Tier && request.Tier != string(confine.Full) {
		return judged, false, nil
	}
	if _, paused := c.Sessions.PausedUntil(); judged.Paused && !paused {
		return judged, false, nil
	}
	age := time.Since(judged.Time)
	if judged.Outcome != policies.Ask {
		return judged, judged.Outcome == policies.Allow && age < allowedLife, nil
	}
	prompted, err := wasPrompted(ctx, r, judged)
	return judged, prompted && age < promptedLife, err
}

// wasPrompted reports whether the client was told to put an ask to a person. It starts the command only after a yes.
func wasPrompted(ctx context.Context, r journal.Reader, judged call.Judged) (bool, error) {
	e, found, err := r.Last(ctx, journal.Filter{Key: judged.Request, Kinds: []string{journal.KindRequest}})
	var request journal.Request
	if err != nil || !found {
		return false, err
	}
	err = e.Decode(&request)
	return request.Prompted && request.Session == judged.Session && request.Digest == judged.Digest, err
}

// launch plans a judged call and journals its launch.
func (c Commands) launch(ctx context.Context, request launch.Request, judged call.Judged) (launch.Order, error) {
	s, err := c.setting(ctx, request.Env)
	if err != nil {
		return launch.Order{}, err
	}
	event, input := launchOf(judged), s.input(plan.ForCall, request.Tier)
	input.Demanded = request.Line == ""
	if input.Call, err = plan.CallOf(judged.Decision(), judged.Approval != "" || judged.Outcome == policies.Ask); err != nil {
		return launch.Order{}, err
	}
	if event.Approval, input.Granted, err = c.claimDenials(ctx, s, judged); err != nil {
		return launch.Order{}, err
	}
	s.visit(request.Dir, input.Call)
	s.site.Write, s.site.Temp = request.Write, s.site.NewTemp(request.Folder)
	decided, err := plan.Decide(ctx, s.rules.Policies, input)
	if err != nil {
		return launch.Order{}, err
	}
	if decision := decided.Record.Decision; decision.Outcome != policies.Allow {
		// Nobody can be asked about a plan, so a team's ask refuses too.
		return launch.Order{}, Refused{call.Verdict{Decision: policies.Decision{Deny: slices.Concat(decision.Deny, decision.Ask)}}}
	}
	order, err := c.order(ctx, s, event, decided)
	order.Finish = input.Demanded && gjson.GetBytes(judged.Decision().Input, "undo").Exists()
	order.Explain = len(decided.Result.Withheld) > 0
	return order, err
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
func (c Commands) Plan(ctx context.Context, shellCall call.Call, env []string) (launch.Plan, error) {
	s, err := c.setting(ctx, env)
	if err != nil {
		return launch.Plan{}, err
	}
	tier := string(confine.Available())
	// The lists are wanted even where nothing here can enforce them, for a client's own sandbox.
	input := s.input(plan.ForCall, strings.Replace(tier, string(confine.None), string(confine.Full), 1))
	input.Demanded = true
	if shellCall.Command != "" {
		record, err := c.ExplainAs(ctx, session.Caller{Runtime: shellCall.Runtime, Tier: tier}, shellCall)
		if err == nil {
			input.Call, err = plan.CallOf(record, record.Decision.Outcome == policies.Ask)
		}
		if err != nil {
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
