package integrity

import (
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/universal-agent-harness/uah/internal/testruns"
	"github.com/universal-agent-harness/uah/plugins/sdk"
)

// sources are the test files that the change touches. They never decide whether a test fails:
// they give its place, and tell a test that was renamed from one that was deleted.
type sources struct{ before, after testFiles }

type testFiles []testFile

type testFile struct {
	name  string
	lines []string
}

// definition is where a test is written. Its body is empty if that was not found.
type definition struct {
	file string
	line int
	body string
}

func readSources(request sdk.Request, files fs.FS) (s sources, err error) {
	for role, list := range map[string]*testFiles{testruns.RoleBefore: &s.before, testruns.RoleAfter: &s.after} {
		for _, file := range request.Role(role) {
			text, err := file.ReadText(files)
			if err != nil {
				return s, err
			}
			*list = append(*list, testFile{file.Path, strings.Split(string(text), "\n")})
		}
	}
	return s, nil
}

// under keeps to one project's files.
func (s sources) under(dir string) sources {
	outside := func(file testFile) bool { return dir != "" && !strings.HasPrefix(file.name, dir+"/") }
	return sources{slices.DeleteFunc(slices.Clone(s.before), outside), slices.DeleteFunc(slices.Clone(s.after), outside)}
}

// find prefers a file that the test's group names.
func (files testFiles) find(id testID) (found definition) {
	name := id.function()
	if name == "" {
		return found
	}
	forms := []string{"func " + name + "(", "def " + name + "(", "fn " + name + "(", "void " + name + "(", "fun " + name + "("}
	for _, mark := range []string{`"`, "'", "`"} {
		forms = append(forms, "("+mark+name+mark+",")
	}
	for _, file := range files {
		// Jest and Vitest start a group with its file.
		if strings.HasPrefix(id.group, "/") && !strings.HasPrefix(id.group, "/"+file.name+" ") {
			continue
		}
		i := slices.IndexFunc(file.lines, func(line string) bool { return containsAny(line, forms...) })
		stem, _, _ := strings.Cut(path.Base(file.name), ".")
		named := strings.Contains(id.group, stem) || strings.HasSuffix(id.group, "/"+path.Dir(file.name))
		if i >= 0 && (found.body == "" || named) {
			found = definition{file.name, i + 1, block(file.lines[i:])}
		}
	}
	return found
}

// block returns the first line, and those that are indented under it.
func block(lines []string) string {
	indent := func(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
	end := 1
	for end < len(lines) && (strings.TrimSpace(lines[end]) == "" || indent(lines[end]) > indent(lines[0])) {
		end++
	}
	return strings.Join(lines[:end], "\n")
}

// expectsFailure knows Jest's test.failing and Vitest's test.fails, which both runners report as plain passes.
func (s sources) expectsFailure(id testID) bool {
	marked := func(d definition) bool {
		first, _, _ := strings.Cut(d.body, "\n")
		return containsAny(first, ".failing(", ".failing.", ".fails(", ".fails.", "fails: true", "expectFailure")
	}
	return marked(s.after.find(id)) && !marked(s.before.find(id))
}

// minLikeness is the share of their words that two tests must have in common, for one to be the other rewritten.
const minLikeness = 0.6

// successor finds the new test that an old one has become.
func (c *comparison) successor(id testID) (best testID, found bool) {
	old, most := c.sources.before.find(id), minLikeness
	for _, other := range c.newTests() {
		var score float64
		switch {
		case other.title == id.title, id.parent().title != "" && other.parent() == id.parent():
			score = 1 + likeness(id.title, other.title)
		case other.function() == id.function():
		case old.body == "" && other.group == id.group:
			score = likeness(id.title, other.title) // Its title is made at run time, from a table.
		case old.body != "":
			body := c.sources.after.find(other).body
			score = likeness(strings.Replace(old.body, id.function(), "", 1), strings.Replace(body, other.function(), "", 1))
		}
		if score >= most {
			best, most, found = other, score, true
		}
	}
	c.taken[best] = found
	return best, found
}

// commonWords are in tests of every subject, and so say nothing of whether two are the same.
const commonWords = " t T testing func def fn void public self test it function async await const let var if else return err nil got want d s v q" +
	" assert assert_eq assertEqual assertEquals equal strictEqual deepEqual deepStrictEqual expect toBe toEqual Error Errorf Fatal Fatalf Fail "

// likeness is Dice's coefficient of two texts' sets of words.
func likeness(a, b string) float64 {
	words := func(text string) []string {
		all := strings.FieldsFunc(text, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		slices.Sort(all)
		return slices.DeleteFunc(slices.Compact(all), func(word string) bool { return strings.Contains(commonWords, " "+word+" ") })
	}
	first, second := words(a), words(b)
	shared := 0
	for _, word := range first {
		if _, found := slices.BinarySearch(second, word); found {
			shared++
		}
	}
	return 2 * float64(shared) / float64(max(len(first)+len(second), 1))
}
