package audit

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/universal-agent-harness/uah/internal/own"
	"github.com/universal-agent-harness/uah/internal/patterns"
	"github.com/universal-agent-harness/uah/policies"
)

const (
	commitSubject = "commit"
	auditSubject  = "audit"
)

// rangeFacts is the input of the policies that are asked once.
type rangeFacts struct {
	Repository string   `json:"repository"`
	Range      string   `json:"range"`
	Summary    Summary  `json:"summary"`
	Bundles    []Bundle `json:"bundles"`
}

// judge asks about each commit apart, which keeps time and memory in step with their number, and then about the range.
func (r *Report) judge(ctx context.Context, rules *policies.Set) error {
	for i := range r.Commits {
		c := &r.Commits[i]
		record, err := rules.Decide(ctx, commitSubject, c)
		var detail struct{ Missing []string }
		if err == nil {
			err = json.Unmarshal(record.Decision.Detail, &detail)
		}
		if err != nil {
			return fmt.Errorf("judge the commit %.12s: %w", c.ID, err)
		}
		c.Missing, c.Reasons, c.Warnings = orEmpty(detail.Missing), objections(record), orEmpty(record.Decision.Warn)
		r.Summary.add(*c)
	}
	record, err := rules.Decide(ctx, auditSubject, rangeFacts{r.Repository, r.Range, r.Summary, r.Bundles})
	if err != nil {
		return err
	}
	r.Reasons, r.Warnings = objections(record), orEmpty(record.Decision.Warn)
	r.Passed = len(r.Gaps)+len(r.Reasons)+r.Summary.Refused == 0
	return nil
}

// objections takes an "ask" as a "deny", since there is nobody to ask.
func objections(record policies.Record) []policies.Reason {
	return orEmpty(slices.Concat(record.Decision.Deny, record.Decision.Ask))
}

var demand = patterns.Lazy(`(?ms)^\s*package\s+uah\.(commit|audit)\s.*^\s*(deny|ask|warn)\b`)

// readPolicies makes a layer of each file or folder. It refuses one that could never object, since that would read as a pass.
func readPolicies(names []string) (*policies.Set, error) {
	policies.Warm(commitSubject)
	var layers []policies.Layer
	for _, name := range names {
		info, err := os.Stat(name)
		if err != nil {
			return nil, fmt.Errorf("read the policy: %w", err)
		}
		dir, start := name, "."
		if !info.IsDir() {
			dir, start = filepath.Dir(name), filepath.Base(name)
		}
		layer, err := policies.ReadLayer("auditor", os.DirFS(dir), start)
		if err != nil {
			return nil, err
		}
		layer.Dir = filepath.ToSlash(dir)
		demands := false
		for _, text := range layer.Files {
			demands = demands || demand().MatchString(text)
		}
		if !demands {
			return nil, fmt.Errorf(`%s would demand nothing: it needs a .rego file with "package uah.commit" or "package uah.audit", `+
				`and a rule "deny contains {…} if {…}"`, name)
		}
		if err := errors.Join(layer.CheckInput(commitSubject, own.Key{}), layer.CheckInput(auditSubject, own.Key{})); err != nil {
			return nil, fmt.Errorf("%w\nnext: uah policy schema commit (asked of each commit), or uah policy schema audit (asked once)", err)
		}
		layers = append(layers, layer)
	}
	return policies.New(layers...), nil
}
