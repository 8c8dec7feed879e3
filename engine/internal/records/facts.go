package records

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"github.com/universal-agent-harness/uah/engine/internal/home"
	"github.com/universal-agent-harness/uah/engine/internal/session"
	"github.com/universal-agent-harness/uah/engine/internal/undo"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/internal/own"
	"github.com/universal-agent-harness/uah/internal/provenance"
	"github.com/universal-agent-harness/uah/policies"
)

// tiers are the ways of confining a command, weakest first.
var tiers = []string{"none", "runtime", "basic", "full"}

// facts reads what the journal says of the sessions that worked in one worktree.
type facts struct {
	// homes are the worktree's own, and that of the one where its session began.
	homes []*home.Home
	// wrote holds the requests of the calls that changed a file.
	wrote    map[string]bool
	sessions map[undo.Session]provenance.Record
}

func newFacts(repo tree.Repo, writes map[undo.Path][]undo.Written) *facts {
	f := &facts{homes: []*home.Home{home.New(repo)}, wrote: map[string]bool{}, sessions: map[undo.Session]provenance.Record{}}
	if origin, found := f.homes[0].Origin(); found {
		f.homes = append(f.homes, home.New(origin))
	}
	f.homes = slices.DeleteFunc(f.homes, func(h *home.Home) bool { return !h.HasJournal() })
	for _, list := range writes {
		for _, w := range list {
			f.wrote[w.Point.Request] = true
		}
	}
	return f
}

func (f *facts) close() {
	for _, h := range f.homes {
		_ = h.Close() // it was only read
	}
}

// record returns all of a session's record for a commit but its files.
func (f *facts) record(ctx context.Context, of undo.Session, commit provenance.Commit) (record provenance.Record, err error) {
	record, known := f.sessions[of]
	if !known {
		if record, err = f.session(ctx, of); err != nil {
			return record, err
		}
		f.sessions[of] = record
	}
	record.Commit, record.Tree, record.Time = commit.ID, commit.Tree, time.Now().UTC().Truncate(time.Second)
	record.Gates, err = f.verdict(ctx, commit.Tree)
	return record, err
}

// verdict is that of the last check of a tree. A pass that left gates out is "partial".
func (f *facts) verdict(ctx context.Context, treeID string) (string, error) {
	for _, h := range f.homes {
		j, err := h.Journal(ctx)
		if err != nil {
			return "", err
		}
		for e, err := range j.Events(ctx, journal.Filter{Kinds: []string{journal.KindProof}, Key: treeID, Newest: true}) {
			result := gjson.GetBytes(e.Payload, "result")
			switch verdict := result.Get("verdict").Str; {
			case err != nil:
				return "", err
			case verdict == "pass" && len(result.Get("omitted").Array()) > 0 && !result.Get("staged").Bool():
				return "partial", nil
			case verdict != "" && !result.Get("staged").Bool():
				return verdict, nil
			}
		}
	}
	return "unchecked", nil
}

func (f *facts) session(ctx context.Context, of undo.Session) (provenance.Record, error) {
	t := tally{wrote: f.wrote, unlaunched: map[int64]*command{}, awaited: map[string]*command{}}
	t.Runtime, t.Session = of.Runtime, of.ID
	var expected int64
	for _, h := range f.homes {
		j, err := h.Journal(ctx)
		if err != nil {
			return t.Record, err
		}
		summary, err := session.Read(ctx, j.Reader, session.Caller{Runtime: of.Runtime, Session: of.ID}, time.Now())
		if err != nil {
			return t.Record, err
		}
		if expected = summary.Calls; expected > 0 {
			t.Model = summary.Model
			if err := t.read(ctx, j.Reader, summary.After); err != nil {
				return t.Record, err
			}
			break
		}
	}
	if expected == 0 || t.calls < expected {
		t.ran(tiers[0]) // the journal has lost some of its calls, and nothing shows that those were confined
	}
	t.Tier = cmp.Or(t.Tier, tiers[0])
	return t.Record, nil
}

// tally adds up a session's events.
type tally struct {
	provenance.Record
	wrote map[string]bool
	calls int64
	// unlaunched holds the commands that have no launch, by their events, and awaited the calls that have no result.
	unlaunched map[int64]*command
	awaited    map[string]*command
}

type command struct{ asked, ran bool }

func (t *tally) read(ctx context.Context, r journal.Reader, after int64) error {
	head, err := r.Head(ctx)
	if err != nil {
		return err
	}
	t.Journal = provenance.Head(head)
	kinds := []string{journal.KindCall, journal.KindResult, journal.KindLaunch, journal.KindUnconfined}
	for e, err := range r.Events(ctx, journal.Filter{Kinds: kinds, After: after}) {
		if err != nil {
			return err
		}
		t.take(e, gjson.ParseBytes(e.Payload))
	}
	for _, c := range t.unlaunched {
		if c.ran {
			t.ran(tiers[0])
		}
	}
	return nil
}

func (t *tally) take(e journal.Event, event gjson.Result) {
	own := event.Get("session").Str == t.Session
	key := cmp.Or(event.Get("call_id").Str, event.Get("tool").Str+" "+event.Get("summary").Str)
	switch purpose, call := event.Get("for").Str, event.Get("call").Int(); {
	case e.Kind == journal.KindLaunch && purpose == "call" && (own || t.unlaunched[call] != nil):
		delete(t.unlaunched, call)
		t.ran(event.Get("tier").Str)
	case !own:
	case e.Kind == journal.KindLaunch && (purpose == "program" || purpose == "agent"):
		t.weaken(event.Get("tier").Str)
	case e.Kind == journal.KindCall:
		t.awaited[key] = t.takeCall(e.Seq, event)
	case e.Kind == journal.KindUnconfined:
		t.weaken(tiers[0])
	case e.Kind == journal.KindResult && t.awaited[key] != nil:
		if t.awaited[key].ran = true; t.awaited[key].asked {
			t.Approved++
		}
		delete(t.awaited, key)
	}
}

// takeCall returns nil for a call that was blocked.
func (t *tally) takeCall(seq int64, event gjson.Result) *command {
	t.calls++
	outcome, input := event.Get("outcome").Str, event.Get("decided.0.input")
	unenforced := event.Get("paused").Bool() || event.Get("observed").Bool()
	if outcome == policies.Deny.String() && !unenforced {
		t.Refused++
		return nil
	}
	approved := event.Get("approval").Str != ""
	if approved {
		t.Approved++
	}
	c := &command{asked: outcome == policies.Ask.String() && !approved && !unenforced}
	// One that is to be confined may not have started yet. A call that was not judged is of no known kind.
	c.ran = t.wrote[event.Get("request").Str] || !c.asked && !input.Get("confinement").Exists()
	if kind := input.Get("call.kind").Str; (kind == "shell" || kind == "code" || !input.Exists()) && event.Get("via").Str != own.ViaTools {
		t.unlaunched[seq] = c
	}
	return c
}

func (t *tally) ran(tier string) {
	t.Commands++
	t.weaken(tier)
}

func (t *tally) weaken(tier string) {
	if rank := max(slices.Index(tiers, tier), 0); t.Tier == "" || rank < slices.Index(tiers, t.Tier) {
		t.Tier = tiers[rank]
	}
}
