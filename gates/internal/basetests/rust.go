package basetests

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"sync"
)

var (
	rustTest = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`#\[\s*(cfg\(\s*(all\(([^\]]*,)?\s*)?test\b|(\w+::)*(test|rstest|test_case)\s*[\](])`)
	})
	rustName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b(mod|fn)\s+\w+`) })
)

// rustFile is a source file, with its comments and literals masked.
type rustFile struct{ text, masked []byte }

func readRust(text []byte) rustFile { return rustFile{text, mask(".rs", text)} }

func (f rustFile) all() span { return span{0, len(f.text)} }

func (f rustFile) isTest(item span) bool {
	header, _ := open(f.masked, item)
	return rustTest().Match(header)
}

// name is such as "mod tests", or empty for a declaration that is no module or function.
func (f rustFile) name(item span) string {
	header, _ := open(f.masked, item)
	return strings.Join(words(rustName().Find(header)), " ")
}

// tests returns the declarations that only tests compile, in a file and the modules written inside it.
func (f rustFile) tests(within span) (found []span) {
	for _, item := range items(f.masked, within) {
		if _, body := open(f.masked, item); f.isTest(item) {
			found = append(found, item)
		} else if strings.HasPrefix(f.name(item), "mod ") {
			found = append(found, f.tests(body)...)
		}
	}
	return found
}

// restoreRust gives a source file the base's tests in place of its own.
func restoreRust(before, after []byte) ([]byte, bool) {
	old, now := readRust(before), readRust(after)
	text := func(f rustFile) (all []string) {
		for _, test := range f.tests(f.all()) {
			all = append(all, words(test.of(f.text))...)
		}
		return all
	}
	// An attribute at the top of a file can switch off all that is in it.
	switchedOff := bytes.Contains(now.masked, []byte("#![cfg(")) && !bytes.Contains(old.masked, []byte("#![cfg("))
	if slices.Equal(text(old), text(now)) && (!switchedOff || len(text(old)) == 0) {
		return after, false
	}
	if switchedOff {
		now = readRust(regexp.MustCompile(`#!\[cfg\([^\]]*\]`).ReplaceAll(after, nil))
	}
	return spliceRust(old, old.all(), now, now.all()), true
}

func spliceRust(old rustFile, from span, now rustFile, into span) (spliced []byte) {
	var tests []byte
	replaced, modules := map[string]bool{}, map[string]span{}
	for _, item := range items(old.masked, from) {
		name := old.name(item)
		if _, body := open(old.masked, item); old.isTest(item) {
			tests, replaced[name] = slices.Concat(tests, []byte("\n"), withoutInnerParts(old, item)), name != ""
		} else if strings.HasPrefix(name, "mod ") {
			modules[name] = body
		}
	}
	end := into.start
	for _, item := range items(now.masked, into) {
		name := now.name(item)
		switch _, body := open(now.masked, item); {
		case now.isTest(item) || replaced[name]:
			spliced = append(spliced, now.text[item.start:innerPartsEnd(now, item)]...)
		case strings.HasPrefix(name, "mod ") && body != span{}:
			spliced = slices.Concat(spliced, now.text[item.start:body.start], spliceRust(old, modules[name], now, body), now.text[body.end:item.end])
		default:
			spliced = append(spliced, item.of(now.text)...)
		}
		end = item.end
	}
	return slices.Concat(spliced, now.text[end:into.end], tests, []byte("\n"))
}

// innerPartsEnd passes over the "//!" comments and "#![…]" attributes before a declaration, which belong to its module.
func innerPartsEnd(f rustFile, item span) int {
	end, offset := item.start, item.start
	header, _ := open(f.masked, item)
	for line := range bytes.Lines(f.text[item.start : item.start+len(header)]) {
		offset += len(line)
		if line = bytes.TrimSpace(line); bytes.HasPrefix(line, []byte("//!")) || bytes.HasPrefix(line, []byte("#![")) {
			end = offset
		}
	}
	return end
}

func withoutInnerParts(f rustFile, item span) []byte { return f.text[innerPartsEnd(f, item):item.end] }
