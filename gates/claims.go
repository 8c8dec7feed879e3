package gates

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/evidence"
	"github.com/universal-agent-harness/uah/evidence/sign"
	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/gates/internal/inputs"
)

// proof is a gate's result or a bundle, as a claim may rest on it.
type proof struct {
	Passed bool `json:"passed"`
	// Measured is false for results that this uah only read.
	Measured bool `json:"measured"`
	// Present is false when the code has changed since.
	Present bool               `json:"present"`
	AgeDays int                `json:"age_days"`
	Metrics map[string]float64 `json:"metrics,omitempty"`
	Why     string             `json:"why,omitempty"`
	// Tests says of each test that a claim names, and that the gate saw, whether it passed.
	Tests map[string]bool `json:"tests,omitempty"`
}

// register reads the register of claims, which is empty if there is none.
func (a *attempt) register() (file string, register cue.Register, err error) {
	if file, err = cue.Find(a.Rules.Files, "claims"); err != nil || file == "" {
		return "", cue.Register{Claims: map[string]cue.Claim{}}, err
	}
	register, err = cue.LoadRegister(a.Rules.Files, file, a.Profile)
	return file, register, err
}

// askForClaimedTests has a gate of tests say what became of each test that a claim on that gate names.
func (a *attempt) askForClaimedTests() {
	_, register, _ := a.register() // The claims gate reports a register that cannot be read.
	var names []string
	for _, claim := range register.Claims {
		if slices.Contains(claim.Gates, a.gate.profileName) || slices.Contains(claim.Gates, a.gate.name) {
			names = append(names, claim.Tests...)
		}
	}
	if len(names) == 0 {
		return
	}
	slices.Sort(names)
	config := map[string]any{"claimed": slices.Compact(names)}
	maps.Copy(config, a.gate.Config)
	a.gate.Config = config
}

// gatherClaims adds the register and its proofs to the gate's config, and returns the docs.
func (a *attempt) gatherClaims(ctx context.Context) ([]inputs.Input, error) {
	file, register, err := a.register()
	if err != nil {
		return nil, err
	}
	results, err := a.gateProofs()
	if err != nil {
		return nil, err
	}
	docs, exclude := configGlobs(a.gate.Gate, "docs"), excluded(a.gate.Gate)
	bundles := map[string]proof{}
	for id, claim := range register.Claims {
		if claim.Bundle != nil {
			bundles[id] = a.bundleProof(ctx, claim.Bundle.File, claim.Bundle.Key, append(cue.Globs{file, claim.Bundle.File}, docs...))
		}
	}
	config := maps.Clone(a.gate.Config)
	encoded, err := json.Marshal(map[string]any{"claims": register.Claims, "max_age_days": register.MaxAgeDays, "results": results, "bundles": bundles})
	if err = errors.Join(err, json.Unmarshal(encoded, &config)); err != nil {
		return nil, err
	}
	a.gate.Config, a.facts.Config = config, a.redactMap(config)
	var files []inputs.Input
	for _, f := range a.snapshot.Files {
		if f.Regular() && !f.Sparse && docs.Match(f.Path) {
			files = append(files, inputs.Input{Path: f.Path, Role: "docs"})
		}
	}
	source := a.source
	source.Files = slices.DeleteFunc(slices.Clone(source.Files), func(f tree.File) bool { return exclude.Match(f.Path) })
	held, err := source.Held(ctx, "docs", docs)
	if err != nil {
		return nil, gateErrorf("not-checked-out", "%v", err)
	}
	return a.fill(ctx, slices.DeleteFunc(append(files, held...), func(file inputs.Input) bool { return exclude.Match(file.Path) }))
}

// gateProofs takes each gate's result from this check or, for one that was left out, from the newest earlier check that has it.
func (a *attempt) gateProofs() (map[string]proof, error) {
	proofs := map[string]proof{}
	add := func(result *Result, at time.Time, present bool) {
		for _, gate := range result.Gates {
			for _, name := range []string{gate.Name, gate.Of} {
				if _, known := proofs[name]; !known && name != "" {
					proofs[name] = proofOf(result, name, present, a.daysSince(at))
				}
			}
		}
	}
	add(&Result{Gates: a.awaited}, a.now, true)
	if a.Earlier == nil || len(a.result.Omitted) == 0 {
		return proofs, nil
	}
	return proofs, a.Earlier(func(result *Result, at time.Time) {
		if !result.Staged {
			add(result, at, result.Covers(a.snapshot.ID))
		}
	})
}

func (c *check) daysSince(at time.Time) int { return int(c.now.Sub(at).Hours() / 24) }

func proofOf(result *Result, name string, present bool, age int) proof {
	parts := slices.DeleteFunc(slices.Clone(result.Gates), func(g Gate) bool { return g.Name != name && g.Of != name })
	p := proof{Present: present, AgeDays: age}
	p.Passed = !slices.ContainsFunc(parts, func(g Gate) bool { return g.Verdict != Pass })
	p.Measured = !slices.ContainsFunc(parts, func(g Gate) bool { return g.Evidence != measured })
	// Suites are never merged, so a gate with several workspaces has no metrics of its own.
	if len(parts) == 1 && present {
		p.Metrics = parts[0].Metrics
	}
	if present {
		p.Tests = claimedTests(parts)
	}
	return p
}

// claimedTests joins what each workspace of a gate saw. A name that several tests share has passed only if all did.
func claimedTests(parts []Gate) map[string]bool {
	tests := map[string]bool{}
	for _, part := range parts {
		seen, _ := part.Details["claimed"].(map[string]any)
		for name, passed := range seen {
			before, known := tests[name]
			tests[name] = passed == true && (before || !known)
		}
	}
	return tests
}

// bundleProof counts a bundle as being for the present code when only the ignored files differ,
// or else writing its result into the register and the docs would outdate it.
func (a *attempt) bundleProof(ctx context.Context, file, keyFile string, ignored cue.Globs) proof {
	text, err := fs.ReadFile(a.Rules.Files, path.Clean(keyFile))
	if err != nil {
		return proof{Why: "its key cannot be read: " + keyFile}
	}
	key, err := sign.ParsePublicKey(string(text))
	if err != nil {
		return proof{Why: err.Error()}
	}
	verifier, err := evidence.NewVerifier(evidence.Options{Trust: sign.Trust{Keys: []sign.TrustedKey{{Key: key}}}})
	if err != nil {
		return proof{Why: err.Error()}
	}
	report, err := verifier.Verify(ctx, filepath.Join(a.repo.Root, file))
	if err != nil {
		return proof{Why: err.Error()}
	}
	if !report.Passed {
		return proof{Why: "it is " + report.Verdict()}
	}
	source := report.Statement.Source
	p := proof{Passed: true, Measured: true, Present: source.Tree == a.snapshot.ID, AgeDays: a.daysSince(report.Statement.Time)}
	if p.Present || source.Commit == "" {
		return p
	}
	if match, err := a.repo.Match(ctx, source.Commit, source); err == nil && match.Kind == "exact tree" {
		changes, err := a.snapshot.Changes(ctx, source.Commit)
		p.Present = err == nil && !slices.ContainsFunc(changes, func(change tree.Change) bool { return !ignored.Match(change.Path) })
	}
	return p
}
