package policies

import (
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/open-policy-agent/opa/v1/ast"
)

//go:embed schema
var schemas embed.FS

// Schema returns the published JSON Schema of a subject's input.
func Schema(subject string) ([]byte, error) {
	schema, err := schemas.ReadFile("schema/" + subject + "/input.json")
	if err != nil {
		return nil, fmt.Errorf("there is no subject %q: use one of %s", subject, strings.Join(Builtin().subjects(), ", "))
	}
	return schema, nil
}

// checkTypes compiles the layer against a subject's schema, and keeps the errors in the rules that the subject reads.
func checkTypes(layer Layer, subject string, rules map[*ast.Rule]bool) (findings []Finding) {
	if len(rules) == 0 {
		return nil
	}
	var schema any
	text, err := Schema(subject)
	if err == nil {
		err = json.Unmarshal(text, &schema)
	}
	modules, _, parseErr := parse(layer, false)
	if err := errors.Join(err, parseErr); err != nil {
		return findingsIn(err, layer.Dir)
	}
	set := ast.NewSchemaSet()
	set.Put(ast.SchemaRootRef, schema)
	compiler := ast.NewCompiler().WithCapabilities(capabilities()).WithSchemas(set).SetErrorLimit(0)
	compiler.Compile(modules)
	for _, e := range compiler.Errors {
		if e.Location == nil {
			return findingsIn(e, layer.Dir)
		}
		for rule := range rules {
			if at := rule.Location; at.File == e.Location.File && at.Row <= e.Location.Row && e.Location.Row <= lastLine(at) {
				findings = append(findings, findingAt(e.Location, "%s", explainType(e)))
			}
		}
	}
	return findings
}

func lastLine(at *ast.Location) int { return at.Row + strings.Count(string(at.Text), "\n") }

func explainType(e *ast.Error) string {
	detail, ok := e.Details.(*ast.RefErrInvalidDetail)
	if !ok || len(detail.OneOf) == 0 {
		if e.Details == nil {
			return e.Message
		}
		return e.Message + ": " + strings.Join(strings.Fields(strings.Join(e.Details.Lines(), "; ")), " ")
	}
	unquoted := func(v ast.Value) string { return strings.Trim(v.String(), `"`) }
	field := unquoted(detail.Ref[detail.Pos].Value)
	var fields []string
	for _, value := range detail.OneOf {
		fields = append(fields, unquoted(value))
	}
	distance := func(other string) int { return levenshtein.ComputeDistance(field, other) }
	if nearest := slices.MinFunc(fields, func(a, b string) int { return distance(a) - distance(b) }); distance(nearest) <= len(field)/3+1 {
		return fmt.Sprintf("the input has no field %q there: did you mean %q?", field, nearest)
	}
	return fmt.Sprintf("the input has no field %q there: use one of %s", field, strings.Join(fields, ", "))
}
