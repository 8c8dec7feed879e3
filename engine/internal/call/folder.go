package call

import (
	"github.com/universal-agent-harness/uah/engine/internal/effects"
	"github.com/universal-agent-harness/uah/engine/internal/effects/places"
)

// FolderAfter returns the folder that a shell call leaves its shell in, or "" if that cannot be told.
// Succeeded says that the call ended with exit code 0.
func FolderAfter(call Call, succeeded bool) string {
	analysis := effects.New(effects.Env{Places: places.New(call.Dir, call.Env["HOME"], call.Env["TMPDIR"], nil), Dir: call.Dir})
	if call.DirUnknown {
		analysis.ForgetFolder()
	}
	return analysis.FolderAfter(call.Command, succeeded)
}
