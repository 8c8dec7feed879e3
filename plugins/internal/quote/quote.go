// Package quote makes another tool's text and paths fit to appear in a finding.
package quote

import (
	"fmt"
	"path"
	"strings"

	"github.com/universal-agent-harness/uah/plugins/sdk"
	"github.com/universal-agent-harness/uah/plugins/secrets"
)

// Limits on quoted text.
const (
	MaxLines      = 8
	MaxLineLength = 240
)

// Text hides secrets and then shortens, in that order, since half a token cannot be recognised.
func Text(text string) string {
	text, _ = secrets.Redact(text)
	lines := strings.Split(text, "\n")
	if extra := len(lines) - MaxLines; extra > 1 {
		lines = append(lines[:MaxLines], fmt.Sprintf("… and %d more lines", extra))
	}
	for i, line := range lines {
		if len(line) > MaxLineLength {
			lines[i] = strings.ToValidUTF8(line[:MaxLineLength], "") + "…"
		}
	}
	return strings.Join(lines, "\n")
}

// Path makes a tool's slash-separated path relative to the repository's root, unless it lies elsewhere.
func Path(file string, request sdk.Request) string {
	root := strings.ReplaceAll(request.Root, `\`, "/")
	if relative, ok := strings.CutPrefix(file, root+"/"); ok && root != "" {
		return path.Clean(relative)
	}
	if file == "" || IsAbsolute(file) {
		return file
	}
	return path.Join(request.Dir, file)
}

// IsAbsolute is true of a Unix path from the root, a Windows path with a drive, and a URL.
func IsAbsolute(file string) bool { return path.IsAbs(file) || strings.Contains(file, ":/") }
