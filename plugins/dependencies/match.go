package dependencies

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/internal/advisories"
	"github.com/universal-agent-harness/uah/plugins/dependencies/internal/versions"
	"github.com/universal-agent-harness/uah/plugins/internal/lockfile"
	"github.com/universal-agent-harness/uah/plugins/sdk"
)

// database is the advisories of all sources.
type database struct {
	sources []advisories.Source
	indexes []*advisories.Index
	opened  []io.Closer
	found   map[string][]advisories.Advisory
}

// openDatabase opens the index of each source, which the request lists in the same order.
func openDatabase(request sdk.Request, files fs.FS, sources []advisories.Source) (*database, error) {
	db := &database{sources: sources, found: map[string][]advisories.Advisory{}}
	for _, f := range request.Role(advisories.RoleIndex) {
		file, err := f.Open(files)
		if err != nil {
			return db, err
		}
		db.opened = append(db.opened, file)
		reader, ok := file.(io.ReaderAt)
		if !ok || len(db.indexes) >= len(sources) {
			return db, errors.New("the index of " + f.Path + " cannot be searched")
		}
		index, err := advisories.OpenIndex(reader, f.Size)
		if err != nil {
			return db, err
		}
		db.indexes = append(db.indexes, index)
	}
	return db, nil
}

func (db *database) close() {
	for _, file := range db.opened {
		_ = file.Close() // It was only read.
	}
}

func (db *database) covers(ecosystem string) bool {
	return slices.ContainsFunc(db.sources, func(source advisories.Source) bool { return source.Ecosystems[ecosystem] > 0 })
}

// about returns a package's advisories that are in force. Of two copies of a record the newer counts,
// except that a change cannot outdate what its base holds.
func (db *database) about(key string) ([]advisories.Advisory, error) {
	if found, ok := db.found[key]; ok {
		return found, nil
	}
	var current, ofBase []advisories.Advisory
	for i, index := range db.indexes {
		found, err := index.Find(key)
		if err != nil {
			return nil, err
		}
		if db.sources[i].Base {
			ofBase = append(ofBase, found...)
		} else {
			current = append(current, found...)
		}
	}
	newest := map[string]int64{}
	for _, a := range current {
		newest[a.ID] = max(newest[a.ID], a.Modified)
	}
	current = slices.DeleteFunc(current, func(a advisories.Advisory) bool { return a.Modified > 0 && a.Modified < newest[a.ID] })
	all := slices.DeleteFunc(append(current, ofBase...), func(a advisories.Advisory) bool { return a.Withdrawn })
	slices.SortStableFunc(all, func(a, b advisories.Advisory) int { return strings.Compare(a.ID, b.ID) })
	db.found[key] = all
	return all, nil
}

// flaw is one vulnerability of one dependency, under all the names that it has.
type flaw struct {
	// ids starts with the record's own, and goes on with its aliases.
	ids                      []string
	summary, severity, fixed string
	malicious                bool
	// lastFixed also mends the dependency's other flaws that have a fix, so that they share one next step.
	lastFixed string
}

// flaws returns what affects a dependency, and the ids of the advisories that could not be evaluated for it.
// With no version, only what affects every version is certain.
func (db *database) flaws(d dependency) (found []flaw, unknown []string, err error) {
	if d.Origin != lockfile.Registry {
		return nil, nil, nil
	}
	all, err := db.about(d.key())
	for _, a := range all {
		match := versions.Match{Affected: versions.Whole(a)}
		if d.Version != "" {
			match = versions.In(d.Ecosystem, d.Version, a)
		}
		if match.Affected {
			found = addFlaw(found, d.Ecosystem, flawOf(a, match.Fixed))
		} else if match.Unknown {
			unknown = append(unknown, a.ID)
		}
	}
	last := ""
	for _, f := range found {
		if later, _ := versions.Compare(d.Ecosystem, f.fixed, last); later > 0 || last == "" {
			last = f.fixed
		}
	}
	for i := range found {
		found[i].lastFixed = last
	}
	return found, unknown, err
}

func flawOf(a advisories.Advisory, fixed string) flaw {
	return flaw{ids: append([]string{a.ID}, a.Aliases...), summary: a.Summary, severity: a.Severity, fixed: fixed, malicious: a.Malicious}
}

func (f flaw) isSame(other flaw) bool {
	return slices.ContainsFunc(f.ids, func(id string) bool { return slices.Contains(other.ids, id) })
}

// addFlaw joins a flaw with each one that shares an id with it.
func addFlaw(list []flaw, ecosystem string, f flaw) []flaw {
	i := slices.IndexFunc(list, f.isSame)
	if i < 0 {
		return append(list, f)
	}
	joined := list[i]
	for _, id := range f.ids {
		if !slices.Contains(joined.ids, id) {
			joined.ids = append(joined.ids, id)
		}
	}
	if later, _ := versions.Compare(ecosystem, f.fixed, joined.fixed); later > 0 || joined.fixed == "" {
		joined.fixed = f.fixed
	}
	joined.summary, joined.severity, joined.malicious = cmp.Or(joined.summary, f.summary), cmp.Or(joined.severity, f.severity), joined.malicious || f.malicious
	return addFlaw(slices.Delete(list, i, i+1), ecosystem, joined)
}

func (f flaw) name() string {
	if len(f.ids) == 1 {
		return f.ids[0]
	}
	return fmt.Sprintf("%s (%s)", f.ids[0], strings.Join(f.ids[1:], ", "))
}

func (f flaw) finding(d dependency) sdk.Finding {
	finding := d.finding(ruleVulnerable, fmt.Sprintf("%s has %s, with no fixed version", d.label(), f.name()), "replace "+cmp.Or(d.via, d.Name)+", or waive "+f.ids[0])
	switch {
	case f.malicious:
		finding = d.finding(ruleMalicious, fmt.Sprintf("%s is malicious, says %s", d.label(), f.name()),
			"remove "+d.label()+"; if it was ever installed, change the secrets that it could reach")
	case f.fixed != "":
		fix := fmt.Sprintf("upgrade %s to %s or later", d.Name, f.lastFixed)
		if d.via != "" {
			fix += ", which may take a newer " + d.via
		}
		finding = d.finding(ruleVulnerable, fmt.Sprintf("%s has %s, fixed in %s", d.label(), f.name(), f.fixed), fix)
	}
	finding.Fingerprint += " " + f.ids[0]
	finding.Facts["advisory"], finding.Facts["aliases"] = f.ids[0], f.ids
	for name, value := range map[string]string{"fixed": f.fixed, "severity": f.severity, "detail": f.summary} {
		if value != "" {
			finding.Facts[name] = value
		}
	}
	return finding
}

// finding starts a finding about a dependency, and says how the project comes to have it.
func (d dependency) finding(rule, message, fix string) sdk.Finding {
	facts := map[string]any{"package": d.Name, "version": d.Version, "ecosystem": d.Ecosystem, "indirect": d.Indirect, "development": d.Development, "fix": fix}
	switch {
	case d.via != "":
		message, facts["via"] = message+"; brought in by "+d.via, d.via
	case d.Indirect:
		message += "; an indirect dependency"
	case d.Direct:
		message += "; a direct dependency"
	}
	return sdk.Finding{Rule: rule, Path: d.path, Line: d.Line, Message: message, Fingerprint: d.label(), Facts: facts}
}
