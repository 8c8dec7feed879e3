package lockfile

import (
	"errors"
	"fmt"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/semver"

	"github.com/universal-agent-harness/uah/internal/gomod"
)

// GoLibrary is the name under which advisories know Go's standard library.
const GoLibrary = "stdlib"

func readGoMod(text []byte) (*Lock, error) {
	file, err := modfile.Parse("", text, nil)
	if faults, ok := errors.AsType[modfile.ErrorList](err); ok && len(faults) > 0 {
		return nil, fmt.Errorf("%d: %w", max(faults[0].Pos.Line, 1), faults[0].Err)
	} else if err != nil {
		return nil, fmt.Errorf("1: %w", err)
	}
	g := newGraph("golang")
	if file.Module != nil {
		g.add(Package{Name: file.Module.Mod.Path, Origin: Own})
	}
	for _, require := range file.Require {
		used := gomod.Replaced(require.Mod, file.Replace)
		p := Package{Name: used.Path, Version: used.Version, Line: require.Syntax.Start.Line, Direct: !require.Indirect, Indirect: require.Indirect}
		if used.Version == "" {
			p.Name, p.Origin = require.Mod.Path, Own
		} else if used.Path != require.Mod.Path {
			p.Alias = require.Mod.Path
		}
		g.add(p)
	}
	// The go line is only the oldest Go that will do, so it says nothing of what the code is built with.
	if file.Toolchain != nil && strings.HasPrefix(file.Toolchain.Name, "go1") {
		g.add(Package{Name: GoLibrary, Version: goRelease(file.Toolchain.Name), Line: file.Toolchain.Syntax.Start.Line, Direct: true})
	}
	return g.finish(), nil
}

// goRelease turns go1.22.3 into 1.22.3, and go1.22rc1 into 1.22.0-rc.1.
func goRelease(toolchain string) string {
	version, _, _ := strings.Cut(strings.TrimPrefix(toolchain, "go"), "-")
	if minor, candidate, found := strings.Cut(version, "rc"); found {
		return minor + ".0-rc." + candidate
	}
	return version
}

// GoRequirements returns the modules that a dependency's go.mod requires, or none if it cannot be read.
func GoRequirements(text []byte) (names []string) {
	if file, err := modfile.ParseLax("", text, nil); err == nil {
		for _, require := range file.Require {
			names = append(names, require.Mod.Path)
		}
	}
	return names
}

// AddGoSum returns the modules of a go.mod that its go.sum has no line for. Before Go 1.17, a go.mod
// left out most indirect modules, so for such a file the newest of each that go.sum has is added.
func (l *Lock) AddGoSum(goMod, goSum []byte) (missing []Package) {
	summed, newest := map[[2]string]bool{}, map[string]string{}
	for _, line := range numbered(goSum) {
		if words := strings.Fields(line); len(words) == 3 {
			version, onlyGoMod := strings.CutSuffix(words[1], "/go.mod")
			if summed[[2]string{words[0], version}] = true; !onlyGoMod && semver.Compare(version, newest[words[0]]) > 0 {
				newest[words[0]] = version
			}
		}
	}
	for _, p := range l.Packages {
		if p.Origin == Registry && p.Name != GoLibrary && !summed[[2]string{p.Name, p.Version}] {
			missing = append(missing, p)
		}
		delete(newest, p.Name)
	}
	if file, err := modfile.ParseLax("", goMod, nil); err == nil && (file.Go == nil || semver.Compare("v"+file.Go.Version, "v1.17") < 0 && semver.IsValid("v"+file.Go.Version)) {
		for _, name := range sortedKeys(newest) {
			l.Packages = append(l.Packages, Package{Ecosystem: l.Ecosystem, Name: name, Version: newest[name], Indirect: true})
		}
	}
	return missing
}
