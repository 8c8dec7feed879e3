package call

import (
	"context"

	"github.com/aymanbagabas/go-udiff"

	"github.com/universal-agent-harness/uah/engine/internal/approval"
	"github.com/universal-agent-harness/uah/engine/internal/home"
	"github.com/universal-agent-harness/uah/engine/internal/session"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/plugins/secrets"
	"github.com/universal-agent-harness/uah/policies"
)

// Pin notes how an MCP server defines a tool. The first definition is pinned. One that differs
// is held until a person approves it, and Pin returns the id of the request for that.
func (d *Decider) Pin(ctx context.Context, from session.Caller, tool MCP, definition string) (request string, err error) {
	seen := journal.Tool{Stamp: session.Stamp(from).Stamp, Name: d.Home.OneLine(tool.Server+"/"+tool.Tool, ""), Digest: home.Digest([]byte(definition))}
	seen.Definition, _ = secrets.Redact(definition)
	var pinned journal.Tool
	err = d.Home.Update(ctx, journal.Crash, func(tx *journal.Tx) (err error) {
		var latest journal.Tool
		if latest, pinned, err = readPins(ctx, tx.Reader, tool); err != nil {
			return err
		}
		if seen.Held = pinned.Digest != "" && pinned.Digest != seen.Digest; latest.Digest != seen.Digest {
			_, err = tx.Append(ctx, journal.KindTool, tool.key(), seen)
		}
		return err
	})
	if err != nil || !seen.Held {
		return "", err
	}
	return d.askToRepin(ctx, from, tool, pinned, seen)
}

// Held returns the request that a tool waits for, if its latest definition is not the pinned one.
// A tool whose request has been approved is pinned afresh, and released is then true.
func (d *Decider) Held(ctx context.Context, from session.Caller, tool MCP) (request string, released bool, err error) {
	j, err := d.Home.Journal(ctx)
	if err != nil {
		return "", false, err
	}
	latest, pinned, err := readPins(ctx, j.Reader, tool)
	if err != nil || !latest.Held {
		return "", false, err
	}
	request, err = d.askToRepin(ctx, from, tool, pinned, latest)
	return request, request == "" && err == nil, err
}

// key is a digest because a tool's name is the server's to choose, and keys are not redacted.
func (m MCP) key() string { return "tool " + home.Digest([]byte(m.Server + "\x00" + m.Tool))[:32] }

// readPins returns a tool's latest definition and its pinned one. Both are empty for a tool never seen.
func readPins(ctx context.Context, r journal.Reader, tool MCP) (latest, pinned journal.Tool, err error) {
	keys := []string{tool.key()}
	if tool.FormerServer != "" && tool.FormerServer != tool.Server {
		keys = append(keys, MCP{Server: tool.FormerServer, Tool: tool.Tool}.key())
	}
	for _, key := range keys {
		for e, err := range r.Events(ctx, journal.Filter{Key: key, Kinds: []string{journal.KindTool}, Newest: true}) {
			var seen journal.Tool
			if err == nil {
				err = e.Decode(&seen)
			}
			if latest.Digest == "" {
				latest = seen
			}
			if err != nil || !seen.Held {
				return latest, seen, err
			}
		}
	}
	return latest, pinned, nil
}

// askToRepin pins the changed definition if a person has signed for it, and otherwise leaves a request.
func (d *Decider) askToRepin(ctx context.Context, from session.Caller, tool MCP, pinned, changed journal.Tool) (string, error) {
	approvals, err := d.Cycle.Approvals(ctx)
	if err != nil {
		return "", err
	}
	changed.Stamp = session.Stamp(from).Stamp
	changed.Cycle = approvals.Cycle
	digest := home.Digest([]byte(tool.key() + pinned.Digest + changed.Digest))
	request := journal.Request{
		Stamp: changed.Stamp, ID: digest[:requestDigits], Kind: "tool change", Digest: digest, Text: "the new definition of " + changed.Name,
		Reasons: []policies.Reason{{Rule: "changed-tool", Message: changed.Name + " is no longer as it was pinned."}},
	}
	diff := udiff.Unified("pinned", "offered", pinned.Definition, changed.Definition)
	if request.Detail, err = approval.KeepDetail(d.Home.Path(), request.Text+"\n"+diff); err != nil {
		return "", err
	}
	waiting := request.ID
	err = d.Home.Update(ctx, journal.PowerLoss, func(tx *journal.Tx) error {
		claim, err := approvals.Claim(ctx, tx, request)
		if err == nil && claim.Granted {
			waiting, changed.Held, changed.Approval = "", false, request.ID
			_, err = tx.Append(ctx, journal.KindTool, tool.key(), changed)
		}
		return err
	})
	return waiting, err
}
