package server

import (
	"os"
	"os/exec"

	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/internal/own"
	"github.com/universal-agent-harness/uah/internal/patterns"
	"github.com/universal-agent-harness/uah/internal/process"
)

var gitPush = patterns.Lazy(`\bgit\b.*\bpush\b`)

// recordAfter follows a command that has ended. Git's hooks can do nothing from inside a confined one, and a
// repository may have none of uah's, so new commits are recorded from here too. The agent does not wait for that.
func recordAfter(w *engine.Worktree, command string) {
	if w.Own(own.Key{}).RecordsDue() {
		startApart(w, "records", "write")
	}
	if gitPush().MatchString(command) {
		startApart(w, "records", "push", "--if-on")
	}
}

// startApart starts a command of uah that outlives this process. Whatever it fails to do, the next one tries again.
func startApart(w *engine.Worktree, args ...string) {
	self, err := os.Executable()
	if err != nil {
		return
	}
	cmd := exec.Command(self, args...)
	cmd.Dir, cmd.SysProcAttr = w.Repo.Root, process.OwnGroup()
	if cmd.Start() == nil {
		go func() { _ = cmd.Wait() }()
	}
}
