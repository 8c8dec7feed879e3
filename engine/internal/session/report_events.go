package session

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/universal-agent-harness/uah/engine/internal/effects/places"
	"github.com/universal-agent-harness/uah/engine/internal/home"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/policies"
)

// reading turns a session's events into its report.
type reading struct {
	Report
	// asked is the root of the worktree that the report is for. roots holds the session's, by their ids.
	asked  string
	origin tree.Repo
	roots  map[string]string
	// waiting holds the position of each call that has no result yet.
	waiting map[string]int
	// effects holds what each call that asked would do, and named the files that calls were to write in each worktree.
	effects map[int]gjson.Result
	named   map[string][]string
	// unclaimed holds the checks since the session's last event.
	unclaimed []gjson.Result
}

func newReading(session Overview, origin tree.Repo, asked string, visited []visit) *reading {
	r := &reading{
		asked: asked, origin: origin, roots: map[string]string{home.WorktreeID(origin): origin.Root},
		waiting: map[string]int{}, effects: map[int]gjson.Result{}, named: map[string][]string{},
	}
	r.Report = Report{
		Session: session, Worktrees: []Worktree{}, Files: []FileChange{}, Calls: []CallLine{}, Denials: []DenialLine{},
		Hosts: []string{}, Untrusted: append([]string{}, session.untrusted...), Gates: map[string]string{}, Undo: []UndoPoint{},
	}
	for _, v := range visited {
		r.roots[v.ID] = v.Root
	}
	return r
}

func (r *reading) nameOf(root string) string {
	if root == r.asked {
		return ""
	}
	return root
}

func (r *reading) readEvents(ctx context.Context, reader journal.Reader) error {
	kinds := append([]string{journal.KindResult, journal.KindProof, journal.KindDenial, journal.KindHost, journal.KindUnconfined}, hookKinds...)
	for e, err := range reader.Events(ctx, journal.Filter{Kinds: kinds, After: r.Session.after}) {
		if err != nil {
			return err
		}
		event := gjson.ParseBytes(e.Payload)
		if e.Kind == journal.KindProof {
			r.unclaimed = append(r.unclaimed, event)
		} else if event.Get("session").Str == r.Session.ID {
			r.claimChecks()
			r.readEvent(e.Kind, event)
		}
	}
	if len(r.unclaimed) > 0 && r.isChecking() {
		r.unclaimed = r.unclaimed[:1]
		r.claimChecks()
	}
	slices.Sort(r.Hosts)
	r.Hosts = slices.Compact(r.Hosts)
	return nil
}

func (r *reading) readEvent(kind string, event gjson.Result) {
	switch kind {
	case journal.KindCall:
		r.readCall(event)
	case journal.KindResult, journal.KindUnconfined:
		r.readResult(event, kind == journal.KindUnconfined)
	case journal.KindHost:
		// One that was refused is among the denials.
		if event.Get("allowed").Bool() {
			r.Hosts = append(r.Hosts, event.Get("host").Str)
		}
	case journal.KindDenial:
		for _, denied := range event.Get("denied").Array() {
			denial := journal.Denial{Access: denied.Get("access").Str, Target: denied.Get("target").Str}
			r.Denials = append(r.Denials, DenialLine{event.Get("time").Time(), event.Get("summary").Str, denial})
		}
	case journal.KindUnverified:
		r.Stop = &StopLine{Outcome: "unverified", Rules: rulesOf(event, "deny", "warn")}
	case journal.KindStop:
		if r.Stop = (&StopLine{Outcome: "verified"}); event.Get("outcome").Str != policies.Allow.String() {
			r.Stop = &StopLine{Outcome: "sent back", Rules: rulesOf(event, "deny")}
		}
	}
}

func (r *reading) readCall(event gjson.Result) {
	fields := event.Map()
	input := fields["decided"].Get("0.input")
	call := CallLine{
		Time: fields["time"].Time(), Request: fields["request"].Str, Tool: fields["tool"].Str, Kind: input.Get("call.kind").Str,
		Summary: fields["summary"].Str, Outcome: fields["outcome"].Str, Error: fields["error"].Str,
		Paused: fields["paused"].Bool(), Agent: fields["agent"].Str, Worktree: r.nameOf(r.origin.Root),
	}
	// The call's own worktree comes first, and one that it went on to says more.
	if ids := input.Get("repository.worktrees").Array(); len(ids) > 0 {
		call.Worktree = r.nameOf(cmp.Or(r.roots[ids[len(ids)-1].Str], r.origin.Root))
	}
	if call.Outcome == policies.Allow.String() {
		r.readEffects(call, input.Get("effects"))
	} else {
		call.Rules = rulesOf(event, "deny", "ask")
	}
	if call.Outcome == policies.Ask.String() {
		r.effects[len(r.Calls)] = input.Get("effects")
	}
	r.waiting[keyOf(event)] = len(r.Calls)
	r.Calls = append(r.Calls, call)
}

// keyOf matches a result with its call. It does not use the request, which differs if the call has changed folder.
func keyOf(event gjson.Result) string {
	return cmp.Or(event.Get("call_id").Str, event.Get("tool").Str+" "+event.Get("summary").Str)
}

func (r *reading) readResult(event gjson.Result, unconfined bool) {
	i, found := r.waiting[keyOf(event)]
	if !found {
		return
	}
	call := &r.Calls[i]
	if call.Result, call.Unconfined = "ran", call.Unconfined || unconfined; event.Get("failed").Bool() {
		call.Result = "failed"
	}
	r.readEffects(*call, r.effects[i]) // a person has said yes
}

func (r *reading) readEffects(call CallLine, effects gjson.Result) {
	for _, host := range effects.Get("hosts").Array() {
		r.Hosts = append(r.Hosts, host.Str)
	}
	for _, name := range effects.Get("writes").Array() {
		if !places.IsAbs(name.Str) && !strings.HasPrefix(name.Str, "~") {
			r.named[call.Worktree] = append(r.named[call.Worktree], name.Str)
		}
	}
}

// claimChecks counts the checks since the session's last event as made while it ran. No hook runs a gate, so a check names no session.
func (r *reading) claimChecks() {
	for _, check := range r.unclaimed {
		r.Checks++
		for _, gate := range check.Get("result.gates").Array() {
			r.Gates[gate.Get("name").Str] = gate.Get("verdict").Str
		}
	}
	r.unclaimed = nil
}

// isChecking is true if the last call runs the gates, and has no result yet.
func (r *reading) isChecking() bool {
	if len(r.Calls) == 0 {
		return false
	}
	last := r.Calls[len(r.Calls)-1]
	return last.Outcome == policies.Allow.String() && last.Result == "" && strings.Contains(last.Summary, "uah gate check")
}

func rulesOf(event gjson.Result, lists ...string) (rules []string) {
	for _, list := range lists {
		for _, reason := range event.Get("decided.0.decision." + list).Array() {
			if rule := reason.Get("rule").Str; !slices.Contains(rules, rule) {
				rules = append(rules, rule)
			}
		}
	}
	return rules
}
