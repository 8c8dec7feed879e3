package install

import (
	"flag"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/universal-agent-harness/uah/cmd/internal/runtimes"
)

func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "60", "rapid.nofailfile": "true"} {
		_ = flag.Set(name, value)
	}
	os.Exit(m.Run())
}

// contents maps each file to its bytes, and each folder to "/".
func contents(dir string) map[string]string {
	all := map[string]string{}
	_ = fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, _ error) error {
		data, _ := os.ReadFile(filepath.Join(dir, path))
		if all[path] = string(data); entry.IsDir() {
			all[path] = "/"
		}
		return nil
	})
	return all
}

func planFor(dir, owner string, parts []part) (*Plan, error) {
	s, plan := &site{dir: dir, root: dir, owner: owner, confined: true, manifestPath: manifestFile}, newPlan()
	if err := s.load(); err != nil {
		return nil, err
	}
	return plan, plan.add(s, parts, false)
}

func realTempDir(t *testing.T) string {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func someParts(t *rapid.T) (parts []part) {
	version := rapid.SampledFrom([]string{"1", "2"}).Draw(t, "version")
	for _, p := range []part{
		file("a/b/own.md", version+"\n"),
		{kind: seed, path: "a/seed.md", text: version + "\n"},
		{kind: section, path: "rules.md", text: version + "\n", start: "@start\n"},
		listed("a/settings.json", runtimes.HookProgram+version, "hooks", "pre"),
		listed("a/settings.json", "stop", "hooks", "stop"),
		listed("config.yaml", version, "hooks", "pre"),
		set("config.toml", version, "hooks", "state", "hash"),
	} {
		if rapid.Bool().Draw(t, p.path) {
			parts = append(parts, p)
		}
	}
	return parts
}

func TestAnyInstallsAndUpgradesAreUndoneByteForByte(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		dir := realTempDir(t)
		for _, f := range [][]string{
			{"a/seed.md", "mine"}, {"rules.md", "", "mine", "\ufeffmine\r\n"},
			{"a/settings.json", "", "{ }", `{"hooks": {"pre": [], "stop": ["stop"]}} // mine`},
			{"config.yaml", "", "hooks: {}\n", "hooks:\r\n  pre:\r\n  - mine"}, {"config.toml", "", "[hooks.state]\nhash = 'mine'"},
		} {
			if text := rapid.SampledFrom(f).Draw(rt, f[0]); text != f[0] {
				_ = os.MkdirAll(filepath.Dir(filepath.Join(dir, f[0])), 0o755)
				_ = os.WriteFile(filepath.Join(dir, f[0]), []byte(text), 0o644)
			}
		}
		before := contents(dir)
		apply := func(owner string, parts []part) *Plan {
			plan, err := planFor(dir, owner, parts)
			if err == nil {
				err = plan.Apply()
			}
			if err != nil {
				rt.Fatal(err)
			}
			return plan
		}
		owners := []string{"one", "two"}
		for range rapid.IntRange(1, 4).Draw(rt, "installs") {
			owner, parts := rapid.SampledFrom(owners).Draw(rt, "owner"), someParts(rt)
			apply(owner, parts)
			if again := apply(owner, parts); len(again.Changes) > 0 {
				rt.Fatalf("a second run changed:\n%s", again.Changes[0].Diff)
			}
		}
		for _, owner := range rapid.Permutation(owners).Draw(rt, "order") {
			apply(owner, nil)
		}
		if after := contents(dir); !maps.Equal(before, after) {
			rt.Fatalf("%q became %q", before, after)
		}
	})
}

func TestAPlanThatFailsHalfWayIsUndone(t *testing.T) {
	dir := realTempDir(t)
	plan, err := planFor(dir, "", []part{file("a/b/first", "1"), file("second", "2")})
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, "second"), []byte("written meanwhile"), 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
	before := contents(dir)
	if err := plan.Apply(); err == nil || !strings.Contains(err.Error(), "changed since") || !maps.Equal(before, contents(dir)) {
		t.Errorf("got %v, and %q", err, contents(dir))
	}
}
