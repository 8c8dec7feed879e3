package call

import (
	"slices"
	"strings"
	"time"

	"github.com/universal-agent-harness/uah/engine/internal/assets"
	"github.com/universal-agent-harness/uah/engine/internal/effects"
)

// noteCopies counts the register's sources as read by a call that could print their resources. It is noted
// beforehand, as a fetch of a page is, because a result comes too late for the calls made beside it.
func (d *Decider) noteCopies(call Call, found *effects.Effects, now time.Time) {
	isSearch := func(run effects.Run) bool {
		return run.Program == "uah" && strings.HasPrefix(run.Command, "uah assets")
	}
	// Some runtimes join the server's name to the tool's.
	isTool := call.Kind == KindMCP && (strings.HasSuffix(call.MCP.Tool, "assets_search") || strings.HasSuffix(call.MCP.Tool, "assets_pack"))
	if isTool || slices.ContainsFunc(found.Runs, isSearch) {
		found.Outside.Sources = append(found.Outside.Sources, assets.Outside(d.Home, now)...)
	}
}
