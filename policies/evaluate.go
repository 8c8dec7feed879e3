package policies

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/rego"
	"github.com/open-policy-agent/opa/v1/topdown"
)

// Evaluate answers any Rego query over one layer, for an author who is looking
// inside a rule. It returns one value for each way in which the query holds.
func (l Layer) Evaluate(ctx context.Context, query string, input json.RawMessage) ([]any, error) {
	c, err := compile(l)
	if err != nil {
		return nil, err
	}
	return c.evaluate(ctx, query, input, nil)
}

func (c *compiled) evaluate(ctx context.Context, query string, input json.RawMessage, tracer topdown.QueryTracer) ([]any, error) {
	parsed, err := ast.ValueFromReader(bytes.NewReader(input))
	if err != nil {
		return nil, fmt.Errorf("read the input: %w", err)
	}
	prepared, err := c.prepare(ctx, query)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, decisionTimeout)
	defer cancel()
	results, err := prepared.Eval(ctx, rego.EvalParsedInput(parsed), rego.EvalQueryTracer(tracer))
	values := []any{}
	for _, result := range results {
		if len(result.Bindings) > 0 {
			values = append(values, result.Bindings)
		} else {
			values = append(values, result.Expressions[len(result.Expressions)-1].Value)
		}
	}
	return values, err
}
