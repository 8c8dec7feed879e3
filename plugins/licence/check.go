// Package licence is the check that identifies a repository's licence and those of its dependencies.
package licence

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/plugins/internal/identify"
	"github.com/universal-agent-harness/uah/plugins/internal/spdx"
	"github.com/universal-agent-harness/uah/plugins/sdk"
)

// The roles of the files that the host finds unasked. "sboms" are those that the profile names.
const (
	// RoleProject is a licence text of the repository's own.
	RoleProject = "project"
	// RoleList is a lock file or an SBOM.
	RoleList = "lists"
	// RoleFolders is a JSON list of [Folder].
	RoleFolders = "folders"
	// RoleText is a licence text or package.json of a dependency.
	RoleText = "texts"
	// RoleUnread lists dependencies in a form that does not give their licences.
	RoleUnread = "unread"
)

type config struct {
	Allow, Deny []string
	Overrides   map[string]string
}

// Check identifies licences. Given an allow or deny list, it has a finding for every
// component, with the ways to comply among its facts, for the policy to judge.
func Check(request sdk.Request, files fs.FS) (sdk.Report, error) {
	var c config
	if err := request.Configure(&c); err != nil {
		return sdk.Report{}, err
	}
	if err := c.validate(); err != nil {
		return sdk.Report{}, err
	}
	texts := library{files, map[string]identify.Result{}}
	stock, err := takeInventory(request, texts)
	if err != nil {
		return sdk.Report{}, err
	}
	project := texts.judge(request.Role(RoleProject))
	findings := append(projectFindings(project), stock.gaps...)
	ids, unknown := map[string]bool{}, 0
	for _, d := range stock.dependencies {
		if c.namesRef(d.Written) {
			d.Licence = d.Written
		}
		if text := cmp.Or(c.Overrides[d.Name+"@"+d.Version], c.Overrides[d.Name]); text != "" {
			d.Licence, _ = spdx.Parse(text)
		}
		for _, id := range d.Licence.IDs() {
			ids[id] = true
		}
		if !d.Licence.Known() {
			unknown++
		}
		// With no list there is nothing to judge, and thousands of findings take Rego a second.
		if c.Allow != nil || c.Deny != nil {
			findings = append(findings, d.finding())
		}
	}
	details := map[string]any{
		"project":  nil,
		"licences": append([]string{}, slices.Sorted(maps.Keys(ids))...),
		"summary":  summary(project, len(stock.dependencies), unknown),
	}
	if project.licence.Known() {
		details["project"] = project.licence.Text
	}
	metrics := map[string]float64{"components": float64(len(stock.dependencies)), "unknown": float64(unknown)}
	return sdk.Report{Metrics: metrics, Findings: findings, Details: details}, nil
}

// namesRef reports whether the lists judge a LicenseRef of an expression as such, whatever it stands for.
func (c config) namesRef(written spdx.Expression) bool {
	return slices.ContainsFunc(slices.Concat(written.Options...), func(ref string) bool {
		is := func(entry string) bool { return strings.EqualFold(entry, ref) }
		starts := func(entry string) bool {
			prefix, isPattern := strings.CutSuffix(entry, "*")
			return isPattern && spdx.IsRef(prefix) && strings.HasPrefix(strings.ToLower(ref), strings.ToLower(prefix))
		}
		denied := slices.ContainsFunc(c.Deny, is) || slices.ContainsFunc(c.Deny, starts)
		allowed := slices.ContainsFunc(c.Allow, is) || len(c.Deny) == 0 && slices.ContainsFunc(c.Allow, starts)
		return spdx.IsRef(ref) && (denied || allowed)
	})
}

// validate refuses a misspelt id, which on a deny list would quietly match nothing.
func (c config) validate() error {
	for _, entry := range slices.Concat(c.Allow, c.Deny) {
		if prefix, ok := strings.CutSuffix(entry, "*"); ok && (spdx.HasPrefix(prefix) || strings.HasPrefix(prefix, "LicenseRef-")) {
			continue
		}
		e, ok := spdx.Parse(entry)
		if !ok || !e.Known() || len(slices.Concat(e.Options...)) != 1 || !strings.EqualFold(e.Text, entry) {
			return fmt.Errorf("%q in the allow or deny list is not one SPDX licence id%s", entry, hint(entry))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.Overrides)) {
		if e, ok := spdx.Parse(c.Overrides[name]); !ok || !e.Known() {
			return fmt.Errorf("the override of %s, %q, is not an SPDX expression%s", name, c.Overrides[name], hint(c.Overrides[name]))
		}
	}
	return nil
}

func hint(text string) string {
	if e := spdx.Read(text, ""); e.Known() {
		return fmt.Sprintf("; did you mean \"%s\"?", strings.Join(slices.Concat(e.Options...), `", "`))
	}
	return "; see spdx.org/licenses, or name a licence of your own LicenseRef-NAME"
}

func projectFindings(v verdict) []sdk.Finding {
	switch {
	case v.file == "":
		return []sdk.Finding{{Rule: "no-licence", Message: "the repository has no licence file", Facts: map[string]any{
			"fix": "add a LICENSE file with the full text of a licence",
		}}}
	case v.doubt != "":
		return []sdk.Finding{{Rule: "unknown-project-licence", Path: v.file, Line: v.line, Message: "the repository's licence is unknown: " + v.doubt, Facts: map[string]any{
			"fix": "use a licence's standard text, or waive the rule unknown-project-licence",
		}}}
	}
	return nil
}

func summary(project verdict, components, unknown int) string {
	text := project.licence.Text
	if project.file == "" {
		text = "no licence file"
	} else if project.doubt != "" {
		text = "unknown licence"
	}
	switch components {
	case 0:
		return text
	case 1:
		text += "; 1 component"
	default:
		text += fmt.Sprintf("; %d components", components)
	}
	if unknown > 0 {
		text += fmt.Sprintf(", %d of unknown licence", unknown)
	}
	return text
}
