// Package lockfile reads the lock files and manifests of package managers, for the licence and dependencies checks.
//
// An error starts with the line, and a colon. Ecosystems are named as package URLs name them, such as "npm" or "pypi".
package lockfile

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"strconv"
	"strings"
)

// MaxSize is the size of the largest lock file, manifest or SBOM that is read.
const MaxSize = 64 << 20

// Origin is where a package comes from.
type Origin uint8

// The origins of a package.
const (
	// Registry packages are the ones that advisories name.
	Registry Origin = iota
	// Own packages are folders of the project.
	Own
	// Elsewhere is a git repository, an address or an archive.
	Elsewhere
)

// Package is one entry of a lock file.
type Package struct {
	// Name is the one that it is published under. Alias is what the project calls it, if that differs.
	Name, Alias string
	Ecosystem   string
	// Version is "" if the file does not pin one.
	Version string
	Origin  Origin
	Line    int
	// Direct is true if the file says that the project asks for it, and Indirect if it says that it does not.
	Direct, Indirect bool
	// Development is true if the file says that only builds and tests need it.
	Development bool
	// Script is true if the file says that installing it runs its code.
	Script bool
	// Needs holds the positions of its dependencies among the lock's packages.
	Needs []int
	// Folder is where npm installs it, from the lock file's folder.
	Folder string
	// Licences are those that it offers a choice of.
	Licences []string
}

// Lock is what one lock file holds.
type Lock struct {
	Ecosystem string
	Packages  []Package
	// Members gives the names that each manifest asked for when the lock was written, by the manifest's folder.
	// It is nil for a format that does not keep them.
	Members map[string][]string
	// Exempt names need no entry that matches a manifest: they are overridden, or provided by another package.
	Exempt []string
	// Includes are the files that it takes more packages from, as it names them.
	Includes []string
}

// Format is one kind of lock file.
type Format struct {
	// names are patterns for the file's name, separated by spaces. One with a slash includes its folder's name.
	names     string
	Ecosystem string
	// Manifest is the name of the files that it is made from, or "".
	Manifest string
	read     func(text []byte) (*Lock, error)
}

var formats = []Format{
	{"package-lock.json npm-shrinkwrap.json", "npm", "package.json", ReadNPM},
	{"pnpm-lock.yaml", "npm", "package.json", readPNPM},
	{"yarn.lock", "npm", "package.json", readYarn},
	{"bun.lock", "npm", "package.json", readBun},
	{"go.mod", "golang", "", readGoMod},
	{"Cargo.lock", "cargo", "Cargo.toml", readCargo},
	{"poetry.lock pdm.lock", "pypi", "pyproject.toml", readPoetry},
	{"uv.lock", "pypi", "pyproject.toml", readUV},
	{"pylock.toml pylock.*.toml", "pypi", "", readPylock},
	{"Pipfile.lock", "pypi", "Pipfile", readPipenv},
	{"requirements*.txt *requirements.txt requirements/*.txt", "pypi", "", readRequirements},
	{"Gemfile.lock", "gem", "Gemfile", readBundler},
	{"gems.locked", "gem", "gems.rb", readBundler},
	{"composer.lock", "composer", "composer.json", readComposerStrictly},
	{"gradle.lockfile *-gradle.lockfile dependency-locks/*.lockfile", "maven", "", readGradle},
}

// FormatOf returns the format of a lock file, or nil for any other file.
func FormatOf(file string) *Format {
	switch path.Ext(file) { // This is asked of every file of a repository.
	case ".json", ".yaml", ".lock", ".locked", ".mod", ".toml", ".txt", ".lockfile":
	default:
		return nil
	}
	name := path.Base(file)
	inFolder := path.Base(path.Dir(file)) + "/" + name
	for i, format := range formats {
		for pattern := range strings.FieldsSeq(format.names) {
			if pattern == name || strings.Contains(pattern, "*") && (matches(pattern, name) || matches(pattern, inFolder)) {
				return &formats[i]
			}
		}
	}
	return nil
}

func matches(pattern, name string) bool {
	matched, _ := path.Match(pattern, name) // The patterns are those above.
	return matched
}

// Read parses a lock file's text.
func (f *Format) Read(text []byte) (*Lock, error) {
	if err := refuseStandIn(text); err != nil {
		return nil, err
	}
	return f.read(text)
}

// refuseStandIn catches what git leaves in place of a file, which a reader of lines might pass over.
func refuseStandIn(text []byte) error {
	if bytes.HasPrefix(text, []byte("version https://git-lfs")) {
		return errors.New("1: this is a Git LFS pointer; run: git lfs pull")
	}
	const marker = "<<<<<<< "
	at := bytes.Index(text, []byte("\n"+marker))
	if at >= 0 || bytes.HasPrefix(text, []byte(marker)) {
		return fmt.Errorf("%d: a merge conflict is not resolved", lineAt(text, at+1))
	}
	return nil
}

func lineAt(text []byte, offset int) int { return 1 + bytes.Count(text[:offset], []byte("\n")) }

// checkMajor refuses a format whose fields may have moved.
func checkMajor(format, version string, known int) error {
	major, _, _ := strings.Cut(version, ".")
	if n, err := strconv.Atoi(major); err == nil && n > known {
		return fmt.Errorf("1: %s %s is newer than this uah reads, which is version %d", format, version, known)
	}
	return nil
}

// numbered yields each line with its number, and without the space at its end.
func numbered(text []byte) func(yield func(int, string) bool) {
	return func(yield func(int, string) bool) {
		number := 0
		for line := range strings.Lines(string(text)) {
			if number++; !yield(number, strings.TrimRight(line, " \t\r\n")) {
				return
			}
		}
	}
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
