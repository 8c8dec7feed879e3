package engine

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"os"
	"strings"

	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/internal/paths"
	"github.com/universal-agent-harness/uah/plugins/secrets"
)

const (
	requestDigits = 8
	maxSummary    = 300
)

// describe starts a call's event. Until it is decided, its outcome denies.
func (w *Worktree) describe(from Caller, call Call) journal.Call {
	digest := call.digest()
	return journal.Call{
		Hook: from.hook(), Request: digest[:requestDigits], Digest: digest,
		Tool: w.oneLine(call.Tool, call), Summary: w.oneLine(call.subject(), call),
	}
}

// digest covers what the call does and not who makes it, so that an approved
// call can be made again in another session or runtime.
func (c Call) digest() string {
	c.ID, c.Runtime, c.Session, c.Env = "", "", "", nil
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

// oneLine makes text fit for the journal, which ends up in bundles: its first
// line, cut short, with no secret and no path that names the user.
func (w *Worktree) oneLine(text string, call Call) string {
	// Redacting comes first, because half a secret is no longer recognised.
	text, _ = secrets.Redact(strings.TrimSpace(text))
	text, _, cut := strings.Cut(text, "\n")
	text = paths.Shorten(text, w.Repo.Root, "")
	text = paths.Shorten(text, cmp.Or(call.Env["HOME"], os.Getenv("HOME")), "~")
	if cut || len(text) > maxSummary {
		return strings.ToValidUTF8(text[:min(len(text), maxSummary)], "") + " …"
	}
	return text
}
