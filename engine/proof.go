package engine

import (
	"context"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/engine/internal/proof"
	"github.com/universal-agent-harness/uah/gates"
	"github.com/universal-agent-harness/uah/policies"
)

type (
	// CheckOptions say how to check a worktree.
	CheckOptions = proof.CheckOptions
	// Proof is a check's result, and its place in the journal.
	Proof = proof.Proof
	// Signing says who signs a bundle, and where it goes.
	Signing = proof.Signing
	// Standing is how a claim's status compares with its proof.
	Standing = proof.Standing
	// Restatement asks for a claim to have another status.
	Restatement = proof.Restatement
)

func (w *Worktree) checker(ctx context.Context) proof.Checker {
	r := w.rooms()
	checker := proof.Checker{Home: r.home, Rules: r.rules}
	checker.Frozen, checker.Cycle = r.cycle.Frozen(ctx)
	checker.Since, checker.Found = r.sessions.Beginning(ctx)
	return checker
}

// Check runs the gates. With a base, the rules are the base's, so that a change
// cannot weaken its own gates; in a cycle, they are those that it froze.
// Where there is a goal or a journal, the result is recorded as a proof.
func (w *Worktree) Check(ctx context.Context, options CheckOptions) (*Proof, error) {
	checker := w.checker(ctx)
	if repo, found := checker.Home.Origin(); found {
		origin := &Worktree{Repo: repo}
		defer origin.Close()
		checker.Origin = new(origin.checker(ctx))
	}
	return checker.Check(ctx, options)
}

// BundleCheck runs the gates as [Worktree.Check] does, and writes the evidence
// whatever their verdict. When only the writing fails, it returns the proof with the error.
func (w *Worktree) BundleCheck(ctx context.Context, options CheckOptions, s Signing) (*Proof, error) {
	return w.checker(ctx).BundleCheck(ctx, options, s)
}

// Seal returns what a [Move] that closes a cycle needs to sign its bundle. The bundle
// goes into the cycle's archive, and a copy of it to s.File, if that is set.
func (w *Worktree) Seal(s Signing) func(ctx context.Context, id, file string) error {
	return proof.Seal(w.rooms().home, s)
}

// TryGate runs a gate that is not in the profile, under the worktree's policies. Nothing is recorded.
func (w *Worktree) TryGate(ctx context.Context, name string, gate cue.Gate) (*gates.Result, error) {
	return w.checker(ctx).TryGate(ctx, name, gate)
}

// AcceptSecrets writes each secrets gate's baseline afresh, so that it accepts the
// secrets that are in the worktree now. It returns the files' paths from the root.
func (w *Worktree) AcceptSecrets(ctx context.Context) ([]string, error) {
	return w.checker(ctx).AcceptSecrets(ctx, false)
}

// AcceptSecretsInHistory is [Worktree.AcceptSecrets], and accepts the secrets in the whole history too.
func (o ownWorktree) AcceptSecretsInHistory(ctx context.Context) ([]string, error) {
	return o.w.checker(ctx).AcceptSecrets(ctx, true)
}

// Restate records the decision and, if it allows, rewrites the claim's status in the register.
func (w *Worktree) Restate(ctx context.Context, change Restatement) (policies.Decision, error) {
	return w.checker(ctx).Restate(ctx, change)
}
