// Package inputs works out which files a gate's plugin may read.
package inputs

import (
	"context"

	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/gates/internal/checkout"
)

// Input is one file for a plugin.
type Input struct {
	// Path names the file in findings. Without a Folder it is also where the file is, under the repository's root.
	Path string
	Role string
	// Commit is set for content from history.
	Commit string
	// Folder is an absolute path, set for a file outside the worktree. Name is the file's path under it.
	Folder, Name string
	// Spooled is set for content that is only the Size bytes at Offset of that file.
	Spooled      bool
	Offset, Size int64
}

// Source is what a gate's files are chosen from.
type Source struct {
	// Root is the worktree, and Dir the gate's folder under it: "" for the root.
	Root, Dir string
	// Files lists every tracked and unignored file of the repository, sorted by path.
	Files []tree.File
	// Checkout says which of them the disk lacks.
	Checkout *checkout.Checkout
	// Config is the gate's config.
	Config map[string]any
	// Scratch is the gate's own temporary folder.
	Scratch string
}

// Dependencies returns the lists of dependencies under the gate's folder, and their licence texts.
func Dependencies(ctx context.Context, source Source) ([]Input, error) {
	return gatherLicence(ctx, source)
}
