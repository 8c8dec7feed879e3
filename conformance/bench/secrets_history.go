package main

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

func init() { benchmarks["secrets-history"] = benchSecretsHistory }

// benchSecretsHistory scans histories in which secrets were committed and then removed. betterleaks reads the lines
// that each commit adds and uah each version of a file, so the ratio depends on the history's shape, and both ends are shown.
// REPOSITORY names a clone to scan in their place.
func benchSecretsHistory(b *bench) error {
	if repository := os.Getenv("REPOSITORY"); repository != "" {
		dir := filepath.Join(b.dir, "clone")
		if _, err := b.run(process{args: []string{"git", "clone", "-q", "--single-branch", "--no-tags", repository, dir}}); err != nil {
			return err
		}
		return errors.Join(b.compileChecks(), b.compareHistories(repository, dir))
	}
	added, _, err := b.plantedTree()
	if err != nil {
		return err
	}
	if err := b.compareHistories("Go's src tree, added and never edited", added); err != nil {
		return err
	}
	edited, err := b.editedHistory(3000)
	if err != nil {
		return err
	}
	return b.compareHistories("300 of its files, and 3,000 commits of small edits", edited)
}

// compareHistories adds the planted secrets in one commit, unless they are there, and removes them in the next.
func (b *bench) compareHistories(title, dir string) error {
	planted, err := plantedSecrets()
	for name, text := range planted {
		file := filepath.Join(dir, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, []byte(text), 0o644))
	}
	for _, args := range []string{"add -f planted", "commit -q --allow-empty -m plant", "rm -rq planted", "commit -q -m remove", "repack -adfq"} {
		if err == nil {
			_, err = b.run(process{dir: dir, args: strings.Fields("git -c gc.auto=0 " + args)})
		}
	}
	if err != nil {
		return err
	}
	fmt.Println("  " + title)
	_, err = b.compareScans(secretsCheck(dir, "--history"), "git", planted)
	return err
}

// editedHistory makes commits that each change two files, in one to three places. As in real projects, a larger file changes more often.
func (b *bench) editedHistory(commits int) (string, error) {
	files, _, err := b.goSources(300)
	if err != nil {
		return "", err
	}
	dir, err := b.repo("edited", files)
	if err != nil {
		return "", err
	}
	lines := map[string][]string{}
	var everyLine, owners []string
	for _, name := range slices.Sorted(maps.Keys(files)) {
		lines[name] = strings.SplitAfter(files[name], "\n")
		everyLine, owners = append(everyLine, lines[name]...), append(owners, slices.Repeat([]string{name}, len(lines[name]))...)
	}
	r := rand.New(rand.NewPCG(1, 1))
	// The commits go to git a few at a time, because Linux would count this process's memory as a scan's.
	const batch = 100
	for range commits / batch {
		var stream strings.Builder
		for i := range batch {
			stream.WriteString("commit refs/heads/main\ncommitter test <test@example.com> 1700000000 +0000\ndata 5\nedit\n")
			if i == 0 {
				stream.WriteString("from refs/heads/main^0\n")
			}
			for range 2 {
				name := owners[r.IntN(len(owners))]
				lines[name] = editLines(r, lines[name], everyLine)
				text := strings.Join(lines[name], "")
				fmt.Fprintf(&stream, "M 100644 inline %s\ndata %d\n%s\n", name, len(text), text)
			}
		}
		if _, err := b.run(process{dir: dir, args: []string{"git", "fast-import", "--quiet"}, stdin: stream.String()}); err != nil {
			return "", err
		}
	}
	_, err = b.run(process{dir: dir, args: []string{"git", "reset", "-q", "--hard"}})
	return dir, err
}

// editLines replaces a few lines with some from elsewhere.
func editLines(r *rand.Rand, lines, elsewhere []string) []string {
	const most = 12
	for range 1 + r.IntN(3) {
		at, from := r.IntN(len(lines)), r.IntN(len(elsewhere)-most)
		lines = slices.Replace(lines, at, min(at+r.IntN(most), len(lines)), elsewhere[from:from+1+r.IntN(most)]...)
	}
	return lines
}
