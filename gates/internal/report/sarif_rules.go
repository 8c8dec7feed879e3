package report

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/internal/checks"
	"github.com/universal-agent-harness/uah/policies"
)

// maxDescription is as much of a rule's description as GitHub accepts.
const maxDescription = 1000

// ruleDescriptions returns the METADATA of the gate policies, by rule id.
func (r *Result) ruleDescriptions() map[string]string {
	set := r.Policies
	if set == nil {
		set = policies.New()
	}
	rules, _ := set.Rules() // A policy that does not parse is already the result's error.
	descriptions := map[string]string{}
	for _, rule := range rules {
		if rule.Subject == "gate" && !strings.Contains(descriptions[rule.ID], rule.Description) {
			descriptions[rule.ID] = strings.TrimSpace(descriptions[rule.ID] + " " + rule.Description)
		}
	}
	return descriptions
}

// sarifRule describes a rule in the words of whoever knows it best: the scanner, the policy, or else the kind of gate.
func sarifRule(id string, gate Gate, first Finding, descriptions map[string]string) object {
	rules, _ := gate.Details["rules"].(map[string]any)
	own, _ := rules[first.Rule].(map[string]any)
	field := func(name string) string {
		text, _ := own[name].(string)
		return text
	}
	purpose := cmp.Or(checks.Of(gate.Plugin).Purpose, "A check of this repository's own.")
	description := cmp.Or(field("description"), field("title"), descriptions[first.Rule], fmt.Sprintf("Gate %s: %s", gate.Name, purpose))

	help := cmp.Or(field("help"), description)
	if fix := first.Fact("fix"); fix != "" {
		help += "\n\nNext: " + fix
	} else if own == nil && len(gate.Next) > 0 && !slices.ContainsFunc(gate.Findings, func(f Finding) bool { return f.Fact("fix") != "" }) {
		help += "\n\nNext: " + strings.Join(gate.Next, "; ")
	}
	rule := object{
		"id":               id,
		"shortDescription": text(clip(cmp.Or(field("title"), id))),
		"fullDescription":  text(clip(description)),
	}
	// The address comes from a report, which the change's own code may have written.
	if address, err := url.Parse(field("uri")); err == nil && (address.Scheme == "https" || address.Scheme == "http") {
		rule["helpUri"] = address.String()
		help += "\n\n" + address.String()
	}
	message := text(help)
	if markdown := field("markdown"); markdown != "" {
		message["markdown"] = markdown
	}
	rule["help"] = message
	if score, ok := own["score"].(float64); ok {
		rule["properties"] = object{"security-severity": fmt.Sprint(score), "tags": []string{"security"}}
	}
	return rule
}

func clip(text string) string { return strings.ToValidUTF8(text[:min(len(text), maxDescription)], "") }
