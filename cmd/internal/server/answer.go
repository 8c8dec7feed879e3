// Package server answers hooks: once in "uah hook", or again and again in the
// resident process that uah-hook talks to. Both go through [Answer]'s one path.
package server

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"github.com/universal-agent-harness/uah/cmd/internal/runtimes"
	"github.com/universal-agent-harness/uah/cmd/internal/server/wire"
	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/policies"
)

// Answer answers one hook in this process.
func Answer(ctx context.Context, request wire.Request) runtimes.Reply {
	return answer(ctx, request, nil).Reply
}

// answer gives the same reply with or without a resident worktree, but leaves other worktrees to their own servers.
func answer(ctx context.Context, request wire.Request, resident *engine.Worktree) (response wire.Response) {
	runtime, err := runtimes.Named(request.Runtime)
	fail := func(err error) wire.Response { return wire.Response{Reply: runtime.Fail(request.Payload, err)} }
	if err != nil {
		return fail(err)
	}
	defer func() {
		if cause := recover(); cause != nil {
			response = fail(fmt.Errorf("uah crashed: %v", cause))
		}
	}()
	event, unreadable := runtime.Parse(request.Payload)
	noObjection := wire.Response{Reply: runtime.Reply(event, runtimes.Answer{Verdict: runtimes.Pass})}
	if event.Stage == runtimes.Ignored {
		return noObjection
	}
	event.Dir = absolute(request.Dir, cmp.Or(event.Dir, event.Project))
	repo, governed, err := locate(request, event)
	if request.IfGoverned && !governed {
		return noObjection
	}
	if err != nil {
		return fail(cmp.Or(unreadable, err))
	}
	w := resident
	if w == nil {
		w = &engine.Worktree{Repo: repo}
		defer w.Close()
		if event.Stage == runtimes.PreTool {
			policies.Warm("tool")
		}
	} else if w.Repo != repo {
		return wire.Response{Elsewhere: repo.Root}
	}
	reply := runtimes.Answer{}
	if err = unreadable; err == nil {
		reply, err = handle(ctx, w, request, event)
	}
	if err == nil {
		if reply.Verdict < runtimes.Pass && isOutside(repo) {
			reply.Text += "\nThe agent is in no git repository, so its journal is in " + repo.Root + ": run uah there."
		}
		return wire.Response{Reply: runtime.Reply(event, reply)}
	}
	if _, paused := w.PausedUntil(); paused {
		return noObjection
	}
	return fail(withFix(err))
}

func handle(ctx context.Context, w *engine.Worktree, request wire.Request, e runtimes.Event) (runtimes.Answer, error) {
	from := engine.Caller{
		Runtime: e.Runtime, Session: e.Session, Worker: request.Getenv("UAH_WORKER"),
		Via: e.Via, Delivery: request.Delivery, Retry: request.Retry, Asks: e.Asks,
	}
	pass := runtimes.Answer{Verdict: runtimes.Pass}
	var err error
	switch e.Stage {
	case runtimes.Start:
		pass.Text, err = w.Begin(ctx, from)
	case runtimes.PreTool:
		verdict, err := w.Decide(ctx, from, callOf(request, e))
		return wordCall(verdict), err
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
		Content: c.Content, Patch: c.Patch, URLs: c.URLs, Language: c.Language,
		MCP: engine.MCP{Server: c.Server, Tool: c.ServerTool, Arguments: c.Arguments},
		Env: map[string]string{},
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
