package call

import (
	"context"
	"time"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/engine/internal/approval"
	"github.com/universal-agent-harness/uah/engine/internal/session"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/internal/grants"
	"github.com/universal-agent-harness/uah/internal/own"
)

// Import takes a grant that was signed on another machine, with a key that was trusted before the asker's change.
func (d *Decider) Import(ctx context.Context, grant grants.Grant) (approval.Imported, error) {
	approvals, err := d.Cycle.Approvals(ctx)
	if err != nil {
		return approval.Imported{}, err
	}
	var established cue.Approvals
	if d.Home.HasJournal() {
		if established, err = d.establishedFor(ctx, approvals, grant.Request); err != nil {
			return approval.Imported{}, err
		}
	}
	return approvals.Import(ctx, d.Home, grant, established)
}

func (d *Decider) establishedFor(ctx context.Context, approvals approval.Approvals, id string) (cue.Approvals, error) {
	store, err := d.Home.Journal(ctx)
	if err != nil {
		return cue.Approvals{}, err
	}
	request, _ := approvals.Request(ctx, store.Reader, id) // the import says why there is none
	summary, err := session.Read(ctx, store.Reader, session.Caller{Runtime: request.Runtime, Session: request.Session}, approvals.Now)
	if err != nil {
		return cue.Approvals{}, err
	}
	start := ""
	if summary.Start != nil {
		start = summary.Start.Commit
	}
	first, err := firstWork(ctx, store.Reader)
	if err != nil {
		return cue.Approvals{}, err
	}
	return d.Rules.Established(ctx, start, first)
}

// firstWork is when an agent could first have changed a file here. It is the zero time if that is no longer known.
func firstWork(ctx context.Context, r journal.Reader) (time.Time, error) {
	for e, err := range r.Events(ctx, journal.Filter{Kinds: []string{journal.KindCall, journal.KindCycle, journal.KindLost}, Pruned: true}) {
		var stamp journal.Stamp
		if err != nil || e.Payload == nil || e.Kind == journal.KindLost {
			return time.Time{}, err
		}
		if err := e.Decode(&stamp); err != nil || !own.IsProbe(stamp.Session) {
			return stamp.Time, err
		}
	}
	return time.Time{}, nil
}
