package report

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/universal-agent-harness/uah/plugins/sdk"
)

type object = map[string]any

// sarifRun gathers the parts of one SARIF run.
type sarifRun struct {
	// forGitHub leaves out what is suppressed, which GitHub would show as an open alert.
	forGitHub    bool
	descriptions map[string]string

	results, notifications []object
	rules                  map[string]object
	// seen counts each fingerprint, so that equal findings can be told apart.
	seen map[string]int
}

// writeSARIF makes one run, with rule ids of the form "gate/rule": GitHub refuses
// a file that holds several runs of one tool.
func (r *Result) writeSARIF(w io.Writer, forGitHub bool) error {
	run := sarifRun{
		forGitHub: forGitHub, descriptions: r.ruleDescriptions(),
		results: []object{}, notifications: []object{}, rules: map[string]object{}, seen: map[string]int{},
	}
	for _, gate := range r.Gates {
		run.addGate(gate)
	}
	if r.unexplained() {
		rule := map[Verdict]string{Error: "could-not-run", Fail: "failed"}[r.Verdict]
		run.add(Gate{Name: "check"}, Finding{Finding: sdk.Finding{Rule: rule, Message: strings.Join(r.Notes, " ")}}, "")
	}
	rules := []object{}
	for _, id := range slices.Sorted(maps.Keys(run.rules)) {
		rules = append(rules, run.rules[id])
	}
	return writeJSON(w, object{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json",
		"version": "2.1.0",
		"runs": []object{{
			"tool":        object{"driver": object{"name": "uah", "rules": rules}},
			"invocations": []object{{"executionSuccessful": r.Verdict != Error, "toolExecutionNotifications": run.notifications}},
			"results":     run.results,
			"properties":  object{"verdict": r.Verdict, "tree": r.Tree},
		}},
	})
}

var figures = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(` -?[0-9][0-9.]*`) })

func (s *sarifRun) addGate(gate Gate) {
	for _, finding := range gate.Findings {
		s.add(gate, finding, cmp.Or(finding.Fingerprint, finding.Message))
	}
	for _, reason := range gate.OtherReasons() {
		if level, ok := map[Verdict]string{Skipped: "note", Error: "error"}[gate.Verdict]; ok {
			s.notifications = append(s.notifications, object{"level": level, "message": text(gate.Name + ": " + reason)})
		}
		// An error is a result too: most viewers show only results, and an empty list reads as a pass.
		if gate.Verdict != Skipped {
			finding := Finding{Status: Failing}
			finding.Rule, finding.Message, _ = strings.Cut(reason, ": ")
			// A threshold that is still missed, by another margin, is the same problem.
			s.add(gate, finding, figures().ReplaceAllString(finding.Message, ""))
		}
	}
}

// add lists a finding. Its identity, with its rule and file, is what makes it the same finding in another run.
func (s *sarifRun) add(gate Gate, f Finding, identity string) {
	id := gate.Name + "/" + f.Rule
	// Suppressed findings are counted too, so that waiving one renames no other.
	digest := fmt.Sprintf("%.8x", sha256.Sum256([]byte(id+"\x00"+f.Path+"\x00"+identity)))
	fingerprints := object{
		"uah/v1": strings.TrimSuffix(s.numbered("own", cmp.Or(f.Fingerprint, digest)), ":1"),
		// GitHub reads this one alone.
		"primaryLocationLineHash": s.numbered("line", digest),
	}
	suppression := suppressionOf(f)
	if suppression != nil && s.forGitHub {
		return
	}
	location, message := s.locate(f)
	result := object{
		"ruleId": id, "level": "error", "message": text(message),
		"locations": []object{{"physicalLocation": location}}, "partialFingerprints": fingerprints,
	}
	if f.Status == Noted || f.Status == Waived {
		result["level"] = "note"
	}
	if suppression != nil {
		result["suppressions"] = []object{suppression}
	}
	s.results = append(s.results, result)
	if s.rules[id] == nil {
		s.rules[id] = sarifRule(id, gate, f, s.descriptions)
	}
}

func (s *sarifRun) numbered(kind, fingerprint string) string {
	s.seen[kind+fingerprint]++
	return fmt.Sprintf("%s:%d", fingerprint, s.seen[kind+fingerprint])
}

func suppressionOf(f Finding) object {
	switch {
	case f.Status == Waived:
		return object{"kind": "external", "status": "accepted", "justification": f.Waiver}
	case f.Status == Noted && f.Facts["suppressed"] == true:
		return object{"kind": "inSource", "status": "accepted"}
	}
	return nil
}

// locate returns a finding's place, and its message with whatever the place cannot say.
func (s *sarifRun) locate(f Finding) (location object, message string) {
	// GitHub wants a place for every result, so one that has none is put on the profile.
	path := f.Path
	if !inRepository(path) {
		path = ".uah/profile.cue"
	}
	location = object{"artifactLocation": object{"uri": strings.TrimPrefix((&url.URL{Path: path}).String(), "./")}}
	if s.forGitHub {
		location["region"] = object{"startLine": 1}
	}
	if f.Commit != "" || path != f.Path && f.Path != "" {
		return location, f.Place() + ": " + f.Message
	}
	if f.Line > 0 && path == f.Path {
		location["region"] = object{"startLine": f.Line}
	}
	return location, f.Message
}

// literal keeps a viewer from taking users' text for a placeholder or a link.
var literal = strings.NewReplacer("{", "{{", "}", "}}", "](", "] (")

func text(s string) object { return object{"text": literal.Replace(s)} }

// inRepository is false for captured output, scratch files and dependencies kept elsewhere.
func inRepository(path string) bool {
	return path != "" && !strings.ContainsAny(path[:1], "/({~") && !strings.HasPrefix(path, "../")
}
