package programs

import (
	"slices"
	"strings"
)

// An entry describes a program or one of its subcommands.
type entry struct {
	meaning
	names      []string
	reader     string
	like       string
	extensions []string
	flags      map[string][]*flag
	variables  []Variable
	children   []*entry
}

// A Variable is an environment variable that a program reads as an argument with a role.
type Variable struct{ Name, Role string }

// A meaning is what an entry says by default, and what a flag says instead.
type meaning struct {
	facts    []string
	traits   []string
	operands []operand
}

type operand struct {
	role     string
	many     bool
	fallback string
}

type flag struct {
	meaning
	name   string // the long spelling, if it has one
	valued bool
	role   string
	values []string // if any, the meaning holds only for these
}

func parse(block string) *entry {
	var open []*entry // the latest entry at each depth
	for line := range strings.Lines(block) {
		tokens := strings.Fields(line)
		if len(tokens) == 0 || tokens[0][0] == '#' {
			continue
		}
		if tokens[0] != "|" {
			depth := min((len(line)-len(strings.TrimLeft(line, " ")))/2, len(open))
			e := &entry{names: strings.Split(tokens[0], ",")}
			if depth > 0 {
				open[depth-1].children = append(open[depth-1].children, e)
			}
			open = append(open[:depth], e)
		}
		for _, token := range tokens[1:] {
			open[len(open)-1].add(token)
		}
	}
	return open[0]
}

func (e *entry) add(token string) {
	switch token[0] {
	case '@':
		e.reader = token[1:]
	case '=':
		e.like = token[1:]
	case '.':
		e.extensions = strings.Split(token, ",")
	case '-':
		e.addFlag(token)
	case '$':
		name, role, _ := strings.Cut(token[1:], "=")
		e.variables = append(e.variables, Variable{name, role})
	default:
		e.meaning.add(token)
	}
}

func (m *meaning) add(token string) {
	switch token[0] {
	case '+':
		m.traits = append(m.traits, token[1:])
	case '<':
		role, fallback, _ := strings.Cut(strings.Trim(token, "<>"), "=")
		role, many := strings.CutSuffix(role, "...")
		m.operands = append(m.operands, operand{role, many, fallback})
	default:
		m.facts = append(m.facts, token)
	}
}

func (e *entry) addFlag(token string) {
	parts := strings.Split(token, ":")
	spellings, role, valued := strings.Cut(parts[0], "=")
	names := strings.Split(spellings, ",")
	f := flag{valued: valued, role: role}
	if strings.HasPrefix(role, "(") {
		f.role, f.values = "", strings.Split(strings.Trim(role, "()"), ",")
	}
	for _, part := range parts[1:] {
		f.add(part)
	}
	if e.flags == nil {
		e.flags = map[string][]*flag{}
	}
	for i, name := range names {
		spelt := f
		spelt.name = longSpelling(names[i:])
		e.flags[name] = append(e.flags[name], &spelt)
	}
}

// longSpelling returns the long flag that follows a short one, as in -r,-R,--recursive.
func longSpelling(names []string) string {
	for _, name := range names {
		if strings.HasPrefix(name, "--") {
			return name
		}
		if !strings.EqualFold(name, names[0]) {
			break
		}
	}
	return names[0]
}

func (e *entry) child(word string) *entry {
	for _, c := range e.children {
		if matchAny(c.names, word) {
			return c
		}
	}
	return nil
}

func matchAny(patterns []string, text string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return Match(pattern, text) })
}
