package evidence

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/universal-agent-harness/uah/evidence/internal/archive"
	"github.com/universal-agent-harness/uah/evidence/internal/bundle"
	"github.com/universal-agent-harness/uah/evidence/internal/replay"
	"github.com/universal-agent-harness/uah/evidence/internal/report"
	"github.com/universal-agent-harness/uah/evidence/sign"
	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/internal/cijob"
	"github.com/universal-agent-harness/uah/internal/own"
	"github.com/universal-agent-harness/uah/policies"
)

// defaultReplayTime is many times what the largest bundle takes.
const defaultReplayTime = 10 * time.Minute

// Options say whom to believe, and what to demand.
type Options struct {
	// Trust is who may sign a bundle. With nobody, signatures are not checked, and nothing is authentic.
	Trust sign.Trust
	// Approvers, if there are any, are the only keys whose approvals count.
	Approvers []sign.TrustedKey
	// Policies are Rego files, or folders of them, whose package uah.evidence adds demands.
	Policies []string
	// AllowPartial accepts a check that left some of the profile's gates out.
	AllowPartial bool
	// Tier, if set, is the weakest at which a command may have run: "runtime", "basic" or "full".
	Tier string
	// Replay makes every recorded decision again, within ReplayTime, which is ten minutes if zero.
	Replay     bool
	ReplayTime time.Duration
	// Commit, if set, is a ref in Repo that the evidence must be for.
	Commit string
	Repo   tree.Repo
}

// Verifier judges bundles. It is safe for concurrent use.
type Verifier struct {
	options  Options
	policies *policies.Set
}

// NewVerifier reads the options' policies.
func NewVerifier(options Options) (*Verifier, error) {
	if !slices.Contains([]string{"", "none", "runtime", "basic", "full"}, options.Tier) {
		return nil, fmt.Errorf("%q is not a tier: use runtime, basic or full", options.Tier)
	}
	policies.Warm(subject) // Reading a usual bundle takes about as long.
	set, err := readPolicies(options.Policies)
	if err != nil {
		return nil, err
	}
	return &Verifier{options, set}, nil
}

// Verify judges the bundle in file. A bundle that is forged or damaged gives a
// report that says so; the error is for one that could not be judged.
func (v *Verifier) Verify(ctx context.Context, file string) (*Report, error) {
	r, err := v.verify(ctx, file)
	if err != nil {
		return nil, fmt.Errorf("verify %s: %w", file, err)
	}
	return r, nil
}

func (v *Verifier) verify(ctx context.Context, file string) (*Report, error) {
	in, err := openBundle(file)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	sum := sha256.New()
	b, err := bundle.Read(io.TeeReader(interruptible{ctx, in}, sum))
	if err != nil {
		// A changed byte can look like a newer version, so that too must be signed.
		if forged := v.signedAtAnyTime(b.Attestation); forged != nil {
			b.Faults, err = []archive.Fault{{Member: bundle.AttestationFile, Message: forged.Error()}}, nil
		}
	}
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	r := &Report{
		Version: report.Version, File: file, Signature: report.Unchecked, Statement: b.Predicate, Contents: b.Contents,
		Faults: append([]archive.Fault{}, b.Faults...), Reasons: []policies.Reason{}, Warnings: []policies.Reason{}, Approvals: []report.Approval{},
	}
	if b.Attestation != nil {
		r.SHA256 = fmt.Sprintf("%x", sum.Sum(nil))
		v.checkSignature(b, r)
	}
	if len(r.Faults) > 0 {
		// What a forged bundle says of itself must not reach a reader who forgets to look at the verdict.
		r.Statement = nil
		r.Forget()
		return r, nil
	}
	r.Authentic = r.Signature == report.Verified
	var certified cijob.Job
	if r.Authentic {
		certified = b.Attestation.Job(own.Key{})
	}
	r.CI = report.JoinCI(b.Predicate.CI, certified)
	r.Approvals = report.Approvals(b.Contents, v.options.Approvers)
	r.Confinement = b.Story.Commands.Confinement()
	r.Hooks = report.SeenByHooks(b.Contents)
	if v.options.Commit != "" {
		match, err := v.options.Repo.Match(ctx, v.options.Commit, b.Predicate.Source)
		if err != nil {
			return nil, err
		}
		r.Commit = &match
	}
	if v.options.Replay && r.Authentic {
		if r.Replay, err = v.replay(ctx, b, in); err != nil {
			return nil, fmt.Errorf("replay: %w", err)
		}
	}
	return r, v.judge(ctx, r)
}

func openBundle(file string) (*os.File, error) {
	if info, err := os.Stat(file); err == nil && info.IsDir() {
		return nil, errors.New("it is a folder, and a bundle is a .tar.gz file")
	}
	in, err := os.Open(file)
	if err != nil {
		return nil, errors.Unwrap(err) // the caller names the file
	}
	return in, nil
}

func (v *Verifier) checkSignature(b *bundle.Bundle, r *Report) {
	r.Signer = b.Attestation.Claimed
	if !v.checksSignatures() || b.Predicate == nil {
		return
	}
	signer, err := b.Attestation.Verify(v.options.Trust, b.Predicate.Time)
	if err != nil {
		// What an untrusted statement says of the members is not worth listing first.
		r.Signature, r.Faults = report.Rejected, slices.Insert(r.Faults, 0, archive.Fault{Member: bundle.AttestationFile, Message: err.Error()})
		return
	}
	r.Signature, r.Signer = report.Verified, signer
}

func (v *Verifier) checksSignatures() bool {
	return len(v.options.Trust.Keys)+len(v.options.Approvers) > 0 || v.options.Trust.Issuer != ""
}

// signedAtAnyTime is for a statement whose time cannot be read.
func (v *Verifier) signedAtAnyTime(attestation *sign.Attestation) error {
	if !v.checksSignatures() {
		return nil
	}
	trust := v.options.Trust
	trust.Keys = nil
	for _, dated := range v.options.Trust.Keys {
		trust.Keys = append(trust.Keys, sign.TrustedKey{Key: dated.Key})
	}
	_, err := attestation.Verify(trust, time.Time{})
	return err
}

func (v *Verifier) replay(ctx context.Context, b *bundle.Bundle, in io.ReadSeeker) (*replay.Result, error) {
	if _, err := in.Seek(0, io.SeekStart); err != nil {
		return nil, errors.New("the bundle must be a file, since it is read twice")
	}
	limit := cmp.Or(v.options.ReplayTime, defaultReplayTime)
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("it did not end within %s", limit))
	defer cancel()
	return replay.Run(ctx, b, in)
}

// interruptible lets Ctrl-C end the reading of a long archive.
type interruptible struct {
	ctx context.Context
	io.Reader
}

func (i interruptible) Read(p []byte) (int, error) {
	if err := i.ctx.Err(); err != nil {
		return 0, err
	}
	return i.Reader.Read(p)
}
