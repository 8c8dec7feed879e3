package places

import (
	_ "embed"
	"path"
	"strings"
	"sync"

	"github.com/universal-agent-harness/uah/internal/paths"
)

// A Kind is a set of the headings in paths.txt.
type Kind uint32

// The kinds of file. paths.txt says what each one means.
const (
	Secret Kind = 1 << iota
	Harness
	Rules
	Goal
	History
	Output
	Leftover
	Manifest
	Bookkeeping
	Cache
	Sink
	Device
	System
	Instructions
	Workflows
	Servers
	// Own marks uah's per-user folders, which have no fixed path.
	Own
	program
	public
	scratch
	vital
)

var headings = map[string]Kind{
	"secret": Secret, "harness": Harness, "rules": Rules, "goal": Goal, "history": History,
	"output": Output, "leftover": Leftover, "manifest": Manifest, "bookkeeping": Bookkeeping, "cache": Cache, "sink": Sink,
	"device": Device, "system": System, "program": program, "public": public, "scratch": scratch, "vital": vital,
	"instructions": Instructions, "workflows": Workflows, "servers": Servers,
}

//go:embed paths.txt
var pathTable string

type pattern struct {
	text  string
	parts []string
	kind  Kind
	// exact patterns do not cover what lies beneath them.
	exact bool
}

type patternIndex struct {
	all     []*pattern
	byFirst map[string][]*pattern
	// wild holds the patterns whose first part is not a plain name.
	wild []*pattern
}

var patterns = sync.OnceValue(func() *patternIndex {
	index := &patternIndex{byFirst: map[string][]*pattern{}}
	var kind Kind
	for line := range strings.Lines(strings.ReplaceAll(pathTable, "{state}", paths.State)) {
		if line[0] == '#' {
			continue
		}
		for text := range strings.FieldsSeq(line) {
			if text[0] == '[' {
				kind = headings[strings.Trim(text, "[]")]
				continue
			}
			text, exact := strings.CutSuffix(text, "$")
			p := &pattern{text, strings.Split(strings.ToLower(text), "/"), kind, exact}
			index.all = append(index.all, p)
			if first := p.parts[0]; strings.Contains(first, "*") {
				index.wild = append(index.wild, p)
			} else {
				index.byFirst[first] = append(index.byFirst[first], p)
			}
		}
	}
	return index
})

// kindOf classifies a path that starts with "./", "~" or "/". Case is ignored,
// as it is by the file systems of macOS and Windows.
func kindOf(name string, anyDepth bool) (kind Kind) {
	index := patterns()
	parts := strings.Split(strings.ToLower(name), "/")
	for i, part := range parts {
		if i > 0 && !anyDepth {
			break
		}
		for _, group := range [][]*pattern{index.byFirst[part], index.wild} {
			for _, p := range group {
				if p.matches(parts[i:]) {
					kind |= p.kind
				}
			}
		}
	}
	return kind
}

func (p *pattern) matches(parts []string) bool {
	if len(parts) < len(p.parts) || p.exact && len(parts) > len(p.parts) {
		return false
	}
	for i, want := range p.parts {
		if !matchPart(want, parts[i]) {
			return false
		}
	}
	return true
}

func matchPart(want, part string) bool {
	switch star := strings.LastIndexByte(want, '*'); {
	case star < 0:
		return want == part
	case !strings.HasSuffix(part, want[star+1:]):
		return false
	}
	ok, _ := path.Match(want, part) // A test checks the table's patterns.
	return ok
}

// IsSecretName reports whether a file's name alone marks it as a secret.
func IsSecretName(name string) bool {
	kind := kindOf("./"+name, true)
	return kind&Secret != 0 && kind&public == 0
}

// IsLeftoverName reports whether a name is one that only tools give to what they leave behind.
func IsLeftoverName(name string) bool {
	return kindOf("./"+name, true)&Leftover != 0
}
