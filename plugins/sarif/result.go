package sarif

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/universal-agent-harness/uah/plugins/internal/quote"
	"github.com/universal-agent-harness/uah/plugins/sdk"
)

// severities are in falling order.
var severities = [...]string{"critical", "high", "medium", "low"}

// alert is a result with everything that it refers to looked up.
type alert struct {
	tool, rule, severity, path, message string

	descriptor rule
	line       int
	// identity is the same for a result that has only moved within its file.
	identity              string
	suppressed, unchanged bool
}

func (r *run) alerts(request sdk.Request) []alert {
	rules := map[string]rule{}
	for _, c := range append(slices.Clone(r.Tool.Extensions), r.Tool.Driver) {
		for _, descriptor := range c.Rules {
			rules[descriptor.ID] = descriptor
		}
	}
	var alerts []alert
	for _, res := range r.Results {
		if res.BaselineState == "absent" || res.Kind == "pass" || res.Kind == "notApplicable" || res.Kind == "informational" {
			continue
		}
		descriptor := r.ruleOf(res, rules)
		a := alert{
			tool: r.Tool.Driver.Name, rule: cmp.Or(res.RuleID, res.Rule.ID, descriptor.ID, "result"), descriptor: descriptor,
			severity: r.severity(res, descriptor), message: r.text(res.Message, descriptor),
			suppressed: isSuppressed(res), unchanged: res.BaselineState == "unchanged",
		}
		var place physicalLocation
		if len(res.Locations) > 0 {
			place = res.Locations[0].PhysicalLocation
		}
		a.path, a.line = r.path(place.ArtifactLocation, request), max(place.Region.StartLine, 0)
		a.identity = strings.Join([]string{
			a.tool, a.rule, a.severity, strings.Join(strings.Fields(place.Region.Snippet.Text), " "), cmp.Or(toolFingerprint(res), a.message),
		}, "\x00")
		alerts = append(alerts, a)
	}
	return alerts
}

func (r *run) ruleOf(res result, rules map[string]rule) rule {
	holder := r.Tool.Driver
	if ref := res.Rule.ToolComponent; ref != nil && ref.Name != holder.Name {
		holder, _ = item(r.Tool.Extensions, ref.Index)
	}
	id := cmp.Or(res.RuleID, res.Rule.ID)
	// Some tools write index 0 for every result, so an index must agree with the id.
	if descriptor, ok := item(holder.Rules, cmp.Or(res.Rule.Index, res.RuleIndex)); ok && (id == "" || id == descriptor.ID) {
		return descriptor
	}
	if descriptor, ok := rules[id]; ok {
		return descriptor
	}
	return rules[id[:max(strings.LastIndexByte(id, '/'), 0)]]
}

// severity follows the CVSS bands if there is a score, and the result's level if not.
func (r *run) severity(res result, descriptor rule) string {
	switch score := cmp.Or(res.Properties.score(), descriptor.Properties.score()); {
	case score >= 9:
		return "critical"
	case score >= 7:
		return "high"
	case score >= 4:
		return "medium"
	case score > 0:
		return "low"
	}
	switch strings.ToLower(cmp.Or(res.Level, r.overriddenLevel(res, descriptor), descriptor.DefaultConfiguration.Level, "warning")) {
	case "note", "none":
		return "low"
	case "warning":
		return "medium"
	}
	return "high"
}

func (p properties) score() float64 {
	score, _ := p.SecuritySeverity.(float64)
	if text, ok := p.SecuritySeverity.(string); ok {
		score, _ = strconv.ParseFloat(text, 64)
	}
	return score
}

func (r *run) overriddenLevel(res result, descriptor rule) string {
	invoked, _ := item(r.Invocations, &res.Provenance.InvocationIndex)
	for _, override := range invoked.RuleConfigurationOverrides {
		indexed, _ := item(r.Tool.Driver.Rules, override.Descriptor.Index)
		if id := cmp.Or(override.Descriptor.ID, indexed.ID); id != "" && id == cmp.Or(descriptor.ID, res.RuleID) {
			return override.Configuration.Level
		}
	}
	return ""
}

// text fills in a message that may be only an id and its arguments.
func (r *run) text(m message, descriptor rule) string {
	text := cmp.Or(m.Text, descriptor.MessageStrings[m.ID].Text, r.Tool.Driver.GlobalMessageStrings[m.ID].Text, m.Markdown, descriptor.ShortDescription.Text)
	if len(m.Arguments) == 0 {
		return text
	}
	pairs := []string{"{{", "{", "}}", "}"}
	for i, argument := range m.Arguments {
		pairs = append(pairs, "{"+strconv.Itoa(i)+"}", argument)
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

// isSuppressed does not honour a suppression while any is rejected or under review.
func isSuppressed(res result) bool {
	for _, s := range res.Suppressions {
		if s.Status != "" && s.Status != "accepted" {
			return false
		}
	}
	return len(res.Suppressions) > 0
}

func toolFingerprint(res result) string {
	prints := res.Fingerprints
	if len(prints) == 0 {
		prints = res.PartialFingerprints
	}
	var joined strings.Builder
	for _, key := range slices.Sorted(maps.Keys(prints)) {
		// Semgrep writes "requires login" for every result of a user who has no account.
		if prints[key] != "requires login" {
			joined.WriteString(prints[key])
		}
	}
	return joined.String()
}

func (a alert) finding() sdk.Finding {
	first, rest, _ := strings.Cut(quote.Text(strings.TrimSpace(a.message)), "\n")
	facts := map[string]any{"severity": a.severity, "tool": a.tool}
	if detail := strings.TrimSpace(rest + "\n" + a.descriptor.HelpURI); detail != "" {
		facts["detail"] = detail
	}
	label := a.severity
	if a.suppressed {
		facts["suppressed"], label = true, label+", suppressed"
	}
	return sdk.Finding{
		Rule: a.rule, Path: a.path, Line: a.line, Message: fmt.Sprintf("%s (%s)", cmp.Or(first, a.rule), label), Facts: facts,
		Fingerprint: fmt.Sprintf("%.8x", sha256.Sum256([]byte(a.path+"\x00"+a.identity))),
	}
}

// help is what the scanner says of a rule, for the host to pass on in its own reports.
func (r rule) help() map[string]any {
	help := map[string]any{}
	for field, text := range map[string]string{
		"title": r.ShortDescription.Text, "description": r.FullDescription.Text,
		"help": r.Help.Text, "markdown": r.Help.Markdown, "uri": r.HelpURI,
	} {
		if text != "" {
			help[field] = strings.ToValidUTF8(text[:min(len(text), maxHelp)], "")
		}
	}
	if score := r.Properties.score(); score > 0 && score <= 10 {
		help["score"] = score
	}
	return help
}
