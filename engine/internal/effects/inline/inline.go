// Package inline reads code that is written into a command line, well enough
// to see the files, programs and hosts that it plainly uses. It is no
// interpreter: code that sets out to hide its purpose can do so.
package inline

import "strings"

// Markers in an action's arguments.
const (
	Unknown = "\uE000" // text that is computed as the code runs
	Home    = "\uE001" // the home folder
	Temp    = "\uE002" // the temp folder
	Glob    = "\uE003" // at the start: the rest is a pattern for any of some files
)

// Limits on what is tracked, past which a value is unknown.
const (
	maxAlternatives = 64
	maxValueBytes   = 4096
	maxNesting      = 100
	maxEvaluations  = 8
)

// An Action is one thing that code does. Its verb is a fact, or a line of the
// list "(call)" in the program table.
type Action struct {
	Verb string
	Args []string
}

// A value is what an expression may come to.
type value struct {
	// texts holds its alternatives, or a list's elements.
	texts []string
	list  bool
	// name is the dotted name that it was reached by, such as os.path.
	name string
}

func unknown() value { return value{texts: []string{Unknown}} }

type reader struct {
	language string
	tokens   []token
	vars     map[string]value
	// renamed maps the names given by "import x as y" back.
	renamed map[string]string
	// passed holds, for each function that the code defines, the values of each argument.
	// given is the same from an earlier reading.
	passed, given      map[string][]value
	args               []string
	actions            []Action
	depth, evaluations int
	// readsUnknown is set once a file is read whose name was computed.
	readsUnknown bool
	// mentionOnly is set where a value is tested or handed on, not shown.
	mentionOnly bool
}

// Inspect returns the actions that code in a language would take.
func Inspect(language, code string, args []string) []Action {
	tokens := scan(language, code)
	read := func(given map[string][]value) *reader {
		r := &reader{
			language: language, tokens: tokens, args: args, given: given,
			vars: map[string]value{}, renamed: map[string]string{}, passed: map[string][]value{},
		}
		for len(r.tokens) > 0 {
			r.statement()
		}
		return r
	}
	r := read(nil)
	if len(r.passed) > 0 { // Again, now that it is known what the code's own functions are called with.
		r = read(r.passed)
	}
	if r.readsUnknown { // Any string may be where the name came from.
		for _, t := range tokens {
			if t.kind == text || t.kind == template {
				r.do("mention", t.value)
			}
		}
	}
	if language == "tcl" {
		return append(r.actions, tclCommands(code)...)
	}
	return r.actions
}

func (r *reader) do(verb string, args ...string) {
	r.actions = append(r.actions, Action{verb, args})
}

func (r *reader) peek(n int) token {
	if n < len(r.tokens) {
		return r.tokens[n]
	}
	return token{punctuation, ""}
}

func (r *reader) skip(n int) { r.tokens = r.tokens[min(n, len(r.tokens)):] }

func (r *reader) accept(mark string) bool {
	if r.peek(0).is(mark) {
		r.skip(1)
		return true
	}
	return false
}

// statement reads an assignment, a loop's head or an expression, and always moves on.
func (r *reader) statement() value {
	first, second := r.peek(0), r.peek(1)
	switch {
	case first.is("*") && second.is("*"), first.is(".") && second.is(".") && r.peek(2).is("."): // {**os.environ}, {...process.env}
		for r.peek(0).is(first.value) {
			r.skip(1)
		}
		defer r.mention()()
		return r.expression()
	case first.kind != identifier:
	case first.value == "import" && !second.is("("), first.value == "from" && second.kind == identifier:
		r.imports()
		return unknown()
	case first.value == "def" || first.value == "function":
		r.define()
		return unknown()
	case first.value == "in" || first.value == "if" || first.value == "env" && (second.is("=") || second.is(":")):
		r.skip(1)
		_ = r.accept("=") || r.accept(":")
		defer r.mention()()
		return r.expression()
	case second.is("="):
		r.skip(2)
		r.vars[first.value] = r.expression()
		return unknown()
	case second.is("+="):
		r.skip(2)
		r.vars[first.value] = join(r.vars[first.value], "", r.expression())
		return unknown()
	case (first.value == "for" || first.value == "const" || first.value == "let") && (r.peek(2).value == "in" || r.peek(2).value == "of"):
		r.skip(3)
		r.vars[second.value] = value{texts: r.expression().texts}
		return unknown()
	}
	before := len(r.tokens)
	v := r.expression()
	if len(r.tokens) == before {
		r.skip(1)
	}
	return v
}

// mention sets mentionOnly until the function that it returns is called.
func (r *reader) mention() func() {
	was := r.mentionOnly
	r.mentionOnly = true
	return func() { r.mentionOnly = was }
}

// define reads a function's head, and gives its parameters the values that it is called with.
func (r *reader) define() {
	name := r.peek(1).value
	if r.skip(1); r.peek(0).kind != identifier {
		return
	}
	r.passed[name] = []value{}
	r.skip(2)
	for i := 0; len(r.tokens) > 0 && !r.accept(")"); r.skip(1) {
		if r.peek(0).is(",") {
			i++
		} else if r.peek(0).kind == identifier {
			if r.vars[r.peek(0).value] = unknown(); i < len(r.given[name]) {
				r.vars[r.peek(0).value] = r.given[name][i]
			}
		}
	}
}

// imports gives each imported name its full one, so that "from os import remove as r" makes r os.remove.
func (r *reader) imports() {
	module := ""
	if r.peek(0).value == "from" {
		var parts []string
		for r.skip(1); len(r.tokens) > 0 && r.peek(0).value != "import"; r.skip(1) {
			parts = append(parts, r.peek(0).value)
		}
		module = strings.Join(parts, "") + "."
	}
	name := module
	for r.skip(1); len(r.tokens) > 0 && !r.peek(0).is("\n") && !r.peek(0).is(";"); r.skip(1) {
		switch t := r.peek(0); {
		case t.value == "as":
			r.skip(1)
			r.renamed[r.peek(0).value] = name
		case t.is(","):
			name = module
		case t.kind == identifier || t.is("."):
			if name += t.value; module != "" {
				r.renamed[t.value] = name
			}
		}
	}
}
