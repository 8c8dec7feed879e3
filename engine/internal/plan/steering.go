package plan

import (
	"strings"

	"github.com/universal-agent-harness/uah/engine/internal/effects/places"
)

// nestedInstructions are the files that agents also read in a subfolder.
const nestedInstructions = "**/{CLAUDE.md,CLAUDE.local.md,AGENTS.md,AGENTS.override.md,GEMINI.md,SKILL.md}"

// Untrusted is what a guarded session had done by the time of a call, once it has read outside content.
type Untrusted struct {
	Sources []string `json:"sources"`
	Hosts   []string `json:"hosts"`
	Written []string `json:"written"`
}

// ofKind lists the worktree's paths of a kind that the tool rules know. The home folder is read-only anyway.
func (s *Site) ofKind(kind places.Kind) (found []string) {
	for _, pattern := range places.Patterns(kind) {
		if !strings.ContainsAny(pattern, "~*") {
			found = append(found, s.locate(pattern)...)
		}
	}
	return found
}
