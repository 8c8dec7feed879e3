package dependencies

import (
	"fmt"
	"path"
	"slices"

	"github.com/universal-agent-harness/uah/plugins/dependencies/internal/names"
	"github.com/universal-agent-harness/uah/plugins/internal/lockfile"
	"github.com/universal-agent-harness/uah/plugins/sdk"
)

// comparison is a tree beside the base of its change.
type comparison struct {
	db *database
	// before is empty, and hasBase false, if there is no change.
	now, before *inventory
	hasBase     bool
	// current and earlier hold the dependencies by key.
	current, earlier map[string][]dependency
	// remaining holds each folder and ecosystem that still has dependencies.
	remaining map[[2]string]bool
	known     map[string]*names.Known
}

func newComparison(db *database, now, before *inventory, hasBase bool) *comparison {
	c := &comparison{db: db, now: now, before: before, hasBase: hasBase, current: byKey(now), earlier: byKey(before)}
	c.remaining, c.known = map[[2]string]bool{}, map[string]*names.Known{}
	for _, d := range now.dependencies {
		c.remaining[d.project()] = true
	}
	return c
}

func byKey(s *inventory) map[string][]dependency {
	grouped := map[string][]dependency{}
	for _, d := range s.dependencies {
		grouped[d.key()] = append(grouped[d.key()], d)
	}
	return grouped
}

// project goes by folder, so that a change of package manager adds nothing.
func (d dependency) project() [2]string { return [2]string{path.Dir(d.path), d.Ecosystem} }

// had returns the versions of a package that the base had in the same project, or in one that has since moved or gone.
func (c *comparison) had(d dependency) []dependency {
	return slices.DeleteFunc(slices.Clone(c.earlier[d.key()]), func(old dependency) bool {
		return old.project() != d.project() && c.remaining[old.project()]
	})
}

func (c *comparison) isAdded(d dependency) bool {
	return !slices.ContainsFunc(c.had(d), func(old dependency) bool { return old.Version == d.Version && old.Origin == d.Origin })
}

// addsFlaw is false for a move between two versions that have the same vulnerability, which leaves the project no worse off.
func (c *comparison) addsFlaw(d dependency, f flaw) bool {
	if !c.isAdded(d) || f.malicious {
		return c.isAdded(d)
	}
	affected := func(list []dependency) (count int) {
		for _, other := range list {
			found, _, _ := c.db.flaws(other) // The package's advisories have been read already.
			if slices.ContainsFunc(found, f.isSame) {
				count++
			}
		}
		return count
	}
	beside := slices.DeleteFunc(slices.Clone(c.current[d.key()]), func(other dependency) bool { return other.path != d.path })
	return affected(beside) > affected(c.had(d))
}

// mark says in a finding whether the change brought it about.
func (c *comparison) mark(finding sdk.Finding, isNew bool) sdk.Finding {
	if c.hasBase {
		finding.Facts["new"] = isNew
	}
	return finding
}

func (c *comparison) judge(d dependency) ([]sdk.Finding, error) {
	flaws, unknown, err := c.db.flaws(d)
	if err != nil {
		return nil, err
	}
	var findings []sdk.Finding
	for _, f := range flaws {
		findings = append(findings, c.mark(f.finding(d), c.addsFlaw(d, f)))
	}
	if len(unknown) > 0 {
		message := fmt.Sprintf("%s may have %s, whose versions cannot be compared with it", d.label(), flaw{ids: unknown}.name())
		findings = append(findings, c.mark(d.finding(ruleUnchecked, message, "depend on a release, or read the advisory"), c.isAdded(d)))
	}
	// A lock file that starts to record scripts has not added the script of a version that was there.
	hadScript := func(old dependency) bool { return old.Script || old.Version == d.Version }
	if c.hasBase && d.Script && !slices.ContainsFunc(c.had(d), hadScript) {
		fix := "read what " + d.label() + " runs; then waive the rule install-script for it"
		findings = append(findings, c.mark(d.finding(ruleScript, d.label()+" runs a script when it is installed", fix), true))
	}
	if finding, found := c.lookalike(d); found {
		findings = append(findings, c.mark(finding, true))
	}
	return findings, nil
}

// names returns an ecosystem's well-known names, with those that the base depends on.
func (c *comparison) names(ecosystem string) *names.Known {
	if c.known[ecosystem] == nil {
		var used []string
		for _, d := range c.before.dependencies {
			if d.Ecosystem == ecosystem {
				used = append(used, d.Name)
			}
		}
		c.known[ecosystem] = names.New(ecosystem, used)
	}
	return c.known[ecosystem]
}

// lookalike passes over indirect packages when there is no change, since all of them would then be new.
func (c *comparison) lookalike(d dependency) (sdk.Finding, bool) {
	if d.Origin != lockfile.Registry || len(c.earlier[d.key()]) > 0 || d.Indirect && !c.hasBase {
		return sdk.Finding{}, false
	}
	target := c.names(d.Ecosystem).Resembled(d.Name)
	if target == "" {
		return sdk.Finding{}, false
	}
	finding := d.finding(ruleLookalike, fmt.Sprintf("the name %s is one slip from %s", d.Name, target),
		fmt.Sprintf("use %s if you meant it; otherwise waive the rule lookalike for %s", target, d.Name))
	finding.Fingerprint, finding.Facts["resembles"] = d.Name, target
	return finding, true
}

// problems returns the findings about files. Taking a manifest's lock file away is one, since nothing could then be checked.
func (c *comparison) problems() (findings []sdk.Finding) {
	old := map[[2]string]bool{}
	for _, finding := range c.before.problems {
		old[[2]string{finding.Rule, finding.Fingerprint}] = true
	}
	for _, finding := range c.now.problems {
		isNew := !old[[2]string{finding.Rule, finding.Fingerprint}]
		if locks := c.before.lockedBy[finding.Path]; finding.Rule == ruleUnchecked && len(locks) > 0 && c.now.files[locks[0].Path] == nil {
			finding.Rule, finding.Message = ruleUnlocked, "the change removes "+locks[0].Path+", so the versions that this installs were not checked"
			finding.Facts["fix"] = relock[path.Base(locks[0].Path)]
		}
		// A file that stays broken can hide anything, if the change edits it.
		edited := finding.Rule == ruleUnreadable && c.now.files[finding.Path] != c.before.files[finding.Path]
		findings = append(findings, c.mark(finding, isNew || edited))
	}
	return findings
}
