package harness

import (
	"context"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/universal-agent-harness/uah/evidence/sign"
	"github.com/universal-agent-harness/uah/internal/provenance"
)

func init() { commands["record"] = record }

// record signs a record of HEAD with a chosen key and tier, which a real session gives only on a kernel that has that tier.
func record(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, !negated && len(args) == 2, "record KEY TIER")
	ctx, root := context.Background(), ts.MkAbs(".")
	key, err := sign.Open(ctx, ts.MkAbs(args[0]), nil)
	ts.Check(err)
	head, err := provenance.List(ctx, root, []string{"--max-count=1"}, "HEAD")
	ts.Check(err)
	line, err := SealRecord(head[0], key, args[1])
	ts.Check(err)
	ts.Check(provenance.Append(ctx, root, map[string][][]byte{head[0].ID: {line}}))
}

// SealRecord signs a record that credits one session with each file of a commit.
func SealRecord(commit provenance.Commit, key *sign.Key, tier string) ([]byte, error) {
	return provenance.Seal(provenance.Record{
		Commit: commit.ID, Tree: commit.Tree, Time: time.Now().UTC(), Files: commit.Changes,
		Runtime: "claude", Session: commit.ID[:8], Tier: tier, Commands: 1, Gates: "unchecked",
	}, key.Public.Fingerprint(), func(message []byte) ([]byte, error) { return key.Sign(context.Background(), message) })
}
