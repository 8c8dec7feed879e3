// Package identify tells which licences a text grants.
//
// It aligns the text, word by word, with fingerprints of the SPDX License List's
// texts, and then reads what is left over. A likeness is never enough: a text
// whose terms differ from a licence's is not that licence.
package identify

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Result is what one licence file says.
type Result struct {
	// IDs are the licences whose terms the text has, in its order. There are none if it is Doubtful.
	IDs []string
	// Choice is true when the text offers its licences as alternatives.
	Choice bool
	// Doubt says why the text has terms that are no known licence's, and Line says where.
	// With neither IDs nor a doubt, the text only points to terms elsewhere.
	Doubt string
	Line  int
}

// Text identifies the contents of a licence file.
func Text(source string) Result {
	t := newText(source)
	passages := t.bestPassages(false)
	ids := licences(passages)
	rest := takeException(t.remainder(passages), ids)
	line, further := furtherTerms(rest)
	// The Business Source License is filled in with terms of the licensor's own.
	if !further || slices.Contains(ids, "BUSL-1.1") {
		return Result{IDs: ids, Choice: len(ids) != 1 && offersChoice(rest)}
	}
	for _, p := range t.bestPassages(true) {
		if p.altered >= 0 {
			return Result{Doubt: fmt.Sprintf("it resembles %s, but its terms were changed", p.ID), Line: t.words[p.altered].line}
		}
	}
	if len(ids) > 0 {
		return Result{Doubt: "it adds terms of its own to " + ids[0], Line: line}
	}
	return Result{Doubt: "its text is not that of a known licence", Line: line}
}

// bestPassages explains each part of the text by the reference that fits it best, an intact one if there is any.
func (t *text) bestPassages(loose bool) []passage {
	var all, best []passage
	known := references()
	for i := range known {
		if t.mayHold(&known[i]) {
			all = append(all, t.passages(&known[i], loose)...)
		}
	}
	slices.SortStableFunc(all, func(a, b passage) int {
		return cmp.Or(cmp.Compare(min(a.altered, 0), min(b.altered, 0)), cmp.Compare(b.score(), a.score()))
	})
	for _, p := range all {
		overlaps := func(q passage) bool { return min(p.end, q.end)-max(p.start, q.start) > 2*gram }
		if !slices.ContainsFunc(best, overlaps) {
			best = append(best, p)
		}
	}
	slices.SortFunc(best, func(a, b passage) int { return cmp.Compare(a.start, b.start) })
	return best
}

// licences lists the passages' ids. The first mention of a GNU licence settles
// whether later versions apply, since the notice in its appendix is only a model.
func licences(passages []passage) (ids []string) {
	for _, p := range passages {
		if !slices.ContainsFunc(ids, func(id string) bool { return stem(id) == stem(p.ID) }) {
			ids = append(ids, p.ID)
		}
	}
	return Essential(ids)
}

// Essential drops the GPL from beside the LGPL version 3, which is written as a supplement to it.
func Essential(ids []string) []string {
	if slices.ContainsFunc(ids, func(id string) bool { return stem(id) == "LGPL-3.0" }) {
		return slices.DeleteFunc(ids, func(id string) bool { return stem(id) == "GPL-3.0" })
	}
	return ids
}

func stem(id string) string {
	return strings.TrimSuffix(strings.TrimSuffix(id, "-only"), "-or-later")
}
