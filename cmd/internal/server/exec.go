package server

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/universal-agent-harness/uah/cmd/internal/runtimes"
	"github.com/universal-agent-harness/uah/cmd/internal/server/wire"
	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/internal/launch"
	"github.com/universal-agent-harness/uah/internal/own"
	"github.com/universal-agent-harness/uah/policies"
)

// AnswerSupervisor answers one request of "uah exec" in this process.
func AnswerSupervisor(ctx context.Context, request wire.Request) string {
	policies.Warm("tool")
	policies.Warm("plan")
	return answerSupervisor(ctx, request, nil).Stdout
}

// answerSupervisor always replies with an order. One that has no plan runs nothing.
func answerSupervisor(ctx context.Context, request wire.Request, resident *engine.Worktree) (response wire.Response) {
	defer func() {
		if cause := recover(); cause != nil {
			response = orderResponse(launch.Order{}, fmt.Errorf("uah crashed: %v", cause))
		}
	}()
	var asked launch.Request
	if err := json.Unmarshal(request.Payload, &asked); err != nil {
		return orderResponse(launch.Order{}, err)
	}
	asked.Env, asked.Session = request.Env, rootOf(asked.Runtime, asked.Session)
	repo, _, err := locate(request, runtimes.Event{Runtime: asked.Runtime, Session: asked.Session, Dir: asked.Dir})
	if own, found := find(asked.Dir); asked.Step != launch.Start && found {
		repo, err = own, nil // the launch has named its worktree
	}
	if err != nil {
		return orderResponse(launch.Order{}, err)
	}
	w := resident
	if w == nil {
		w = &engine.Worktree{Repo: repo}
		defer w.Close()
	} else if w.Repo != repo {
		return wire.Response{Elsewhere: repo.Root}
	}
	if asked.Step == launch.End && asked.Finish {
		defer recordAfter(w, strings.Join(asked.Argv, " "))
	}
	return orderResponse(w.Own(own.Key{}).Launch(ctx, asked))
}

func orderResponse(order launch.Order, err error) wire.Response {
	if verdict, refused := engine.Refusal(err, own.Key{}); refused {
		order = launch.Order{Say: Objection(verdict, nil) + "\n"}
	} else if err != nil {
		order = launch.Order{Say: Objection(engine.Verdict{}, err) + "\n", Failed: true}
	}
	encoded, _ := json.Marshal(order) // only text and numbers
	return wire.Response{Reply: runtimes.Reply{Stdout: string(encoded)}}
}
