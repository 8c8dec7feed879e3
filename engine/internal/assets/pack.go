package assets

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/plugins/secrets"
)

// Pack is context for one task.
type Pack struct {
	Version int    `json:"version"`
	Mode    string `json:"mode"`
	Budget  int    `json:"budget"`
	// Tokens counts Text, leaning high, and is never above Budget.
	Tokens int `json:"tokens"`
	// Text is what to give to a model.
	Text   string   `json:"text"`
	Assets []Packed `json:"assets"`
	// Abstained is true when no asset is worth offering. Clarify then says what would help.
	Abstained bool   `json:"abstained"`
	Clarify   string `json:"clarify,omitempty"`
	// FallbackUsed is true when the configured embeddings failed, and Fallback says how.
	FallbackUsed bool   `json:"fallback_used"`
	Fallback     string `json:"fallback,omitempty"`
	// Unavailable names the sources that were left out, and why.
	Unavailable []Problem `json:"unavailable,omitempty"`
}

// Packed is one asset of a pack.
type Packed struct {
	Result
	Tokens int `json:"tokens"`
	// Whole is false when only some sections fitted.
	Whole bool `json:"whole"`
}

// Pack gathers what the task in query needs. A budget of 0 is the mode's own.
func (l *Library) Pack(ctx context.Context, query Query, modeName string, budget int) (Pack, error) {
	mode, ok := l.config.Modes[modeName]
	if !ok {
		return Pack{}, fmt.Errorf("there is no mode %q: %s", modeName, cue.Suggest(modeName, slices.Collect(maps.Keys(l.config.Modes))))
	}
	if budget < 0 {
		return Pack{}, fmt.Errorf("a budget of %d tokens holds nothing", budget)
	}
	query.Limit, query.favour = shortlist, mode.Favour
	answer, err := l.Search(ctx, query)
	if err != nil {
		return Pack{}, err
	}
	pack := Pack{Version: 1, Mode: modeName, Budget: cmp.Or(budget, mode.Tokens), Assets: []Packed{}, FallbackUsed: answer.Fallback != "", Fallback: answer.Fallback}
	pack.Unavailable = l.unavailable
	chosen := l.confident(answer.Results, mode.Assets)
	for i, result := range chosen {
		// Each may take two thirds of what is left, so the best gets most and the rest get something.
		room := pack.Budget - pack.Tokens
		share := room
		if i < len(chosen)-1 {
			share = room * 2 / 3
		}
		l.add(&pack, result, query.Text, share, room)
	}
	switch pack.Abstained = len(pack.Assets) == 0; {
	case len(chosen) == 0:
		pack.Clarify = l.clarify(answer)
	case pack.Abstained:
		pack.Clarify = fmt.Sprintf("%s matches, but does not fit in %d tokens: raise the budget.", chosen[0].ID, pack.Budget)
	}
	return pack, nil
}

func (l *Library) confident(results []Result, limit int) []Result {
	kept := slices.DeleteFunc(slices.Clone(results), func(r Result) bool { return r.Confidence < l.config.MinConfidence })
	return kept[:min(len(kept), limit)]
}

func (l *Library) add(pack *Pack, result Result, query string, share, room int) {
	f := l.file(result.Library, result.Path)
	now, body, err := read(f)
	if err != nil {
		l.Skipped = append(l.Skipped, unreadable(f, err))
		return
	}
	result.SHA256 = now.SHA256 // provenance names the bytes that were packed
	header, _ := secrets.Redact(fmt.Sprintf("<!-- %s %s: %s%s -->\n%s\n\n", result.Status, result.Kind, result.place(), result.origin(), result.Description))
	if countTokens(header) > room {
		return
	}
	body, _ = secrets.Redact(body)
	body, whole := compress(body, query, share-countTokens(header))
	packed := Packed{result, countTokens(header + body), whole}
	pack.Assets, pack.Text, pack.Tokens = append(pack.Assets, packed), pack.Text+header+body, pack.Tokens+packed.Tokens
}

func (l *Library) clarify(answer Answer) string {
	if len(l.unavailable) > 0 {
		return fmt.Sprintf("Nothing at hand matches well, and %s was left out: %s.", l.unavailable[0].Path, l.unavailable[0].Message)
	}
	if l.size == 0 {
		return "There are no assets yet: add one as .uah/assets/NAME/SKILL.md."
	}
	advice := "Name the tool, the file or the task."
	if unknown := answer.Unknown; len(unknown) > 0 {
		advice = fmt.Sprintf("No asset mentions %s. %s", strings.Join(unknown[:min(len(unknown), 5)], ", "), advice)
	}
	if len(answer.Results) > 0 {
		advice += fmt.Sprintf(" The nearest is %s, at confidence %.2f.", answer.Results[0].ID, answer.Results[0].Confidence)
	}
	return advice
}
