package tree

import (
	"context"

	"github.com/universal-agent-harness/uah/internal/diffs"
	"github.com/universal-agent-harness/uah/internal/own"
)

// EachPatch gives visit each span's patch and its [Source.PatchDigest], from one run of git.
func (r Repo) EachPatch(ctx context.Context, spans []diffs.Span, leaveOut []string, visit func(i int, patch []byte, digest string), _ own.Key) error {
	return diffs.Each(ctx, r.Root, spans, patchArgs(leaveOut), func(i int, patch []byte) { visit(i, patch, patchDigest(patch)) })
}
