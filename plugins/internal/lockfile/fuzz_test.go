package lockfile

import (
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// expectPlace demands that an error starts with a line of the text, or the one after its end.
func expectPlace(t *testing.T, err error, text string) {
	start, _, _ := strings.Cut(err.Error(), ":")
	if line, _ := strconv.Atoi(start); line < 1 || line > lastLine(text)+1 {
		t.Errorf("an error has no line of the file: %v", err)
	}
}

// lastLine counts all that YAML takes for the end of a line.
func lastLine(text string) int {
	return len(strings.Split(strings.NewReplacer("\r", "\n", "\u0085", "\n", "\u2028", "\n", "\u2029", "\n").Replace(text), "\n"))
}

func FuzzLockFiles(f *testing.F) {
	names := slices.Sorted(maps.Keys(samples))
	for i, name := range names {
		f.Add(uint8(i), sampleText(f, name))
	}
	f.Fuzz(func(t *testing.T, pick uint8, text string) {
		format := FormatOf(names[int(pick)%len(names)])
		lock, err := format.Read([]byte(text))
		if err != nil {
			expectPlace(t, err, text)
			return
		}
		// Findings are signed and replayed, so the order of a map must never show in them.
		if again, err := format.Read([]byte(text)); err != nil || !reflect.DeepEqual(again, lock) {
			t.Errorf("a second reading differs: %v\n%+v\n%+v", err, lock, again)
		}
		for _, p := range lock.Packages {
			isForeign := func(need int) bool { return need < 0 || need >= len(lock.Packages) }
			if p.Line < 0 || p.Line > lastLine(text) || slices.ContainsFunc(p.Needs, isForeign) {
				t.Errorf("a package points outside the file: %+v", p)
			}
		}
		conflicted := text + "\n<<<<<<< ours\n"
		if _, err := format.Read([]byte(conflicted)); err == nil {
			t.Error("a merge conflict is passed over")
		}
		lock.AddGoSum([]byte(text), []byte(text))
	})
}

func FuzzManifests(f *testing.F) {
	f.Add(`{"name": "a", "dependencies": {"b": "npm:c@1"}, "resolutions": {"a/@s/b": "1"}, "workspaces": ["p/*"], "require": {"s/a": "^1"}}`)
	f.Add("[project]\ndependencies = ['a[x]>=1; os_name == \"nt\"']\n[dependencies]\nb = {version = '1', package = 'c'}\n[packages]\nd = '*'")
	f.Add("[project.optional-dependencies]\na = ['b']\nc = ['d']\n[target.x.dependencies]\ne = '1'\n[target.y.dependencies]\nf = '1'")
	f.Add(`{"overrides": {"a": "1", "b": {"c": "2"}}, "peerDependencies": {"d": "1", "e": "1"}, "replace": {"f": "*", "g": "*"}}`)
	f.Add("if x\n  gem 'a', '~> 1'\nend\n")
	f.Fuzz(func(t *testing.T, text string) {
		for name := range manifestFormats {
			m, err := ReadManifest(name, []byte(text))
			if m == nil {
				t.Fatalf("%s: nothing was returned", name)
			}
			if err != nil {
				expectPlace(t, err, text)
			} else if again, _ := ReadManifest(name, []byte(text)); !reflect.DeepEqual(again.Requirements, m.Requirements) {
				t.Errorf("%s: a second reading differs:\n%+v\n%+v", name, m, again)
			}
		}
	})
}
