package programs

import (
	"fmt"
	"slices"
	"strings"
)

// The words that a team's table may use. README.md explains each. The built-in
// table has more, which only its own readers understand.
var (
	teamFacts = strings.Fields(`read query bookkeeping build edit commit signal install configure local-infra migrate push collaborate
		deploy publish push-shared discard rewrite-remote wipe-data read-secret reveal-secret edit-secret upload expose run-download
		administer elevate write-outside edit-rules destroy-system send-secret disable-harness skip-hooks unknown-program unresolved`)
	teamRoles = strings.Fields(`text look read search send write output mkdir fill format tree delete empty move dir
		command line shell jobs task url host bind port registry proxy package secret login pair header
		cluster namespace profile project workspace options`)
	teamTraits = strings.Fields(`dry network listens public filter name number silent decodes blind raw words abbreviates suffixed
		attached anywhere own-flags verbs secret-input`)
)

// A checker finds the mistakes in one of a team's files.
type checker struct {
	file string
	// described maps each program to the place of its entry.
	described map[string]string
	table     *Table
	faults    []error
	line      int
	// open holds, for each depth down to the current line's, what the built-in table has there.
	open []*entry
	// bare is the place of the last line, if it has said nothing yet.
	bare *Fault
}

// maxFaults keeps a file that is no table at all from giving a message many times its size.
const maxFaults = 100

func (c *checker) fault(column int, format string, args ...any) {
	if len(c.faults) < maxFaults {
		c.faults = append(c.faults, Fault{c.file, c.line, column, fmt.Sprintf(format, args...)})
	}
}

func (c *checker) lines(text string) {
	for line := range strings.Lines(text) {
		if c.line++; len(c.faults) >= maxFaults {
			return
		}
		line = withoutComment(line)
		words := strings.Fields(line)
		if len(words) == 0 {
			continue
		}
		indent := strings.Index(line, words[0])
		switch {
		case strings.Trim(line[:indent], " ") != "":
			c.fault(1, "indent with two spaces for each level, not with tabs or other blanks")
			continue
		case words[0] == "|" && (len(c.open) == 0 || indent == 0):
			c.fault(indent+1, "| continues the line above, and is indented below it")
			continue
		case words[0] != "|":
			c.start(indent, words[0])
		}
		at := indent + len(words[0])
		for _, word := range words[1:] {
			at += strings.Index(line[at:], word)
			c.word(at+1, word)
			at += len(word)
		}
	}
	c.close(0)
}

// close notes a line that ends with no word and no subcommand.
func (c *checker) close(nextDepth int) {
	if c.bare != nil && nextDepth < len(c.open) {
		c.faults = append(c.faults, *c.bare)
	}
	c.bare = nil
}

// start checks the names that begin a line.
func (c *checker) start(indent int, names string) {
	depth := indent / 2
	if indent%2 != 0 || depth > len(c.open) {
		c.fault(indent+1, "a subcommand is indented by two more spaces than its program, and a program not at all")
		depth = min(depth, len(c.open))
	}
	c.close(depth)
	c.bare = &Fault{c.file, c.line, indent + 1, names + " has no fact: say what it does, such as read, edit, build or deploy"}
	var builtin *entry
	for name := range strings.SplitSeq(names, ",") {
		switch {
		case name == "":
			c.fault(indent+1, "names are joined by commas, with no spaces between them")
		case depth == 0:
			builtin = c.program(name)
		case name[0] == '-':
			c.fault(indent+1, "a flag goes on its command's line, or on one below that starts with |")
		case c.open[depth-1] != nil && c.open[depth-1].takesSubcommands():
			builtin = c.open[depth-1].child(name)
		}
		if builtin != nil && !builtin.takesSubcommands() {
			c.table.Ignored = append(c.table.Ignored, Fault{c.file, c.line, indent + 1, "uah already knows " + name + ", so this entry is not used: write a rule to be stricter"})
		}
	}
	c.open = append(c.open[:depth], builtin)
}

func isProgramName(name string) bool {
	return name != "" && name[0] != '-' && !strings.ContainsAny(strings.TrimPrefix(name, mcpPrefix), "/\\*():=<>|$,#[] \t\n")
}

func (c *checker) program(name string) *entry {
	if !isProgramName(name) {
		c.fault(1, "%q is not a program's name: give it without a folder or a pattern", name)
		return nil
	}
	if earlier := c.described[name]; earlier != "" {
		c.fault(1, "%s is already described at %s", name, earlier)
	}
	c.described[name] = fmt.Sprintf("%s:%d", c.file, c.line)
	listed, _ := Name(name)
	return lookup(listed)
}

func (c *checker) word(column int, word string) {
	switch word[0] {
	case '@':
		c.fault(column, "%s names Go code, which only the built-in table may do", word)
	case '=':
		if c.bare = nil; lookup(word[1:]) == nil || word[1] == '(' {
			c.fault(column, "%q is not a built-in program", word[1:])
		}
	case '.':
	case '$':
		_, role, _ := strings.Cut(word, "=")
		c.known(column, "role", role, teamRoles)
	case '-':
		c.flag(column, word)
	default:
		if c.meaning(column, word); word[0] != '+' {
			c.bare = nil
		}
	}
}

func (c *checker) flag(column int, word string) {
	parts := strings.Split(word, ":")
	spellings, role, _ := strings.Cut(parts[0], "=")
	for spelling := range strings.SplitSeq(spellings, ",") {
		if len(spelling) < 2 || spelling[0] != '-' {
			c.fault(column, "each spelling of a flag starts with a dash, as in -o,--output=write")
		}
	}
	if isValues := strings.HasPrefix(role, "(") && strings.HasSuffix(role, ")"); role != "" && !isValues {
		c.known(column+len(spellings)+1, "role", role, teamRoles)
	}
	column += len(parts[0]) + 1
	for _, part := range parts[1:] {
		c.meaning(column, part)
		column += len(part) + 1
	}
}

func (c *checker) meaning(column int, word string) {
	switch {
	case strings.HasPrefix(word, "+"):
		c.known(column, "trait", word[1:], teamTraits)
	case strings.HasPrefix(word, "<") && !strings.HasSuffix(word, ">"):
		c.fault(column, "%s lacks its closing >", word)
	case strings.HasPrefix(word, "<"):
		role, _, _ := strings.Cut(word[1:len(word)-1], "=")
		c.known(column, "role", strings.TrimSuffix(role, "..."), teamRoles)
	default:
		c.known(column, "fact", word, teamFacts)
	}
}

func (c *checker) known(column int, kind, word string, words []string) {
	if slices.Contains(words, word) || len(c.faults) >= maxFaults {
		return
	}
	if i := slices.IndexFunc(words, func(meant string) bool { return strings.EqualFold(word, meant) || isSlip(word, meant) }); i >= 0 {
		c.fault(column, "%q is not a %s: did you mean %q?", word, kind, words[i])
		return
	}
	c.fault(column, "%q is not a %s: use one of %s", word, kind, strings.Join(words, ", "))
}
