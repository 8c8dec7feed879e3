package term

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/policies"
)

// Explanation is a decision about a call, with what led to it.
type Explanation struct {
	Version  int              `json:"version"`
	Decision policies.Outcome `json:"decision"`
	// Level is null when something about the call is unknown.
	Level   any             `json:"level"`
	Rules   []FiredRule     `json:"rules"`
	Effects json.RawMessage `json:"effects"`
	Input   json.RawMessage `json:"input"`
	// Plan is set if the profile confines commands, and this one may run.
	Plan *Plan `json:"plan,omitempty"`

	effects struct {
		Runs []struct {
			Program, Remote string
			Args, Wrappers  []string
		}
		Reads, Writes, Deletes, Hosts []string
		Ports                         []int
		Facts                         map[string][]string
	}
}

// FiredRule is a reason, and where its rule is written.
type FiredRule struct {
	Decision string `json:"decision"`
	policies.Reason
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
}

// Explain joins a decision with the rules behind its reasons.
func Explain(record policies.Record, catalogue []policies.Rule) (Explanation, error) {
	d := record.Decision
	e := Explanation{Version: 1, Decision: d.Outcome, Input: record.Input, Rules: []FiredRule{}}
	var input struct{ Effects json.RawMessage }
	var detail struct{ Level any }
	err := errors.Join(json.Unmarshal(record.Input, &input), json.Unmarshal(input.Effects, &e.effects), json.Unmarshal(d.Detail, &detail))
	e.Effects, e.Level = input.Effects, detail.Level
	for i, reasons := range [][]policies.Reason{d.Deny, d.Ask, d.Warn} {
		for _, reason := range reasons {
			fired := FiredRule{Decision: []string{"deny", "ask", "warn"}[i], Reason: reason}
			if j := slices.IndexFunc(catalogue, func(r policies.Rule) bool {
				return r.ID == reason.Rule && r.Layer == reason.Layer && r.Subject == record.Subject
			}); j >= 0 {
				fired.File, fired.Line = catalogue[j].File, catalogue[j].Line
			}
			e.Rules = append(e.Rules, fired)
		}
	}
	return e, err
}

var decisionStyles = map[string]Style{"allow": Good, "warn": Notice, "ask": Notice, "deny": Bad}

// Print gives the decision, the effects, then each rule that fired.
func (e Explanation) Print(s *Stream) {
	level := "?"
	if e.Level != nil {
		level = fmt.Sprint(e.Level)
	}
	s.Printf("%s, level %s\n\n", decisionStyles[e.Decision.String()].Of(e.Decision.String()), level)
	row := func(label string, values ...string) {
		if len(values) > 0 {
			s.Printf("  %-16s %s\n", Faint.Of(label), strings.Join(values, ", "))
		}
	}
	for _, run := range e.effects.Runs {
		line := strings.Join(append([]string{run.Program}, run.Args...), " ")
		if len(run.Wrappers) > 0 {
			line += "  (through " + strings.Join(run.Wrappers, ", ") + ")"
		}
		row("runs", line)
	}
	row("reads", e.effects.Reads...)
	row("writes", e.effects.Writes...)
	row("deletes", e.effects.Deletes...)
	row("hosts", e.effects.Hosts...)
	for _, port := range e.effects.Ports {
		row("listens on", fmt.Sprint(port))
	}
	for _, kind := range slices.Sorted(maps.Keys(e.effects.Facts)) {
		row("fact", kind+": "+strings.Join(e.effects.Facts[kind], ", "))
	}
	for _, rule := range e.Rules {
		s.Printf("\n%-4s %s  %s\n     %s\n", decisionStyles[rule.Decision].Of(rule.Decision), Strong.Of(rule.Rule), Faint.Of(place(rule.File, rule.Line)), rule.Message)
		if rule.Next != "" {
			s.Printf("     next: %s\n", rule.Next)
		}
	}
	if e.Plan != nil {
		s.Printf("\n")
		e.Plan.Print(s)
	}
}

func place(file string, line int) string {
	if file == "" {
		return ""
	}
	return fmt.Sprintf("%s:%d", file, line)
}

// Decided is the JSON of a command whose result is one decision.
type Decided struct {
	Versioned
	Decision policies.Decision `json:"decision"`
}

// Advice is the MCP server's reply about a call that is not made.
type Advice struct {
	Versioned
	policies.Decision
}

// QueryResults is the JSON of a Rego query's values.
type QueryResults struct {
	Versioned
	Results []any `json:"results"`
}

// RuleList is the rules in force.
type RuleList struct {
	Versioned
	Digest string          `json:"digest"`
	Rules  []policies.Rule `json:"rules"`
}

// Print gives one line for each rule, under its layer and subject.
func (v RuleList) Print(s *Stream) {
	var last policies.Rule
	for i, rule := range v.Rules {
		if rule.Layer != last.Layer || rule.Subject != last.Subject {
			s.Printf("%s%s\n", Lines(strings.Repeat("\n", min(i, 1))), Strong.Of(cmp.Or(rule.Layer, "built-in")+": "+rule.Subject))
		} else if rule.ID == last.ID {
			continue
		}
		s.Printf("  %-22s %s\n", rule.ID, cmp.Or(rule.Description, place(rule.File, rule.Line)))
		last = rule
	}
}

// PolicyTests prints the failures, then the totals.
func (s *Stream) PolicyTests(report policies.TestReport, listUncovered bool) {
	for _, result := range report.Results {
		if result.Failure != "" {
			s.Printf("%s %s: %s\n     %s\n", Bad.Of("fail"), place(result.File, result.Line), result.Name, result.Failure)
		}
	}
	if listUncovered {
		for _, line := range report.Uncovered {
			s.Printf("%s %s\n", Notice.Of("not run"), line)
		}
	}
	s.Printf("%d passed, %d failed, %.0f%% of lines covered\n", report.Passed, report.Failed, report.Coverage)
}
