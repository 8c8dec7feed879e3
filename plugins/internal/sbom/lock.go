package sbom

import (
	"slices"

	"github.com/universal-agent-harness/uah/plugins/internal/jsontext"
	"github.com/universal-agent-harness/uah/plugins/internal/lockfile"
	"github.com/universal-agent-harness/uah/plugins/internal/spdx"
)

// choice reads licences that a package offers a choice of.
func (d declared) choice(licences []string) (e spdx.Expression) {
	for _, text := range licences {
		e = e.Or(d.read(text, ""))
	}
	return e
}

// Declared returns the licence and version that a package.json declares, if it can be read.
func Declared(text []byte) (licence spdx.Expression, version string) {
	var m struct {
		Version           string
		License, Licenses lockfile.Licences
	}
	if jsontext.Decode(text, &m) != nil {
		return spdx.Expression{}, ""
	}
	return declared{}.choice(slices.Concat(m.License, m.Licenses)), m.Version
}

// ReadNPM lists the packages that a package-lock.json installs. The project's own workspaces are left out.
func ReadNPM(text []byte) ([]Component, error) {
	lock, err := lockfile.ReadNPM(text)
	if err != nil {
		return nil, err
	}
	return components(slices.DeleteFunc(lock.Packages, func(p lockfile.Package) bool { return p.Origin == lockfile.Own })), nil
}

// ReadComposer lists the packages of a composer.lock.
func ReadComposer(text []byte) ([]Component, error) {
	lock, err := lockfile.ReadComposer(text)
	if err != nil {
		return nil, err
	}
	return components(lock.Packages), nil
}

func components(packages []lockfile.Package) (list []Component) {
	seen := declared{}
	for _, p := range packages {
		list = append(list, Component{
			Name: p.Name, Version: p.Version, Licence: seen.choice(p.Licences),
			Ecosystem: p.Ecosystem, Line: p.Line, Development: p.Development, Folder: p.Folder,
		})
	}
	return list
}
