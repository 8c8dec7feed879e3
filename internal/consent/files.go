package consent

import (
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// namedFile is a file of the repository, by its path from the root.
type namedFile struct{ Path, SHA256 string }

// namedFiles finds the files of the worktree that a command names.
func namedFiles(root string, command []string) (files []namedFile, err error) {
	found := map[string]string{}
	for _, word := range candidates(command) {
		path := filepath.Clean(word)
		if !filepath.IsAbs(path) {
			path = filepath.Join(root, path)
		}
		// A link in the repository is the repository's to point elsewhere, and a link outside may lead into it.
		target, _ := filepath.EvalSymlinks(path) // most words name nothing
		for _, place := range []string{path, target} {
			name, err := filepath.Rel(root, place)
			if info, missing := os.Stat(place); err == nil && missing == nil && filepath.IsLocal(name) && info.Mode().IsRegular() {
				found[filepath.ToSlash(name)] = place
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(found)) {
		digest, err := digestOf(found[name])
		if err != nil {
			return nil, err
		}
		files = append(files, namedFile{name, digest})
	}
	return files, nil
}

// candidates lists what may be a path: each argument, each word inside one, as in "sh -c LINE" or "--config=FILE",
// and the program that the PATH leads to.
func candidates(command []string) []string {
	if len(command) == 0 {
		return nil
	}
	words := slices.Clone(command)
	if program, _ := exec.LookPath(command[0]); program != "" && filepath.Base(command[0]) == command[0] {
		words = append(words, program)
	}
	// A file that the line only writes to would change with every run.
	output := regexp.MustCompile(`>>?\s*[\w./-]+`)
	for _, argument := range command {
		line := output.ReplaceAllString(argument, " ")
		words = append(words, strings.FieldsFunc(line, func(r rune) bool { return r == '"' || r == '\'' })...)
		for _, word := range strings.FieldsFunc(line, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("\"'`=,;&|<>(){}", r) }) {
			// What follows a variable, as in $PWD/notify.sh, may well start at the root.
			_, afterFirst, _ := strings.Cut(word, "/")
			if words = append(words, word); strings.HasPrefix(word, "$") || strings.HasPrefix(word, "/") {
				words = append(words, afterFirst)
			}
		}
	}
	return words
}

func digestOf(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return fmt.Sprintf("%x", hash.Sum(nil)), err
}
