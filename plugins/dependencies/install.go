package dependencies

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/internal/advisories"
	"github.com/universal-agent-harness/uah/internal/own"
	"github.com/universal-agent-harness/uah/plugins/dependencies/internal/versions"
	"github.com/universal-agent-harness/uah/plugins/internal/lockfile"
	"github.com/universal-agent-harness/uah/plugins/sdk"
)

// CheckInstalls judges packages that are about to be installed, as a change that adds them to the request's files.
// It also returns the ecosystems that the sources have no advisories for. A finding whose facts.possible
// is true is about some versions of a package whose version is not yet known.
func CheckInstalls(installs []advisories.Install, request sdk.Request, files fs.FS, sources []advisories.Source, _ own.Key) (findings []sdk.Finding, uncovered []string, err error) {
	db, err := openDatabase(request, files, sources)
	defer db.close()
	if err != nil {
		return nil, nil, err
	}
	project := takeInventory(parseAll(request.Role(advisories.RoleList), files), nil)
	c := newComparison(db, project, project, true)
	for _, install := range installs {
		d := dependencyOf(install)
		if d.Name == "" || d.Origin != lockfile.Registry || d.Version == "" && project.own[d.key()] != nil {
			continue
		}
		if name := advisories.Ecosystems[d.Ecosystem]; !db.covers(d.Ecosystem) && !slices.Contains(uncovered, name) {
			uncovered = append(uncovered, name)
		}
		found, err := c.judgeInstall(d)
		if err != nil {
			return nil, nil, err
		}
		findings = append(findings, found...)
	}
	return findings, uncovered, nil
}

// dependencyOf has no name if the argument is a path, an address or a word that the shell has yet to expand.
func dependencyOf(i advisories.Install) dependency {
	var r lockfile.Requirement
	switch i.Ecosystem {
	case "pypi":
		// uv and Poetry also take name@1.0.
		name, version, found := strings.Cut(i.Argument, "@")
		if r = lockfile.PythonRequirement(i.Argument); found && !strings.ContainsAny(version, ":/") {
			r = lockfile.PythonRequirement(name)
			r.Constraint = version
		}
	case "gem", "composer":
		r.Name, r.Constraint, _ = strings.Cut(strings.Replace(i.Argument, "=", ":=", 1), ":")
		r.Constraint = strings.TrimPrefix(r.Constraint, ":")
	default:
		r.Name, r.Constraint = lockfile.SplitNPM(strings.TrimPrefix(i.Argument, "npm:"))
		r = published(r)
	}
	isRepository := i.Ecosystem == "npm" && strings.Contains(r.Name, "/") && r.Name[0] != '@'
	if r.Name == "" || isRepository || strings.ContainsAny(r.Name[:1], "./~-") || strings.ContainsAny(r.Name, ":$ ") || strings.ContainsAny(r.Constraint, ":/") {
		return dependency{}
	}
	return dependency{Package: lockfile.Package{Name: r.Name, Ecosystem: i.Ecosystem, Version: versions.Exact(i.Ecosystem, r.Constraint), Origin: r.Origin}}
}

func (c *comparison) judgeInstall(d dependency) (findings []sdk.Finding, err error) {
	if d, err = c.module(d); err != nil {
		return nil, err
	}
	flaws, _, err := c.db.flaws(d)
	if err != nil {
		return nil, err
	}
	had := c.earlier[d.key()]
	for _, f := range flaws {
		finding := f.finding(d)
		finding.Facts["new"] = f.malicious || !slices.ContainsFunc(had, func(old dependency) bool {
			found, _, _ := c.db.flaws(old) // The package's advisories have been read already.
			return slices.ContainsFunc(found, f.isSame)
		})
		findings = append(findings, finding)
	}
	if d.Version == "" && len(had) == 0 {
		findings = append(findings, c.possibleFlaws(d, flaws)...)
	}
	if finding, found := c.lookalike(d); found {
		findings = append(findings, c.mark(finding, true))
	}
	return findings, nil
}

// module finds the Go module that holds a package, as the longest start of its path that anything is known of.
func (c *comparison) module(d dependency) (dependency, error) {
	for above := d; d.Ecosystem == "golang" && strings.Contains(above.Name, "/"); above.Name = path.Dir(above.Name) {
		known := c.names(d.Ecosystem)
		if found, err := c.db.about(above.key()); err != nil || len(found) > 0 || known.Has(above.Name) || known.Resembled(above.Name) != "" {
			return above, err
		}
		if last := path.Base(above.Name); len(last) > 1 && last[0] == 'v' && strings.Trim(last[1:], "0123456789") == "" {
			break // Each major version is a module of its own.
		}
	}
	return d, nil
}

// possibleFlaws reports what the newest version has, and that some versions of a little-known package are malicious.
// A well-known package has outlived any such version.
func (c *comparison) possibleFlaws(d dependency, certain []flaw) (findings []sdk.Finding) {
	all, _ := c.db.about(d.key()) // They have been read already.
	var possible []flaw
	for _, a := range all {
		f := flawOf(a, "")
		if !slices.ContainsFunc(certain, f.isSame) && (versions.Unending(a) || a.Malicious && !c.names(d.Ecosystem).Has(d.Name)) {
			possible = addFlaw(possible, d.Ecosystem, f)
		}
	}
	for _, f := range possible {
		finding := c.mark(f.finding(d), true)
		if f.malicious {
			finding.Message = fmt.Sprintf("some versions of %s are malicious, says %s", d.Name, f.name())
		}
		finding.Facts["possible"] = true
		findings = append(findings, finding)
	}
	return findings
}
