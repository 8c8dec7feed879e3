package install

import (
	"context"
	"os/exec"
	"path"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/cmd/internal/runtimes"
	"github.com/universal-agent-harness/uah/evidence/tree"
)

// ecosystem is what the text and the CI job say about one kind of project. The gates find its tests themselves.
type ecosystem struct {
	Name    string
	markers []string
	// Quick is how to check one small change.
	Quick string
	// Setup is the steps of a GitHub Actions job that make the tests runnable, on a runner that has the usual toolchains.
	Setup string
}

var ecosystems = []ecosystem{
	{"go", []string{"go.mod"}, "`go vet ./PACKAGE`, `go test ./PACKAGE -run NAME`", ""},
	{"node", []string{"package.json"}, "`npm test -- FILE`, and any lint script in package.json", "if [ -f package-lock.json ]; then npm ci; elif [ -f package.json ]; then npm install; fi"},
	{"python", []string{"pyproject.toml", "setup.py", "requirements.txt", "pytest.ini"}, "`pytest -x FILE`", "if [ -f requirements.txt ]; then pip install pytest -r requirements.txt; else pip install pytest .; fi"},
	{"rust", []string{"Cargo.toml"}, "`cargo check`, `cargo test NAME`", ""},
	{"maven", []string{"pom.xml"}, "`mvn -q test -Dtest=NAME`", ""},
	{"gradle", []string{"build.gradle", "build.gradle.kts"}, "`./gradlew test --tests NAME`", ""},
}

// maxMarkerDepth keeps samples and fixtures deep in the tree from counting as the project's own.
const maxMarkerDepth = 2

// detect fills in the facts. Those that say where uah has written already are kept.
func (p *project) detect(ctx context.Context) error {
	snapshot, err := p.Repo.Snapshot(ctx)
	if err != nil {
		return err
	}
	defer snapshot.Close()
	p.Ecosystems = nil
	for _, e := range ecosystems {
		if slices.ContainsFunc(snapshot.Files, func(f tree.File) bool {
			return strings.Count(f.Path, "/") <= maxMarkerDepth && slices.Contains(e.markers, path.Base(f.Path))
		}) {
			p.Ecosystems = append(p.Ecosystems, e.Name)
		}
	}
	if p.CI == "" {
		if p.CI = "github"; p.has(".gitlab-ci.yml") && !p.has(".github/workflows") {
			p.CI = "gitlab"
		}
	}
	_, inGit := below(p.Repo.CommonDir, p.hooksDir)
	if dir, inTree := below(p.Repo.Root, p.hooksDir); inTree && !inGit && p.GitHooks == "" {
		p.GitHooks = strings.TrimSuffix(dir, "/_") // where Husky keeps the scripts that it generates
	}
	return nil
}

func (p *project) has(path string) bool { return exists(p.shared.absolute(path)) }

// runtimesInUse falls back on the universal runtime.
func (p *project) runtimesInUse() (names []string) {
	installed := func(program string) bool {
		_, err := exec.LookPath(program)
		return err == nil
	}
	for _, r := range runtimes.All() {
		if slices.ContainsFunc(r.Setup.Traces, p.has) || slices.ContainsFunc(r.Setup.Programs, installed) {
			names = append(names, r.Name)
		}
	}
	if len(names) == 0 {
		return []string{runtimes.Universal}
	}
	return names
}
