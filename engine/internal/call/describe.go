package call

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"strings"

	"github.com/universal-agent-harness/uah/engine/internal/session"
	"github.com/universal-agent-harness/uah/evidence/journal"
)

const requestDigits = 8

// describe starts a call's event. Until it is decided, its outcome denies.
func (d *Decider) describe(from session.Caller, call Call) journal.Call {
	digest := call.digest()
	return journal.Call{
		Hook: session.Stamp(from), Request: digest[:requestDigits], Digest: digest, ID: call.keptID(),
		Tool: d.Home.OneLine(call.Tool, call.Env["HOME"]), Summary: d.oneLine(call.subject(), call),
	}
}

// digest covers what the call does and not who makes it, so that an approved
// call can be made again in another session or runtime.
func (c Call) digest() string {
	c.ID, c.Runtime, c.Session, c.Env = "", "", "", nil
	c.Delegates, c.Replacements = false, nil // release 1 approved calls without them
	if c.Kind != KindUnknown && c.Kind != KindBookkeeping {
		c.Tool = ""
	}
	arguments := c.MCP.Arguments // which may not be JSON
	c.MCP.Arguments = nil
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(c) // only text
	hash.Write(arguments)
	return hex.EncodeToString(hash.Sum(nil))
}

// subject is what a person would want to know of the call. It is never a file's content.
func (c Call) subject() string {
	switch c.Kind {
	case KindShell:
		return c.Command
	case KindPatch:
		return strings.Join(patchedFiles(c.Patch), " ")
	case KindFetch:
		return cmp.Or(strings.Join(c.URLs, " "), c.Content)
	case KindMCP:
		return strings.TrimSpace(c.MCP.Server + " " + c.MCP.Tool)
	case KindCode:
		return c.Language
	}
	return strings.Join(strings.Fields(c.Pattern+" "+c.Glob+" "+strings.Join(c.Paths, " ")), " ")
}

func patchedFiles(patch string) []string {
	var files []string
	for line := range strings.Lines(patch) {
		if _, file, ok := strings.Cut(line, " File: "); ok && strings.HasPrefix(line, "*** ") {
			files = append(files, strings.TrimSpace(file))
		} else if file, ok := strings.CutPrefix(line, "+++ b/"); ok {
			files = append(files, strings.TrimSpace(file))
		}
	}
	return files
}

// oneLine makes a text that came with a call fit for the journal.
func (d *Decider) oneLine(text string, call Call) string {
	if text == "" {
		return ""
	}
	return d.Home.OneLine(d.secretsOf(call).Hide(text), call.Env["HOME"])
}
