package effects

import (
	"strings"
	"unicode/utf8"
)

// A hole is text that is known only once the call runs. Each is written into
// ordinary strings as one private-use rune, so that what is known about it
// survives joining, splitting and being parsed again by a nested shell.
type hole struct {
	label string
	taint
	// files, if set, says that the text is the name of one of these.
	files *selection
	// path, if set, says that the text is the contents of this file.
	path string
	origin
	// source, if set, is text of the call that this is computed from.
	source string
}

// A taint says where text came from.
type taint struct {
	downloaded, decoded bool
	// secret names the file or command that a secret came from.
	secret string
	// variable names the credential in the environment, or is allVariables.
	variable string
	// harness marks the ids of uah's own processes.
	harness bool
	// committed marks git's own copy of the worktree's files.
	committed bool
}

const (
	allVariables = "the environment"

	// Holes take up Unicode's plane 16, whose UTF-8 forms alone start with holeStart.
	firstHole = 0x100000
	holeStart = "\xF4"
	maxHoles  = 0xFFF0
)

func (t *taint) add(other taint) {
	t.downloaded = t.downloaded || other.downloaded
	t.decoded = t.decoded || other.decoded
	t.harness = t.harness || other.harness
	t.committed = t.committed || other.committed
	if t.secret == "" {
		t.secret = other.secret
	}
	if t.variable == "" {
		t.variable = other.variable
	}
}

func (a *Analysis) hole(h hole) string {
	if len(a.holes) == maxHoles {
		a.giveUp("a command line this intricate")
		return string(rune(firstHole))
	}
	h.label = a.spell(h.label)
	a.holes = append(a.holes, h)
	return string(rune(firstHole + len(a.holes) - 1))
}

// unknown returns a hole that keeps the taints of the texts it is made from.
func (a *Analysis) unknown(label string, from ...string) string {
	return a.hole(hole{label: label, taint: a.taintOf(from...), origin: a.originOf(from...)})
}

func known(text string) bool { return !strings.Contains(text, holeStart) }

// knownPrefix returns the text up to its first hole.
func knownPrefix(text string) string {
	prefix, _, _ := strings.Cut(text, holeStart)
	return prefix
}

// withoutHoles makes outside text safe to analyse: it cannot name a hole.
func withoutHoles(text string) string {
	if known(text) {
		return text
	}
	return strings.Map(func(r rune) rune {
		if r >= firstHole {
			return utf8.RuneError
		}
		return r
	}, text)
}

// fill replaces each hole in text.
func (a *Analysis) fill(text string, with func(*hole) string) string {
	if known(text) {
		return text
	}
	var b strings.Builder
	for _, r := range text {
		if i := int(r - firstHole); i >= 0 && i < len(a.holes) {
			b.WriteString(with(&a.holes[i]))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

func (a *Analysis) taintOf(texts ...string) (t taint) {
	for _, text := range texts {
		a.fill(text, func(h *hole) string { t.add(h.taint); return "" })
	}
	return t
}

// spell writes text for people: each hole as the words that gave rise to it.
func (a *Analysis) spell(text string) string {
	return a.fill(text, func(h *hole) string { return h.label })
}

func (a *Analysis) spellAll(texts []string) []string {
	spelt := make([]string, len(texts))
	for i, text := range texts {
		spelt[i] = a.spell(text)
	}
	return spelt
}

// shown records that text reaches the agent or a file.
func (a *Analysis) shown(text string) {
	if t := a.taintOf(text); t.variable != "" {
		a.Fact("reveal-secret", t.variable)
	}
}

// foreign records that downloaded or decoded text is run, and reports whether it is.
func (a *Analysis) foreign(code, runner string) bool {
	t := a.taintOf(code)
	if t.downloaded {
		a.Fact("run-download", runner)
	} else if t.decoded {
		a.Fact("run-decoded", runner)
	}
	return t.downloaded || t.decoded
}

// recall fills in the contents of files, for text that is about to be inspected.
func (a *Analysis) recall(text string) string {
	return a.fill(text, func(h *hole) string {
		if content, ok := peek(h.path); ok && h.taint == (taint{}) {
			return content
		}
		return a.hole(*h)
	})
}
