package conformance

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/universal-agent-harness/uah/conformance/internal/harness"
)

func readAll(t *testing.T, pattern string) map[string]string {
	root := os.DirFS(harness.Root())
	names, err := doublestar.Glob(root, pattern)
	if err != nil || len(names) == 0 {
		t.Fatalf("nothing matches %s: %v", pattern, err)
	}
	files := map[string]string{}
	for _, name := range names {
		text, err := fs.ReadFile(root, name)
		if err != nil {
			t.Fatal(err)
		}
		files[name] = string(text)
	}
	return files
}

const pages = "{*.md,docs/**/*.md}"

// words drops what differs between a shell and a case: quotes, spacing, a trailing comment or redirection.
func words(command string) string {
	command = regexp.MustCompile(`\s+(#|[<>|] ).*`).ReplaceAllString(command, "")
	return strings.Join(strings.Fields(strings.NewReplacer(`'`, "", `"`, "").Replace(command)), " ")
}

func TestEveryCommandInTheDocsIsRunByACase(t *testing.T) {
	run := map[string]bool{}
	for _, script := range readAll(t, "conformance/**/*.txtar") {
		for _, m := range regexp.MustCompile(`(?m)^(?:exec|exits \d+) (uah.*)`).FindAllStringSubmatch(script, -1) {
			run[words(m[1])] = true
		}
	}
	// TestTheWalkThroughAndTheReadmeShowRealOutput, in outside, runs the whole of this page.
	for line := range strings.Lines(readAll(t, "docs/walkthrough.md")["docs/walkthrough.md"]) {
		run[words(strings.TrimPrefix(line, "$ "))] = true
	}
	shown := regexp.MustCompile(`(?m)^(?:\$ )?(uah(?:-hook)? .*)`)
	for name, page := range readAll(t, pages) {
		for _, block := range harness.Blocks(page) {
			for _, m := range shown.FindAllStringSubmatch(strings.ReplaceAll(block.Text, "\\\n", " "), -1) {
				typed := block.Language == "sh" || block.Language == "console" && strings.HasPrefix(m[0], "$")
				if typed && !run[words(m[1])] {
					t.Errorf("%s shows a command that no case runs: %s", name, m[1])
				}
			}
		}
	}
}

func TestEveryLinkInTheDocsLeadsToAFile(t *testing.T) {
	for name, page := range readAll(t, pages) {
		page = regexp.MustCompile("`[^`\n]+`").ReplaceAllString(page, "") // Code only looks like a link.
		for _, m := range regexp.MustCompile(`\]\(([^):#]+)(?:#[^)]*)?\)`).FindAllStringSubmatch(page, -1) {
			if _, err := fs.Stat(os.DirFS(harness.Root()), path.Join(path.Dir(name), m[1])); err != nil {
				t.Errorf("%s links to %s, which does not exist", name, m[1])
			}
		}
	}
}
