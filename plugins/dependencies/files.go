package dependencies

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/internal/advisories"
	"github.com/universal-agent-harness/uah/plugins/internal/lockfile"
	"github.com/universal-agent-harness/uah/plugins/internal/sbom"
	"github.com/universal-agent-harness/uah/plugins/sdk"
)

// otherLists name dependencies in a form that is not read.
var otherLists = []string{
	"bun.lockb", "deno.lock", "pom.xml", "build.gradle", "build.gradle.kts", "packages.lock.json", "packages.config", "mix.lock",
	"pubspec.lock", "Podfile.lock", "Package.resolved", "conan.lock", "renv.lock", "conda-lock.yml", "pixi.lock",
}

// IsList reports whether a file's name is that of a lock file or a manifest, which the check wants under [advisories.RoleList].
func IsList(file string) bool {
	name := path.Base(file)
	return name == "go.sum" || name == "go.work" || lockfile.IsManifest(file) || slices.Contains(otherLists, name) || lockfile.FormatOf(file) != nil
}

// parsed is one file, as whichever of the three kinds it is.
type parsed struct {
	sdk.File
	text     []byte
	lock     *lockfile.Lock
	manifest *lockfile.Manifest
	isSBOM   bool
	err      error
	// positions finds the lock's packages by key. It is filled when first needed.
	positions map[string][]int
}

func parse(file sdk.File, files fs.FS) *parsed {
	p := &parsed{File: file, isSBOM: file.Role == advisories.RoleSBOM || !IsList(file.Path)}
	if !p.isSBOM && slices.Contains(otherLists, path.Base(file.Path)) {
		return p
	}
	if file.Size > lockfile.MaxSize {
		p.err = fmt.Errorf("1: the file is larger than %d MiB", lockfile.MaxSize>>20)
		return p
	}
	if p.text, p.err = file.ReadText(files); p.err != nil {
		p.err = fmt.Errorf("1: %w", errors.Unwrap(p.err))
		return p
	}
	switch format := lockfile.FormatOf(file.Path); {
	case p.isSBOM:
		p.lock, p.err = readSBOM(p.text)
	case format != nil:
		p.lock, p.err = format.Read(p.text)
	case lockfile.IsManifest(file.Path):
		p.manifest, p.err = lockfile.ReadManifest(file.Path, p.text)
	}
	if p.err != nil {
		p.lock, p.manifest = nil, nil
	}
	return p
}

// readSBOM goes by package URLs, since only they say which registry a name belongs to.
func readSBOM(text []byte) (*lockfile.Lock, error) {
	components, err := sbom.Read(text)
	if err != nil {
		return nil, err
	}
	lock, positions := &lockfile.Lock{}, map[string]int{}
	for i, c := range components {
		positions[c.Ref] = i
	}
	for _, c := range components {
		p := lockfile.Package{Name: c.Name, Version: c.Version, Ecosystem: c.Ecosystem, Line: c.Line, Development: c.Development, Direct: c.Direct}
		if advisories.Ecosystems[c.Ecosystem] == "" {
			p.Origin = lockfile.Elsewhere
		} else {
			fromPURL(&p, c.PURL)
		}
		for _, ref := range c.Needs {
			if position, ok := positions[ref]; ok {
				p.Needs = append(p.Needs, position)
			}
		}
		lock.Packages = append(lock.Packages, p)
	}
	return lock, nil
}

// fromPURL takes the name and version of pkg:TYPE/NAMESPACE/NAME@VERSION?QUALIFIERS#SUBPATH.
func fromPURL(p *lockfile.Package, purl string) {
	_, rest, _ := strings.Cut(purl[:strings.IndexAny(purl+"?", "?#")], "/")
	if plain, err := url.PathUnescape(rest); err == nil {
		rest = plain
	}
	name, version := lockfile.SplitNPM(rest)
	if p.Name = name; p.Ecosystem == "maven" {
		p.Name = strings.Replace(name, "/", ":", 1)
	}
	if version != "" {
		p.Version = version
	}
	if p.Ecosystem == "golang" && name == lockfile.GoLibrary {
		p.Version = strings.TrimPrefix(p.Version, "go")
	}
}
