package programs

import (
	"maps"
	"slices"
	"strings"
)

// Draft writes an entry for a program from the arguments of its runs, or "" if no entry could name it.
// It lists only the subcommands that were used, so that any other stays unknown.
func Draft(program string, runs [][]string) string {
	if !isProgramName(program) {
		return ""
	}
	var entry strings.Builder
	root := &drafted{}
	for _, args := range runs {
		root.add(program, args)
	}
	root.write(&entry, program, 0)
	return entry.String()
}

// A drafted command is a program or subcommand that was seen.
type drafted struct {
	children map[string]*drafted
	meaning  string
}

func (d *drafted) add(program string, args []string) {
	const deepest = 2
	_, builtin := Name(program)
	depth := 0
	for i, word := range args {
		if strings.HasPrefix(word, "-") && depth == 0 {
			continue
		}
		if name, listed := Name(word); listed && !builtin && i == 0 && !Listed("(verb-like)", name) {
			d.meaning = "<command...>"
			return
		}
		if !IsPlainWord(word) || depth == deepest {
			break
		}
		if d.children == nil {
			d.children = map[string]*drafted{}
		}
		if d.children[word] == nil {
			d.children[word] = &drafted{meaning: guess(word)}
		}
		// What follows a verb is its object. What follows a noun may be a verb.
		if d, depth = d.children[word], depth+1; d.meaning != "" {
			return
		}
	}
}

func guess(word string) string {
	for part := range strings.FieldsFuncSeq(word, func(r rune) bool { return r == '-' || r == ':' }) {
		for _, list := range []string{"(grave-verb)", "(draft-verb)"} {
			if facts := Classify(list, part); len(facts) > 0 {
				return facts[0]
			}
		}
	}
	return ""
}

func (d *drafted) write(entry *strings.Builder, name string, depth int) {
	// A word that is not a known verb, below another word, is more likely a name than a subcommand.
	maps.DeleteFunc(d.children, func(_ string, child *drafted) bool { return depth > 0 && child.meaning == "" })
	entry.WriteString(strings.Repeat("  ", depth) + name)
	switch {
	case d.meaning != "":
		entry.WriteString("  " + d.meaning)
	case len(d.children) == 0:
		entry.WriteString("  build")
	}
	entry.WriteString("\n")
	for _, child := range slices.Sorted(maps.Keys(d.children)) {
		d.children[child].write(entry, child, depth+1)
	}
}
