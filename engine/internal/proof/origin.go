package proof

import (
	"errors"
	"io/fs"
	"os"
	"strings"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/internal/launch"
)

// ruling returns the checker whose rules apply. That is the origin's for a confined command
// of one of its sessions, and in a worktree that has neither rules nor a journal of its own.
func (c Checker) ruling(options CheckOptions) Checker {
	if c.Origin == nil || c.Frozen != nil || options.Base != "" || options.Goal != "" || options.Floor != "" {
		return c
	}
	_, callersRoot, _ := strings.Cut(os.Getenv(launch.CallerVariable), ":")
	_, err := fs.Stat(c.Rules.Files(), cue.Dir)
	if callersRoot == c.Origin.Home.Repo.Root || errors.Is(err, fs.ErrNotExist) && !c.Home.HasJournal() {
		return *c.Origin
	}
	return c
}
