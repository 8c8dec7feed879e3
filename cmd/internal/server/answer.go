// Package server answers hooks: once in "uah hook", or again and again in the
// resident process that uah-hook talks to. Both go through [answerInTime].
package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/universal-agent-harness/uah/cmd/internal/runtimes"
	"github.com/universal-agent-harness/uah/cmd/internal/server/wire"
	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/policies"
)

// Answer answers one hook in this process.
func Answer(ctx context.Context, request wire.Request) runtimes.Reply {
	answered := make(chan wire.Response, 1)
	go answerInTime(ctx, request, nil, func(response wire.Response) { answered <- response })
	return (<-answered).Reply
}

// hook is one request, and what is known of it so far.
type hook struct {
	request wire.Request
	runtime runtimes.Runtime

	// The deadline reads these from another goroutine. Each is set once.
	event    atomic.Pointer[runtimes.Event]
	worktree atomic.Pointer[engine.Worktree]
}

// answer gives the same reply with or without a resident worktree, but leaves other worktrees to their own servers.
func (h *hook) answer(ctx context.Context, resident *engine.Worktree) (response wire.Response, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("uah crashed: %v", cause)
		}
	}()
	if h.runtime, err = runtimes.Named(h.request.Runtime); err != nil {
		return response, err
	}
	event, unreadable := h.runtime.Parse(h.request.Payload)
	event.Dir = absolute(h.request.Dir, cmp.Or(event.Dir, event.Project))
	joinParent(&event)
	if event.Stage == runtimes.Ignored && unreadable == nil {
		return h.noObjection(event), nil
	}
	terminal := followTerminal(h.request, &event)
	h.event.Store(&event)
	repo, governed, err := locate(h.request, event)
	switch {
	case h.request.IfGoverned && !governed:
		terminal.move(h.request, event)
		return h.noObjection(event), nil
	case err != nil:
		return response, cmp.Or(unreadable, err)
	case resident == nil:
		resident = &engine.Worktree{Repo: repo}
		if event.Stage == runtimes.PreTool {
			policies.Warm("tool")
		}
	case resident.Repo != repo:
		return wire.Response{Elsewhere: repo.Root}, nil
	}
	h.worktree.Store(resident)
	if unreadable != nil {
		return response, unreadable
	}
	terminal.move(h.request, event)
	reply, err := handle(ctx, resident, h.request, event)
	if err != nil {
		return response, withFix(err)
	}
	if event.Stage != runtimes.PreTool {
		recordAfter(resident, event.Call.Command)
	}
	if reply.Verdict < runtimes.Pass && isOutside(repo) {
		reply.Text += "\nThe agent is in no git repository, so its journal is in " + repo.Root + ": run uah there."
	}
	return wire.Response{Reply: h.runtime.Reply(event, reply)}, nil
}

func (h *hook) noObjection(e runtimes.Event) wire.Response {
	return wire.Response{Reply: h.runtime.Reply(e, runtimes.Answer{Verdict: runtimes.Pass})}
}

// fail words a failure, and journals the call that it blocks, unless the engine has done so.
func (h *hook) fail(ctx context.Context, cause error) wire.Response {
	event, w := h.event.Load(), h.worktree.Load()
	if event == nil {
		runtime, _ := runtimes.Named(h.request.Runtime)
		return wire.Response{Reply: runtime.FailUnread(h.request.Payload, cause)}
	}
	if w == nil {
		return wire.Response{Reply: h.runtime.Fail(*event, cause)}
	}
	from, call := callerOf(h.request, *event), callOf(h.request, *event)
	from.Retry = true
	// Whether the journal takes the event or not, the answer is the same.
	if _, paused := w.PausedUntil(); paused {
		if event.MayBeCall() {
			_, _ = w.Decide(ctx, from, call)
		}
		return h.noObjection(*event)
	}
	if event.MayBeCall() && !errors.Is(cause, engine.ErrDamaged) && !errors.Is(cause, journal.ErrUnavailable) {
		_ = w.Block(ctx, from, call, cause.Error())
	}
	return wire.Response{Reply: h.runtime.Fail(*event, cause)}
}

func callerOf(request wire.Request, e runtimes.Event) engine.Caller {
	if e.Via != "" && request.IfGoverned {
		e.Via += "/user"
	}
	return engine.Caller{
		Runtime: e.Runtime, Session: e.Session, Agent: e.Agent, Worker: request.Getenv("UAH_WORKER"),
		Via: e.Via, Delivery: request.Delivery, Retry: request.Retry, Asks: e.Asks, Model: e.Model,
	}
}

func handle(ctx context.Context, w *engine.Worktree, request wire.Request, e runtimes.Event) (runtimes.Answer, error) {
	inForce := sync.OnceValues(func() (*engine.Rules, error) { return w.RulesInForce(ctx) })
	from, route := callerOf(request, e), routeOf(w, inForce, request, &e)
	from.Routed, from.Sandboxed = route.holder == runtimes.Launcher, route.holder == runtimes.Sandbox
	from.Spend = spendOf(inForce, request, e)
	pass := runtimes.Answer{Verdict: runtimes.Pass}
	var err error
	switch e.Stage {
	case runtimes.Start:
		pass.Text, err = w.Begin(ctx, from)
	case runtimes.PreTool:
		if route.borrowsRule(e.Call.Command) {
			return refusalToLend, w.Block(ctx, from, callOf(request, e), refusalToLend.Text)
		}
		verdict, err := w.Decide(ctx, from, callOf(request, e))
		answer := wordCall(verdict)
		answer.Line = route.line
		return answer, err
	case runtimes.PostTool:
		err = w.Finish(ctx, from, callOf(request, e), "")
	case runtimes.ToolFailure:
		err = w.Finish(ctx, from, callOf(request, e), cmp.Or(e.Error, "failed"))
	case runtimes.Stop:
		decision, err := w.Stop(ctx, from, engine.Attempt{Refusable: e.Refusable, Again: e.Again})
		return wordStop(decision), err
	case runtimes.End:
		err = w.End(ctx, from)
	}
	return pass, err
}

func callOf(request wire.Request, e runtimes.Event) engine.Call {
	c := e.Call
	call := engine.Call{
		ID: c.ID, Tool: c.Tool, Kind: engine.Kind(c.Kind), Dir: absolute(e.Dir, c.Dir),
		Command: c.Command, Paths: c.Paths, Glob: c.Glob, Pattern: c.Pattern,
		Content: c.Content, Patch: c.Patch, URLs: c.URLs, Language: c.Language, Delegates: c.Delegates,
		MCP: engine.MCP{Server: c.Server, Tool: c.ServerTool, Arguments: c.Arguments},
		Env: map[string]string{}, DirUnknown: e.DirUnknown && !filepath.IsAbs(c.Dir),
	}
	for _, replacement := range c.Replacements {
		call.Replacements = append(call.Replacements, engine.Replacement(replacement))
	}
	for _, name := range engine.CallEnv() {
		call.Env[name] = request.Getenv(name)
	}
	if c.Dir != "" && c.Dir[0] == '~' && (len(c.Dir) == 1 || c.Dir[1] == '/') {
		call.Dir = filepath.Join(call.Env["HOME"], c.Dir[1:])
	}
	return call
}

func absolute(base, dir string) string {
	if filepath.IsAbs(dir) {
		return dir
	}
	return filepath.Join(base, dir)
}
