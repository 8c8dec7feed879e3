package home

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"github.com/universal-agent-harness/uah/internal/paths"
	"github.com/universal-agent-harness/uah/plugins/secrets"
)

const maxLine = 300

// Redact makes text fit for the journal, which ends up in bundles: it then holds no secret, and no path that names the user.
func Redact(text string) string {
	text, _ = secrets.Redact(strings.ToValidUTF8(paths.ShortenHome(text), "\uFFFD"))
	return text
}

// RedactTyped is [Redact] for free text, such as a note, where it also hides random-looking words.
// Names and ids do not go through it, since they are matched later.
func RedactTyped(text string) string {
	text, _ = secrets.RedactUnmarked(strings.ToValidUTF8(paths.ShortenHome(text), "\uFFFD"))
	return text
}

// OneLine returns the first line of a text, redacted and cut short, with paths from the worktree's root.
// agentHome, if it is set, is the home folder of the agent that the text comes from.
func (h *Home) OneLine(text, agentHome string) string {
	// Redacting comes first, because half a secret is no longer recognised.
	text, _ = secrets.RedactUnmarked(strings.TrimSpace(text))
	text, _, cut := strings.Cut(text, "\n")
	text = paths.Shorten(text, h.Repo.Root, "")
	if agentHome != "" {
		text = paths.Shorten(text, agentHome, "~")
	} else {
		text = paths.ShortenHome(text)
	}
	if cut || len(text) > maxLine {
		return strings.ToValidUTF8(text[:min(len(text), maxLine)], "") + " …"
	}
	return text
}

// Digest is the name under which content is stored: its SHA-256, in hexadecimal.
func Digest(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}
