package main

import (
	"errors"
	"fmt"
	"regexp"
	"runtime/debug"
	"time"

	"github.com/universal-agent-harness/uah/evidence"
	"github.com/universal-agent-harness/uah/evidence/sign"
	"github.com/universal-agent-harness/uah/evidence/tree"
)

// trustFlags are embedded by each command that reads a bundle.
type trustFlags struct {
	Key   []string `group:"Whom to trust:" sep:"none" placeholder:"KEY" help:"A public key: a file, env://VARIABLE or a KMS URI. Repeatable."`
	Trust []string `group:"Whom to trust:" sep:"none" placeholder:"FILE" help:"A list of keys, with their owners and dates."`

	CertificateIdentity       string `group:"Whom to trust:" xor:"identity" placeholder:"NAME" help:"The identity of a keyless signature."`
	CertificateIdentityRegexp string `group:"Whom to trust:" xor:"identity" placeholder:"REGEXP" help:"Or a pattern that matches the whole of it."`
	CertificateOIDCIssuer     string `group:"Whom to trust:" name:"certificate-oidc-issuer" placeholder:"URL" help:"Who vouches for that identity."`
	TrustedRoot               string `group:"Whom to trust:" placeholder:"FILE" help:"Sigstore's trusted_root.json, for keyless signatures and timestamps."`
}

// demandFlags are what a bundle must meet beyond being authentic.
type demandFlags struct {
	Replay        bool          `group:"What to demand:" help:"Make every recorded decision again, under the bundled policies."`
	ReplayTimeout time.Duration `group:"What to demand:" placeholder:"10m" help:"Give up on a replay after this long."`
	Commit        string        `group:"What to demand:" placeholder:"REF" help:"The evidence must be for REF's tree, or for the same patch."`
	Policy        []string      `group:"What to demand:" sep:"none" placeholder:"FILE" help:"Your own demands, in package uah.evidence. Repeatable."`
	Tier          given         `group:"What to demand:" placeholder:"TIER" help:"Every command must have run confined at this tier or above: runtime, basic or full."`
	AllowPartial  bool          `group:"What to demand:" help:"Accept a check that left some gates out."`
}

func (f trustFlags) keyless() bool {
	return f.CertificateIdentity+f.CertificateIdentityRegexp+f.CertificateOIDCIssuer != ""
}

func (f trustFlags) empty() bool { return len(f.Key)+len(f.Trust) == 0 && !f.keyless() }

// options returns whom to trust, with no demands.
func (f trustFlags) options(in *invocation) (options evidence.Options, err error) {
	// Little stays alive while a bundle streams by, so by default the collector would run all the time.
	debug.SetGCPercent(1000)
	debug.SetMemoryLimit(200 << 20)
	if options.Trust, err = f.trust(in); err != nil {
		return options, err
	}
	for _, file := range f.Trust {
		if err := options.AddTrust(in.ctx, file); err != nil {
			return options, err
		}
	}
	return options, nil
}

func (f trustFlags) verifier(in *invocation, demands demandFlags) (*evidence.Verifier, error) {
	options, err := f.options(in)
	if err != nil {
		return nil, err
	}
	options.Policies, options.AllowPartial, options.Tier = demands.Policy, demands.AllowPartial, string(demands.Tier)
	options.Replay, options.ReplayTime, options.Commit = demands.Replay, demands.ReplayTimeout, demands.Commit
	if demands.Commit != "" {
		if options.Repo, err = tree.Find("."); err != nil {
			return nil, fmt.Errorf("--commit needs a clone to look in: %w", err)
		}
	}
	return evidence.NewVerifier(options)
}

func (f trustFlags) trust(in *invocation) (trust sign.Trust, err error) {
	trust = sign.Trust{Identity: f.CertificateIdentity, IdentityPattern: f.CertificateIdentityRegexp, Issuer: f.CertificateOIDCIssuer}
	if f.keyless() && (trust.Identity+trust.IdentityPattern == "" || trust.Issuer == "" || f.TrustedRoot == "") {
		return trust, errors.New("a keyless signature needs all of --certificate-identity, --certificate-oidc-issuer and --trusted-root\n" +
			"next: for Sigstore's public instance: cosign trusted-root create --with-default-services --out trusted_root.json")
	}
	if _, err := regexp.Compile(trust.IdentityPattern); err != nil {
		return trust, fmt.Errorf("--certificate-identity-regexp: %w", err)
	}
	for _, ref := range f.Key {
		key, err := sign.ReadPublicKey(in.ctx, ref)
		if err != nil {
			return trust, err
		}
		trust.Keys = append(trust.Keys, sign.TrustedKey{Key: key})
	}
	if f.TrustedRoot != "" {
		trust.Root, err = sign.ReadRoot(f.TrustedRoot)
	}
	return trust, err
}
