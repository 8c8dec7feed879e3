package main

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/universal-agent-harness/uah/cmd/internal/term"
	"github.com/universal-agent-harness/uah/evidence/sign"
	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/internal/git"
	"github.com/universal-agent-harness/uah/internal/review"
)

func init() {
	register("review", forTeams, "Sign that you have reviewed this branch's change.", &reviewCmd{})
}

type reviewCmd struct {
	Base string `placeholder:"REF" help:"The branch that the change will be merged into. The default is the main branch."`
	Key  string `env:"UAH_APPROVAL_KEY" placeholder:"KEY" help:"A cosign or SSH key, env://VARIABLE or a KMS URI. The default is your enrolled key."`
	Yes  bool   `short:"y" help:"Do not ask before signing."`
}

func (reviewCmd) Help() string {
	return `It adds an empty commit that holds your signature: push it with the branch. The review is of the committed change.
It survives a rebase or a squash, and lapses with any later edit. The key must have a passphrase or be in ssh-agent.

Example:

  uah review --base origin/main`
}

func (c reviewCmd) Run(in *invocation) error {
	repo, err := tree.Find(".")
	if err != nil {
		return err
	}
	r, err := c.describe(in, repo)
	if err != nil {
		return err
	}
	// A key in ssh-agent signs without a word, so the question is put here.
	if in.prompt() != nil && !c.Yes {
		answer, _ := in.answer("Have you reviewed this change, and do you approve of it? [y/N] ") // Ctrl-C is no answer
		if !slices.Contains([]string{"y", "yes"}, strings.ToLower(answer)) {
			return term.Refusal{What: "nothing was signed"}
		}
	}
	key, err := c.key(in)
	if err != nil {
		return err
	}
	if r.Signature, err = key.Sign(in.ctx, r.Message()); err != nil {
		return err
	}
	// With --only, whatever is staged stays out of the commit.
	commit := git.AsUser(in.ctx, repo.Root, "commit", "--quiet", "--allow-empty", "--only", "-m", "Record a signed review", "-m", r.Line())
	if out, err := commit.CombinedOutput(); err != nil {
		return fmt.Errorf("git commit: %s\nnext: end the message of an empty commit of your own with: %s", strings.TrimSpace(string(out)), r.Line())
	}
	in.out.Printf("Signed with %s, in an empty commit.\nnext: git push\n", key.Public.Fingerprint())
	return nil
}

// describe shows the change, and returns the review that is to be signed.
func (c reviewCmd) describe(in *invocation, repo tree.Repo) (r review.Review, err error) {
	ref := c.Base
	if ref == "" {
		if ref, err = repo.Upstream(in.ctx); ref == "" {
			return r, errors.Join(err, errors.New("name the branch that the change will be merged into, with --base"))
		}
	}
	if r.Base, err = repo.MergeBase(in.ctx, ref); err != nil {
		return r, err
	}
	head, err := repo.Head(in.ctx)
	if err != nil {
		return r, err
	}
	source, err := repo.Source(in.ctx, r.Base, head)
	if err != nil {
		return r, err
	}
	if source.PatchDigest == "" {
		return r, fmt.Errorf("no committed change lies between %s and HEAD, so there is nothing to review", ref)
	}
	g := git.Git{Root: repo.Root}
	count, err := g.Line(in.ctx, "rev-list", "--count", "--no-merges", r.Base+".."+head)
	if err != nil {
		return r, err
	}
	r.Commits, _ = strconv.Atoi(count) // git printed a number
	r.Patch, r.Time = source.PatchDigest, time.Now()
	files, err := g.Run(in.ctx, nil, "diff-tree", "-r", "--stat", r.Base, head)
	in.out.Printf("The change from %s (%.12s) to %.12s:\n%s", ref, r.Base, head, term.Lines(files))
	return r, err
}

func (c reviewCmd) key(in *invocation) (*sign.Key, error) {
	w, err := in.worktree()
	if err != nil {
		return nil, err
	}
	approvers, err := w.Approvers(in.ctx)
	if err != nil {
		return nil, err
	}
	key, err := in.person().Key(in.ctx, c.Key, approvers)
	if err == nil && !key.Protected {
		return nil, term.Refusal{What: "that key has no passphrase, so any program of yours could review with it", Next: "uah approve --enrol"}
	}
	return key, err
}
