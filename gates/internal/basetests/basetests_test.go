package basetests

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/universal-agent-harness/uah/internal/testruns"
)

func file(text string) *File { return &File{Text: []byte(text)} }

func TestOnlyTheTestsPartOfAFileIsRestored(t *testing.T) {
	for _, c := range []struct {
		name, before, after string
		role                Role
		has, lacks          string
	}{
		{"package.json", `{"scripts":{"test":"jest"},"version":"1"}`, `{"scripts":{"test":"jest","lint":"x"},"version":"2"}`, Code, "lint", "1"},
		{"package.json", "\ufeff" + `{"scripts":{"test":"npm run unit","unit":"jest"}}`, `{"scripts":{"test":"npm run unit","unit":"jest a"},"main":"new"}`, Setting, "new", "jest a"},
		{"package.json", `{}`, `{"jest":{"testPathIgnorePatterns":["cart"]}}`, Setting, "", "cart"},
		{"pyproject.toml", "[project]\r\nversion='1'\r\n", "[project]\nversion='2'\n", Code, "2", "1"},
		{"pyproject.toml", "", "[project]\nname='new'\n[tool.pytest.ini_options]\naddopts='-k x'", Setting, "new", "addopts"},
		{"setup.cfg", "[metadata]\nv=1\n[tool:pytest]\na=1\n", "[metadata]\nv=2\n[tool:pytest]\na=1\n", Code, "v=2", "v=1"},
		{"tox.ini", "[pytest]\n\na=1\n", "[pytest]\n\na=2\n", Setting, "a=1", "a=2"},
		{"Cargo.toml", "[features]\ndefault=['a']\na=[]", "[features]\ndefault=[]\na=[]", Setting, "default = ['a']", "zzz"},
		{"pom.xml", "<p><version>1</version></p>", "<p><version>2</version></p>", Code, "2", "1"},
		{"pom.xml", "<p><dependencies>old</dependencies></p>", "<p><dependencies>new</dependencies><skipTests/></p>", Setting, "new", "skipTests"},
		{"build.gradle", "dependencies {\n old\n}\n", "dependencies {\n new\n}\ntest { exclude 'a' }", Setting, "new", "exclude"},
		{"src/lib.rs", "fn a() {1}\n#[test] fn t() {}", "fn a() {2}\n#[test]\nfn t() {}", Code, "{2}", "{1}"},
		{"src/lib.rs", "mod m { fn a() {1} #[cfg(test)] mod tests { old } }", "mod m { fn a() {2} #[cfg(any())] mod tests { new } }", Test, "{2} \n #[cfg(test)] mod tests { old }", "new"},
		{"plugins/tests/run.go", "old", "new", Code, "new", "old"},
		{"src/main/resources/test/a.txt", "old", "new", Code, "new", "old"},
		{"tests/conftest.py", "old", "def cart(): pass", Test, "old", "cart"},
		{"tests/conftest.py", "old", "def pytest_collection_modifyitems(): pass", Setting, "old", "pytest"},
	} {
		got, role := Restore(c.name, file(c.before), file(c.after))
		if role != c.role || !strings.Contains(string(got.Text), c.has) || strings.Contains(string(got.Text), c.lacks) {
			t.Errorf("%s, from %q to %q: got role %d and %q", c.name, c.before, c.after, role, got.Text)
		}
	}
}

var trims = []struct{ name, text, complaint, want string }{
	{"a_test.go", "package a\nimport (\n\"os\"\n\"io\"\n)\nfunc A() { gone() }\nfunc B() {}", "./a_test.go:3:1: unused\n./a_test.go:6:12: undefined", `package a import ( "io" ) func B() {}`},
	{"tests/a.rs", "use c::{gone, kept};\nfn a() {}", "warning: x\n --> tests/a.rs:2:4\nerror: y\n --> tests/a.rs:1:9", "use c::{ kept}; fn a() {}"},
	{"src/a.rs", "fn a() { gone() }", "error: y\n --> src/a.rs:1:10", "fn a() { gone() }"},
	{"src/test/A.java", "class A {\n@T({1}) void a() { gone(\"}\"); }\nvoid b() {} }", "[ERROR] /src/test/A.java:[2,20] no", "class A { void b() {} }"},
	{"test_a.py", "@x(m.gone)\ndef a():\n    pass\n\ndef b(): pass\n", "test_a.py:1: in <module>", "pass def b(): pass"},
	{"test_a.py", "class A(Mixin):\n\n    Cache = Gone\n    def a(self): pass\nclass B: pass\n", "test_a.py:3: in A", "pass class B: pass"},
	{"a.test.js", "import {goner, gone} from './c.js';", "/a.test.js:1\nprovide an export named 'gone'", "import {goner, } from './c.js';"},
	{"a.test.js", "import {a, gone as g, b} from './c.js';", "/a.test.js:1\nprovide an export named 'gone'", "import {a, b} from './c.js';"},
	{"a.test.js", "const g = require('../gone');\nit()", "Cannot find module '../gone'\n- /a.test.js", "it()"},
	{"a.test.js", "const g = gone({\n});\nit()", "gone is not a function\n at (/a.test.js:1:11)", "it()"},
}

func TestTrimTakesOutOnlyWhatNamesGoneCode(t *testing.T) {
	for _, c := range trims {
		got := Trim([]testruns.Trouble{{Text: c.complaint}}, "", func(string) *File { return file(c.text) })[c.name]
		if got == nil {
			got = file(c.text)
		}
		if text := strings.Join(words(got.Text), " "); text != c.want {
			t.Errorf("%s, %q: got %q, want %q", c.name, c.complaint, text, c.want)
		}
	}
}

func TestDamagedSourcesCauseNoPanic(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := strings.Split("{|}|(|)|[|]|;|\"|'|\n|,|@|mod m |use |class |#[test]|#[cfg(test)]|//|gone|import | ", "|")
	damage := func(text string) string {
		for range random.IntN(6) {
			at := random.IntN(len(text) + 1)
			text = text[:at] + pieces[random.IntN(len(pieces))] + text[min(at+random.IntN(3), len(text)):]
		}
		return text
	}
	for range 300 {
		for _, c := range trims {
			text := damage(c.text)
			Trim([]testruns.Trouble{{Text: c.complaint}}, "", func(string) *File { return file(text) })
			if restored, _ := Restore("src/lib.rs", file(damage("mod m { #[test] fn a() {} }")), file(text)); restored == nil {
				t.Fatalf("%q was lost", text)
			}
		}
	}
}
