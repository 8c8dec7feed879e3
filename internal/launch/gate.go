// Package launch is what the engine, the gates and uah-hook say to each other about a confined command.
// It imports neither net nor crypto, which would slow uah-hook's start.
package launch

import (
	"context"
	"os"
)

// A Confiner runs a gate's command to its end, under the plan for gates.
// The end of ctx ends the command and all that it started.
type Confiner func(ctx context.Context, command Command) (Outcome, error)

// Command is a gate's command.
type Command struct {
	Args []string
	// Env is the whole environment, before secrets are scrubbed. Keep names the variables that the gate itself sets.
	Env, Keep      []string
	Dir            string
	Stdout, Stderr *os.File
	// Copy, if set, is the root of a scratch copy that stands for the worktree.
	Copy string
	// Write lists more folders that the command may change, such as those for its reports.
	Write []string
	// Hide lists more files that it may not read, unless the profile grants them.
	Hide []string
}

// A Previewer says what a gate's command would be held to in the real worktree. It records nothing.
type Previewer func(ctx context.Context) (Preview, error)

// Preview is the part of a plan that decides whether commands get a scratch copy, and what is in it.
type Preview struct {
	Tier string
	// ReadOnly includes the protected paths that are absent. Read lists the exceptions to Hide. All are absolute.
	Hide, Read, ReadOnly []string
}

// Outcome is how a gate's command ended, and what held it.
type Outcome struct {
	Exit int
	// Plan is the plan's digest.
	Tier, Plan string
	// Refused says what the command was denied and what a person can do about it, or is empty.
	Refused string
}
