package effects

import (
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/engine/internal/effects/places"
)

// An origin says how text came about that may be used as a file's name.
type origin struct {
	// found is set if programs found all of the text on this machine. Text that
	// the call spells out and then transforms is not found: that is how a name is disguised.
	found bool
	// among holds the listings that the text was picked from.
	among []*selection
}

// originOf returns the origin of text that is made from other texts.
func (a *Analysis) originOf(texts ...string) (o origin) {
	holes, found := 0, 0
	for _, text := range texts {
		written := a.fill(text, func(h *hole) string {
			if holes++; h.found || h.files != nil || h.path != "" {
				found++
			}
			for _, files := range append(slices.Clip(h.among), h.files) {
				if files != nil && !slices.Contains(o.among, files) {
					o.among = append(o.among, files)
				}
			}
			return someName
		})
		if mentionsSecret(written) {
			return origin{}
		}
	}
	o.found = holes > 0 && holes == found
	return o
}

// originOfOutput returns the origin of what a command prints, given its input.
func (a *Analysis) originOfOutput(c *command, input string) origin {
	looks := c.Does("read") || c.Does("query") || c.Does("build") && c.Reader == "" && c.Command != c.program
	if !looks || c.Is("network") || c.Is("decodes") || len(c.args) > maxWords || slices.ContainsFunc(c.args, mentionsSecret) {
		return origin{}
	}
	if strings.TrimSpace(input) == "" {
		return origin{found: c.Reader != "awk" && c.Reader != "jq"} // These two can make up any text.
	}
	return a.originOf(input)
}

func mentionsSecret(text string) bool {
	const longest = 200
	return len(text) <= longest && strings.ContainsAny(text, "._") && slices.ContainsFunc(
		strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \n/'\"|*\\$^=", r) }), places.IsSecretName)
}

// readFound follows the read of a file whose name a program found, and reports whether it was one.
// It is a secret file only if it could have been picked from among some.
func (a *Analysis) readFound(name string) (content string, ok bool) {
	o := a.originOf(name)
	if !o.found {
		return "", false
	}
	for _, files := range o.among {
		content += a.search(files, nil, name)
	}
	for word := range strings.FieldsSeq(a.recall(name)) {
		content += a.mention(word)
	}
	return content, true
}
