package lockfile

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/universal-agent-harness/uah/plugins/sdk"
)

// show writes a package as name@version, with marks: ! direct, * script, ~ development, ? not from a registry, and >its needs.
func show(lock *Lock) string {
	var words []string
	for _, p := range lock.Packages {
		if p.Origin == Own {
			continue
		}
		word := []string{p.Name, "@", p.Version}
		for i, marked := range []bool{p.Direct, p.Script, p.Development, p.Origin == Elsewhere} {
			if marked {
				word = append(word, "!*~?"[i:i+1])
			}
		}
		for _, need := range p.Needs {
			word = append(word, ">", lock.Packages[need].Name, "@", lock.Packages[need].Version)
		}
		words = append(words, strings.Join(word, ""))
	}
	return strings.Join(words, " ")
}

var samples = map[string]string{
	"v3/package-lock.json": "a@1.0.0!*>b@2.0.0 b@2.0.0 @s/real@3.0.0! b@1.0.0!~ fork@1.0.0!?",
	"v1/package-lock.json": "a@1.0.0>b@2.0.0 b@2.0.0 real@3.0.0",
	"v9/pnpm-lock.yaml":    "pnpm@11.0.0! @s/real@3.0.0! a@1.0.0!>b@2.0.0 b@2.0.0",
	"v6/pnpm-lock.yaml":    "a@1.0.0!*>@s/b@2.0.0 @s/b@2.0.0~",
	"v5/pnpm-lock.yaml":    "a_b@1.0.0!>@s/b@2.0.0 @s/b@2.0.0",
	"v1/yarn.lock":         "@s/a@1.0.0>b@2.0.0 b@2.0.0 real@3.0.0 fork@1.0.0?",
	"v4/yarn.lock":         "a@1.0.0!>b@2.0.0 b@2.0.0 real@3.0.0!",
	"bun.lock":             "@s/a@1.0.0!*>b@2.0.0 b@2.0.0 b@1.0.0! fork@?",
	"go.mod":               "example.com/a@v1.0.0! example.com/fork@v1.5.0 stdlib@1.22.3!",
	"Cargo.lock":           "a@1.0.0!>b@2.0.0 b@1.0.0!? b@2.0.0",
	"poetry.lock":          "Flask@2.0.0>typing-extensions@4.0.0 typing-extensions@4.0.0*~",
	"uv.lock":              "a@1.0.0!>b@2.0.0 b@2.0.0* c@3.0.0!",
	"pylock.toml":          "a@1.0.0 b@?",
	"Pipfile.lock":         "a@1.0.0 b@2.0.0~",
	"requirements.txt":     "Flask@2.0.0!>jinja2@3.0.0>six@1.16.0 jinja2@3.0.0 six@1.16.0! loose@ tool@? egg@?",
	"Gemfile.lock":         "fork@0.1.0!? a@1.0.0!>b@2.0.0 b@2.0.0",
	"composer.lock":        "s/a@v1.0.0>s/b@2.0.0 s/b@2.0.0* s/t@3.0.0~",
	"gradle.lockfile":      "org.a:a@1.0.Final org.t:t@5.0~",
}

// sampleText reads a sample. Its name has an ending added, so that scanners leave it alone.
func sampleText(t testing.TB, name string) string {
	data, err := os.ReadFile(filepath.Join("testdata", name+".sample"))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestEachFormatIsReadHoweverItIsSaved(t *testing.T) {
	for name, want := range samples {
		text := sampleText(t, name)
		for _, saved := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"), "\n" + strings.TrimSpace(text), strings.ReplaceAll(text, "\n\n", "\n\n\n")} {
			lock, err := FormatOf(name).Read(sdk.Text([]byte(saved)))
			if err != nil {
				t.Errorf("%s: %v", name, err)
			} else if got := show(lock); got != want {
				t.Errorf("%s:\n got %s\nwant %s", name, got, want)
			}
		}
	}
}

func TestWhatIsNoLockFileIsRefusedWithItsLine(t *testing.T) {
	for name := range samples {
		for text, line := range map[string]string{
			"<html>\n<body>Not Found</body>\n":                    "1:",
			"version https://git-lfs.github.com/spec/v1\n":        "1: this is a Git LFS pointer",
			"\n\n<<<<<<< ours\n" + sampleText(t, name):            "3: a merge conflict",
			"a = " + strings.Repeat("[", 1_000_000) + "\nb: [\n ": "",
		} {
			if _, err := FormatOf(name).Read([]byte(text)); err == nil || !strings.HasPrefix(err.Error(), line) {
				t.Errorf("%s, %.20q: got %v", name, text, err)
			}
		}
	}
}

func TestANewerFormatIsRefused(t *testing.T) {
	for name, text := range map[string]string{
		"package-lock.json": `{"lockfileVersion": 5}`, "pnpm-lock.yaml": "lockfileVersion: '10.0'", "Cargo.lock": "version = 5", "uv.lock": "version = 2",
	} {
		if _, err := FormatOf(name).Read([]byte(text)); err == nil || !strings.Contains(err.Error(), "newer than this uah reads") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestAnOldGoModIsCompletedFromGoSum(t *testing.T) {
	sum := "a.com/a v1.0.0 h1:x\na.com/b v1.0.0 h1:x\na.com/b v1.10.0 h1:x\na.com/c v1.0.0/go.mod h1:x\n"
	for version, want := range map[string]string{"1.16": "a.com/a@v1.0.0! a.com/d@v1.0.0! a.com/b@v1.10.0", "1.21.0": "a.com/a@v1.0.0! a.com/d@v1.0.0!"} {
		text := fmt.Appendf(nil, "module m\ngo %s\nrequire a.com/a v1.0.0\nrequire a.com/d v1.0.0\n", version)
		lock, _ := readGoMod(text)
		if missing := lock.AddGoSum(text, []byte(sum)); len(missing) != 1 || missing[0].Name != "a.com/d" || show(lock) != want {
			t.Errorf("go %s: got %s, missing %v", version, show(lock), missing)
		}
	}
}

func TestAGemfilesConditionsAreSeen(t *testing.T) {
	m, _ := ReadManifest("Gemfile", []byte("gem 'a', '~> 1.0', '>= 1.2', require: false\nif ENV['X']\n  gem \"b\"\nend\ngroup :test do\n  gem('c') # why\n  gem 'd' unless x\nend\n"))
	var got []string
	for _, r := range m.Requirements {
		got = append(got, fmt.Sprint(r.Name, "|", r.Constraint, "|", r.Conditional))
	}
	if want := "a|~> 1.0, >= 1.2|false b||true c||false d||true"; strings.Join(got, " ") != want {
		t.Errorf("got %q", got)
	}
}
