package excerpt

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"
)

// Place is a line of a source file, with the path as the runner wrote it.
type Place struct {
	File string
	Line int
}

// Locate finds where a test failed. It prefers a frame in the test's own file or
// class, then the place that the report declares, then a frame in any test
// file, and then the first frame outside libraries.
func Locate(output string, declared Place, class string) Place {
	declared.File = slashed(declared.File)
	var frames []Place
	for line := range strings.Lines(Plain(output[:min(len(output), maxScanned)])) {
		if frame, ok := frameIn(line); ok && !isLibrary(frame.File) {
			frames = append(frames, frame)
		}
	}
	owners := strings.FieldsFunc(class, func(r rune) bool { return strings.ContainsRune(`./\$ `, r) })
	for _, frame := range frames {
		name := path.Base(frame.File)
		if name == path.Base(declared.File) {
			return Place{declared.File, frame.Line}
		}
		if name == path.Base(class) || declared.File == "" && slices.Contains(owners, strings.TrimSuffix(name, path.Ext(name))) && isTestFile(frame) {
			return frame
		}
	}
	if declared.File != "" || len(frames) == 0 {
		return declared
	}
	return frames[max(slices.IndexFunc(frames, isTestFile), 0)]
}

func isTestFile(p Place) bool {
	name := strings.ToLower(path.Base(p.File))
	return strings.Contains(name, "test") || strings.Contains(name, "spec")
}

// frameIn reads "file:3", Python's `File "file", line 3`, .NET's "file:line 3",
// Perl's "file line 3" and Maven's "file:[3,1]".
func frameIn(line string) (Place, bool) {
	for i := 1; i < len(line); i++ {
		if !isDigit(line[i]) || isDigit(line[i-1]) {
			continue
		}
		for _, separator := range []string{`", line `, ":line ", " line ", ":[", ":"} {
			before, ok := strings.CutSuffix(line[max(i-maxPathLength, 0):i], separator)
			if !ok {
				continue
			}
			start := strings.LastIndexAny(before, " \t(\"'<>") + 1
			if file := slashed(before[start:]); isSource(file) {
				digits := line[i : len(line)-len(strings.TrimLeft(line[i:], "0123456789"))]
				n, _ := strconv.Atoi(digits)
				return Place{javaFolder(before[:start]) + file, n}, true
			}
			break
		}
	}
	return Place{}, false
}

const maxPathLength = 1024

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func slashed(file string) string {
	return strings.TrimPrefix(strings.TrimPrefix(strings.ReplaceAll(file, `\`, "/"), "file://"), "./")
}

// isSource tells a file from a host name before a port.
func isSource(file string) bool {
	const extensions = " .go .rs .py .js .jsx .mjs .cjs .ts .tsx .mts .cts .vue .svelte .java .kt .scala .groovy .clj .cs .fs .vb" +
		" .rb .php .phpt .pl .pm .t .c .cc .cpp .cxx .h .hpp .m .swift .dart .ex .exs .erl .lua .sh .bats .feature .txtar "
	return strings.Contains(extensions, " "+path.Ext(file)+" ") && !strings.Contains(file, "://")
}

// javaFolder turns "at com.acme.CartTest.adds(" into "com/acme/", since a JVM frame gives only the file's name.
func javaFolder(before string) string {
	if !strings.HasSuffix(before, "(") || strings.HasSuffix(before, " (") {
		return ""
	}
	// A Kotlin method's name may hold spaces, and a module's name ends with a slash.
	_, method, _ := strings.Cut(before, "at ")
	method = cmp.Or(method, before)
	parts := strings.Split(strings.TrimSpace(method[strings.LastIndexByte(method, '/')+1:]), ".")
	if len(parts) < 3 {
		return ""
	}
	return strings.Join(parts[:len(parts)-2], "/") + "/"
}

func isLibrary(file string) bool {
	for _, part := range []string{
		"node_modules/", "site-packages/", "dist-packages/", "/lib/python", "/rustc/", "/.cargo/", "/pkg/mod/", "vendor/", "/gems/",
		"/src/runtime/", "/src/testing/", "/src/reflect/", "_testmain.go",
	} {
		if strings.Contains(file, part) {
			return true
		}
	}
	return slices.ContainsFunc([]string{
		"node:", "internal/process/", "testing/testing.go", "runtime/panic.go", "java/", "jdk/", "sun/", "junit/", "kotlin/", "scala/", "org/junit/", "org/testng/", "org/opentest4j/",
		"org/hamcrest/", "org/assertj/", "org/mockito/", "org/gradle/", "org/scalatest/", "org/apache/maven/surefire/",
	}, func(prefix string) bool { return strings.HasPrefix(file, prefix) })
}

// Innermost returns the frame outside libraries in which an error was raised. Python prints that one last.
func Innermost(output string) (innermost Place, found bool) {
	for line := range strings.Lines(Plain(output[:min(len(output), maxScanned)])) {
		frame, ok := frameIn(line)
		if ok && !isLibrary(frame.File) && (!found || path.Ext(frame.File) == ".py") {
			innermost, found = frame, true
		}
	}
	return innermost, found
}
