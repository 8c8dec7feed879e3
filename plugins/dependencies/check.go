// Package dependencies is the check that finds vulnerable, malicious and doubtful packages in lock files and SBOMs.
package dependencies

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/universal-agent-harness/uah/internal/advisories"
	"github.com/universal-agent-harness/uah/plugins/internal/lockfile"
	"github.com/universal-agent-harness/uah/plugins/sdk"
)

// The rules of its findings.
const (
	ruleVulnerable = "vulnerable"
	ruleMalicious  = "malicious"
	ruleLookalike  = "lookalike"
	ruleScript     = "install-script"
	ruleUnlocked   = "unlocked"
	ruleUnreadable = "unreadable"
	ruleUnchecked  = "unchecked"
)

// maxAdded is how many added packages are named.
const maxAdded = 50

// Check lists what is wrong with a tree's dependencies. With a base, each finding says in facts.new whether the change adds it.
func Check(request sdk.Request, files fs.FS) (sdk.Report, error) {
	var setting advisories.Setting
	for _, f := range request.Role(advisories.RoleSetting) {
		text, err := f.ReadText(files)
		if err == nil {
			err = json.Unmarshal(text, &setting)
		}
		if err != nil {
			return sdk.Report{}, fmt.Errorf("read the list of advisories: %w", err)
		}
	}
	db, err := openDatabase(request, files, setting.Sources)
	defer db.close()
	if err != nil {
		return sdk.Report{}, err
	}
	now, before := readTrees(request, files, setting.HasBase)
	c := newComparison(db, now, before, setting.HasBase)
	findings := c.problems()
	for _, d := range now.dependencies {
		found, err := c.judge(d)
		if err != nil {
			return sdk.Report{}, err
		}
		findings = append(findings, found...)
	}
	return c.report(findings, setting), nil
}

func parseAll(list []sdk.File, files fs.FS) map[string]*parsed {
	all := map[string]*parsed{}
	for _, f := range list {
		all[f.Path] = parse(f, files)
	}
	return all
}

// readTrees reads each file once: the base shares those that the change leaves alone.
func readTrees(request sdk.Request, files fs.FS, hasBase bool) (now, before *inventory) {
	goNeeds := map[string][]string{}
	for _, f := range request.Role(advisories.RoleModule) {
		text, _ := f.ReadText(files) // It would only say what brings a module in.
		goNeeds[f.Path] = lockfile.GoRequirements(text)
	}
	current := parseAll(slices.Concat(request.Role(advisories.RoleList), request.Role(advisories.RoleSBOM)), files)
	earlier := map[string]*parsed{}
	if hasBase {
		earlier = maps.Clone(current)
	}
	for _, f := range request.Role(advisories.RoleBase) {
		if delete(earlier, f.Path); f.Size > 0 {
			earlier[f.Path] = parse(f, files)
		}
	}
	return takeInventory(current, goNeeds), takeInventory(earlier, nil)
}

func (c *comparison) report(findings []sdk.Finding, setting advisories.Setting) sdk.Report {
	metrics := map[string]float64{"packages": float64(len(c.now.dependencies)), "files": float64(len(c.now.files)), "lookalike": 0, "unlocked": 0, "unchecked": 0}
	uncovered := map[string]bool{}
	for _, d := range c.now.dependencies {
		if d.Origin == lockfile.Registry && !c.db.covers(d.Ecosystem) {
			uncovered[advisories.Ecosystems[d.Ecosystem]] = true
		}
	}
	// A count of 0 would say that there are none, so a threshold finds no count unless every ecosystem had advisories.
	if len(uncovered) == 0 {
		metrics[ruleVulnerable], metrics[ruleMalicious] = 0, 0
	}
	details := map[string]any{
		"advisories": append([]advisories.Source{}, setting.Sources...),
		"uncovered":  append([]string{}, slices.Sorted(maps.Keys(uncovered))...),
	}
	if setting.Failure != "" {
		details["advisories_error"] = setting.Failure
	}
	if c.hasBase {
		added := c.added()
		metrics["added"], metrics["install_script"], details["added"] = float64(len(added)), 0, added[:min(len(added), maxAdded)]
	}
	for _, finding := range findings {
		metrics[strings.ReplaceAll(finding.Rule, "-", "_")]++
	}
	details["summary"] = summary(metrics, slices.Sorted(maps.Keys(uncovered)))
	return sdk.Report{Metrics: metrics, Findings: findings, Details: details}
}

// added names the versions that the change brings in, the direct ones first.
func (c *comparison) added() []string {
	direct, indirect, seen := []string{}, []string{}, map[string]bool{}
	for _, d := range c.now.dependencies {
		if !c.isAdded(d) || seen[d.Ecosystem+d.label()] {
			continue
		}
		switch seen[d.Ecosystem+d.label()] = true; {
		case d.Direct:
			direct = append(direct, fmt.Sprintf("%s (%s, direct)", d.label(), d.Ecosystem))
		case d.via != "":
			indirect = append(indirect, fmt.Sprintf("%s (%s, through %s)", d.label(), d.Ecosystem, d.via))
		default:
			indirect = append(indirect, fmt.Sprintf("%s (%s)", d.label(), d.Ecosystem))
		}
	}
	return append(direct, indirect...)
}

func summary(metrics map[string]float64, uncovered []string) string {
	count := func(metric, one, many string) string {
		if metrics[metric] == 1 {
			return "1 " + one
		}
		return strconv.Itoa(int(metrics[metric])) + " " + many
	}
	parts := []string{count("packages", "package", "packages")}
	if _, hasBase := metrics["added"]; hasBase {
		parts[0] += ", " + count("added", "added", "added")
	}
	if metrics[ruleMalicious] > 0 {
		parts = append(parts, count(ruleMalicious, "malicious", "malicious"))
	}
	if _, measured := metrics[ruleVulnerable]; measured {
		parts = append(parts, count(ruleVulnerable, "known vulnerability", "known vulnerabilities"))
	}
	if len(uncovered) > 0 {
		parts = append(parts, "not checked for vulnerabilities: no advisories for "+strings.Join(uncovered, ", "))
	}
	if metrics[ruleUnchecked]+metrics[ruleUnreadable] > 0 {
		parts = append(parts, "some could not be checked")
	}
	return strings.Join(parts, "; ")
}
