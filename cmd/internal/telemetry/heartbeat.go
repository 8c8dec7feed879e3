package telemetry

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/universal-agent-harness/uah/cmd/internal/install"
	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/internal/own"
)

const (
	// heartbeatEvery is how often a hook server reports.
	heartbeatEvery = 5 * time.Minute
	// lookBack bounds the search for a call that was not a probe.
	lookBack = 200
)

// Heartbeat is a log record that says how a worktree is governed now. It comes from no event, so it has no cursor, and is never sent again.
type Heartbeat struct {
	Worktree *engine.Worktree
	Endpoints
	// byServer is true in a hook server, which lacks the variables that say where runtimes keep their settings.
	byServer bool
}

// Send returns the name of the collector that took the heartbeat.
func (h Heartbeat) Send(ctx context.Context) (string, error) {
	logs := signals[slices.IndexFunc(signals, func(s signal) bool { return s.takes == Log })]
	c, err := logs.collector(h.Endpoints)
	if err != nil {
		return "", err
	}
	if c == nil || c.unagreed {
		return "", cmp.Or(h.unagreed, ErrNoCollector)
	}
	from, err := origin(ctx, h.Worktree, c)
	if err != nil {
		return "", err
	}
	b := batch{collector: c, from: from.resource(), sent: &Sent{}, records: []Record{h.record(ctx)}}
	if err := cmp.Or(b.offer(ctx), b.dropped); err != nil {
		return "", fmt.Errorf("export to %s: %w", c, err)
	}
	if b.sent.Rejected > 0 {
		return "", fmt.Errorf("%s rejected it: %s", c, b.sent.Why)
	}
	return c.String(), nil
}

// Attributes returns all that [Heartbeat.Send] would say.
func (h Heartbeat) Attributes(ctx context.Context) (map[string]any, error) {
	from, err := origin(ctx, h.Worktree, &collector{})
	return from.with(h.record(ctx).Attributes), err
}

func (h Heartbeat) record(ctx context.Context) Record {
	w := h.Worktree
	_, paused := w.PausedUntil()
	facts := attributes{"uah.heartbeat.sender": "server", "uah.paused": paused, "uah.policy.state": policyState(ctx, w)}
	if !h.byServer {
		facts["uah.heartbeat.sender"], facts["uah.hooks.state"] = "command", "broken"
		if installed, broken, err := install.Hooked(ctx, w); err == nil {
			facts["uah.hooks.installed"], facts["uah.hooks.broken"] = installed, broken
			if installed == nil {
				facts["uah.hooks.state"] = "missing"
			} else if broken == nil {
				facts["uah.hooks.state"] = "ok"
			}
		}
	}
	// Git appends to this with each commit, checkout and pull, whoever makes it.
	if info, err := os.Stat(filepath.Join(w.Repo.GitDir, "logs", "HEAD")); err == nil {
		facts["uah.last_work"] = info.ModTime().UTC().Format(time.RFC3339Nano)
	}
	record := Record{Version: 1, Type: Log, Name: "uah.heartbeat", Time: time.Now(), Severity: "INFO", Body: "heartbeat"}
	if w.HasJournal() {
		if j, err := w.Journal(ctx); err == nil { // a journal that cannot be opened has heard nothing
			head, _ := j.Head(ctx)
			record.Event = head.Seq
			facts["uah.last_call"], facts["uah.last_unconfined"] = latest(ctx, j, journal.KindCall), latest(ctx, j, journal.KindUnconfined)
		}
	}
	record.Attributes = facts.with(nil)
	return record
}

// policyState is "frozen" while a cycle holds on to policies that have since been replaced.
func policyState(ctx context.Context, w *engine.Worktree) string {
	current, err := w.Rules()
	if err != nil {
		return "broken"
	}
	switch rules, err := inForce(ctx, w); {
	case err != nil:
		return "broken"
	case rules.Policies.Digest() != current.Policies.Digest():
		return "frozen"
	}
	return "current"
}

// latest returns the time of the newest event of a kind, or "". The probes of "uah doctor" show no agent's hook at work.
func latest(ctx context.Context, j *journal.Journal, kind string) string {
	for e, err := range j.Events(ctx, journal.Filter{Kinds: []string{kind}, Newest: true, Limit: lookBack}) {
		var stamp journal.Stamp
		if err == nil && e.Decode(&stamp) == nil && !own.IsProbe(stamp.Session) {
			return stamp.Time.UTC().Format(time.RFC3339Nano)
		}
	}
	return ""
}
