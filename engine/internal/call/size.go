package call

import (
	"fmt"

	"github.com/tidwall/gjson"

	"github.com/universal-agent-harness/uah/engine/internal/effects/programs"
)

// maxTargets bounds the paths, addresses and commands that one call may name, so that each is followed well within a hook's deadline.
const maxTargets = 10_000

// checkSize refuses a call that names too much, before any of it is followed.
func (c Call) checkSize() error {
	count := len(c.Paths) + len(c.URLs) + len(patchedFiles(c.Patch))
	gjson.ParseBytes(c.MCP.Arguments).ForEach(func(name, value gjson.Result) bool {
		if len(programs.Classify("(mcp-argument)", name.Str)) > 0 {
			count += countTexts(value, maxTargets+1-count, maxNesting)
		}
		return count <= maxTargets
	})
	if count > maxTargets {
		return fmt.Errorf("the call names more than %d paths, addresses or commands\nnext: split it into smaller calls", maxTargets)
	}
	return nil
}

// maxNesting bounds lists within lists, each level of which is read once more.
const maxNesting = 8

// countTexts counts the strings in a value and its lists, and stops once there are enough.
func countTexts(value gjson.Result, enough, nesting int) (count int) {
	switch {
	case value.Type == gjson.String:
		return 1
	case !value.IsArray():
		return 0
	case nesting == 0:
		return enough
	}
	value.ForEach(func(_, element gjson.Result) bool {
		count += countTexts(element, enough-count, nesting-1)
		return count < enough
	})
	return count
}
