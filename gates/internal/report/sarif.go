package report

import (
	"io"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/plugins/sdk"
)

type object = map[string]any

// writeSARIF makes one run, with rule ids of the form "gate/rule": GitHub refuses
// a file that holds several runs of one tool.
func (r *Result) writeSARIF(w io.Writer) error {
	results, notifications, ids := []object{}, []object{}, map[string]bool{}
	for _, gate := range r.Gates {
		findings := slices.Clone(gate.Findings)
		for _, reason := range gate.OtherReasons() {
			switch finding := (Finding{Status: Failing}); gate.Verdict {
			case Skipped:
				notifications = append(notifications, object{"level": "note", "message": text(gate.Name + ": " + reason)})
			case Error:
				notifications = append(notifications, object{"level": "error", "message": text(gate.Name + ": " + reason)})
				fallthrough // Most viewers show only results, and an empty list reads as a pass.
			default:
				finding.Rule, finding.Message, _ = strings.Cut(reason, ": ")
				findings = append(findings, finding)
			}
		}
		for _, finding := range findings {
			id := gate.Name + "/" + finding.Rule
			ids[id], results = true, append(results, sarifResult(id, finding))
		}
	}
	if r.unexplained() {
		const id = "check/could-not-run"
		ids[id], results = true, append(results, sarifResult(id, Finding{Finding: sdk.Finding{Message: strings.Join(r.Notes, " ")}}))
	}
	rules := []object{}
	for _, id := range slices.Sorted(maps.Keys(ids)) {
		rules = append(rules, object{"id": id, "shortDescription": text(id)})
	}
	return writeJSON(w, object{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json",
		"version": "2.1.0",
		"runs": []object{{
			"tool":        object{"driver": object{"name": "uah", "rules": rules}},
			"invocations": []object{{"executionSuccessful": r.Verdict != Error, "toolExecutionNotifications": notifications}},
			"results":     results,
			"properties":  object{"verdict": r.Verdict, "tree": r.Tree},
		}},
	})
}

func sarifResult(id string, f Finding) object {
	// GitHub wants a place for every result, so one that has none is put on the profile.
	path := f.Path
	if !inRepository(path) {
		path = ".uah/profile.cue"
	}
	location := object{"artifactLocation": object{"uri": strings.TrimPrefix((&url.URL{Path: path}).String(), "./")}}
	message := f.Message
	if f.Commit != "" || path != f.Path && f.Path != "" {
		message = f.Place() + ": " + message
	} else if f.Line > 0 && path == f.Path {
		location["region"] = object{"startLine": f.Line}
	}
	result := object{"ruleId": id, "level": "error", "message": text(message), "locations": []object{{"physicalLocation": location}}}
	switch f.Status {
	case Noted:
		result["level"] = "note"
	case Waived:
		result["level"], result["suppressions"] = "note", []object{{"kind": "external", "status": "accepted", "justification": f.Waiver}}
	}
	if f.Fingerprint != "" {
		result["partialFingerprints"] = object{"uah/v1": f.Fingerprint}
	}
	return result
}

// literal keeps a viewer from taking users' text for a placeholder or a link.
var literal = strings.NewReplacer("{", "{{", "}", "}}", "](", "] (")

func text(s string) object { return object{"text": literal.Replace(s)} }

// inRepository is false for captured output, scratch files and dependencies kept elsewhere.
func inRepository(path string) bool {
	return path != "" && !strings.ContainsAny(path[:1], "/({~") && !strings.HasPrefix(path, "../")
}
