package install

import (
	"context"
	"slices"

	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/internal/confine"
)

// WeakestTier returns the lowest tier that any installed runtime's commands get, or with none installed, that of uah's own launcher.
func WeakestTier(ctx context.Context, w *engine.Worktree) (string, error) {
	p, err := open(ctx, w)
	if err != nil {
		return "", err
	}
	if p.profile, err = w.Profile(); err != nil || !p.profile.Confines() {
		return noTier, err
	}
	launcher := string(confine.Available())
	var tiers []string
	for _, r := range p.runtimes {
		tier, _ := p.checkHolding(r, launcher)
		tiers = append(tiers, tier)
	}
	for _, tier := range []string{noTier, RuntimeTier, string(confine.Basic)} {
		if slices.Contains(tiers, tier) {
			return tier, nil
		}
	}
	return launcher, nil
}

// Hooked names the runtimes that "uah init" set up, and those of them that would not run their hook. It sends no probe.
func Hooked(ctx context.Context, w *engine.Worktree) (installed, broken []string, err error) {
	p, err := open(ctx, w)
	if err != nil {
		return nil, nil, err
	}
	p.readProfile()
	for _, r := range p.runtimes {
		installed = append(installed, r.Name)
		_, unguarded := r.Setup.Guard(p.forSetup())
		if unguarded != nil || !healthy(append(p.obstacles(ctx, r), checkBinary(""))) {
			broken = append(broken, r.Name)
		}
	}
	return installed, broken, nil
}
