// Package spdx reads SPDX licence expressions, and the free text that packages give instead of them.
package spdx

import (
	_ "embed"
	"iter"
	"strings"
	"sync"
)

// list has a line for each id: the id, a tab, and its full name or the word "exception".
//
//go:embed list.tsv
var list string

func entries() iter.Seq2[string, string] {
	return func(yield func(id, name string) bool) {
		for line := range strings.Lines(list) {
			if id, name, ok := strings.Cut(strings.TrimSpace(line), "\t"); ok && !yield(id, name) {
				return
			}
		}
	}
}

type entry struct {
	id        string
	exception bool
}

var byLowerID = sync.OnceValue(func() map[string]entry {
	ids := make(map[string]entry, 1024)
	for id, name := range entries() {
		ids[strings.ToLower(id)] = entry{id, name == "exception"}
	}
	return ids
})

// licenceID returns an id as SPDX spells it. A LicenseRef is an id of its author's own.
func licenceID(text string) (string, bool) {
	folded := strings.ToLower(text)
	if e, ok := byLowerID()[folded]; ok {
		return e.id, !e.exception
	}
	if e, ok := byLowerID()[strings.TrimSuffix(folded, "+")]; ok {
		return e.id + "+", !e.exception
	}
	return text, IsRef(text)
}

// IsRef reports whether an id is of its author's own making.
func IsRef(id string) bool {
	folded := strings.ToLower(id)
	return strings.HasPrefix(folded, "licenseref-") || strings.HasPrefix(folded, "documentref-")
}

// Listed reports whether id is on the SPDX License List.
func Listed(id string) bool {
	e, ok := byLowerID()[strings.ToLower(strings.TrimSuffix(id, "+"))]
	return ok && !e.exception
}

// HasPrefix reports whether any id starts with prefix, in any case.
func HasPrefix(prefix string) bool {
	return strings.Contains(strings.ToLower(list), "\n"+strings.ToLower(prefix))
}
