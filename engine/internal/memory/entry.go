// Package memory keeps what past work has taught: decisions, errors and patterns.
// Entries live in the journal, and rise through tiers only by a Rego decision.
package memory

import (
	"crypto/sha256"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/universal-agent-harness/uah/plugins/secrets"
)

// The tiers, lowest first.
const (
	raw       = "raw"       // anyone's word; never shown in a pack
	validated = "validated" // confirmed by someone else; packs may hold it
	promoted  = "promoted"  // a skill or runbook in the repository
	dataset   = "dataset"   // exported, with a signed approval
)

const (
	open     = "open"
	rejected = "rejected"

	maxEntrySize = 64 << 10
)

var types = []string{"decision", "error", "pattern"}

// Entry is one thing learnt.
type Entry struct {
	ID    string `json:"id"`
	Type  string `json:"type"`
	Title string `json:"title"`
	Text  string `json:"text"`
	// Entities are what it concerns: files, gates, services, other entries.
	Entities []string `json:"entities"`
	Tags     []string `json:"tags"`

	Tier   string `json:"tier"`
	Status string `json:"status"`
	// Quality, from 0 to 1, is how much the entry gives a reader to go on.
	Quality float64 `json:"quality"`
	// File is the asset that a promoted entry became.
	File       string     `json:"file,omitempty"`
	Provenance Provenance `json:"provenance"`
}

// Provenance is where an entry came from.
type Provenance struct {
	// Source is "added", or "journal" for a candidate that the engine proposed from Events.
	Source string    `json:"source"`
	Time   time.Time `json:"time"`
	Worker string    `json:"worker"`
	Cycle  string    `json:"cycle,omitempty"`
	Commit string    `json:"commit,omitempty"`
	Events []int64   `json:"events,omitempty"`
}

// HoldsSecret is the error for text that is turned away at the door. It names the kind, never the value.
type HoldsSecret struct{ Kind string }

func (h HoldsSecret) Error() string {
	return "the text holds a secret (" + h.Kind + "), so nothing was stored"
}

func refuseSecrets(texts ...string) error {
	if _, found := secrets.Redact(strings.Join(texts, "\n")); len(found) > 0 {
		return HoldsSecret{found[0].Kind}
	}
	return nil
}

// admit checks a new entry and completes it. Equal entries get the same id, so none is stored twice.
func (e *Entry) admit() error {
	e.Text = strings.TrimSpace(e.Text)
	all := slices.Concat([]string{e.Title, e.Text, e.Provenance.Worker}, e.Entities, e.Tags)
	switch {
	case !slices.Contains(types, e.Type):
		return fmt.Errorf("an entry's type is one of %s, not %q", strings.Join(types, ", "), e.Type)
	case e.Text == "":
		return fmt.Errorf("the %s has no text", e.Type)
	case len(strings.Join(all, "")) > maxEntrySize:
		return fmt.Errorf("an entry may hold %d KiB", maxEntrySize>>10)
	}
	if err := refuseSecrets(all...); err != nil {
		return err
	}
	if e.Title == "" {
		first, _, _ := strings.Cut(e.Text, "\n")
		words := strings.Fields(first)
		e.Title = strings.Join(words[:min(len(words), 12)], " ")
	}
	e.Title = strings.Join(strings.Fields(e.Title), " ")
	e.Entities, e.Tags = append([]string{}, e.Entities...), append([]string{}, e.Tags...)
	e.ID = fmt.Sprintf("%.4x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %q", e.Type, e.Title, e.Text, e.Entities, e.Tags)))
	e.Tier, e.Status, e.Quality = raw, open, e.score()
	return nil
}

// score gives 0.6 for sixteen different words, 0.2 for an entity, and 0.1 each for a tag and for events that show it.
func (e Entry) score() float64 {
	distinct := slices.Compact(slices.Sorted(slices.Values(strings.Fields(strings.ToLower(e.Text)))))
	score := 0.6*min(1, float64(len(distinct))/16) + 0.2*min(1, float64(len(e.Entities))) +
		0.1*min(1, float64(len(e.Tags))) + 0.1*min(1, float64(len(e.Provenance.Events)))
	return math.Round(score*100) / 100
}
