package approval

import (
	"context"
	"time"

	"github.com/tidwall/gjson"

	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/internal/watched"
	"github.com/universal-agent-harness/uah/policies"
)

// Refusal is the payload of a [watched.KindTurnedDown] event: why a person said no to a request.
type Refusal struct {
	journal.Stamp
	Request string `json:"request"`
	Digest  string `json:"digest"`
	Text    string `json:"text"`
	By      string `json:"by"`
	Reason  string `json:"reason"`
}

// Standing is a refusal that is still the last word on its request.
type Standing struct {
	By     string `json:"by"`
	Reason string `json:"reason"`
	// Told is when the call was first made again, and so answered with the reason.
	Told time.Time `json:"told,omitzero"`
}

// Refused returns the refusal of a request, or nil if there is none, or it has been asked for or approved since.
func Refused(ctx context.Context, r journal.Reader, id, digest string, now time.Time) (*Standing, error) {
	e, found, err := r.Last(ctx, journal.Filter{Key: id, Kinds: []string{watched.KindTurnedDown, journal.KindRequest, journal.KindApproval}})
	if err != nil || !found || e.Kind != watched.KindTurnedDown {
		return nil, err
	}
	var refusal Refusal
	if err := e.Decode(&refusal); err != nil || refusal.Digest != digest || now.Sub(refusal.Time) > requestLife {
		return nil, err
	}
	standing := &Standing{By: refusal.By, Reason: refusal.Reason}
	for call, err := range r.Events(ctx, journal.Filter{Key: id, Kinds: []string{journal.KindCall}, After: e.Seq, Limit: 1}) {
		if err != nil {
			return nil, err
		}
		standing.Told = gjson.GetBytes(call.Payload, "time").Time()
	}
	return standing, nil
}

// lastRefusal tells whoever asks again why a person said no the last time.
func (a Approvals) lastRefusal(ctx context.Context, r journal.Reader, request journal.Request) ([]policies.Reason, error) {
	standing, err := Refused(ctx, r, request.ID, request.Digest, a.Now)
	if standing == nil {
		return nil, err
	}
	return []policies.Reason{{Rule: "turned-down", Message: standing.By + " turned this down before: " + standing.Reason}}, nil
}
