package basetests

import (
	"bytes"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
)

// trimPython lets an import bind only the names that are left. It takes out any other statement, with the block that it opens.
func trimPython(text []byte, offset int) []byte {
	masked := mask(".py", text)
	all := statements(masked, 0)
	first := slices.IndexFunc(all, func(s span) bool { return s.holds(offset) })
	if first < 0 {
		return text
	}
	code := func(i int) []byte { return bytes.TrimSpace(all[i].of(masked)) }
	indent := func(i int) int { return len(all[i].of(text)) - len(bytes.TrimLeft(all[i].of(text), " \t")) }
	decorates := func(i int) bool { return bytes.HasPrefix(code(i), []byte("@")) }
	// Without one of its attributes, a class would still run its tests, and they would fail for the lack of it.
	if !decorates(first) && !bytes.Contains(code(first), []byte("def ")) && !bytes.Contains(code(first), []byte("import ")) {
		for first > 0 && (indent(first) > 0 || len(code(first)) == 0) {
			first--
		}
	}
	last := first
	for first > 0 && decorates(first-1) {
		first--
	}
	for last+1 < len(all) && (decorates(last) || len(code(last+1)) == 0 || indent(last+1) > indent(first)) {
		last++
	}
	replacement := []string{"pass"}
	statement := strings.Join(strings.Fields(strings.NewReplacer("(", " ", ")", " ", `\`, " ").Replace(string(code(first)))), " ")
	if from, names, ok := strings.Cut(" "+statement, " import "); ok && (from == "" || strings.HasPrefix(from, " from ")) {
		for name := range strings.SplitSeq(strings.TrimSuffix(names, ","), ",") {
			replacement = append(replacement, fmt.Sprintf(`exec("try:%s import %s\nexcept ImportError: pass", globals())`, from, name))
		}
	}
	removed := span{all[first].start + indent(first), all[last].end}
	lineBreaks := bytes.Repeat([]byte("\n"), bytes.Count(removed.of(text), []byte("\n")))
	return slices.Concat(text[:removed.start], []byte(strings.Join(replacement, "; ")), lineBreaks, text[removed.end:])
}

// trimScript takes a missing name or module out of JavaScript's imports, or else the statement that failed.
func trimScript(at place, complaint string, text []byte) []byte {
	const unchecked = "// @ts-nocheck\n"
	complaint = strings.ToValidUTF8(complaint, "\uFFFD") // Parts of it go into patterns, which must be UTF-8.
	if strings.Contains(complaint, " TS2") && !bytes.HasPrefix(text, []byte(unchecked)) {
		return append([]byte(unchecked), text...)
	}
	blankFirst := func(pattern string) bool {
		found := regexp.MustCompile(pattern).FindSubmatchIndex(text)
		if found != nil {
			span{found[2], found[3]}.blank(text)
		}
		return found != nil
	}
	if name := regexp.MustCompile(`(?:export named|Named export) '([\w$]+)'`).FindStringSubmatch(complaint); name != nil {
		if blankFirst(`import[^{;'"]*\{(?:[^}]*,)?\s*(` + regexp.QuoteMeta(name[1]) + `\b(?:\s+as\s+[\w$]+)?\s*,?)`) {
			return text
		}
	}
	if module := regexp.MustCompile(`(?:find module|find package|load url|resolve import) ['"]?([^'"\s]+)`).FindStringSubmatch(complaint); module != nil {
		quoted := `['"](?:[^'"]*/)?` + regexp.QuoteMeta(path.Base(module[1])) + `['"]`
		if blankFirst(`(?m)^\s*(import\b[^;'"]*` + quoted + `|(?:const|let|var)\b[^;=]*=\s*require\(` + quoted + `\)[^\n]*)`) {
			return text
		}
	}
	if offset := offsetOf(text, at.line, 0); at.line > 0 && offset >= 0 {
		if found := statements(mask(at.file, text), offset); len(found) > 0 {
			found[0].blank(text)
		}
	}
	return text
}
