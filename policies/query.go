package policies

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/metrics"
	"github.com/open-policy-agent/opa/v1/rego"
	"github.com/open-policy-agent/opa/v1/topdown"
)

// query is one layer's answer to one subject, ready to evaluate.
type query struct {
	layer    string
	team     bool
	prepared rego.PreparedEvalQuery
}

func builtinQuery(ctx context.Context, layer Layer, subject string) (query, error) {
	c, err := compile(layer.only(subject))
	if err != nil {
		return query{}, err
	}
	prepared, err := c.prepare(ctx, fmt.Sprintf("data.uah.builtin[%q].decision", subject))
	return query{layer: "built-in", prepared: prepared}, err
}

// teamQuery asks for the sets that the layer defines. Each is taken whole, not
// iterated, so that a "deny" of the wrong type is an error instead of empty.
func (c *compiled) teamQuery(ctx context.Context, layer, subject string) (q query, defined bool, err error) {
	var fields []string
	for _, set := range setsOf(subject) {
		ref := fmt.Sprintf("data.uah[%q].%s", subject, set)
		if parsed, err := ast.ParseRef(ref); err == nil && len(c.compiler.GetRulesWithPrefix(parsed)) > 0 {
			fields = append(fields, fmt.Sprintf("%q: %s", set, ref))
		}
	}
	if len(fields) == 0 {
		return query{}, false, nil
	}
	prepared, err := c.prepare(ctx, "{"+strings.Join(fields, ", ")+"}")
	return query{layer, true, prepared}, true, err
}

func (c *compiled) prepare(ctx context.Context, text string) (rego.PreparedEvalQuery, error) {
	// By default a failing built-in function leaves its rule undefined, and the deny vanishes.
	return rego.New(rego.Query(text), rego.Compiler(c.compiler), rego.Store(c.store),
		rego.Capabilities(capabilities()), rego.StrictBuiltinErrors(true)).PrepareForEval(ctx)
}

// answer adds the layer's reasons to the decision.
func (q query) answer(ctx context.Context, input ast.Value, decision *Decision) error {
	// Left to itself, OPA starts a goroutine for each query to watch the context.
	cancel := topdown.NewCancel()
	defer context.AfterFunc(ctx, cancel.Cancel)()
	results, err := q.prepared.Eval(ctx, rego.EvalParsedInput(input), rego.EvalExternalCancel(cancel), rego.EvalMetrics(metrics.NoOp()))
	if ctx.Err() != nil {
		return fmt.Errorf("no answer in time: %w", ctx.Err())
	}
	if err != nil {
		return err
	}
	var sets map[string]any
	if len(results) == 1 {
		sets, _ = results[0].Expressions[0].Value.(map[string]any)
	}
	if sets == nil || !q.team && sets["deny"] == nil {
		return errors.New(`they gave no result: write each rule as "deny contains {…} if {…}"`)
	}
	for i, into := range []*[]Reason{&decision.Deny, &decision.Ask, &decision.Warn} {
		if err := q.collect(sets[verdictSets[i]], into); err != nil {
			return fmt.Errorf("%s %w", verdictSets[i], err)
		}
	}
	if detail := sets["detail"]; detail != nil {
		decision.Detail, err = json.Marshal(detail)
	}
	if q.team && err == nil {
		return narrow(decision, sets)
	}
	return err
}

func (q query) collect(set any, into *[]Reason) error {
	members, ok := set.([]any)
	if !ok && set != nil {
		return errors.New(`must be a set: write each rule with "contains {…} if {…}"`)
	}
	for _, member := range members {
		// A bare message is the habit of conftest's users.
		reason := Reason{Rule: q.layer}
		if reason.Message, ok = member.(string); !ok {
			encoded, _ := json.Marshal(member) // it came from JSON
			if json.Unmarshal(encoded, &reason) != nil || reason.Message == "" {
				return fmt.Errorf(`holds %s, where {"rule": "…", "message": "…"} is expected`, encoded)
			}
		}
		reason.Layer = ""
		if q.team {
			reason.Layer = q.layer
		}
		*into = append(*into, reason)
	}
	return nil
}
