package manifest

import (
	"fmt"
	"regexp"
	"testing"
)

func describe(file, text string) string {
	if !Is(file) {
		return "no manifest"
	}
	m := Read(file, func(string) ([]byte, error) { return []byte(text), nil })
	if m.Unnamed {
		return m.Ecosystem + " unnamed"
	}
	return fmt.Sprint(m.Ecosystem, " ", m.Needs, m.Development)
}

func TestWhatEachFormatAsksFor(t *testing.T) {
	for _, c := range [][3]string{
		{"package.json", "\ufeff" + `{"dependencies": {"a": "1", "ours": "workspace:*", "t": "file:t.tgz"}, "devDependencies": {"b": "1"}}`, "npm [a t] [b]"},
		{"package.json", `{"dependencies": {{ template }}}`, "npm unnamed"},
		{"composer.json", `{"require": {"php": "8", "ext-json": "*", "s/a": "1"}, "require-dev": []}`, "composer [s/a] []"},
		{"Cargo.toml", "[dependencies]\na = '1'\nours = {path = '..'}\nx = {package = 'b'}\n[target.'cfg(unix)'.dev-dependencies]\nc = '1'", "cargo [a b] [c]"},
		{"pyproject.toml", "[project]\r\ndependencies = ['a[x]>=1']\r\n[project.optional-dependencies]\r\ne = ['b']\r\n[dependency-groups]\r\nd = ['c', {include-group = 'e'}]", "pypi [a b] [c]"},
		{"pyproject.toml", "[tool.poetry.dependencies]\npython = '3'\na = '1'\n[tool.poetry.group.t.dependencies]\nb = '1'", "pypi [a] [b]"},
		{"pyproject.toml", "[tool.uv]\ndev-dependencies = ['a']", "pypi [] [a]"},
		{"pyproject.toml", "[project]\ndynamic = ['dependencies']", "pypi unnamed"},
		{"pyproject.toml", "[build-system]\nrequires = ['setuptools']\n[tool.ruff]", "pypi [] []"},
		{"Pipfile", "[packages]\na = '*'", "pypi [a] []"},
		{"setup.py", "setup(install_requires=['a'])", "pypi unnamed"},
		{"setup.py", "setup(install_requires=[\n])", "pypi [] []"},
		{"setup.cfg", "[options]\ninstall_requires =\n  a\n", "pypi unnamed"},
		{"setup.cfg", "[flake8]\n", "pypi [] []"},
		{"a/requirements/prod.txt", "# pinned\na==1\n", "pypi unnamed"},
		{"dev-requirements.txt", "# none yet\n", "pypi [] []"},
		{"Gemfile", "gem 'a'", "gem unnamed"},
		{"src/App.csproj", `<PackageReference Include="A"/>`, "nuget unnamed"},
		{"src/App.csproj", `<ProjectReference Include="A"/>`, "nuget [] []"},
		{"Package.swift", `.package(url: "a", from: "1")`, "swift unnamed"},
		{"mix.exs", `[{:a, "~> 1.0"}]`, "hex unnamed"},
		{"CMakeLists.txt", "FetchContent_Declare(a)", "generic unnamed"},
		{"Gemfile", "version https://git-lfs.github.com/spec/v1\n", "gem unnamed"},
		{"chart/Chart.yaml", "name: a\r\ndependencies:\r\n  - name: redis\r\n", "helm unnamed"},
		{"chart/Chart.yaml", "name: a\ndependencies: []\n", "helm [] []"},
		{"dub.json", `{"dependencies": {"a": "~>1"}}`, "dub unnamed"},
		{"dub.sdl", `name "a"`, "dub [] []"},
		{".terraform.lock.hcl", `provider "registry.terraform.io/a/b" {}`, "terraform unnamed"},
		{"requirements.yml", "collections:\n  - a.b\n", "ansible unnamed"},
		{"Makefile.PL", "PREREQ_PM => {},", "cpan [] []"},
		{"fpm.toml", "[dependencies]\nstdlib = '*'", "generic unnamed"},
		{"fpm.toml", "[dependencies]\n[build]", "generic [] []"},
		{"yarn.lock", "", "npm unnamed"},
		{"docs/notes.txt", "a", "no manifest"},
	} {
		if got := describe(c[0], c[1]); got != c[2] {
			t.Errorf("%s, %q: got %s, want %s", c[0], c[1], got, c[2])
		}
	}
}

func TestEachFormatHasOneWayToBeRead(t *testing.T) {
	for _, f := range formats {
		if _, err := regexp.Compile(f.asks); err != nil || f.lock == (f.read != nil || f.asks != "") {
			t.Errorf("%s: %v", f.names, err)
		}
	}
}
