package launches

import (
	"cmp"
	"context"
	"net"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpproxy"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/engine/internal/effects"
	"github.com/universal-agent-harness/uah/engine/internal/effects/places"
	"github.com/universal-agent-harness/uah/engine/internal/home"
	"github.com/universal-agent-harness/uah/engine/internal/proxy"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/internal/launch"
	"github.com/universal-agent-harness/uah/policies"
)

// Hosts judges the hosts that one launch asks its proxy for.
type Hosts struct {
	Home     *home.Home
	Launch   *Launch
	Policies *policies.Set
	// Refused, if set, is told each host that is refused.
	Refused func(host string)
}

// Serve is the launch's proxy, until ctx ends. The user's own proxy is read from env.
func (h Hosts) Serve(ctx context.Context, listener net.Listener, env []string) {
	either := func(name string) string {
		return cmp.Or(launch.Getenv(env, name), launch.Getenv(env, strings.ToLower(name)))
	}
	upstream := httpproxy.Config{HTTPProxy: either("HTTP_PROXY"), HTTPSProxy: either("HTTPS_PROXY"), NoProxy: either("NO_PROXY")}
	(&proxy.Proxy{Judge: h.judge, Upstream: upstream}).Serve(ctx, listener)
}

// fetchInput is the tool policies' input for a call that only fetches from a host.
type fetchInput struct {
	Version     int               `json:"version"`
	Edition     int               `json:"edition"`
	Now         time.Time         `json:"now"`
	Call        map[string]string `json:"call"`
	Repository  map[string]string `json:"repository"`
	Permissions cue.Permissions   `json:"permissions"`
	Effects     effects.Effects   `json:"effects"`
	Guards      map[string]bool   `json:"guards,omitempty"`
	Session     map[string]any    `json:"session,omitempty"`
}

// judge puts a host to the rules that judge the agent's own fetches, and journals the answer before it is given.
func (h Hosts) judge(ctx context.Context, host string) (refusal string, err error) {
	analysis := effects.New(effects.Env{Places: &places.Map{}})
	analysis.Fetch("https://" + net.JoinHostPort(host, "443") + "/")
	now, planned := time.Now().UTC(), h.Launch.Planned
	input := fetchInput{
		Version: 1, Edition: planned.Input.Edition, Now: now.Truncate(time.Second),
		Call:        map[string]string{"runtime": h.Launch.Runtime, "tool": "proxy", "kind": "fetch"},
		Repository:  map[string]string{"name": filepath.Base(h.Home.Repo.Root), "branch": h.Home.Repo.Branch()},
		Permissions: planned.Input.Permissions, Effects: analysis.Effects(),
	}
	// With no list of hosts, the proxy is there because the command runs a script that may send anything.
	if call := planned.Input.Call; call != nil && call.Untrusted != nil && len(input.Permissions.Hosts.Allow) == 0 {
		input.Guards = map[string]bool{"untrusted": true}
		input.Session = map[string]any{"untrusted": call.Untrusted.Sources, "hosts": call.Untrusted.Hosts}
		input.Effects.Outside.Sources = nil
		for i := range input.Effects.Outside.Sends {
			input.Effects.Outside.Sends[i].Data = effects.SendsFile
		}
	}
	record, err := h.Policies.Decide(ctx, "tool", input)
	if err != nil {
		return "", err
	}
	decision := record.Decision
	event := journal.Host{Stamp: h.Launch.Stamp, Launch: h.Launch.Seq, Host: host}
	event.Time, event.Decided = now, []policies.Record{record}
	event.Allowed = decision.Outcome == policies.Allow || decision.Outcome == policies.Ask && slices.Contains(planned.Result.Hosts, host)
	if err := h.record(ctx, event); err != nil || event.Allowed {
		return "", err
	}
	if h.Refused != nil {
		h.Refused(host)
	}
	reason := slices.Concat(decision.Deny, decision.Ask)[0]
	return strings.TrimSuffix(reason.Message+" next: "+reason.Next, " next: "), nil
}

func (h Hosts) record(ctx context.Context, event journal.Host) error {
	if h.Launch.Seq == 0 {
		return nil
	}
	return h.Home.Update(ctx, journal.Crash, func(tx *journal.Tx) error {
		if err := tx.KeepRules(ctx, h.Policies.Digest(), h.Policies.Bytes()); err != nil {
			return err
		}
		_, err := tx.Append(ctx, journal.KindHost, h.Launch.Request, event)
		return err
	})
}

// RefusedHosts lists the hosts that a launch's proxy has refused so far.
func RefusedHosts(ctx context.Context, r journal.Reader, l *Launch) (denied []launch.Denial, err error) {
	for e, err := range r.Events(ctx, journal.Filter{Key: l.Request, Kinds: []string{journal.KindHost}, After: l.Seq}) {
		var host journal.Host
		if err == nil {
			err = e.Decode(&host)
		}
		if err != nil {
			return nil, err
		}
		if host.Launch == l.Seq && !host.Allowed {
			denied = append(denied, launch.Denial{Access: "host", Target: host.Host})
		}
	}
	return denied, nil
}
