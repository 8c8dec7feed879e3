package command

import (
	"context"
	"errors"
	"path/filepath"
	"time"

	"github.com/universal-agent-harness/uah/engine/internal/call"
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
	judged, found, err := c.unlaunchedInSession(ctx, r, shellCall)
	if resolved, unresolved := filepath.EvalSymlinks(shellCall.Dir); err == nil && !found && unresolved == nil && resolved != shellCall.Dir {
		shellCall.Dir = resolved
		judged, found, err = c.unlaunchedInSession(ctx, r, shellCall)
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

// unlaunchedInSession also finds a subagent's call, since a client may give its commands an id that no hook has seen.
func (c Commands) unlaunchedInSession(ctx context.Context, r journal.Reader, shellCall call.Call) (call.Judged, bool, error) {
	judged, found, err := c.Unlaunched(ctx, r, shellCall)
	if err != nil || found || shellCall.Session == "" {
		return judged, found, err
	}
	shellCall.Session = ""
	judged, found, err = c.Unlaunched(ctx, r, shellCall)
	return judged, found && judged.Agent != "" && judged.Runtime == shellCall.Runtime, err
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
