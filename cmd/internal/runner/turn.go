package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/universal-agent-harness/uah/cmd/internal/runtimes"
	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/internal/paths"
	"github.com/universal-agent-harness/uah/internal/watched"
	"github.com/universal-agent-harness/uah/plugins/secrets"
)

// How a turn can end.
const (
	done        = "done"
	quota       = "quota"
	crash       = "crash"
	timeout     = "timeout"
	turnLimit   = "turn-limit"
	interrupted = "interrupted"
	unusable    = "unusable"
)

const (
	watchEvery = 250 * time.Millisecond
	maxDetail  = 500
)

// The exit codes that mean a spent quota: Gemini CLI's, and sysexits' "try again later" for plain commands.
var quotaCodes = []int{173, 75}

var quotaWords = regexp.MustCompile(`(?i)\b(429|402)\b|quota|usage limit|rate.limit|credit balance`)

var errTimeout, errTurnLimit = errors.New(timeout), errors.New(turnLimit)

// turn gives the worker one fresh session, and records how it went. If check is not nil, it must accept the answer.
func (r *run) turn(ctx context.Context, w *worker, status engine.Status, prompt string, check func(string) error) (answer string, t journal.Turn, err error) {
	if len(r.result.Turns) == r.MaxSteps {
		return "", t, stop{journal.ActionPause, fmt.Sprintf("the limit of %d steps was reached", r.MaxSteps)}
	}
	began := time.Now()
	t = journal.Turn{Role: w.role, State: status.State, Stamp: journal.Stamp{Cycle: status.Cycle, Worker: w.name, Runtime: w.runtime}}
	r.Began(t)
	limited, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer time.AfterFunc(r.Timeout, func() { cancel(errTimeout) }).Stop()
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		r.watch(limited, cancel, t.Stamp, status)
	}()
	env := []string{"UAH_WORKER=" + w.name, "UAH_ROLE=" + w.role, "UAH_STATE=" + status.State, "UAH_CYCLE=" + status.Cycle}
	said, code, err := w.session(limited, r.worktree.Repo.Root, prompt, env)
	t.Ending, t.Detail = r.ending(limited, w, said, code)
	cancel(nil)
	if <-ended; err != nil {
		return "", t, err
	}
	if t.Ending == done && check != nil {
		if err := check(said.Answer); err != nil {
			t.Ending, t.Detail = unusable, err.Error()
		}
	}
	t.Time, t.Seconds = time.Now().UTC(), time.Since(began).Round(time.Millisecond).Seconds()
	t.Usage = journal.Usage{InputTokens: said.InputTokens, OutputTokens: said.OutputTokens, CostUSD: said.CostUSD}
	t.Detail = oneLine(t.Detail)
	if err := r.record(context.WithoutCancel(ctx), journal.KindTurn, status.Cycle, t); err != nil {
		return "", t, err
	}
	r.result.Turns = append(r.result.Turns, t)
	r.Ended(t)
	refused, err := r.refusedCalls(context.WithoutCancel(ctx), t, status.Events)
	if err != nil {
		return "", t, err
	}
	r.result.RefusedCalls = append(r.result.RefusedCalls, refused...)
	r.Stopped(refused)
	if t.Ending == done && w.runtime != "" && r.count(ctx, status.Events, journal.KindSessionStart, journal.KindCall) == 0 && ctx.Err() == nil {
		return "", t, stop{journal.ActionBlock, w.name + " worked without running its hooks: see uah doctor"}
	}
	return said.Answer, t, cmp.Or(ctx.Err(), r.halted(ctx, status.Events))
}

// halted stops the run if a person has halted a session since an event. A fresh session would get round that.
func (r *run) halted(ctx context.Context, after int64) error {
	j, err := r.worktree.Journal(ctx)
	if err != nil {
		return err
	}
	standing := map[string]stop{}
	for e, err := range j.Events(ctx, journal.Filter{Kinds: []string{watched.KindHalt}, After: after}) {
		var halt struct {
			Session, By, Reason string
			Lifted              bool
		}
		if err == nil {
			err = e.Decode(&halt)
		}
		if err != nil {
			return err
		}
		if delete(standing, halt.Session); !halt.Lifted {
			standing[halt.Session] = stop{journal.ActionPause, strings.TrimSuffix(halt.By+" halted a session: "+halt.Reason, ": ")}
		}
	}
	if len(standing) == 0 {
		return nil
	}
	return standing[slices.Min(slices.Collect(maps.Keys(standing)))]
}

func (r *run) ending(ctx context.Context, w *worker, said runtimes.Report, code int) (ending, detail string) {
	switch cause := context.Cause(ctx); {
	case errors.Is(cause, errTimeout):
		return timeout, "it took more than " + r.Timeout.String()
	case errors.Is(cause, errTurnLimit):
		return turnLimit, fmt.Sprintf("it made more than %d tool calls", r.MaxTurns)
	case cause != nil:
		return interrupted, ""
	case slices.Contains(quotaCodes, code), w.runtime != "" && quotaWords.MatchString(said.Failure):
		return quota, said.Failure
	case said.Failure != "":
		return crash, said.Failure
	}
	return done, ""
}

// watch counts the worker's calls in the journal, which holds for every client alike, and keeps its lock alive.
func (r *run) watch(ctx context.Context, cancel context.CancelCauseFunc, stamp journal.Stamp, status engine.Status) {
	look, beat := time.Tick(watchEvery), time.Tick(max(time.Until(status.Lock.Expires)/4, watchEvery))
	for {
		select {
		case <-ctx.Done():
			return
		case <-look:
			if r.count(ctx, status.Events, journal.KindCall) > r.MaxTurns {
				cancel(errTurnLimit)
			}
		case stamp.Time = <-beat:
			stamp.Time = stamp.Time.UTC()
			_ = r.record(ctx, journal.KindHeartbeat, "", stamp) // the next step checks the lock again
		}
	}
}

// count gives too few if the journal cannot be read, in which case the hooks block and the next step fails.
func (r *run) count(ctx context.Context, after int64, kinds ...string) (n int) {
	j, err := r.worktree.Journal(ctx)
	if err != nil {
		return 0
	}
	for _, err := range j.Events(ctx, journal.Filter{Kinds: kinds, After: after}) {
		if err == nil {
			n++
		}
	}
	return n
}

func (r *run) record(ctx context.Context, kind, key string, payload any) error {
	j, err := r.worktree.Journal(ctx)
	if err != nil {
		return err
	}
	return j.Update(ctx, journal.Crash, func(tx *journal.Tx) error {
		_, err := tx.Append(ctx, kind, key, payload)
		return err
	})
}

// oneLine makes a worker's words fit for the journal, which ends up in a bundle.
func oneLine(text string) string {
	return strings.Join(strings.Fields(clip(paths.ShortenHome(text), maxDetail)), " ")
}

// clip drops the middle of a long text. It redacts first, as half a secret would not be recognised.
func clip(text string, size int) string {
	if text, _ = secrets.RedactUnmarked(text); len(text) > size {
		text = text[:size/2] + "\n[…]\n" + text[len(text)-size/2:]
	}
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", ""), "")
}
