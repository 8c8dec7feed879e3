package places

import (
	"os"
	"path"
	"path/filepath"
	"testing"
)

func TestThePatternsAreWellFormed(t *testing.T) {
	for _, p := range patterns().all {
		if _, err := path.Match(p.text, ""); err != nil || p.kind == 0 {
			t.Errorf("%s: kind %d, %v", p.text, p.kind, err)
		}
	}
}

func TestTheRepositoryAndHomeWinOverTemp(t *testing.T) {
	m := &Map{Root: "/tmp/t/home/project", Home: "/tmp/t/home", Temp: "/tmp"}
	for name, want := range map[string]Place{
		"/tmp/t/home/project/src/a.go":     {Name: "src/a.go", Area: Repository},
		"/tmp/t/home/project/.ENV":         {Name: ".ENV", Area: Repository, Kind: Secret},
		"/tmp/t/home/project/.env.example": {Name: ".env.example", Area: Repository},
		"/tmp/t/home/project2":             {Area: Home},
		"/tmp/t/home/.aws/credentials":     {Area: Home, Kind: Secret},
		"/tmp/t/other":                     {Area: Temp},
		"/home/other/.npmrc":               {Kind: Secret},
		"/usr/local/bin/uah":               {Kind: Harness},
	} {
		got := m.Locate(name)
		if got.Area != want.Area || got.Kind&(Secret|Harness) != want.Kind || want.Name != "" && got.Name != want.Name {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestResolveFollowsLinksAsTheKernelDoes(t *testing.T) {
	root, _ := filepath.EvalSymlinks(t.TempDir())
	for link, target := range map[string]string{"deep": "a/b", "loop": "loop"} {
		if err := os.Symlink(target, filepath.Join(root, link)); err != nil {
			t.Skip(err)
		}
	}
	m := &Map{Root: filepath.ToSlash(root)}
	for name, want := range map[string]string{"deep/../c": "/a/c", "deep": "/deep", "deep/": "/a/b", "loop/x": "/loop/x"} {
		if got := m.Resolve(m.Root, name, false); got != m.Root+want {
			t.Errorf("%s: got %s", name, got)
		}
	}
}
