package spdx

import (
	"slices"
	"strings"
)

const (
	maxDepth   = 32
	maxOptions = 256
)

// Expression is a licence expression, multiplied out so that Rego needs no recursion to judge it.
type Expression struct {
	// Text is the expression for people to read.
	Text string
	// Options are the ways to comply, and each lists terms that apply together.
	// A term is an id, "ID WITH EXCEPTION", or [Unknown].
	Options [][]string
}

// Unknown is the term for a licence that could not be identified.
const Unknown = "NOASSERTION"

// Unidentified is the expression for text that names no known licence.
func Unidentified(text string) Expression {
	return Expression{Text: text, Options: [][]string{{Unknown}}}
}

func term(text string) Expression {
	return Expression{Text: text, Options: [][]string{{text}}}
}

// Known reports whether every term was identified.
func (e Expression) Known() bool {
	return len(e.Options) > 0 && !slices.ContainsFunc(e.Options, func(terms []string) bool { return slices.Contains(terms, Unknown) })
}

// IDs returns the licences of the SPDX list that the expression mentions, sorted.
func (e Expression) IDs() (ids []string) {
	for _, t := range slices.Concat(e.Options...) {
		// The versions that a vague name may mean are not in its text.
		if id, _, _ := strings.Cut(t, " "); Listed(id) && strings.Contains(e.Text, id) {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// Or offers a choice. The zero Expression changes nothing, here and in [Expression.And].
func (e Expression) Or(other Expression) Expression {
	if joined, trivial := e.alone(other); trivial {
		return joined
	}
	text := e.Text + " OR " + other.Text
	if len(e.Options)+len(other.Options) > maxOptions {
		return Unidentified(text)
	}
	return Expression{text, slices.Concat(e.Options, other.Options)}
}

// And requires both.
func (e Expression) And(other Expression) Expression {
	if joined, trivial := e.alone(other); trivial {
		return joined
	}
	joined := Expression{Text: e.operand() + " AND " + other.operand()}
	if len(e.Options)*len(other.Options) > maxOptions || len(joined.Text) > maxText {
		return Unidentified(joined.Text[:min(len(joined.Text), maxText)])
	}
	for _, left := range e.Options {
		for _, right := range other.Options {
			joined.Options = append(joined.Options, slices.Concat(left, right))
		}
	}
	return joined
}

func (e Expression) alone(other Expression) (Expression, bool) {
	if e.Options == nil {
		return other, true
	}
	return e, other.Options == nil || e.Text == other.Text
}

func (e Expression) operand() string {
	if len(e.Options) > 1 {
		return "(" + e.Text + ")"
	}
	return e.Text
}

// Parse reads an expression whose operators may be in either case. An id that
// is not on the list becomes [Unknown], and leaves the rest of use.
func Parse(text string) (Expression, bool) { return ParseRefs(text, term) }

// ParseRefs is [Parse], with what resolve gives in place of each LicenseRef.
func ParseRefs(text string, resolve func(ref string) Expression) (Expression, bool) {
	p := parser{resolve: resolve, tokens: strings.Fields(strings.NewReplacer("(", " ( ", ")", " ) ").Replace(text))}
	e := p.or(0)
	return e, !p.failed && len(p.tokens) == 0
}

type parser struct {
	tokens  []string
	failed  bool
	resolve func(ref string) Expression
}

func (p *parser) accept(token string) bool {
	found := len(p.tokens) > 0 && strings.EqualFold(p.tokens[0], token)
	if found {
		p.tokens = p.tokens[1:]
	}
	return found
}

func (p *parser) or(depth int) Expression {
	e := p.and(depth)
	for p.accept("OR") {
		e = e.Or(p.and(depth))
	}
	return e
}

func (p *parser) and(depth int) Expression {
	e := p.simple(depth)
	for p.accept("AND") {
		e = e.And(p.simple(depth))
	}
	return e
}

func (p *parser) simple(depth int) Expression {
	if depth < maxDepth && p.accept("(") {
		e := p.or(depth + 1)
		p.failed = !p.accept(")") || p.failed
		return e
	}
	written := p.word()
	id, known := licenceID(written)
	if !known {
		id, known = byName(written)
	}
	if p.accept("WITH") {
		rider := p.word()
		exception := byLowerID()[strings.ToLower(rider)]
		written, id, known = written+" WITH "+rider, id+" WITH "+exception.id, known && exception.exception
	}
	if !known {
		return Unidentified(written)
	}
	if IsRef(id) && !strings.Contains(id, " ") {
		return p.resolve(id)
	}
	return term(id)
}

func (p *parser) word() string {
	if len(p.tokens) == 0 || slices.Contains([]string{"(", ")", "AND", "OR", "WITH"}, strings.ToUpper(p.tokens[0])) {
		p.failed = true
		return ""
	}
	word := p.tokens[0]
	p.tokens = p.tokens[1:]
	return word
}
