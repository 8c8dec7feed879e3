// Package runner drives workers through a cycle.
//
// A worker only edits files and answers. The runner asks the engine for every
// step, so nothing that a worker says can advance or close a cycle.
package runner

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/universal-agent-harness/uah/cmd/internal/install"
	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/policies"
)

// Options say who works, and within which limits.
type Options struct {
	// Producers holds the producer and then its fallbacks. Each, like Reviewer, is a client's name or a command line.
	Producers []string
	Reviewer  string
	// Timeout and MaxTurns, which counts tool calls, bound one session. MaxSteps bounds the sessions of the run.
	Timeout            time.Duration
	MaxTurns, MaxSteps int
	// Wait is how long the run waits, after a session, for people to answer its requests. Zero does not wait.
	Wait time.Duration
	// Grants, if set, is the folder in which those requests are written and their grants are looked for.
	Grants string
	// Seal is as in [engine.Move].
	Seal func(ctx context.Context, cycle, file string) error

	// Began and Ended are told of each session, and Moved of each step that is asked of the engine.
	Began, Ended func(journal.Turn)
	Moved        func(journal.Action, engine.Outcome)
	// Stopped is told, after a session, of the calls that were refused in it.
	Stopped func([]RefusedCall)
	// Waits is told of each request that the run waits for, and Heard of what then comes of it.
	Waits func(Waiting)
	Heard func(news string)
}

// Result is where a run left the cycle.
type Result struct {
	engine.Status
	Turns []journal.Turn `json:"turns"`
	// RefusedCalls are those of all the turns.
	RefusedCalls []RefusedCall `json:"refused_calls"`
	// Refused holds the engine's reasons, if it would not let the run take the cycle.
	Refused []policies.Reason `json:"refused,omitempty"`
}

type run struct {
	Options
	worktree *engine.Worktree
	// producers are those that can still work, the present one first.
	producers []*worker
	reviewer  *worker
	names     []string

	// objections are what the producer must mend before the engine takes its next step, and mends counts its tries.
	objections []policies.Reason
	mends      int
	// mended is the note of a correction, which also stands for the implement state after it.
	mended string
	// redGates is the report of the gates that led to a correction.
	redGates string
	result   Result

	// grants is the open folder of that name, and offered holds the digests of the files in it that were tried.
	grants  *os.Root
	offered map[[sha256.Size]byte]bool
	// granted are the calls that the producer's last session was refused, and that have been approved since.
	granted []RefusedCall
}

// stop ends a run that cannot go on, by pausing or blocking the cycle.
type stop struct {
	action journal.Action
	reason string
}

func (s stop) Error() string { return s.reason }

// refusal ends a run that the engine does not let have the cycle.
type refusal []policies.Reason

func (refusal) Error() string { return "refused" }

// Run starts or resumes the worktree's cycle, and goes on until it is closed or cannot continue.
// When ctx ends, the cycle is paused.
func Run(ctx context.Context, w *engine.Worktree, options Options) (Result, error) {
	r := &run{Options: options, worktree: w, result: Result{Turns: []journal.Turn{}, RefusedCalls: []RefusedCall{}}}
	if err := r.hire(ctx); err != nil {
		return r.result, err
	}
	if err := r.openGrants(); err != nil {
		return r.result, err
	}
	if r.grants != nil {
		defer r.grants.Close()
	}
	// Two runs would use the same names, so the cycle's lock could not keep them apart.
	alone := flock.New(filepath.Join(w.Repo.GitDir, "uah-run.lock"))
	if locked, err := alone.TryLock(); err == nil && !locked {
		return r.result, errors.New("another uah run is at work in this worktree")
	}
	defer alone.Close()

	err := r.loop(ctx)
	if ctx.Err() != nil {
		err = stop{journal.ActionPause, "interrupted"}
	}
	ctx = context.WithoutCancel(ctx)
	if refused, ok := errors.AsType[refusal](err); ok {
		r.result.Refused, err = refused, nil
	} else if stopped, ok := errors.AsType[stop](err); ok {
		err = r.halt(ctx, stopped)
	} else if err != nil {
		_ = r.halt(ctx, stop{journal.ActionPause, oneLine(err.Error())}) // the first error says more
		return r.result, err
	}
	if err == nil {
		r.result.Status, err = w.Status(ctx, "")
	}
	return r.result, err
}

// hire finds every fault in the choice of workers before any work is done.
func (r *run) hire(ctx context.Context) error {
	var runtimes []string
	hire := func(typed, role, plainName string) (*worker, error) {
		w, err := r.newWorker(ctx, typed, role, plainName)
		if err != nil {
			return nil, err
		}
		// A fresh session of a producer's runtime may review, under a name of its own.
		if role == reviewing && slices.Contains(r.names, w.name) {
			w.name += "-" + reviewing
		}
		for base, n := w.name, 2; slices.Contains(r.names, w.name); n++ {
			w.name = fmt.Sprint(base, "-", n)
		}
		if r.names = append(r.names, w.name); w.runtime != "" {
			runtimes = append(runtimes, w.runtime)
		}
		return w, nil
	}
	for i, typed := range r.Producers {
		w, err := hire(typed, producing, []string{producing, "fallback"}[min(i, 1)])
		if err != nil {
			return err
		}
		r.producers = append(r.producers, w)
	}
	status, err := r.worktree.Status(ctx, "")
	if r.Reviewer != "" && err == nil {
		r.reviewer, err = hire(r.Reviewer, reviewing, reviewing)
	} else if slices.Contains(status.Path, "review") && status.Goal != nil {
		err = errors.New("this cycle has a review, so it needs a second worker\nnext: add --reviewer, with a client's name or a command")
	}
	if err != nil || len(runtimes) == 0 {
		return err
	}
	obstacles, err := install.Obstacles(ctx, r.worktree, runtimes...)
	for _, o := range obstacles {
		if o.Status == install.Failed {
			err = errors.Join(err, fmt.Errorf("%s would work ungoverned: %s\nnext: %s", o.Name, o.Detail, o.Next))
		}
	}
	return err
}

func (r *run) loop(ctx context.Context) error {
	for first := true; ; first = false {
		status, err := r.worktree.Status(ctx, r.producers[0].name)
		if err != nil {
			return err
		}
		switch {
		case status.Next.Action == journal.ActionStart && first:
			err = r.start(ctx)
		case status.Next.Action == journal.ActionStart, status.Interrupted != "" && r.workerStopped(first):
			return nil
		default:
			err = r.step(ctx, status)
		}
		if err != nil {
			return err
		}
	}
}

// workerStopped tells a pause or block that a worker asked for, which stands, from one that the run takes up.
func (r *run) workerStopped(first bool) bool {
	return !first && len(r.result.Turns) > 0 && r.result.Turns[len(r.result.Turns)-1].Ending == done
}

// step does the one thing that the cycle waits for.
func (r *run) step(ctx context.Context, status engine.Status) error {
	state := status.State
	if status.Interrupted != "" {
		state = status.Interrupted
	}
	w := r.producers[0]
	resubmit := state == "review" && has(status.Next.Missing, "changed-in-review")
	if state == "review" && !resubmit && r.reviewer != nil {
		w = r.reviewer
	}
	switch {
	case state == "closed":
		return r.close(ctx, status)
	case status.Worker != w.name && slices.Contains(r.names, status.Worker):
		return r.must(ctx, &worker{name: status.Worker}, engine.Move{Action: journal.ActionRelease})
	case status.Worker != w.name:
		return r.must(ctx, w, engine.Move{Action: journal.ActionResume})
	case w == r.reviewer:
		return r.review(ctx, status)
	case len(r.objections) > 0, len(r.granted) > 0:
		return r.produce(ctx, status)
	case state == "test", state == "verify", state == "review":
		return r.advance(ctx, "")
	case state == "implement" && r.mended != "":
		return r.advance(ctx, r.mended)
	case state == "capitalise" && (len(status.Goal.Capitalise) == 0 || r.worked(state)):
		return r.close(ctx, status)
	}
	return r.produce(ctx, status)
}

func (r *run) worked(state string) bool {
	return slices.ContainsFunc(r.result.Turns, func(t journal.Turn) bool { return t.State == state && t.Ending == done })
}

func has(reasons []policies.Reason, rules ...string) bool {
	return slices.ContainsFunc(reasons, func(reason policies.Reason) bool { return reason.Layer == "" && slices.Contains(rules, reason.Rule) })
}

func (r *run) move(ctx context.Context, w *worker, move engine.Move) (engine.Outcome, error) {
	move.Worker, move.Runtime, move.Seal = w.name, w.runtime, r.Seal
	outcome, err := r.worktree.Move(ctx, move)
	if err == nil {
		r.Moved(move.Action, outcome)
	}
	return outcome, err
}

// must is for a step that no worker could help to get.
func (r *run) must(ctx context.Context, w *worker, move engine.Move) error {
	outcome, err := r.move(ctx, w, move)
	if err == nil && !outcome.Taken() {
		return refusal(outcome.Decision.Deny)
	}
	return err
}

// halt checkpoints the work, writes the handoff and frees the lock.
func (r *run) halt(ctx context.Context, s stop) error {
	status, err := r.worktree.Status(ctx, "")
	if err != nil || status.Next.Action == journal.ActionStart || status.Interrupted != "" || status.State == "closed" {
		return err
	}
	holder := &worker{name: r.names[0]}
	if status.Worker != "" {
		if holder.name = status.Worker; !slices.Contains(r.names, holder.name) {
			return nil
		}
	}
	_, err = r.move(ctx, holder, engine.Move{Action: s.action, Note: s.reason})
	return err
}

func messages(reasons []policies.Reason) string {
	var all []string
	for _, reason := range reasons {
		all = append(all, reason.Message)
	}
	return strings.Join(all, " ")
}
