package programs

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A Table is the built-in table with a team's own entries. A nil Table is the built-in one alone.
type Table struct {
	own map[string]*entry
	// Ignored holds the team's lines that have no effect, because the built-in table already answers for them.
	Ignored []Fault
}

// A File is a team's table as it was written, with lines that end in LF.
type File struct{ Name, Text string }

// A Fault is a mistake in a team's table.
type Fault struct {
	File         string
	Line, Column int
	Message      string
}

func (f Fault) Error() string {
	return fmt.Sprintf("%s:%d:%d: %s", f.File, f.Line, f.Column, f.Message)
}

// Parse reads a team's tables. Its error joins a [Fault] for each mistake.
// An entry can add a program, or a subcommand that is unknown so far. It never changes a built-in one.
func Parse(files []File) (*Table, error) {
	if len(files) == 0 {
		return nil, nil
	}
	t := &Table{own: map[string]*entry{}}
	described := map[string]string{}
	var faults []error
	for _, file := range files {
		check := checker{file: file.Name, described: described, table: t}
		if check.lines(file.Text); len(check.faults) > 0 {
			faults = append(faults, check.faults...)
			continue
		}
		for _, block := range blocksOf(withoutComments(file.Text)) {
			e := parse(block)
			for _, name := range e.names {
				t.own[name] = extended(lookup(name), e)
			}
		}
	}
	return t, errors.Join(faults...)
}

// withoutComments drops what follows a # that starts a word.
func withoutComments(text string) string {
	var kept strings.Builder
	for line := range strings.Lines(text) {
		kept.WriteString(withoutComment(line) + "\n")
	}
	return kept.String()
}

func withoutComment(line string) string {
	for i := range line {
		if line[i] == '#' && (i == 0 || line[i-1] == ' ' || line[i-1] == '\t') {
			line = line[:i]
			break
		}
	}
	return strings.TrimRight(line, " \t\n")
}

// takesSubcommands reports whether a subcommand that the entry lacks would be unknown.
func (e *entry) takesSubcommands() bool {
	return len(e.children) > 0 && len(e.facts) == 0 && len(e.operands) == 0 && e.like == ""
}

// extended returns a built-in entry with those of a team's subcommands that it would not have known.
func extended(builtin, own *entry) *entry {
	if builtin == nil {
		return own
	}
	if !builtin.takesSubcommands() {
		return builtin
	}
	merged := *builtin
	merged.children = slices.Clone(builtin.children)
	for _, child := range own.children {
		for _, name := range child.names {
			known := builtin.child(name)
			added := *extended(known, child)
			if added.names = []string{name}; known == nil {
				merged.children = append(merged.children, &added)
			} else if !strings.Contains(name, "*") {
				merged.children = slices.Insert(merged.children, 0, &added)
			}
		}
	}
	return &merged
}

// Name is [Name], for this table.
func (t *Table) Name(executable string) (string, bool) {
	name, listed := Name(executable)
	if listed || t == nil {
		return name, listed
	}
	for _, candidate := range []string{executable, strings.TrimSuffix(strings.ToLower(executable), ".exe")} {
		if t.own[candidate] != nil {
			return candidate, true
		}
	}
	return executable, false
}

// Read is [Read], for this table.
func (t *Table) Read(name string, args []string) *Use {
	if t != nil && t.own[name] != nil {
		return read(name, t.own[name], args)
	}
	return Read(name, args)
}

// Tool returns the facts that the team gives a tool of an MCP server, or none.
func (t *Table) Tool(server, tool string) []string {
	if t == nil || t.own[mcpPrefix+server] == nil {
		return nil
	}
	e := t.own[mcpPrefix+server]
	return cmp.Or(e.child(tool), e).facts
}

// mcpPrefix starts the name of an entry for an MCP server, whose subcommands are its tools.
const mcpPrefix = "mcp:"
