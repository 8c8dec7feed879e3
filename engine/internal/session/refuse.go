package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/universal-agent-harness/uah/engine/internal/approval"
	"github.com/universal-agent-harness/uah/engine/internal/home"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/internal/watched"
)

const (
	// maxReason bounds what a person tells an agent, since a summary is read for every call.
	maxReason     = 1000
	maxTurnedDown = 4
)

// TurnedDown is a refusal that the session has yet to hear of.
type TurnedDown struct {
	Request string `json:"request"`
	Digest  string `json:"digest"`
	Text    string `json:"text"`
	By      string `json:"by"`
	Reason  string `json:"reason"`
}

// typedReason makes a person's words one redacted line.
func typedReason(typed string) (string, error) {
	if len(typed) > maxReason {
		return "", fmt.Errorf("the reason has %d bytes, and the limit is %d", len(typed), maxReason)
	}
	return strings.Join(strings.Fields(home.RedactTyped(typed)), " "), nil
}

// Refuse turns a request down, and leaves the reason for the agent's next call.
func (s *Sessions) Refuse(ctx context.Context, request journal.Request, by, typed string) error {
	reason, err := typedReason(typed)
	if err != nil {
		return err
	}
	if reason == "" {
		return errors.New("the reason is empty\nnext: uah approve " + request.ID + " --revoke")
	}
	approvals, err := s.Cycle.Approvals(ctx)
	if err != nil {
		return err
	}
	j, err := s.Home.Journal(ctx)
	if err != nil {
		return err
	}
	refusal := approval.Refusal{
		Stamp:   journal.Stamp{Time: time.Now().UTC(), Cycle: approvals.Cycle, Runtime: request.Runtime, Session: request.Session},
		Request: request.ID, Digest: request.Digest, Text: s.Home.OneLine(request.Text, ""), By: cmp.Or(by, aPerson), Reason: reason,
	}
	// The reason goes first, so that whoever waits for the answer finds it there.
	if err := j.Update(ctx, journal.PowerLoss, func(tx *journal.Tx) error { return leaveRefusal(ctx, tx, refusal) }); err != nil {
		return err
	}
	return approvals.Revoke(ctx, j, request)
}

func leaveRefusal(ctx context.Context, tx *journal.Tx, refusal approval.Refusal) error {
	if _, err := tx.Append(ctx, watched.KindTurnedDown, refusal.Request, refusal); err != nil {
		return err
	}
	summary, found, err := stored(ctx, tx.Reader, refusal.Session)
	if err != nil || !found {
		return err
	}
	summary.Told(refusal.Request)
	unheard := TurnedDown{refusal.Request, refusal.Digest, refusal.Text, refusal.By, refusal.Reason}
	summary.TurnedDown = latest(append(summary.TurnedDown, unheard), maxTurnedDown)
	return summary.Keep(ctx, tx)
}

// Told notes that the session has heard why a request was turned down.
func (s *Summary) Told(request string) {
	s.TurnedDown = slices.DeleteFunc(slices.Clone(s.TurnedDown), func(t TurnedDown) bool { return t.Request == request })
}
