package tree

import (
	"context"
	"path/filepath"
	"strings"
)

// HooksDir returns the absolute folder where git looks for this worktree's hooks.
func (r Repo) HooksDir(ctx context.Context) (string, error) {
	values, err := r.git().Lookup(ctx, "config", "--show-scope", "--type=path", "--get-all", "core.hooksPath")
	dir := filepath.Join(r.CommonDir, "hooks")
	for line := range strings.Lines(values) {
		// The command line's value is this package's own, which turns hooks off.
		if scope, value, _ := strings.Cut(strings.TrimRight(line, "\r\n"), "\t"); scope != "command" {
			if dir = filepath.Clean(value); !filepath.IsAbs(dir) {
				dir = r.path(value)
			}
		}
	}
	return dir, err
}
