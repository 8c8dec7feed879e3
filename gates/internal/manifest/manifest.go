// Package manifest reads what a project's manifests and lock files depend on, so that the
// licence check can tell whether it has seen those dependencies' licences anywhere.
package manifest

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/universal-agent-harness/uah/internal/manifests"
	"github.com/universal-agent-harness/uah/internal/own"
	"github.com/universal-agent-harness/uah/plugins/licence"
	"github.com/universal-agent-harness/uah/plugins/sdk"
)

// A format is one kind of file that asks for dependencies.
type format struct {
	// names are patterns for the file's name, separated by spaces. One with a slash includes its folder's name.
	names string
	// ecosystem is the type of its packages' URLs.
	ecosystem string
	// lock is set for a lock file that gives no licences.
	lock bool
	// read fills in the dependencies by name. Without it, asks is a regular expression for the
	// text of a file that has any.
	read func(m *manifests.File, text []byte, key own.Key) error
	asks string
}

var formats = []format{
	{names: "yarn.lock pnpm-lock.yaml bun.lock bun.lockb", ecosystem: "npm", lock: true},
	{names: "package.json", ecosystem: "npm", read: licence.ReadManifest},
	{names: "deno.json deno.jsonc deno.lock", ecosystem: "npm", asks: `"(npm:|jsr:|https://(deno\.land/x|esm\.sh)/)`},
	{names: "bower.json", ecosystem: "bower", asks: `ependencies"\s*:\s*\{\s*"`},
	{names: "composer.json", ecosystem: "composer", read: licence.ReadManifest},
	{names: "Cargo.lock", ecosystem: "cargo", lock: true},
	{names: "Cargo.toml", ecosystem: "cargo", read: licence.ReadManifest},
	{names: "poetry.lock uv.lock Pipfile.lock requirements.txt", ecosystem: "pypi", lock: true},
	{names: "pyproject.toml", ecosystem: "pypi", read: licence.ReadManifest},
	{names: "Pipfile", ecosystem: "pypi", read: licence.ReadManifest},
	{names: "pdm.lock pylock.toml pylock.*.toml", ecosystem: "pypi", asks: `\[\[package`},
	{names: "requirements*.txt *requirements.txt requirements*.in requirements/*.txt requirements/*.in", ecosystem: "pypi", asks: `(?m)^\s*(\w|-e\s+\w)`},
	{names: "setup.py", ecosystem: "pypi", asks: `(install_requires|extras_require)["']?\s*[=:]\s*([^\s\[{]|[\[{]\s*[^\s\]}])`},
	{names: "setup.cfg", ecosystem: "pypi", asks: `(?m)^install_requires[ \t]*=[ \t]*(\S|\n[ \t]+\S)|^\[options\.extras_require\]`},
	{names: "environment.yml environment.yaml conda-lock.yml pixi.toml pixi.lock", ecosystem: "conda", asks: `(?m)^(dependencies:|packages?:|\[(pypi-)?dependencies\])`},
	{names: "Gemfile.lock", ecosystem: "gem", lock: true},
	{names: "Gemfile gems.rb *.gemspec", ecosystem: "gem", asks: `(?m)^\s*(gem[ (]|\w+\.add_\w*dependency)`},
	{names: "pom.xml build.gradle build.gradle.kts", ecosystem: "maven", lock: true},
	{names: "gradle.lockfile libs.versions.toml ivy.xml", ecosystem: "maven", asks: `(?m)^[\w.-]+:[\w.-]+:|\[libraries\]|<dependency\s`},
	{names: "build.sbt build.sc build.mill deps.edn project.clj", ecosystem: "maven", asks: `libraryDependencies|(ivy|mvn)"|:mvn/|:git/|:dependencies`},
	{names: "packages.lock.json", ecosystem: "nuget", lock: true},
	{names: "*.csproj *.fsproj *.vbproj Directory.*.props packages.config", ecosystem: "nuget", asks: `<(Global)?PackageReference\s|<package\s`},
	{names: "paket.dependencies", ecosystem: "nuget", asks: `(?m)^\s*(nuget|github|git) `},
	{names: "Package.resolved", ecosystem: "swift", lock: true},
	{names: "Package.swift Cartfile Cartfile.resolved", ecosystem: "swift", asks: `(?m)\.package\s*\([^)]*(url|id):|^(github|git|binary) "`},
	{names: "Podfile.lock", ecosystem: "cocoapods", lock: true},
	{names: "Podfile *.podspec", ecosystem: "cocoapods", asks: `(?m)^\s*(pod|\w+\.dependency)\s+["']`},
	{names: "pubspec.lock", ecosystem: "pub", lock: true},
	{names: "pubspec.yaml", ecosystem: "pub", asks: `(?m)^(dev_)?dependencies:\s*\n\s+\w`},
	{names: "mix.lock", ecosystem: "hex", lock: true},
	{names: "mix.exs rebar.config gleam.toml", ecosystem: "hex", asks: `\{:\w+,\s*("|git)|\{deps,\s*\[\s*[^\s\]]|\[dependencies\]\s*\w`},
	{names: "*.cabal package.yaml", ecosystem: "hackage", asks: `(?im)^\s*build-depends:|^dependencies:`},
	{names: "conanfile.txt conanfile.py conan.lock", ecosystem: "conan", asks: `requires`},
	{names: "vcpkg.json", ecosystem: "vcpkg", asks: `"dependencies"\s*:\s*\[\s*[^\s\]]`},
	{names: "CMakeLists.txt *.cmake", ecosystem: "generic", asks: `(?im)^\s*(FetchContent_Declare|CPMAddPackage|ExternalProject_Add)\s*\(`},
	{names: "subprojects/*.wrap build.zig.zon", ecosystem: "generic", asks: `(?m)^(source_)?url\s*=|^\s*\.url\s*=`},
	{names: "MODULE.bazel WORKSPACE WORKSPACE.bazel", ecosystem: "bazel", asks: `(?m)^\s*(bazel_dep|http_archive|git_repository)\(`},
	{names: "Gopkg.toml Gopkg.lock glide.yaml", ecosystem: "golang", asks: `\[\[(constraint|projects)\]\]|- package:`},
	{names: "DESCRIPTION renv.lock", ecosystem: "cran", asks: `(?m)^(Imports|LinkingTo):|"Packages"`},
	{names: "Project.toml", ecosystem: "julia", asks: `\[deps\]\s*\w`},
	{names: "cpanfile", ecosystem: "cpan", asks: `(?m)^\s*requires\s`},
	{names: "*.rockspec", ecosystem: "luarocks", asks: `dependencies\s*=\s*\{\s*["']`},
	{names: "*.opam", ecosystem: "opam", asks: `(?m)^depends:`},
	{names: "Chart.yaml Chart.lock requirements.yaml", ecosystem: "helm", asks: `(?m)^dependencies:\s*(-|\[\s*\{)`},
	{names: "dub.json dub.sdl dub.selections.json", ecosystem: "dub", asks: `(?m)"(dependencies|versions)"\s*:\s*\{\s*"|^\s*dependency\s+"`},
	{names: ".terraform.lock.hcl", ecosystem: "terraform", asks: `(?m)^provider\s+"`},
	{names: "requirements.yml galaxy.yml", ecosystem: "ansible", asks: `(?m)^(roles|collections):\s*-|^- *(src|name):|^dependencies:\s*\n\s+["'\w]`},
	{names: "Puppetfile Berksfile Policyfile.rb", ecosystem: "generic", asks: `(?m)^\s*(mod|cookbook)\s+["']`},
	{names: "stack.yaml cabal.project cabal.project.freeze", ecosystem: "hackage", asks: `(?m)^(extra-deps:\s*(-|\[\s*\w)|source-repository-package|constraints:)`},
	{names: "Makefile.PL Build.PL cpanfile.snapshot", ecosystem: "cpan", asks: `(?m)\b(PREREQ_PM|requires)["']?\s*=>\s*\{\s*[^\s}]|^DISTRIBUTIONS`},
	{names: "dune-project", ecosystem: "opam", asks: `\(depends\s`},
	{names: "jsr.json import_map.json", ecosystem: "npm", asks: `"(npm:|jsr:|https://)`},
	{names: "fpm.toml alire.toml Scarb.toml Move.toml Nargo.toml foundry.toml", ecosystem: "generic", asks: `(?m)^\[\[?(dev-)?(dependencies|depends-on)(\.[\w-]+)?\]\]?\s*\w`},
	{names: "lakefile.lean lakefile.toml lake-manifest.json", ecosystem: "generic", asks: `(?m)^require\s|^\[\[require\]\]|"packages"\s*:\s*\[\s*\{`},
	{names: "spago.yaml spago.dhall haxelib.json v.mod", ecosystem: "generic", asks: `dependencies"?\s*[:=]\s*(-|[\[{]\s*[^\s\]}])`},
	{names: "xmake.lua spack.yaml", ecosystem: "generic", asks: `(?m)^\s*(add_requires\s*\(|specs:\s*(-|\[\s*\w))`},
	{names: "shard.yml *.nimble elm.json", ecosystem: "generic", asks: `(?m)^dependencies:|^requires\s|"dependencies"`},
}

// A pattern is one of a format's names that has a wildcard.
type pattern struct {
	glob string
	// end is the text after the last wildcard, which rules out nearly every file at once.
	end    string
	format *format
}

var index = sync.OnceValues(buildIndex)

func buildIndex() (map[string]*format, []pattern) {
	exact := map[string]*format{}
	var patterns []pattern
	for i := range formats {
		for name := range strings.FieldsSeq(formats[i].names) {
			if last := strings.LastIndexByte(name, '*'); last >= 0 {
				patterns = append(patterns, pattern{name, name[last+1:], &formats[i]})
			} else {
				exact[name] = &formats[i]
			}
		}
	}
	return exact, patterns
}

func formatOf(file string) *format {
	exactNames, patterns := index()
	name := path.Base(file)
	if f := exactNames[name]; f != nil {
		return f
	}
	i := slices.IndexFunc(patterns, func(p pattern) bool {
		if !strings.HasSuffix(name, p.end) {
			return false
		}
		byName, _ := path.Match(p.glob, name)
		withFolder, _ := path.Match(p.glob, path.Base(path.Dir(file))+"/"+name)
		return byName || withFolder
	})
	if i < 0 {
		return nil
	}
	return patterns[i].format
}

// Is reports whether a file's name is that of a manifest, or of a lock file that gives no licences.
func Is(file string) bool { return formatOf(file) != nil }

// Read describes a file that [Is] accepts. One that cannot be read or parsed may ask for anything.
func Read(file string, content func(file string) ([]byte, error)) manifests.File {
	f := formatOf(file)
	m := manifests.File{Path: file, Ecosystem: f.ecosystem, Lock: f.lock, Unnamed: true}
	if f.lock {
		return m
	}
	data, err := content(file)
	text := sdk.Text(data)
	switch {
	case err != nil || bytes.HasPrefix(text, []byte("version https://git-lfs")):
	case f.read != nil:
		m.Unnamed = false
		if f.read(&m, text, own.Key{}) != nil {
			m.Unnamed = true
		}
	default:
		m.Unnamed = regexp.MustCompile(f.asks).Match(text)
	}
	return m
}
