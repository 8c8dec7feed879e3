package spdx

import (
	"slices"
	"strings"
)

// classifierName drops the start of one of Python's classifiers, such as "License :: OSI Approved :: MIT License".
func classifierName(text string) string {
	if !strings.HasPrefix(text, "License ::") {
		return text
	}
	return strings.TrimSpace(text[strings.LastIndex(text, "::")+2:])
}

// byClassifier reads a classifier, or its last part alone, which may have a short name in brackets.
func byClassifier(text string) (string, bool) {
	name := classifierName(text)
	if id, ok := byName(name); ok {
		return id, true
	}
	long, short, found := strings.Cut(strings.TrimSuffix(name, ")"), " (")
	if !found {
		return "", false
	}
	// In any other text the brackets may hold a condition, so both parts must agree.
	longID, longKnown := byName(long)
	shortID, shortKnown := byName(short)
	switch {
	case name == text:
		return longID, longKnown && longID == shortID
	case shortKnown:
		return shortID, true
	}
	return longID, longKnown
}

// family returns the kind of licence that a name with no version stands for, such as "bsd" or "gpl".
func family(text string) string {
	name := key(classifierName(text))
	switch name {
	case "library or lgpl", "library or lesser gpl":
		return "lgpl"
	case "academic free afl":
		return "afl"
	case "zope public":
		return "zpl"
	}
	return name
}

// gnuVersions are the versions in use of the licences that packages often name with none.
var gnuVersions = map[string][]string{
	"gpl":  {"GPL-2.0-only", "GPL-3.0-only"},
	"lgpl": {"LGPL-2.1-only", "LGPL-3.0-only"},
	"agpl": {"AGPL-3.0-only"},
}

// vague is the expression for a name that fits no one licence. It is unknown, so no allow list
// passes it. A deny list that has every version of a GNU licence refuses that licence's bare name too.
func vague(text string) Expression {
	e := Expression{Text: text}
	for _, id := range gnuVersions[family(text)] {
		e.Options = append(e.Options, []string{Unknown, id})
	}
	if e.Options == nil {
		return Unidentified(text)
	}
	return e
}

// Implies reports whether another statement of a package's licence adds nothing to this one: it is
// one of this one's licences, or a vaguer name for one, as "BSD License" is for BSD-3-Clause.
func (e Expression) Implies(other Expression) bool {
	ids := e.IDs()
	if other.Known() {
		return len(other.Options) == 1 && len(other.Options[0]) == 1 && slices.Contains(ids, other.Text)
	}
	kind := family(other.Text)
	return slices.ContainsFunc(ids, func(id string) bool {
		first, _, _ := strings.Cut(strings.ToLower(id), "-")
		return kind == strings.TrimPrefix(first, "0") || kind == "osi approved"
	})
}
