// Package command is the engine's side of "uah exec". It answers a supervisor at each step: it ties a command to its
// call's decision and plans it, serves the programs that the command starts, and explains what was denied.
package command

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"mvdan.cc/sh/v3/syntax"

	"github.com/universal-agent-harness/uah/engine/internal/call"
	"github.com/universal-agent-harness/uah/engine/internal/plan"
	"github.com/universal-agent-harness/uah/engine/internal/session"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/internal/confine"
	"github.com/universal-agent-harness/uah/internal/launch"
	"github.com/universal-agent-harness/uah/policies"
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
	case request.Step == launch.Start && request.Agent:
		return c.startAgent(ctx, request)
	case request.Step == launch.Start:
		return c.start(ctx, request)
	case request.Step == launch.Serve:
		return c.serve(ctx, request)
	}
	return launch.Order{}, fmt.Errorf("there is no step %q", request.Step)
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

func (c Commands) startAgent(ctx context.Context, request launch.Request) (launch.Order, error) {
	s, err := c.setting(ctx, request.Env)
	if err != nil {
		return launch.Order{}, err
	}
	s.site.Write = request.Write
	decided, err := s.decide(ctx, s.input(plan.ForAgent, request.Tier))
	if err != nil {
		return launch.Order{}, err
	}
	event := journal.Launch{Stamp: session.Stamp(callerOf(request)).Stamp, For: plan.ForAgent, Summary: c.Summary(callOf(request, request.Dir, request.Argv))}
	if s.state.Live() {
		event.Cycle = s.state.ID
	}
	return c.order(ctx, s, event, decided)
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

// launch plans a judged call and journals its launch.
func (c Commands) launch(ctx context.Context, request launch.Request, judged call.Judged) (launch.Order, error) {
	s, err := c.settingOf(ctx, request.Env, judged.Decision())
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
	decided, err := s.decide(ctx, input)
	if err != nil {
		return launch.Order{}, err
	}
	order, err := c.order(ctx, s, event, decided)
	order.Finish = input.Demanded && gjson.GetBytes(judged.Decision().Input, "undo").Exists()
	order.Explain = len(decided.Result.Withheld) > 0
	return order, err
}
