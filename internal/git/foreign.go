package git

import (
	"context"
	"fmt"
	"strings"
)

// Offline is the variable that keeps git from fetching a missing object, which would run whatever the configuration names.
const Offline = "GIT_ALLOW_PROTOCOL=none"

// Foreign returns git for a repository whose configuration a confined command may have written, such as one inside the worktree.
// It fetches nothing and runs no filter.
func Foreign(ctx context.Context, root string) (Git, error) {
	g := Git{Root: root, Env: []string{Offline}}
	out, err := g.Run(ctx, nil, "config", "--list", "--name-only", "-z")
	count := 0
	for _, key := range Records(out) {
		if strings.HasPrefix(key, "filter.") {
			g.Env = append(g.Env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", count, key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=", count))
			count++
		}
	}
	if count > 0 {
		g.Env = append(g.Env, fmt.Sprint("GIT_CONFIG_COUNT=", count))
	}
	return g, err
}
