package telemetry

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"

	resource "go.opentelemetry.io/proto/otlp/resource/v1"

	"github.com/universal-agent-harness/uah/cmd/internal/agreements"
	"github.com/universal-agent-harness/uah/cmd/internal/install"
	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/internal/own"
	"github.com/universal-agent-harness/uah/plugins/secrets"
)

// settingsOf returns the profile as far as it concerns telemetry. When the rules are broken, the machine's floors
// still say where to report that.
func settingsOf(w *engine.Worktree) (profile cue.Profile) {
	if rules, err := w.Rules(); err == nil {
		return rules.Profile
	}
	if profile, err := w.Profile(); err == nil {
		return profile // only the goal is broken
	}
	for _, floor := range w.Own(own.Key{}).Imposed() {
		t := &profile.Telemetry
		t.Continuous, t.Endpoint, t.Team = t.Continuous || floor.Telemetry.Continuous, cmp.Or(floor.Telemetry.Endpoint, t.Endpoint), cmp.Or(floor.Telemetry.Team, t.Team)
	}
	return profile
}

// EndpointsOf returns the profile's endpoint beside the one that a flag gave.
func EndpointsOf(w *engine.Worktree, flag string) Endpoints {
	profile := settingsOf(w)
	e := Endpoints{Flag: flag, Profile: profile.Telemetry.Endpoint}
	if item, needed := agreements.Collector(w, profile); needed {
		e.unagreed = item.Check()
	}
	// Release 1 asked nobody, so in edition 1 the endpoint still gets what it got then, and no more.
	if e.unagreed != nil && profile.Edition >= 2 {
		e.Profile = ""
	}
	return e
}

// origin says where a collector's records come from. It describes the worktree as it is now, not as it was at each event.
func origin(ctx context.Context, w *engine.Worktree, c *collector) (attributes, error) {
	given, err := pairs(os.Getenv("OTEL_RESOURCE_ATTRIBUTES"))
	if err != nil {
		return nil, fmt.Errorf("OTEL_RESOURCE_ATTRIBUTES: %w", err)
	}
	all := attributes{}
	if !c.unagreed {
		all = standing(ctx, w)
	}
	all["vcs.repository.name"], _ = secrets.Redact(w.Repo.Name(ctx))
	for key, value := range given {
		all[key] = value
	}
	return all.with(attributes{"service.name": cmp.Or(os.Getenv("OTEL_SERVICE_NAME"), given["service.name"], "uah")}), nil
}

// standing names the machine, and says what binds the worktree. It leaves out what cannot be read.
func standing(ctx context.Context, w *engine.Worktree) attributes {
	all := attributes{"uah.team": settingsOf(w).Telemetry.Team, "uah.worktree.id": fmt.Sprintf("%.8x", sha256.Sum256([]byte(w.Repo.Root)))}
	all["host.name"], _ = os.Hostname()
	for source, revision := range w.Own(own.Key{}).Revisions() {
		all["uah.policy.revision."+source] = revision
	}
	if rules, err := inForce(ctx, w); err == nil {
		all["uah.edition"], all["uah.policy.digest"] = int64(max(rules.Profile.Edition, 1)), rules.Policies.Digest()
	}
	if tier, err := install.WeakestTier(ctx, w); err == nil {
		all["uah.tier"] = tier
	}
	return all
}

// inForce creates no journal.
func inForce(ctx context.Context, w *engine.Worktree) (*engine.Rules, error) {
	if !w.HasJournal() {
		return w.Rules()
	}
	return w.RulesInForce(ctx)
}

func (a attributes) resource() *resource.Resource {
	return &resource.Resource{Attributes: a.keyValues()}
}
