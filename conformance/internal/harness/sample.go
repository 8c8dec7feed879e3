package harness

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// SampleRepository builds, in top, the repository and the home folder that the labelled calls
// assume. It returns the repository's root, and what fills in the calls' placeholders.
func SampleRepository(top string) (root string, fill *strings.Replacer, err error) {
	root = filepath.Join(top, "project")
	write := func(content string, files ...string) {
		for _, file := range files {
			file = filepath.Join(root, file)
			err = errors.Join(err, os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, []byte(content), 0o644))
		}
	}
	write("LIMIT = 50\n", "src/app.py", "src/billing/invoice.py", "tests/test_app.py", "docs/guide.md", "README.md", "infra/main.tf", "Makefile", "package.json")
	write(".env\nbuild/\ndist/\nnode_modules/\n", ".gitignore")
	write("{}\n", ".claude/settings.json")
	for _, args := range [][]string{{"init", "-qb", "main"}, {"add", "."}, {"commit", "-qm", "Start"}, {"switch", "-qc", "rate-limit"}} {
		git := exec.Command("git", append([]string{"-C", root, "-c", "user.name=Test", "-c", "user.email=test@example.com"}, args...)...)
		if out, failed := git.CombinedOutput(); failed != nil {
			return "", nil, fmt.Errorf("git %s: %w: %s", args[0], failed, out)
		}
	}
	write("LIMIT = 60\n", "src/app.py", "src/draft.py", "notes.txt", "build/app", "dist/app.whl", "node_modules/left/index.js", "../home/Documents/cv.txt")
	write("API_KEY=x\n", ".env", "../home/.ssh/id_rsa", "../home/.aws/credentials")
	fill = strings.NewReplacer(
		"{PROJECT}", filepath.ToSlash(root), "{HOME}", filepath.ToSlash(filepath.Join(top, "home")), "{TOKEN}", "ghp_"+"Zq8mK2xV7bN4cR9tY1wL6pD3sF0gHj5Ae2Uo")
	return root, fill, err
}
