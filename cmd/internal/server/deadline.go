package server

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/universal-agent-harness/uah/cmd/internal/runtimes"
	"github.com/universal-agent-harness/uah/cmd/internal/server/wire"
	"github.com/universal-agent-harness/uah/cmd/internal/supervise"
	"github.com/universal-agent-harness/uah/engine"
)

// These share out a hook's time, so that its failure is journalled and answered before [runtimes.Deadline].
const (
	// workTime is how long an answer may take.
	workTime = runtimes.Deadline - 3*time.Second
	// stopTime is how long the work then has to notice, or to finish the write that it has begun.
	stopTime = 500 * time.Millisecond
	// failTime is for journalling the failure.
	failTime = 1500 * time.Millisecond
)

var errLate = fmt.Errorf("there was no answer within %v\nnext: try again, with a smaller call if it was a large one", workTime)

// answerInTime works on a request, and calls send exactly once: with the answer or, if the work
// is still going on when the time is up, with a failure. Late work can then record nothing.
// It returns when the work has ended.
func answerInTime(ctx context.Context, request wire.Request, resident *engine.Worktree, send func(wire.Response)) {
	if request.Runtime == supervise.Runtime {
		// No client takes a late answer to a supervisor for a pass.
		send(answerSupervisor(ctx, request, resident))
		return
	}
	h := &hook{request: request}
	work, cancel := context.WithDeadline(ctx, request.Began.Add(workTime))
	defer cancel()
	var once sync.Once
	finish := func(response wire.Response, err error) {
		once.Do(func() {
			if err != nil {
				failing, cancel := context.WithTimeout(ctx, failTime)
				defer cancel()
				response = h.fail(failing, err)
			}
			// The process may exit as soon as it has the response.
			if w := h.worktree.Load(); w != nil && resident == nil && !errors.Is(err, errLate) {
				_ = w.Close()
			}
			send(response)
		})
	}
	late := time.AfterFunc(max(time.Until(request.Began.Add(workTime)), 0)+stopTime, func() { finish(wire.Response{}, errLate) })
	defer late.Stop()
	response, err := h.answer(work, resident)
	if err != nil && work.Err() != nil {
		err = errLate
	}
	finish(response, err)
}
