package gates

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/internal/checks"
	"github.com/universal-agent-harness/uah/plugins/secrets"
	"github.com/universal-agent-harness/uah/policies"
)

// newRepository commits the files to a new repository, on main.
func newRepository(t *testing.T, files map[string]string) tree.Repo {
	root := t.TempDir()
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(root, name), []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for _, line := range []string{"init -qb main", "add -A", "-c user.name=t -c user.email=t@example.com -c commit.gpgsign=false commit -qm first"} {
		git := exec.Command("git", strings.Fields(line)...)
		git.Dir, git.Env = root, tree.Environ()
		if out, err := git.CombinedOutput(); err != nil {
			t.Fatalf("git %s: %v: %s", line, err, out)
		}
	}
	repo, err := tree.Find(root)
	if err != nil {
		t.Fatal(err)
	}
	return repo
}

func TestAMadeUpGateIsRegisteredInOnePlace(t *testing.T) {
	shipped := checks.All
	t.Cleanup(func() { checks.All = shipped })
	checks.All = append(slices.Clone(shipped), checks.Descriptor{
		Name: "audit", ExitCodeOnly: true, JudgesGates: true, Accepts: true, Baseline: "audit.txt",
	})

	repo := newRepository(t, map[string]string{
		"audit.txt":   "",
		"no-run.json": `{"gates": {"audit": {}}}`,
		"profile.json": `{"gates": {
			"tests": {"enabled": false}, "secrets": {"enabled": false}, "licence": {"enabled": false},
			"audit": {"command": ["git", "config", "built.it"]},
			"build": {"plugin": "command", "command": ["git", "config", "built.it", "yes"]}
		}}`,
	})
	files := os.DirFS(repo.Root)
	if _, err := cue.LoadProfile(files, "no-run.json"); err == nil || !strings.Contains(err.Error(), "has nothing to run") {
		t.Errorf("a profile that gives the gate no command: got %v", err)
	}
	profile, err := cue.LoadProfile(files, "profile.json")
	if err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(repo.Root, "audit.txt"), []byte("accepted"), 0o644); err != nil {
		t.Fatal(err)
	}
	result, err := Check(t.Context(), repo, Rules{Profile: profile, Policies: policies.New(), Files: files}, Options{Base: "main"})
	if err != nil {
		t.Fatal(err)
	}
	// The gate passes only if it ran after the other, and its list of accepted findings is one of the rules.
	for name, want := range map[string]Verdict{"audit": Pass, "build": Pass, "rules-changed": Fail} {
		if got, _ := result.Of(name); got != want {
			t.Errorf("gate %s: got %s, want %s", name, got, want)
		}
	}
}

func TestNoCodeBranchesOnAGatesName(t *testing.T) {
	var names []string
	for _, descriptor := range checks.All {
		names = append(names, descriptor.Name)
	}
	branch := regexp.MustCompile(`(\.Plugin|gate\.Name) [!=]= ("(` + strings.Join(names, "|") + `)"|\w+(Plugin|Gate)\b|checks\.)`)
	module := os.DirFS("..")
	for _, floor := range []string{"cmd", "cue", "engine", "evidence", "gates", "policies"} {
		err := fs.WalkDir(module, floor, func(name string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
				return err
			}
			source, err := fs.ReadFile(module, name)
			if found := branch.Find(source); found != nil {
				t.Errorf("%s has %q: use a field of checks.Descriptor", name, found)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}

func TestEachDescriptorHasItsSchema(t *testing.T) {
	files, _ := filepath.Glob("../cue/schema/check_*.cue")
	names := []string{"command"}
	for _, file := range files {
		names = append(names, strings.TrimSuffix(strings.TrimPrefix(filepath.Base(file), "check_"), ".cue"))
	}
	if slices.Sort(names); !slices.Equal(names, checks.Names()) {
		t.Errorf("the schemas are of %v, and the descriptors of %v", names, checks.Names())
	}
	if got := checks.Of("secrets").Baseline; got != secrets.BaselinePath {
		t.Errorf("the secrets baseline is at %s, and its descriptor says %s", secrets.BaselinePath, got)
	}
}
