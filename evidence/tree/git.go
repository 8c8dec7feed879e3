package tree

import (
	"slices"

	"github.com/universal-agent-harness/uah/internal/git"
)

// Environ is the process's environment without the variables that would point
// git at another repository than the one it is run in.
func Environ() []string { return git.Environ() }

func (r Repo) git(env ...string) git.Git {
	if r.foreign != nil {
		env = slices.Concat(r.foreign.Env, env)
	}
	return git.Git{Root: r.Root, Env: env}
}
