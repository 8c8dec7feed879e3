package basetests

import (
	"bytes"
	"testing"

	"github.com/universal-agent-harness/uah/internal/testruns"
)

// Restoring never loses a file that mixes tests with other things, nor takes an unchanged one for a changed test.
func FuzzRestore(f *testing.F) {
	f.Add("fn a() {}\n#[cfg(test)]\nmod m { #[test] fn b() {} }", "fn a() {}\nmod m { #![cfg(any())] }")
	f.Add(`{"scripts": {"test": "jest"}, "jest": {}}`, `{"scripts": {"test": "true"}}`)
	f.Add("[tool.pytest.ini_options]\naddopts = '-q'\n[lib]\ntest = true", "[features]\ndefault = []")
	f.Add("<project><skipTests>false</skipTests></project>", "test:\n\tgo test")
	f.Fuzz(func(t *testing.T, before, after string) {
		for _, name := range []string{"src/lib.rs", "package.json", "pyproject.toml", "Cargo.toml", "pom.xml", "build.gradle", "setup.cfg", "Makefile"} {
			old, now := file(before), file(after)
			if restored, _ := Restore(name, old, now); restored == nil {
				t.Errorf("%s was lost", name)
			}
			if string(old.Text) != before || string(now.Text) != after {
				t.Errorf("%s was changed in place", name)
			}
			if restored, _ := Restore(name, old, old); !bytes.Equal(restored.Text, old.Text) {
				t.Errorf("%s did not change, and is restored as %q", name, restored.Text)
			}
		}
	})
}

// Trimming leaves its input alone, and does not fail on any source or complaint.
func FuzzTrim(f *testing.F) {
	for _, c := range trims {
		f.Add(c.text, c.complaint)
	}
	f.Add("const g = require('../gone');", "Cannot find module '../g\xd6ne'\n- /a.test.js")
	f.Fuzz(func(t *testing.T, text, complaint string) {
		source := file(text)
		Trim([]testruns.Trouble{{Text: complaint}}, "", func(string) *File { return source })
		if string(source.Text) != text {
			t.Errorf("the source has become %q", source.Text)
		}
	})
}
