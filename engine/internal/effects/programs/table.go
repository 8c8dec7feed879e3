// Package programs holds the table of what programs do, and reads a command
// line against it. README.md describes the table's notation.
package programs

import (
	"embed"
	"io/fs"
	"path"
	"strings"
	"sync"
)

//go:embed *.txt
var files embed.FS

// table maps each program's name to its entry. Only the names are read up
// front: a one-shot hook pays for the two or three entries that it uses.
var table = sync.OnceValue(func() map[string]func() *entry {
	index := make(map[string]func() *entry, 2048)
	for _, block := range blocks() {
		load := sync.OnceValue(func() *entry { return parse(block) })
		for name := range strings.SplitSeq(block[:strings.IndexAny(block, " \t\n")], ",") {
			index[name] = load
		}
	}
	return index
})

// blocks cuts the table into entries: an unindented line and all below it.
func blocks() []string {
	var found []string
	names, _ := fs.Glob(files, "*.txt") // Embedded files cannot fail.
	for _, name := range names {
		data, _ := files.ReadFile(name)
		found = append(found, blocksOf(string(data))...)
	}
	return found
}

func blocksOf(text string) (found []string) {
	start, at := -1, 0
	for line := range strings.Lines(text) {
		if !strings.ContainsRune(" \t\n#", rune(line[0])) {
			if start >= 0 {
				found = append(found, text[start:at])
			}
			start = at
		}
		at += len(line)
	}
	if start >= 0 {
		found = append(found, text[start:])
	}
	return found
}

// Name returns the table's name for an executable: python for Python3.12.exe.
// It reports false, and the name unchanged, if the table has none.
func Name(executable string) (string, bool) {
	index := table()
	if index[executable] != nil {
		return executable, true
	}
	name := strings.ToLower(executable)
	switch path.Ext(name) {
	case ".exe", ".cmd", ".bat", ".phar":
		name = strings.TrimSuffix(name, path.Ext(name))
	}
	family, _, _ := strings.Cut(name, ".") // mkfs.ext4
	for _, candidate := range []string{name, strings.TrimRight(name, "0123456789.-"), family + ".*"} {
		if index[candidate] != nil {
			return strings.TrimSuffix(candidate, ".*"), true
		}
	}
	return executable, false
}

func lookup(name string) *entry {
	if load := table()[name]; load != nil {
		return load()
	}
	return nil
}

// Classify returns what a list, such as "(task)", says of a word: the facts
// of its first line that matches, or none.
func Classify(list, word string) []string {
	if line := lookup(list).child(strings.ToLower(word)); line != nil {
		return line.facts
	}
	return nil
}

// Listed reports whether a list gives the word a fact.
func Listed(list, word string) bool {
	return len(Classify(list, word)) > 0
}

// Match reports whether text fits a pattern in which * stands for any run of characters.
func Match(pattern, text string) bool {
	head, rest, wild := strings.Cut(pattern, "*")
	if !wild {
		return pattern == text
	}
	text, ok := strings.CutPrefix(text, head)
	for ok {
		var part string
		if part, rest, wild = strings.Cut(rest, "*"); !wild {
			return strings.HasSuffix(text, part)
		}
		_, text, ok = strings.Cut(text, part)
	}
	return false
}
