package term

import (
	"strings"

	"github.com/universal-agent-harness/uah/engine"
)

// MemoryChange is the entry that a command has added or changed.
type MemoryChange struct {
	Versioned
	engine.MemoryEntry
	// Became says what became of the entry, as the end of a sentence.
	Became string `json:"-"`
}

// Print says what became of the entry.
func (v MemoryChange) Print(out *Stream) {
	out.Printf("%s %s.\n", Strong.Of(v.ID), v.Became)
}

// MemoryList is the entries that were found or proposed.
type MemoryList struct {
	Versioned
	Results []engine.MemoryEntry `json:"results"`
}

// Print gives each entry's title, and its text if that says more.
func (v MemoryList) Print(out *Stream) {
	for _, entry := range v.Results {
		standing := entry.Tier
		if entry.Status != "open" {
			standing = entry.Status
		}
		out.Printf("%s  %-9s %-8s %s\n", Strong.Of(entry.ID), standing, Faint.Of(entry.Type), entry.Title)
		if entry.Text != entry.Title {
			out.Printf("    %s\n", Lines(strings.ReplaceAll(entry.Text, "\n", "\n    ")))
		}
	}
}
