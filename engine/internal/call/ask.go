package call

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/universal-agent-harness/uah/engine/internal/approval"
	"github.com/universal-agent-harness/uah/engine/internal/effects"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/policies"
)

// destructive are the kinds of effect that a checkpoint is taken before.
var destructive = []string{"discard", "lose-file", "wipe-data", "unresolved"}

// prepareAsk does the slow part of an ask before the journal is locked. The checkpoint is
// taken now because a yes in the runtime's own prompt is heard of only after the call has run.
func (d *Decider) prepareAsk(ctx context.Context, j *judgement) error {
	j.request = journal.Request{
		Stamp: j.event.Stamp, ID: j.event.Request, Kind: "call", Digest: j.event.Digest,
		Text: j.event.Tool + ": " + j.event.Summary, Reasons: j.event.Decided[0].Decision.Ask,
	}
	// A runtime's own prompt proves nobody, so it cannot stand for one of several approvers.
	j.request.Prompted = j.from.Asks && j.rules.Profile.Approvals.Require != approval.Signed && approval.Needed(j.request.Reasons) == 1
	j.request.Decided, j.request.Programs = nil, j.programsAsked()
	if err := d.keepDetail(&j.request, d.inFull(j.call), j.input.Effects.Secrets); err != nil {
		return err
	}
	if slices.ContainsFunc(destructive, func(kind string) bool { return j.input.Effects.Facts[kind] != nil }) {
		return d.Cycle.Safeguard(ctx, j.event.Stamp, j.request.Text)
	}
	return nil
}

// ShowWith gives a request the whole text of a call, followed by what else is asked for it.
func (d *Decider) ShowWith(request *journal.Request, call Call, more string) error {
	return d.keepDetail(request, d.inFull(call)+"with: "+more+"\n", d.secretsOf(call))
}

func (d *Decider) keepDetail(request *journal.Request, text string, secrets effects.Secrets) (err error) {
	hidden := secrets.Hide(text)
	request.Conceals = approval.Conceals(text, hidden)
	request.Detail, err = approval.KeepDetail(d.Home.Path(), hidden)
	return err
}

// claimApproval turns an ask into an allow if a person has signed for it.
func (d *Decider) claimApproval(ctx context.Context, tx *journal.Tx, j *judgement) error {
	claim, err := d.Cycle.ApprovalsOf(j.state, j.rules).Claim(ctx, tx, j.request)
	if claim.Granted {
		j.event.Outcome, j.event.Approval = policies.Allow, j.request.ID
	}
	j.objections = claim.Objections
	return err
}

// inFull is all of a call that its digest covers, for the person who is asked to approve it.
func (d *Decider) inFull(call Call) string {
	var text strings.Builder
	dir := call.Dir
	if dir == d.Home.Repo.Root {
		dir = ""
	}
	kind := string(call.Kind)
	if call.Kind == KindShell {
		kind = "" // "run" says it
	}
	for _, field := range [][2]string{
		{"kind", kind}, {"in", dir}, {"language", call.Language}, {"run", call.Command}, {"paths", strings.Join(call.Paths, "\n")},
		{"glob", call.Glob}, {"pattern", call.Pattern}, {"urls", strings.Join(call.URLs, "\n")},
		{"tool", strings.TrimSpace(call.MCP.Server + " " + call.MCP.Tool)}, {"arguments", argumentLines(call.MCP.Arguments)},
		{"content", call.Content}, {"patch", call.Patch},
	} {
		if value := strings.TrimRight(field[1], "\n"); strings.Contains(value, "\n") {
			fmt.Fprintf(&text, "%s:\n    %s\n", field[0], strings.ReplaceAll(value, "\n", "\n    "))
		} else if value != "" {
			fmt.Fprintf(&text, "%s: %s\n", field[0], value)
		}
	}
	return text.String()
}

// argumentLines puts each argument on a line of its own. Indenting nested ones too would let a small call fill the disk.
func argumentLines(arguments json.RawMessage) string {
	var compact bytes.Buffer
	if json.Compact(&compact, arguments) != nil || !bytes.HasPrefix(compact.Bytes(), []byte(`{"`)) {
		return string(arguments) // what is no object is shown as it came
	}
	var lines []string
	gjson.ParseBytes(compact.Bytes()).ForEach(func(name, value gjson.Result) bool {
		lines = append(lines, "  "+name.Raw+": "+value.Raw)
		return true
	})
	return "{\n" + strings.Join(lines, ",\n") + "\n}"
}
